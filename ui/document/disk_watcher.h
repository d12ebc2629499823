#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

namespace millrace::ui {

class Document;

/// Has a document look at its files once another program has finished with them.
class DiskWatcher : public QObject {
public:
    explicit DiskWatcher(Document& document);

private:
    void watch();
    void check();

    Document& document_;
    QFileSystemWatcher watcher_;
    QTimer debounceTimer_;
};

} // namespace millrace::ui
