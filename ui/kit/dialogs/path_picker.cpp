#include "ui/kit/dialogs/path_picker.h"

#include <QFileDialog>

namespace millrace::ui {
namespace {

/// Without a filter, for a folder.
void pick(const QString& filter, const QString& start, QWidget* parent,
          const std::function<void(const QString&)>& picked) {
    auto* picker = new QFileDialog(
        parent, filter.isEmpty() ? QObject::tr("Choose a folder") : QObject::tr("Choose a file"), start);
    picker->setAttribute(Qt::WA_DeleteOnClose);
    picker->setFileMode(filter.isEmpty() ? QFileDialog::Directory : QFileDialog::ExistingFile);
    picker->setViewMode(QFileDialog::List);
    if (!filter.isEmpty()) {
        picker->setNameFilters({filter, QObject::tr("All files (*)")});
    }
    // Queued, so that the picker has closed before another dialog opens.
    QObject::connect(picker, &QFileDialog::fileSelected, parent, picked, Qt::QueuedConnection);
    picker->open();
}

} // namespace

void pickFolder(const QString& start, QWidget* parent, const std::function<void(const QString&)>& picked) {
    pick({}, start, parent, picked);
}

void pickFile(const QString& filter, const QString& start, QWidget* parent,
              const std::function<void(const QString&)>& picked) {
    pick(filter, start, parent, picked);
}

} // namespace millrace::ui
