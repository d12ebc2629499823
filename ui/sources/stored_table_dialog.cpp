#include "ui/sources/stored_table_dialog.h"

#include "model/sources/stored_table.h"
#include "runtime/workspace/shortcuts.h"
#include "ui/destinations/destination_label.h"
#include "ui/sources/sample_view.h"
#include "ui/sources/source.h"
#include "ui/theme/controls.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace::ui {

StoredTableDialog::StoredTableDialog(Workbench& workbench, QWidget* parent)
    : Dialog(tr("Workspace table"), parent), tables_(new RowList(tr("Tables"))),
      sample_(new SampleView(workbench.previewer, workbench.document.dataflow().folder())) {
    setDescription(tr("The query reads the table as it is at each refresh."));
    setLook(tables_, "boxed");
    tables_->setFixedWidth(30 * gap);
    QBoxLayout* panes = row(nullptr);
    panes->addWidget(tables_);
    panes->addWidget(sample_, 1);
    body()->addLayout(panes, 1);
    okButton()->setEnabled(false);
    resize(120 * gap, 70 * gap);

    onAccept([this, &document = workbench.document] {
        addQueries(document, {{offers_.at(chosen_).table, sources::letText(offers_.at(chosen_).recipe)}});
    });
    connect(tables_, &RowList::chosen, this, &StoredTableDialog::choose);
    connect(&job_, &Job::failed, sample_, &SampleView::showFailure);
    job_.start(
        [workspace = workbench.document.dataflow().workspace()](const std::stop_token&) { return offersIn(workspace); },
        [this](std::vector<Offer> offers) { list(std::move(offers)); });
}

std::vector<StoredTableDialog::Offer> StoredTableDialog::offersIn(const QString& workspace) {
    std::vector<Offer> offers;
    for (const Item& store : listItems(workspace)) {
        for (const auto& [schema, table, folder] : listReadable(store.folder)) {
            const Row row{.key = QString::number(offers.size()),
                          .glyph = itemGlyph(store.kind),
                          .text = table,
                          .detail = schema.isEmpty() ? store.name : store.name + " › " + schema};
            const auto inSchema = store.kind == ItemKind::Lakehouse ? sources::lakehouseTable : sources::warehouseTable;
            offers.push_back({row, table,
                              store.kind == ItemKind::KqlDatabase ? sources::kqlTable(store.name, table)
                                                                  : inSchema(store.name, schema, table)});
        }
    }
    return offers;
}

void StoredTableDialog::list(std::vector<Offer> offers) {
    offers_ = std::move(offers);
    if (offers_.empty()) {
        tables_->hide();
        sample_->showNote(tr("This workspace has no tables yet"),
                          tr("Give a query a data destination and refresh, and its table will be here."));
        return;
    }
    std::vector<Row> rows;
    std::ranges::transform(offers_, std::back_inserter(rows), &Offer::row);
    tables_->setRows(std::move(rows));
    tables_->setCurrentKey("0");
    okButton()->setEnabled(true);
    choose("0");
}

void StoredTableDialog::choose(const QString& key) {
    chosen_ = key.toInt();
    sample_->load(offers_.at(chosen_).recipe);
}

} // namespace millrace::ui
