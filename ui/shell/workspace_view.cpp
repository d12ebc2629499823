#include "ui/shell/workspace_view.h"

#include "runtime/languages/infer/proposal.h"
#include "runtime/load/dataflows/dataflow_folders.h"
#include "runtime/load/importing/importing.h"
#include "ui/console/kql_page.h"
#include "ui/console/shortcuts/shortcut_dialogs.h"
#include "ui/console/store_page.h"
#include "ui/kit/actions/menu_entry.h"
#include "ui/kit/dialogs/path_picker.h"
#include "ui/kit/dialogs/progress_dialog.h"
#include "ui/kit/dialogs/question_dialog.h"
#include "ui/kit/dialogs/store_dialog.h"
#include "ui/kit/theme/style_batch.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/notice.h"
#include "ui/kit/widgets/tool_button.h"
#include "ui/runs/history_banner.h"
#include "ui/shell/dataflow_view.h"
#include "ui/shell/workspace_page.h"
#include "ui/shell/workspace_refresh.h"
#include "ui/workspace/item_dialogs.h"
#include "ui/workspace/open_failure.h"
#include "ui/workspace/workspace_tree.h"

#include <QBoxLayout>
#include <QDir>
#include <QMenu>
#include <QSplitter>
#include <QToolButton>

namespace millrace::ui {
namespace {

std::vector<MenuEntry> newItems() {
    return {Command::NewDataflow, Command::NewLakehouse, Command::NewWarehouse, Command::NewKqlDatabase,
            Command::NewShortcut};
}

WorkspaceTree::Shortcuts treeEntriesOf(const ShortcutStates& states) {
    WorkspaceTree::Shortcuts entries;
    for (const auto [folder, database] : states.asKeyValueRange()) {
        for (const ShortcutState& state : database.shortcuts) {
            entries[folder].push_back({state.shortcut.name, state.shortcut.folder, state.row()});
        }
    }
    return entries;
}

} // namespace

WorkspaceView::WorkspaceView(QString folder, const QString& dataflowFolder, QString program, const Actions& actions,
                             QWidget* parent)
    : QWidget(parent), folder_(std::move(folder)), program_(std::move(program)), actions_(actions),
      tree_(new WorkspaceTree(folder_)), side_(splitter(Qt::Vertical)), pages_(new QStackedWidget), notice_(new Notice),
      shortcuts_(new ShortcutMonitor(folder_, program_, this)),
      refresh_(std::make_unique<WorkspaceRefresh>(
          folder_, program_, actions, [this] { return dataflow_ == nullptr || dataflow_->save(); }, *this)) {
    side_->addWidget(treePane());
    side_->setMinimumWidth(20 * gap);

    QSplitter* whole = splitter(Qt::Horizontal);
    whole->addWidget(side_);
    whole->addWidget(pages_);
    whole->setStretchFactor(1, 1);
    whole->setSizes({29 * gap, 120 * gap});
    QBoxLayout* layout = column(this);
    layout->addWidget(new HistoryBanner(folder_));
    layout->addWidget(whole, 1);
    pages_->addWidget(notice_);

    connect(tree_, &WorkspaceTree::listed, this, &WorkspaceView::showFirst);
    connect(tree_, &WorkspaceTree::dataflowChosen, this, &WorkspaceView::openDataflow);
    connect(tree_, &WorkspaceTree::tableChosen, this, &WorkspaceView::showTable);
    connect(tree_, &WorkspaceTree::menuRequested, this, &WorkspaceView::fillItemMenu);
    connectDatabases();
    connectRefresh();
    actions_.bind(Command::NewDataflow, this, [this] { addDataflow(); });
    const auto bindStore = [this](Command command, ItemKind kind) {
        actions_.bind(command, this, [this, kind] {
            askForStore(this, folder_, kind, [this, kind](const QString& made) {
                tree_->reload();
                if (kind == ItemKind::KqlDatabase) {
                    showDatabase({kind, QFileInfo(made).completeBaseName(), made});
                }
            });
        });
    };
    bindStore(Command::NewLakehouse, ItemKind::Lakehouse);
    bindStore(Command::NewWarehouse, ItemKind::Warehouse);
    bindStore(Command::NewKqlDatabase, ItemKind::KqlDatabase);
    actions_.bind(Command::Import, this, [this] {
        pickFile(tr("Workbooks, models and queries (%1)").arg(importing::filePatterns), folder_, this,
                 [this](const QString& file) { importQueries(file); });
    });
    actions_.bind(Command::RefreshPreview, this, [this] { reloadPreview(); });
    if (!dataflowFolder.isEmpty()) {
        openDataflow(dataflowFolder);
    }
}

QWidget* WorkspaceView::treePane() {
    auto* items = new QWidget;
    QBoxLayout* itemsLayout = column(items);
    QToolButton* add =
        toolButton(menuAction({tr("New item"), "plus", newItems()}, actions_, this), Qt::ToolButtonIconOnly);
    QBoxLayout* heading = row(nullptr, 0, 0);
    heading->setContentsMargins(0, 0, 3 * gap / 2, 0);
    heading->addWidget(paneTitle(tr("Workspace")), 1);
    heading->addWidget(toolButton(actions_[Command::Lineage], Qt::ToolButtonIconOnly));
    heading->addWidget(toolButton(actions_[Command::RefreshWorkspace], Qt::ToolButtonIconOnly));
    heading->addWidget(add);
    itemsLayout->addLayout(heading);
    QBoxLayout* inset = row(nullptr);
    inset->setContentsMargins(gap, 0, gap, 0);
    inset->addWidget(tree_);
    itemsLayout->addLayout(inset);
    return items;
}

WorkspaceView::~WorkspaceView() {
    delete dataflow_; // Before the side bar, which holds its list of queries.
    delete overview_; // Before the monitor that it follows.
}

bool WorkspaceView::confirmClose() {
    return (kql_ == nullptr || kql_->confirmClose()) && (dataflow_ == nullptr || dataflow_->confirmClose());
}

QString WorkspaceView::title() const {
    const QString workspace = QDir(folder_).dirName();
    return dataflow_ == nullptr ? workspace : dataflow_->document().dataflow().name() + " – " + workspace;
}

bool WorkspaceView::isModified() const {
    return dataflow_ != nullptr && dataflow_->document().isModified();
}

QString WorkspaceView::summary() const {
    if (pages_->currentWidget() == overview_) {
        return overview_->summary();
    }
    if (pages_->currentWidget() == store_) {
        return store_->summary();
    }
    if (pages_->currentWidget() == kql_) {
        return kql_->summary();
    }
    return pages_->currentWidget() == dataflow_ ? dataflow_->summary() : QString();
}

QString WorkspaceView::settingsSummary() const {
    QStringList parts{pages_->currentWidget() == overview_                      ? refresh_->settingsSummary()
                      : dataflow_ == nullptr || pages_->currentWidget() == kql_ ? QString()
                                                                                : dataflow_->settingsSummary(),
                      refresh_->environment().isEmpty() ? QString()
                                                        : tr("Environment: %1").arg(refresh_->environment())};
    parts.removeAll(QString());
    return parts.join("  ·  ");
}

QString WorkspaceView::manualPage() const {
    if (pages_->currentWidget() == overview_) {
        return "workspace.md";
    }
    if (pages_->currentWidget() == store_) {
        return "sources.md#sql";
    }
    if (pages_->currentWidget() == kql_) {
        return "kql.md";
    }
    return pages_->currentWidget() == dataflow_ ? dataflow_->manualPage() : "tour.md";
}

void WorkspaceView::getDataFrom(const QStringList& paths) {
    const QString& first = paths.front();
    Reply imports = importing::holdsQueries(first) ? Reply::Yes : Reply::No;
    if (imports == Reply::Yes && infer::formatOf(first) == sources::Format::Excel) {
        imports = askQuestion(this, tr("%1 has queries of its own").arg(QFileInfo(first).fileName()),
                              tr("They can become a new dataflow, or its sheets can be read as data."),
                              tr("Import its queries"), tr("Read its sheets"));
    }
    if (imports == Reply::Cancel) {
        return;
    }
    if (imports == Reply::Yes) {
        importQueries(first);
    } else if (dataflow_ != nullptr) {
        dataflow_->getDataFrom(paths);
    } else {
        addDataflow(paths);
    }
}

void WorkspaceView::fillItemMenu(const std::optional<Item>& item, QMenu* menu) {
    if (!item) {
        fillMenu(*menu, newItems(), actions_);
        fillMenu(*menu, {{}, Command::Lineage, Command::RefreshWorkspace, Command::WorkspaceOptions}, actions_);
    } else if (item->kind == ItemKind::Dataflow) {
        menu->addAction(icon({"pencil"}), tr("Rename…"), this, [this, dataflow = *item] { renameDataflow(dataflow); });
        menu->addAction(icon({"trash-2"}), tr("Delete…"), this, [this, dataflow = *item] { deleteDataflow(dataflow); });
    } else {
        if (item->kind == ItemKind::KqlDatabase) {
            menu->addAction(icon({"link"}), tr("New shortcut…"), this, [this, database = *item] {
                showDatabase(database);
                addShortcut();
            });
            menu->addAction(icon({"database-zap"}), tr("Query with KQL"), this,
                            [this, database = *item] { showDatabase(database); });
        }
        menu->addAction(icon({"workflow"}), tr("New dataflow…"), this,
                        [this, store = *item] { addDataflow({}, store); });
        menu->addAction(icon({"square-terminal"}), tr("Query with SQL"), this, [this, store = *item] {
            showPage(&storePage(), store.folder);
            store_->showSql(store);
        });
    }
}

StorePage& WorkspaceView::storePage() {
    if (store_ == nullptr) {
        const StyleBatch building;
        store_ = new StorePage(previewer_, actions_[Command::ColumnProfile]);
        pages_->addWidget(store_);
        connect(store_, &StorePage::summaryChanged, this, &WorkspaceView::statusChanged);
    }
    return *store_;
}

WorkspacePage& WorkspaceView::workspacePage() {
    if (overview_ == nullptr) {
        const StyleBatch building;
        overview_ = new WorkspacePage(refresh_->monitor(), actions_);
        pages_->addWidget(overview_);
        connect(overview_, &WorkspacePage::summaryChanged, this, &WorkspaceView::statusChanged);
        connect(overview_, &WorkspacePage::activated, this, &WorkspaceView::openQuery);
        connect(overview_, &WorkspacePage::tableActivated, this, &WorkspaceView::showTableAt);
        connect(overview_, &WorkspacePage::retryWanted, this,
                [this](qint64 run) { refresh_->refresh({"--retry", QString::number(run)}); });
        connect(&refresh_->monitor(), &RunMonitor::failed, overview_, &WorkspacePage::showError);
    }
    return *overview_;
}

void WorkspaceView::connectRefresh() {
    const RunMonitor& monitor = refresh_->monitor();
    connect(&monitor, &RunMonitor::changed, this, [this, &monitor] { tree_->setOutcomes(monitor.outcomes()); });
    connect(refresh_.get(), &WorkspaceRefresh::storesChanged, this, &WorkspaceView::reloadStores);
    connect(refresh_.get(), &WorkspaceRefresh::aboutToRefresh, this, [this] { showPage(&workspacePage(), folder_); });
    connect(refresh_.get(), &WorkspaceRefresh::settingsChanged, this, [this] {
        if (dataflow_ != nullptr) {
            dataflow_->setEnvironment(refresh_->environment());
        }
        emit statusChanged();
    });
    actions_.bind(Command::Lineage, this, [this] {
        workspacePage().showLineage();
        showPage(overview_, folder_);
    });
}

void WorkspaceView::reloadStores() {
    if (dataflow_ != nullptr) {
        previewer_.get().forget(); // A refresh may have loaded a server's table.
    }
    tree_->reload();
    if (pages_->currentWidget() == store_) {
        store_->reload();
    } else if (pages_->currentWidget() == overview_) {
        overview_->reload();
    }
}

void WorkspaceView::showTable(const Item& store, const StoredTable& table) {
    storePage().showTable(store, table);
    showPage(store_, WorkspaceTree::keyOf(store, table));
}

void WorkspaceView::showTableAt(const QString& folder) {
    tree_->chooseTableAt(folder);
}

void WorkspaceView::openQuery(const QueryName& query, const QString& step) {
    const QString folder = QDir(folder_).absoluteFilePath(query.dataflow + suffixOf(ItemKind::Dataflow));
    openDataflow(folder);
    if (isOpen(folder)) {
        dataflow_->openStep(query.query, step);
    }
}

void WorkspaceView::connectDatabases() {
    connect(shortcuts_, &ShortcutMonitor::changed, this,
            [this] { tree_->setShortcuts(treeEntriesOf(shortcuts_->states())); });
    connect(tree_, &WorkspaceTree::listed, shortcuts_, &ShortcutMonitor::look);
    connect(tree_, &WorkspaceTree::databaseChosen, this, &WorkspaceView::showDatabase);
    connect(tree_, &WorkspaceTree::shortcutMenuRequested, this,
            [this](const Item& database, const QString& name, QMenu* menu) {
                fillShortcutMenu(*menu, this, *shortcuts_, database, name);
            });
    actions_.bind(Command::NewShortcut, this, [this] { addShortcut(); });
}

void WorkspaceView::showDatabase(const Item& database) {
    if (kql_ == nullptr || kql_->database().folder != database.folder) {
        if (kql_ != nullptr && !kql_->confirmClose()) {
            tree_->setShown(shown_);
            return;
        }
        delete std::exchange(kql_, new KqlPage(database, *shortcuts_, actions_[Command::NewShortcut]));
        pages_->addWidget(kql_);
        connect(kql_, &KqlPage::summaryChanged, this, &WorkspaceView::statusChanged);
    }
    showPage(kql_, database.folder);
    kql_->setFocus();
}

/// In the database that was shown last, or else the first. A workspace with none is given one.
void WorkspaceView::addShortcut() {
    const std::vector<Item> items = listItems(folder_);
    const auto first = std::ranges::find(items, ItemKind::KqlDatabase, &Item::kind);
    if (first == items.end()) {
        askForStore(this, folder_, ItemKind::KqlDatabase, [this](const QString&) { addShortcut(); });
        return;
    }
    showDatabase(kql_ != nullptr ? Item(kql_->database()) : *first);
    askForShortcut(this, *shortcuts_, kql_->database(), [page = kql_](const QString& name) { page->propose(name); });
}

void WorkspaceView::addDataflow(const QStringList& sources, const Item& store) {
    askForDataflow(this, folder_, store, [this, sources](const QString& folder) {
        tree_->reload();
        openDataflow(folder);
        if (isOpen(folder) && !sources.isEmpty()) {
            dataflow_->getDataFrom(sources);
        }
    });
}

void WorkspaceView::importQueries(const QString& path) {
    runWithProgress<importing::Result>(
        this, tr("Import %1").arg(QFileInfo(path).fileName()),
        [workspace = folder_, path](const std::stop_token&) { return importing::importInto(workspace, path); },
        [this](const importing::Result& imported) {
            tree_->reload();
            openDataflow(imported.folder);
            if (isOpen(imported.folder)) {
                dataflow_->reviewImport(imported.notes);
            }
        });
}

void WorkspaceView::renameDataflow(const Item& item) {
    const bool wasOpen = isOpen(item.folder);
    if (wasOpen && dataflow_->document().isModified()) {
        if (!confirmClose()) {
            return;
        }
        delete std::exchange(dataflow_, nullptr); // It would still show what the user has just given up.
        openDataflow(item.folder);
    }
    askToRename(this, item, [this, wasOpen](const QString& folder) {
        tree_->reload();
        if (wasOpen) {
            delete std::exchange(dataflow_, nullptr);
            openDataflow(folder);
        }
    });
}

void WorkspaceView::deleteDataflow(const Item& item) {
    if (askQuestion(
            this, tr("Delete %1?").arg(item.name),
            tr("It goes to the trash, and its staged data and schedule are removed. The tables that it has loaded "
               "stay."),
            tr("Delete")) != Reply::Yes) {
        return;
    }
    try {
        millrace::deleteDataflow(item.folder);
    } catch (const Failure& failure) {
        notice_->present({.glyph = {"circle-alert", Tone::Danger},
                          .title = tr("%1 was not deleted").arg(item.name),
                          .text = failure.message()});
        showPage(notice_, item.folder);
        return;
    }
    if (isOpen(item.folder)) {
        dataflow_->document().abandon();
        delete std::exchange(dataflow_, nullptr);
    }
    if (shown_ == item.folder) {
        shown_.clear();
    }
    tree_->reload();
}

bool WorkspaceView::isOpen(const QString& dataflowFolder) const {
    return dataflow_ != nullptr && dataflow_->document().dataflow().folder() == dataflowFolder;
}

void WorkspaceView::openDataflow(const QString& folder) {
    if (isOpen(folder)) {
        dataflow_->showEditor();
        return;
    }
    if (!confirmClose()) {
        tree_->setShown(shown_);
        return;
    }
    delete std::exchange(dataflow_, nullptr);
    try {
        const StyleBatch building;
        dataflow_ = new DataflowView(Dataflow::load(folder), program_, previewer_, actions_, pages_);
    } catch (const Failure& failure) {
        showFailure(folder, failure);
        return;
    }
    pages_->addWidget(dataflow_);
    side_->addWidget(dataflow_->sideList());
    side_->setSizes({340, 660});
    connect(dataflow_, &DataflowView::attentionNeeded, this, [this, folder] { showPage(dataflow_, folder); });
    connect(dataflow_, &DataflowView::statusChanged, this, &WorkspaceView::statusChanged);
    connect(dataflow_, &DataflowView::storesChanged, this, &WorkspaceView::reloadStores);
    // Later, since opening another dataflow deletes the view that asks.
    connect(dataflow_, &DataflowView::otherWanted, this, [this](const QueryName& query, const QString& step) {
        QTimer::singleShot(0, this, [this, query, step] { openQuery(query, step); });
    });
    dataflow_->setEnvironment(refresh_->environment());
    showPage(dataflow_, folder);
}

void WorkspaceView::showFirst(const QStringList& dataflowFolders) {
    if (!shown_.isEmpty()) {
        return;
    }
    if (!dataflowFolders.isEmpty()) {
        openDataflow(dataflowFolders.front());
        return;
    }
    notice_->present(
        {.glyph = {"workflow", Tone::Faint},
         .title = tr("No dataflows yet"),
         .text = tr("Start one here, or copy a .Dataflow folder from Fabric's git repository into this one."),
         .remedies = {{tr("New dataflow"), [this] { addDataflow(); }}}});
    showPage(notice_, {});
}

void WorkspaceView::showFailure(const QString& folder, const Failure& failure) {
    notice_->present(openFailureNotice(folder_, folder, failure, [this, folder] { openDataflow(folder); }));
    showPage(notice_, folder);
}

void WorkspaceView::showPage(QWidget* page, const QString& folder) {
    shown_ = folder;
    pages_->setCurrentWidget(page);
    if (dataflow_ != nullptr) {
        dataflow_->sideList()->setVisible(page != kql_ && page != overview_);
    }
    tree_->setShown(folder);
    actions_[Command::RefreshPreview]->setEnabled(page != notice_);
    emit statusChanged();
}

void WorkspaceView::reloadPreview() {
    tree_->reload();
    if (pages_->currentWidget() == store_) {
        store_->reload();
    } else if (pages_->currentWidget() == overview_) {
        overview_->reload();
    } else if (dataflow_ != nullptr) {
        dataflow_->reloadPreview();
    }
}

} // namespace millrace::ui
