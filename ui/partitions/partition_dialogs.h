#pragma once

#include "ui/document/document.h"
#include "ui/kit/preview/shared_previewer.h"

class QWidget;

/// The dialogs of the selected query's partitions. Each reads what it needs before it opens.
namespace millrace::ui {

void openPartitionsDialog(Document& document, const SharedPreviewer& previewer, QWidget* parent);
void openIncrementalDialog(Document& document, const SharedPreviewer& previewer, QWidget* parent);

/// `refresh` gets the arguments of the refresh that the user asks for.
void openPartitionManager(const Document& document, const SharedPreviewer& previewer, QWidget* parent,
                          const std::function<void(const QStringList&)>& refresh);

} // namespace millrace::ui
