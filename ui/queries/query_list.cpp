#include "ui/queries/query_list.h"

#include "ui/document/query_statuses.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/queries/editable_rows.h"
#include "ui/queries/query_commands.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QMenu>

namespace millrace::ui {
namespace {

constexpr int fewestToSearch = 12;

/// Starts the key of a heading. No query can be given a name with it.
constexpr char headingMark = '\n';

QString groupHeadedBy(const QString& key) {
    return key.startsWith(headingMark) ? key.sliced(1) : QString();
}

Row headingOf(const OutlineEntry& entry, bool collapsed) {
    const bool isMade = entry.group != destinationsGroup;
    return {.key = headingMark + entry.group,
            .glyph = {collapsed ? "chevron-right" : "chevron-down", isMade ? Tone::Muted : Tone::Faint},
            .text = entry.title,
            .trailing = QString::number(entry.queries),
            .hint = isMade ? QueryList::tr("A group") : QueryList::tr("The queries that lead to destinations")};
}

} // namespace

QueryList::QueryList(Document& document, const QueryStatuses& statuses, QueryCommands& commands)
    : document_(document), statuses_(statuses), commands_(commands), title_(paneTitle({})), search_(new QLineEdit),
      list_(new EditableRows(tr("Queries"))) {
    search_->setAccessibleName(tr("Find a query"));
    search_->setPlaceholderText(search_->accessibleName());
    search_->setClearButtonEnabled(true);
    setLook(search_, "in-pane");
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    list_->setDropsOnRows(true);
    QBoxLayout* layout = column(this);
    layout->addWidget(title_);
    layout->addWidget(search_);
    layout->addWidget(list_);
    addKeys();

    connect(search_, &QLineEdit::textChanged, this, &QueryList::showQueries);
    connect(list_, &RowList::chosen, this, &QueryList::choose);
    connect(list_, &RowList::clicked, this, [this] {
        const QString group = groupHeadedBy(currentKey());
        setCollapsed(group, !collapsed_.contains(group));
    });
    connect(list_, &RowList::doubleClicked, this, [this](const QModelIndex& index) {
        if (index.data(rowRole).value<Row>().key == document_.selection().query) {
            list_->startRename(document_.selection().query);
        }
    });
    connect(list_, &EditableRows::renamed, this, &QueryList::rename);
    connect(list_, &EditableRows::menuRequested, this, &QueryList::fillMenu);
    connect(list_, &EditableRows::dropped, this, &QueryList::drop);
    connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this] { commands_.setSelected(selectedQueries()); });
    connect(&commands_, &QueryCommands::renameWanted, this, [this] {
        followed_.clear();
        followSelection();
        list_->startRename(document_.selection().query);
    });
    connect(&statuses_, &QueryStatuses::changed, this, &QueryList::showQueries);
    connect(&document_, &Document::changed, this, &QueryList::followSelection);
    connect(&document_, &Document::selectionChanged, this, &QueryList::followSelection);
    showQueries();
    followSelection();
}

void QueryList::addKeys() {
    commands_.addKeysTo(*list_, [this] { return !selectedQueries().isEmpty(); });
    list_->addCommand({}, {}, Qt::Key_F2, [this] {
        if (groupHeadedBy(currentKey()) != destinationsGroup) {
            list_->startRename(currentKey());
        }
    });
    list_->addCommand({}, {}, Qt::Key_Left, [this] { setCollapsed(groupHeadedBy(currentKey()), true); });
    list_->addCommand({}, {}, Qt::Key_Right, [this] { setCollapsed(groupHeadedBy(currentKey()), false); });
}

void QueryList::showQueries() {
    const Dataflow& dataflow = document_.dataflow();
    const QString current = currentKey();
    const QString search = search_->text().trimmed();
    std::vector<Row> rows;
    QHash<QString, int> depths;
    groupOfRow_.clear();
    for (const OutlineEntry& entry : outlineOf(dataflow, collapsed_, search)) {
        rows.push_back(entry.query != nullptr ? statuses_.rowOf(*entry.query)
                                              : headingOf(entry, search.isEmpty() && collapsed_.contains(entry.group)));
        depths[rows.back().key] = entry.depth;
        groupOfRow_ << entry.group;
    }
    const auto count = std::ssize(dataflow.queries()) -
                       std::ranges::count(dataflow.queries(), Query::Role::DestinationTarget, &Query::role);
    title_->setText(tr("Queries (%1)").arg(count));
    search_->setVisible(count >= fewestToSearch || !search.isEmpty());
    list_->setRows(std::move(rows));
    list_->setDepths(std::move(depths));
    if (!list_->currentIndex().isValid()) {
        list_->selectOnly(groupHeadedBy(current).isEmpty() ? document_.selection().query : current);
    }
}

/// A query that is newly selected elsewhere is brought into view.
void QueryList::followSelection() {
    const QString& query = document_.selection().query;
    const bool isNew = std::exchange(followed_, query) != query;
    if (isNew && std::ranges::count(list_->rows(), query, &Row::key) == 0) {
        for (const QString& group : groupsAround(document_.dataflow(), query)) {
            collapsed_.remove(group);
        }
        search_->clear();
        showQueries();
    }
    if (!selectedQueries().contains(query) && (isNew || groupHeadedBy(currentKey()).isEmpty())) {
        list_->selectOnly(query);
    }
}

QString QueryList::currentKey() const {
    return list_->currentIndex().data(rowRole).value<Row>().key;
}

void QueryList::choose(const QString& key) {
    if (groupHeadedBy(key).isEmpty()) {
        // A click that takes a query out of the selection moves on to one that stays in it.
        const QStringList selected = selectedQueries();
        emit queryChosen(selected.isEmpty() || selected.contains(key) ? key : selected.back());
    }
}

void QueryList::setCollapsed(const QString& group, bool collapsed) {
    if (group.isEmpty()) {
        return;
    }
    if (collapsed) {
        collapsed_.insert(group);
    } else {
        collapsed_.remove(group);
    }
    showQueries();
}

void QueryList::rename(const QString& key, const QString& name) {
    if (const QString group = groupHeadedBy(key); group.isEmpty()) {
        commands_.rename(key, name);
    } else {
        commands_.renameGroup(group, name);
    }
}

void QueryList::fillMenu(int row, QMenu* menu) {
    const QString key = row < 0 ? QString() : list_->rows().at(row).key;
    const QString group = groupHeadedBy(key);
    if (row < 0) {
        commands_.fillBlankMenu(*menu);
    } else if (group.isEmpty() && selectedQueries().contains(key)) {
        commands_.fillQueryMenu(*menu);
    } else if (!group.isEmpty() && group != destinationsGroup) {
        const QStringList queries = queriesIn(document_.dataflow(), group);
        menu->addAction(icon({"pencil"}), tr("Rename group"), this, [this, key] { list_->startRename(key); });
        menu->addAction(icon({"clipboard-copy"}), tr("Copy its queries"), this,
                        [this, queries] { commands_.copy(queries); })
            ->setEnabled(!queries.isEmpty());
        menu->addAction(icon({"x"}), tr("Ungroup"), this, [this, group] { commands_.ungroup(group); });
    }
}

void QueryList::drop(const QString& key, int row) {
    if (key == document_.selection().query && groupOfRow_.value(row) != destinationsGroup) {
        commands_.moveToGroup(groupOfRow_.value(row));
    }
}

QStringList QueryList::selectedQueries() const {
    QStringList names;
    for (const QModelIndex& index : list_->selectionModel()->selectedRows()) {
        if (const QString& key = list_->rows().at(index.row()).key; groupHeadedBy(key).isEmpty()) {
            names << key;
        }
    }
    return names;
}

} // namespace millrace::ui
