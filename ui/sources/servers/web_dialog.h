#pragma once

#include "ui/document/editing_session.h"
#include "ui/sources/import/existing_import.h"

class QWidget;

namespace millrace::ui {

void openWebDialog(EditingSession& session, QWidget* parent, const QString& address = {});

/// False, and nothing opens, if the import's origin is no request that the dialog can show.
bool reopenWebDialog(EditingSession& session, QWidget* parent, const ExistingImport& existing);

} // namespace millrace::ui
