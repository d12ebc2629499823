#pragma once

#include "model/connections/object_location.h"
#include "model/runs/last_outcomes.h"
#include "runtime/connectors/workspace/workspace.h"
#include "ui/kit/jobs/job.h"
#include "ui/kit/widgets/row_list.h"

#include <QFileSystemWatcher>
#include <QMap>
#include <QTreeWidget>

namespace millrace::ui {

/// The items of a workspace: dataflows, and stores with their tables. It follows the folders as they change.
class WorkspaceTree : public QTreeWidget {
    Q_OBJECT

public:
    /// A shortcut of a KQL database, as it is listed under that.
    struct ShortcutEntry {
        QString name;
        QString folder; ///< Of the table that it reads.
        Row row;
    };

    /// By the database's folder.
    using Shortcuts = QMap<QString, std::vector<ShortcutEntry>>;

    explicit WorkspaceTree(QString workspace);

    /// Lists the folders again, on a worker.
    void reload();

    /// Marks the item in this folder, or the table with this key, as the one on show.
    void setShown(const QString& folder);
    static QString keyOf(const Item& store, const StoredTable& table);

    /// As a click on it does. `folder` has its links resolved.
    void chooseTableAt(const QString& folder);

    void setShortcuts(Shortcuts shortcuts);

    /// Gives a badge to each dataflow that is running, or whose last refresh needs attention.
    void setOutcomes(const LastOutcomes& outcomes);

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
    struct ItemEntry {
        Item item;
        std::vector<StoredTable> tables;
        std::optional<ObjectLocation> location; ///< Of a store in object storage.
        std::optional<Failure> problem;
        bool isListed = false;
    };

    static ItemEntry entryFor(const Item& item);
    static void list(ItemEntry& entry, const std::stop_token& stop);
    static Row rowOf(const ItemEntry& store, bool isEmpty);
    void listRemoteStores();
    void connectTo(const ItemEntry& store);

    void showEntries();
    const ItemEntry& entryOf(QTreeWidgetItem* item) const;
    const ShortcutEntry& shortcutOf(QTreeWidgetItem* item) const;
    void choose(QTreeWidgetItem* item);

    QString workspace_;
    QString shown_;
    std::vector<ItemEntry> entries_;
    Shortcuts shortcuts_;
    LastOutcomes outcomes_;
    QFileSystemWatcher watcher_;
    Job job_;
    Job remoteJob_;
};

} // namespace millrace::ui
