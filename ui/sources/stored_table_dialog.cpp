#include "ui/sources/stored_table_dialog.h"

#include "model/sources/stored_table.h"
#include "runtime/connectors/stores/shortcuts.h"
#include "ui/kit/theme/item_glyph.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/sources/common/add_queries.h"
#include "ui/sources/common/sample_view.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace::ui {

StoredTableDialog::StoredTableDialog(EditingSession& session, QWidget* parent)
    : Dialog(tr("Workspace table"), parent), tables_(new RowList(tr("Tables"))),
      sample_(new SampleView(session.previewer, session.document.dataflow())) {
    setDescription(tr("The query reads the table as it is at each refresh."));
    setLook(tables_, "boxed");
    tables_->setFixedWidth(30 * gap);
    QBoxLayout* panes = row(nullptr);
    panes->addWidget(tables_);
    panes->addWidget(sample_, 1);
    body()->addLayout(panes, 1);
    okButton()->setEnabled(false);
    resize(120 * gap, 70 * gap);

    onAccept([this, &document = session.document] {
        addQueries(document, {{items_.at(chosen_).table, sources::letText(items_.at(chosen_).recipe)}});
    });
    connect(tables_, &RowList::chosen, this, &StoredTableDialog::choose);
    connect(&job_, &Job::failed, sample_, &SampleView::showFailure);
    job_.start([workspace = session.document.dataflow().workspace()](
                   const std::stop_token&) { return navigatorItemsIn(workspace); },
               [this](std::vector<NavigatorItem> items) { list(std::move(items)); });
}

std::vector<StoredTableDialog::NavigatorItem> StoredTableDialog::navigatorItemsIn(const QString& workspace) {
    std::vector<NavigatorItem> items;
    for (const Item& store : listItems(workspace)) {
        for (const auto& [schema, table, folder] : listReadableIfReached(store.folder)) {
            const Row row{.key = QString::number(items.size()),
                          .glyph = itemGlyph(store.kind),
                          .text = table,
                          .detail = schema.isEmpty() ? store.name : store.name + " › " + schema};
            const auto inSchema = store.kind == ItemKind::Lakehouse ? sources::lakehouseTable : sources::warehouseTable;
            items.push_back({row, table,
                             store.kind == ItemKind::KqlDatabase ? sources::kqlTable(store.name, table)
                                                                 : inSchema(store.name, schema, table)});
        }
    }
    return items;
}

void StoredTableDialog::list(std::vector<NavigatorItem> items) {
    items_ = std::move(items);
    if (items_.empty()) {
        tables_->hide();
        sample_->showNote(tr("This workspace has no tables yet"),
                          tr("Give a query a data destination and refresh, and its table will be here."));
        return;
    }
    std::vector<Row> rows;
    std::ranges::transform(items_, std::back_inserter(rows), &NavigatorItem::row);
    tables_->setRows(std::move(rows));
    tables_->setCurrentKey("0");
    okButton()->setEnabled(true);
    choose("0");
}

void StoredTableDialog::choose(const QString& key) {
    chosen_ = key.toInt();
    sample_->load(items_.at(chosen_).recipe);
}

} // namespace millrace::ui
