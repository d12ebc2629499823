#include "model/runs/partition_choice.h"
#include "model/wording.h"
#include "runtime/load/partitions/overview.h"
#include "runtime/load/partitions/selection.h"
#include "ui/kit/dialogs/progress_dialog.h"
#include "ui/kit/grid/text_table_view.h"
#include "ui/kit/text/wording.h"
#include "ui/kit/widgets/notice.h"
#include "ui/partitions/partition_dialogs.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace::ui {
namespace {

using StoredPartitions = std::vector<partitions::Stored>;
using Refresh = std::function<void(const QStringList&)>;

QString remarkOn(const partitions::State& state, const QString& queryDigest) {
    QStringList remarks;
    if (state.compared == partitions::comparedWithNothing) {
        remarks << QObject::tr("not in the source");
    }
    if (!state.queryDigest.isEmpty() && state.queryDigest != queryDigest) {
        remarks << QObject::tr("by an earlier query");
    }
    return remarks.isEmpty() ? QString() : " (" + remarks.join(", ") + ')';
}

/// `queryDigest` is that of the query as it is now.
TextTable tableOf(const StoredPartitions& storedPartitions, const QString& queryDigest) {
    const auto cell = [storedPartitions, queryDigest](int row, int column) -> TextTable::Cell {
        const partitions::Stored& stored = storedPartitions.at(row);
        switch (column) {
        case 0:
            return {printable(stored.state.label) + remarkOn(stored.state, queryDigest)};
        case 1:
            return {countText(stored.rows), double(stored.rows)};
        case 2:
            return {sizeText(stored.bytes), double(stored.bytes)};
        default:
            return {stored.loadedAt.toLocalTime().toString("yyyy-MM-dd HH:mm:ss"),
                    double(stored.loadedAt.toMSecsSinceEpoch())};
        }
    };
    return {{{"Partition", 40}, {"Rows", 13, true}, {"Size", 12, true}, {"Last refreshed", 20, true}},
            int(storedPartitions.size()),
            cell};
}

class PartitionManager : public Dialog {
public:
    PartitionManager(const Query& query, const StoredPartitions& storedPartitions, const QString& queryDigest,
                     Refresh refresh, QWidget* parent)
        : Dialog(tr("Partition manager"), parent), query_(query), refresh_(std::move(refresh)) {
        const QString why = whyLoadsAll(query);
        offerOnlyClose();
        if (why.isEmpty() && !storedPartitions.empty()) {
            list(storedPartitions, queryDigest);
        } else {
            auto* notice = new Notice;
            notice->present({.glyph = {"table-rows-split", Tone::Faint},
                             .title = tr("No stored partitions"),
                             .text = why.isEmpty() ? tr("They show here after the next refresh.")
                                                   : tr("Every refresh loads them all, because %1.").arg(why)});
            body()->addWidget(notice);
        }
    }

private:
    void list(const StoredPartitions& storedPartitions, const QString& queryDigest) {
        qint64 rows = 0;
        qint64 bytes = 0;
        for (const partitions::Stored& stored : storedPartitions) {
            names_ << query_.partitioning.value().nameOf(query_.name, stored.state.label);
            rows += stored.rows;
            bytes += stored.bytes;
        }
        setDescription(tr("“%1” is stored in %2: %3, %4.")
                           .arg(query_.name, countText(names_.size(), tr("partition"), tr("partitions")),
                                countText(rows, tr("row"), tr("rows")), sizeText(bytes)));
        auto* view = new TextTableView(tr("Stored partitions"));
        view->setSelectionMode(QAbstractItemView::ExtendedSelection);
        view->setTable(tableOf(storedPartitions, queryDigest));
        view->setMinimumSize(88 * gap, 42 * gap);
        body()->addWidget(view);

        QPushButton* chosen =
            addButton(tr("Refresh selected"),
                      tr("Replace these by what the source has of them, and leave the others as they are."));
        chosen->setEnabled(false);
        connect(view->selectionModel(), &QItemSelectionModel::selectionChanged, chosen,
                [view, chosen] { chosen->setEnabled(view->selectionModel()->hasSelection()); });
        connect(chosen, &QPushButton::clicked, this, [this, view] {
            QStringList arguments;
            for (const int row : view->selectedRows()) {
                arguments << "--partition=" + names_[row];
            }
            start(arguments);
        });
        connect(addButton(tr("Reload all"),
                          tr("Replace every partition that the source has, whether or not it has changed.")),
                &QPushButton::clicked, this, [this] { start({"--full"}); });
    }

    QPushButton* addButton(const QString& text, const QString& hint) {
        auto* button = new QPushButton(text);
        button->setAutoDefault(false);
        button->setToolTip(hint);
        addToFooter(button);
        return button;
    }

    void start(const QStringList& arguments) {
        accept();
        refresh_(QStringList("--query=" + query_.name) + arguments);
    }

    const Query query_;
    Refresh refresh_;
    QStringList names_;
};

} // namespace

void openPartitionManager(const Document& document, const SharedPreviewer& previewer, QWidget* parent,
                          const Refresh& refresh) {
    const Dataflow& dataflow = document.dataflow();
    const QString query = document.selection().query;
    runWithProgress<StoredPartitions>(
        parent, QObject::tr("Partition manager"),
        [dataflow, query, previewer](const std::stop_token& stop) {
            return partitions::storedPartitions(dataflow, dataflow.query(query),
                                                previewer.get().hostFor(dataflow, stop));
        },
        [dataflow, query, refresh, parent](const StoredPartitions& storedPartitions) {
            (new PartitionManager(dataflow.query(query), storedPartitions,
                                  partitions::queryDigestOf(dataflow, dataflow.query(query)), refresh, parent))
                ->open();
        });
}

} // namespace millrace::ui
