#include "ui/workspace/workspace_tree.h"

#include "runtime/connectors/connections/credentials.h"
#include "runtime/load/lineage/places.h"
#include "runtime/load/staging/staging_area.h"
#include "runtime/values/context/context.h"
#include "ui/kit/dialogs/location_fields.h"
#include "ui/kit/theme/item_glyph.h"
#include "ui/kit/theme/status_style.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/row_list.h"

#include <QCollator>
#include <QKeyEvent>
#include <QMenu>
#include <QScrollBar>

namespace millrace::ui {
namespace {

enum NodeType : std::uint16_t { DataflowNode = QTreeWidgetItem::UserType, StoreNode, TableNode, ShortcutNode };

QTreeWidgetItem* node(NodeType type, const Row& entry) {
    auto* item = new QTreeWidgetItem({entry.text}, type);
    item->setData(0, rowRole, QVariant::fromValue(entry));
    item->setToolTip(0, plainToolTip(entry.description()));
    return item;
}

QString folderOf(const QTreeWidgetItem* item) {
    return item->data(0, rowRole).value<Row>().key;
}

std::vector<Badge> badgesOf(const LastOutcomes& outcomes, const QString& dataflow) {
    const std::optional<LastOutcome> last = lastOutcomeOf(outcomes, dataflow);
    if (!last) {
        return {};
    }
    const QString run = WorkspaceTree::tr("Run %1").arg(last->run);
    switch (last->status) {
    case Status::Running:
    case Status::Waiting:
        return {{statusGlyph(last->status), statusText(last->status)}};
    case Status::Failed:
        return {{statusGlyph(last->status), WorkspaceTree::tr("%1 failed: %2").arg(run, last->error)}};
    case Status::Skipped:
        return {{statusGlyph(last->status), WorkspaceTree::tr("%1 skipped a query: %2").arg(run, last->error)}};
    case Status::Interrupted:
        return {{statusGlyph(last->status), WorkspaceTree::tr("%1 was interrupted").arg(run)}};
    default:
        return last->hasEmptied
                   ? std::vector<Badge>{{emptiedGlyph, WorkspaceTree::tr("Its last refresh emptied a table")}}
                   : std::vector<Badge>();
    }
}

/// Query2 comes before Query10.
void sortNaturally(std::vector<StoredTable>& tables) {
    QCollator collator(QLocale{QLocale::English});
    collator.setNumericMode(true);
    std::ranges::stable_sort(tables, [&collator](const StoredTable& left, const StoredTable& right) {
        return left.schema == right.schema ? collator(left.name, right.name) : collator(left.schema, right.schema);
    });
}

} // namespace

WorkspaceTree::WorkspaceTree(QString workspace) : workspace_(std::move(workspace)) {
    setAccessibleName(tr("Workspace"));
    setHeaderHidden(true);
    setRootIsDecorated(false);
    setIndentation(2 * gap);
    setUniformRowHeights(true);
    setExpandsOnDoubleClick(false);
    setItemDelegate(new RowDelegate(this));

    setVerticalScrollMode(ScrollPerPixel);
    viewport()->setAttribute(Qt::WA_Hover);

    const auto showExpansion = [](QTreeWidgetItem* item) {
        if (item->childCount() == 0) {
            return;
        }
        auto entry = item->data(0, rowRole).value<Row>();
        entry.badges.back().glyph = {item->isExpanded() ? "chevron-down" : "chevron-right"};
        item->setData(0, rowRole, QVariant::fromValue(entry));
    };
    connect(this, &QTreeWidget::itemExpanded, this, showExpansion);
    connect(this, &QTreeWidget::itemCollapsed, this, showExpansion);
    connect(this, &QTreeWidget::itemClicked, this, &WorkspaceTree::choose);

    watcher_.addPath(workspace_);
    connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, &WorkspaceTree::reload);
    reload();
}

WorkspaceTree::ItemEntry WorkspaceTree::entryFor(const Item& item) {
    ItemEntry entry{item};
    try {
        if (const auto file = item.kind == ItemKind::Dataflow ? std::nullopt : objects::StoreFile::of(item.folder)) {
            entry.location = file->resolved();
        } else if (item.kind != ItemKind::Dataflow) {
            list(entry, {});
        }
    } catch (const Failure& failure) {
        entry.problem = failure;
    }
    return entry;
}

void WorkspaceTree::list(ItemEntry& entry, const std::stop_token& stop) {
    m::Context context{.stop = stop};
    const m::ContextScope scope(context);
    try {
        entry.tables = listTables(entry.item.folder);
        entry.problem.reset();
        sortNaturally(entry.tables);
    } catch (const Failure& failure) {
        entry.tables.clear();
        entry.problem = failure;
    }
    entry.isListed = true;
}

void WorkspaceTree::listRemoteStores() {
    const auto isRemote = [](const ItemEntry& entry) { return entry.location.has_value(); };
    if (std::ranges::none_of(entries_, isRemote)) {
        return remoteJob_.cancel();
    }
    remoteJob_.start(
        [=, all = entries_](const std::stop_token& stop) {
            std::vector<ItemEntry> entries = all;
            for (ItemEntry& entry : entries) {
                if (isRemote(entry)) {
                    list(entry, stop);
                }
            }
            return entries;
        },
        [this](std::vector<ItemEntry> entries) {
            entries_ = std::move(entries);
            showEntries();
        });
}

void WorkspaceTree::connectTo(const ItemEntry& store) {
    const bool asksOnly = !store.problem || store.problem->missingAccess().kind == MissingAccess::Kind::Connection;
    askToConnect(this, workspace_, store.location.value(),
                 asksOnly ? QString() : store.problem->toString().remove(connections::signInAdvice),
                 [this] { reload(); });
}

void WorkspaceTree::chooseTableAt(const QString& folder) {
    for (const ItemEntry& store : entries_) {
        for (const StoredTable& table : store.tables) {
            if (resolvedPlace(table.folder) == folder) {
                return emit tableChosen(store.item, table);
            }
        }
    }
}

void WorkspaceTree::reload() {
    job_.start(
        [workspace = workspace_](const std::stop_token& /*stop*/) {
            removeOrphanedStaging(workspace);
            std::vector<ItemEntry> entries;
            for (const Item& item : listItems(workspace)) {
                entries.push_back(entryFor(item));
            }
            return entries;
        },
        [this](std::vector<ItemEntry> entries) {
            // A remote store shows what it had, until its server has answered.
            for (ItemEntry& entry : entries) {
                const auto known = std::ranges::find_if(entries_, [&](const ItemEntry& old) {
                    return entry.location && old.location == entry.location && old.item.folder == entry.item.folder;
                });
                entry = known != entries_.end() ? *known : entry;
            }
            entries_ = std::move(entries);
            listRemoteStores();
            showEntries();
            QStringList dataflows;
            for (const ItemEntry& entry : entries_) {
                if (entry.item.kind == ItemKind::Dataflow) {
                    dataflows << entry.item.folder;
                }
            }
            emit listed(dataflows);
        });
}

QString WorkspaceTree::keyOf(const Item& store, const StoredTable& table) {
    return store.folder + '/' + table.schema + '/' + table.name;
}

void WorkspaceTree::setShortcuts(Shortcuts shortcuts) {
    shortcuts_ = std::move(shortcuts);
    showEntries();
}

void WorkspaceTree::setOutcomes(const LastOutcomes& outcomes) {
    outcomes_ = outcomes;
    for (int position = 0; position < topLevelItemCount(); ++position) {
        if (QTreeWidgetItem* item = topLevelItem(position); item->type() == DataflowNode) {
            auto entry = item->data(0, rowRole).value<Row>();
            entry.badges = badgesOf(outcomes_, entry.text);
            item->setData(0, rowRole, QVariant::fromValue(entry));
            item->setToolTip(0, plainToolTip(entry.description()));
        }
    }
}

void WorkspaceTree::setShown(const QString& folder) {
    shown_ = folder;
    if (folder == workspace_) {
        setCurrentItem(nullptr);
    }
    for (QTreeWidgetItemIterator item(this); *item != nullptr; ++item) {
        if (folderOf(*item) == folder) {
            setCurrentItem(*item);
        }
    }
}

void WorkspaceTree::keyPressEvent(QKeyEvent* event) {
    if (currentItem() != nullptr && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Space)) {
        choose(currentItem());
    } else {
        QTreeWidget::keyPressEvent(event);
    }
}

void WorkspaceTree::contextMenuEvent(QContextMenuEvent* event) {
    QTreeWidgetItem* item = event->reason() == QContextMenuEvent::Mouse ? itemAt(event->pos()) : currentItem();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (item != nullptr && item->type() == ShortcutNode) {
        emit shortcutMenuRequested(entryOf(item).item, shortcutOf(item).name, menu);
    } else {
        emit menuRequested(item != nullptr ? std::optional(entryOf(item).item) : std::nullopt, menu);
    }
    if (item != nullptr && item->type() != ShortcutNode && entryOf(item).location) {
        menu->addAction(icon({"plug"}), tr("Connect…"), this, [this, store = entryOf(item)] { connectTo(store); });
    }
    menu->popup(event->globalPos());
}

const WorkspaceTree::ItemEntry& WorkspaceTree::entryOf(QTreeWidgetItem* item) const {
    return entries_.at(indexOfTopLevelItem(item->parent() != nullptr ? item->parent() : item));
}

const WorkspaceTree::ShortcutEntry& WorkspaceTree::shortcutOf(QTreeWidgetItem* item) const {
    const ItemEntry& database = entryOf(item);
    return shortcuts_.find(database.item.folder)->at(item->parent()->indexOfChild(item) - database.tables.size());
}

/// Rows carry their own chevron, at the right, so that their icons line up with those of the queries below.
void WorkspaceTree::drawBranches(QPainter* /*painter*/, const QRect& /*area*/, const QModelIndex& /*index*/) const {}

Row WorkspaceTree::rowOf(const ItemEntry& store, bool isEmpty) {
    const Item& item = store.item;
    Row entry{
        .key = item.folder, .glyph = itemGlyph(item.kind), .text = item.name, .hint = item.name + suffixOf(item.kind)};
    if (store.problem) {
        entry.trailing =
            store.problem->missingAccess().kind != MissingAccess::Kind::Nothing ? tr("connect") : QString();
        entry.badges = {{{"cloud-off", Tone::Warning}, store.problem->toString()}};
    } else if (store.location) {
        entry.badges = {{{"cloud"}, store.location->usualAddress()}};
    }
    if (!isEmpty) {
        entry.badges.push_back({{"chevron-right"}, {}});
    } else if (!store.problem) {
        entry.trailing = store.isListed ? tr("no tables") : tr("asking…");
    }
    return entry;
}

void WorkspaceTree::showEntries() {
    QSet<QString> expanded;
    for (QTreeWidgetItemIterator item(this); *item != nullptr; ++item) {
        if ((*item)->isExpanded()) {
            expanded.insert(folderOf(*item));
        }
    }
    const int scrolled = verticalScrollBar()->value();
    clear();

    for (const ItemEntry& each : entries_) {
        const Item& item = each.item;
        if (item.kind == ItemKind::Dataflow) {
            addTopLevelItem(node(DataflowNode, {.key = item.folder,
                                                .glyph = itemGlyph(item.kind),
                                                .text = item.name,
                                                .hint = item.name + suffixOf(item.kind),
                                                .badges = badgesOf(outcomes_, item.name)}));
            continue;
        }
        const std::vector<ShortcutEntry> shortcuts = shortcuts_.value(item.folder);
        QTreeWidgetItem* store = node(StoreNode, rowOf(each, each.tables.empty() && shortcuts.empty()));
        store->setFlags(item.kind == ItemKind::KqlDatabase ? store->flags() : Qt::ItemIsEnabled);
        for (const StoredTable& table : each.tables) {
            const QString name = table.fullName();
            store->addChild(
                node(TableNode, {.key = keyOf(item, table), .glyph = {"table-2"}, .text = name, .hint = name}));
        }
        for (const ShortcutEntry& listed : shortcuts) {
            Row shortcut = listed.row;
            shortcut.key = keyOf(item, {{}, shortcut.key});
            shortcut.detail.clear();
            store->addChild(node(ShortcutNode, shortcut));
        }
        addTopLevelItem(store);
        store->setExpanded(store->childCount() > 0 && expanded.contains(item.folder));
    }
    setShown(shown_);
    verticalScrollBar()->setValue(scrolled);
}

void WorkspaceTree::choose(QTreeWidgetItem* item) {
    if (item->type() == DataflowNode) {
        emit dataflowChosen(folderOf(item));
    } else if (item->type() == TableNode) {
        const ItemEntry& store = entryOf(item);
        emit tableChosen(store.item, store.tables.at(item->parent()->indexOfChild(item)));
    } else if (item->type() == ShortcutNode) {
        emit tableChosen(entryOf(item).item, {{}, shortcutOf(item).name, shortcutOf(item).folder});
    } else if (entryOf(item).problem && entryOf(item).location) {
        connectTo(entryOf(item));
    } else if (const Item store = entryOf(item).item; store.kind == ItemKind::KqlDatabase && shown_ != store.folder) {
        item->setExpanded(true);
        emit databaseChosen(store);
    } else if (item->childCount() > 0) {
        item->setExpanded(!item->isExpanded());
    }
}

} // namespace millrace::ui
