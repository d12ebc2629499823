#include "ui/document/disk_watcher.h"

#include "model/dataflow/folder.h"
#include "ui/document/document.h"

#include <QApplication>
#include <QDir>

namespace millrace::ui {

DiskWatcher::DiskWatcher(Document& document) : document_(document) {
    debounceTimer_.setSingleShot(true);
    debounceTimer_.setInterval(200);
    connect(&debounceTimer_, &QTimer::timeout, this, &DiskWatcher::check);
    const auto wait = [this] { debounceTimer_.start(); };
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, wait);
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, wait);
    connect(qApp, &QApplication::applicationStateChanged, this, wait); // A network drive reports no changes.
    watch();
}

/// A watch ends when its file is replaced, as git and most editors do. So may the folder be, which its parent tells.
void DiskWatcher::watch() {
    const QDir dataflow(document_.dataflow().folder());
    for (const QString& path :
         {document_.dataflow().workspace(), dataflow.path(), dataflow.filePath(folder::mashupFile),
          dataflow.filePath(folder::metadataFile), dataflow.filePath(folder::settingsFile)}) {
        if (QFileInfo::exists(path)) {
            watcher_.addPath(path);
        }
    }
}

void DiskWatcher::check() {
    // A form or a menu is about the dataflow as it was when it opened.
    if (QApplication::activeModalWidget() != nullptr || QApplication::activePopupWidget() != nullptr) {
        debounceTimer_.start();
        return;
    }
    watch();
    document_.checkDisk();
}

} // namespace millrace::ui
