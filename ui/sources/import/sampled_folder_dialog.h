#pragma once

#include "ui/document/editing_session.h"
#include "ui/sources/import/existing_import.h"

class QWidget;

namespace millrace::ui {

/// The gear of a folder whose files a function reads: which files, and which of them is the sample. How each is read
/// is up to the sample's own query.
void openSampledFolderDialog(EditingSession& session, const ExistingImport& existing, QWidget* parent);

} // namespace millrace::ui
