#pragma once

#include "model/dataflow/item_kind.h"

#include <functional>

class QWidget;

namespace millrace::ui {

/// Makes a lakehouse, a warehouse or a KQL database, on this machine or in object storage. `done` gets its folder, once
/// the dialog has closed.
void askForStore(QWidget* parent, const QString& workspace, ItemKind kind,
                 const std::function<void(const QString& folder)>& done, bool startsRemote = false);

} // namespace millrace::ui
