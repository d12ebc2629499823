#pragma once

#include "ui/shortcuts/shortcut_monitor.h"

#include <QFileSystemWatcher>
#include <QTreeWidget>

namespace millrace::ui {

/// The items of a workspace: dataflows, and stores with their tables. It follows the folders as they change.
class WorkspaceTree : public QTreeWidget {
    Q_OBJECT

public:
    explicit WorkspaceTree(QString workspace);

    /// Lists the folders again, on a worker.
    void reload();

    /// Marks the item in this folder, or the table with this key, as the one on show.
    void setShown(const QString& folder);
    static QString keyOf(const Item& store, const StoredTable& table);

    void setShortcuts(ShortcutStates shortcuts);

signals:
    void listed(const QStringList& dataflowFolders);
    void dataflowChosen(const QString& folder);
    void databaseChosen(const millrace::Item& database);
    void tableChosen(const millrace::Item& store, const millrace::StoredTable& table);

    /// For an item, or with none for the workspace itself.
    void menuRequested(const std::optional<millrace::Item>& item, QMenu* menu);
    void shortcutMenuRequested(const millrace::Item& database, const QString& shortcut, QMenu* menu);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void drawBranches(QPainter* painter, const QRect& area, const QModelIndex& index) const override;

private:
    struct Entry {
        Item item;
        std::vector<StoredTable> tables;
    };

    void showEntries();
    const Entry& entryOf(QTreeWidgetItem* item) const;
    const Shortcut& shortcutOf(QTreeWidgetItem* item) const;
    void choose(QTreeWidgetItem* item);

    QString workspace_;
    QString shown_;
    std::vector<Entry> entries_;
    ShortcutStates shortcuts_;
    QFileSystemWatcher watcher_;
    Job job_;
};

} // namespace millrace::ui
