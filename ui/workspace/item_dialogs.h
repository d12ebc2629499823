#pragma once

#include "runtime/connectors/workspace/workspace.h"

#include <functional>

class QWidget;

/// The questions that make and rename a workspace's items. `done` gets the item's folder, once the dialog has closed.
namespace millrace::ui {

using FolderHandler = std::function<void(const QString& folder)>;

/// If `store` has a name, it becomes the default destination.
void askForDataflow(QWidget* parent, const QString& workspace, const Item& store, const FolderHandler& done);

void askToRename(QWidget* parent, const Item& dataflow, const FolderHandler& done);

} // namespace millrace::ui
