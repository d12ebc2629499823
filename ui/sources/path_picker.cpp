#include "ui/sources/path_picker.h"

#include <QFileDialog>

namespace millrace::ui {
namespace {

QString filterFor(sources::Format format) {
    switch (format) {
    case sources::Format::Excel:
        return QObject::tr("Excel workbooks (*.xlsx *.xlsm)");
    case sources::Format::Parquet:
        return QObject::tr("Parquet files (*.parquet)");
    case sources::Format::Json:
    case sources::Format::JsonLines:
        return QObject::tr("JSON files (*.json *.jsonl *.ndjson)");
    case sources::Format::Xml:
        return QObject::tr("XML files (*.xml)");
    default:
        return QObject::tr("Text files (*.csv *.tsv *.txt)");
    }
}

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

void pickPath(std::optional<sources::Format> format, const QString& start, QWidget* parent,
              const std::function<void(const QString&)>& picked) {
    pick(format ? filterFor(*format) : QString(), start, parent, picked);
}

void pickFile(const QString& kind, const QString& patterns, const QString& start, QWidget* parent,
              const std::function<void(const QString&)>& picked) {
    pick(kind + " (" + patterns + ')', start, parent, picked);
}

} // namespace millrace::ui
