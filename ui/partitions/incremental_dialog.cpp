#include "model/dataflow/settings.h"
#include "model/edits/partition_edits.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/partitions/partition_controls.h"
#include "ui/partitions/partition_dialogs.h"
#include "ui/partitions/row_count_pane.h"
#include "ui/partitions/row_keys_picker.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QSpinBox>

namespace millrace::ui {
namespace {

class IncrementalDialog : public Dialog {
public:
    IncrementalDialog(Document& document, const SharedPreviewer& previewer, const partitions::KeyColumns& columns,
                      QWidget* parent)
        : Dialog(tr("Incremental refresh"), parent), document_(document), query_(*document.selectedQuery()),
          present_(query_.incremental.value_or(Incremental())),
          enabled_(new QCheckBox(tr("Enable incremental refresh"))), settings_(new QWidget),
          column_(columnBox(columns.dates, present_.column, tr("No date column"))), size_(new QSpinBox),
          unit_(new QComboBox), bucket_(new QComboBox),
          bookmark_(columnBox(columns.dates + columns.numbers, present_.bookmark, {})),
          keys_(new RowKeysPicker(columns.all, document.dataflow().settings().rowKeys(query_.name))),
          concluded_(new QCheckBox(tr("Only extract data for concluded periods"))),
          folds_(new QCheckBox(tr("Require incremental refresh query to fully fold"))),
          effect_(wrappedLabel({}, "muted")),
          rowCounts_(new RowCountPane(previewer, query_.name, [this] { return edited(); })) {
        setDescription(tr("Reload only the recent periods of “%1” that have changed.").arg(query_.name));
        enabled_->setChecked(true);
        size_->setRange(1, maxPartitions);
        size_->setValue(present_.windowSize);
        unit_->addItems(periodNames("s"));
        unit_->setCurrentIndex(int(present_.windowUnit));
        bucket_->addItems(periodNames());
        bucket_->setCurrentIndex(int(present_.bucket));
        bookmark_->insertItem(0, tr("None: reload the whole window"));
        if (present_.bookmark.isEmpty()) {
            bookmark_->setCurrentIndex(0);
        }
        concluded_->setChecked(present_.onlyConcluded);
        folds_->setChecked(present_.requiresFolding);
        layOut();
        for (const QComboBox* box : {column_, unit_, bucket_, bookmark_}) {
            connect(box, &QComboBox::currentIndexChanged, this, &IncrementalDialog::follow);
        }
        connect(size_, &QSpinBox::valueChanged, this, &IncrementalDialog::follow);
        connect(enabled_, &QCheckBox::toggled, this, &IncrementalDialog::follow);
        connect(concluded_, &QCheckBox::toggled, this, &IncrementalDialog::follow);
        onAccept([this] { document_.edit(tr("Change incremental refresh"), edited(), document_.selection()); });
        follow();
    }

private:
    void layOut() {
        auto* past = new QWidget;
        QBoxLayout* amount = row(past);
        amount->addWidget(size_, 1);
        amount->addWidget(unit_, 1);
        size_->setAccessibleName(tr("Length of the window"));
        unit_->setAccessibleName(tr("Unit of the window"));
        QBoxLayout* periods = row(nullptr, 0, 2 * gap);
        periods->addWidget(captioned(tr("Choose a DateTime column to filter by"), column_), 5);
        periods->addWidget(captioned(tr("Extract data from the past"), past), 4);
        periods->addWidget(captioned(tr("Bucket size"), bucket_), 2);
        QBoxLayout* switches = row(nullptr, 0, 2 * gap);
        switches->addWidget(concluded_);
        switches->addWidget(folds_, 1);
        QBoxLayout* layout = column(settings_, 0, 3 * gap / 2);
        layout->addLayout(periods);
        layout->addWidget(
            captioned(tr("Only extract new data when the maximum value in this column changes"), bookmark_));
        layout->addWidget(captioned(tr("Identify a row that moves to another date by"), keys_));
        layout->addLayout(switches);
        effect_->setMinimumHeight(2 * effect_->fontMetrics().lineSpacing() + gap / 2);
        layout->addWidget(effect_);
        body()->addWidget(enabled_);
        body()->addWidget(settings_);
        body()->addWidget(rowCounts_, 1);
    }

    Incremental chosen() const {
        return {.column = column_->currentText(),
                .windowSize = size_->value(),
                .windowUnit = Period(unit_->currentIndex()),
                .bucket = Period(bucket_->currentIndex()),
                .bookmark = bookmark_->currentIndex() > 0 ? bookmark_->currentText() : QString(),
                .onlyConcluded = concluded_->isChecked(),
                .requiresFolding = folds_->isChecked()};
    }

    Dataflow edited() const {
        const Dataflow& dataflow = document_.dataflow();
        if (enabled_->isChecked()) {
            return withIncremental(dataflow, query_.name, chosen(), keys_->chosen());
        }
        return query_.incremental ? withPartitioning(dataflow, query_.name, std::nullopt) : dataflow;
    }

    void follow() {
        const Incremental incremental = chosen();
        QString effect = tr("Older rows are loaded once, and stay even if the source loses them.");
        if (!incremental.bookmark.isEmpty()) {
            effect += incremental.bookmark == incremental.column
                          ? tr(" An edited row goes unnoticed if changes are detected by the column that filters.")
                          : tr(" A bucket is also reloaded when its number of rows changes.");
        }
        if (query_.partitioning && !query_.incremental) {
            effect += tr(" This takes the place of the partitions %1.").arg(query_.partitioning->text());
        }
        effect_->setText(effect);
        settings_->setEnabled(enabled_->isChecked());
        showError({});
        rowCounts_->recount();
    }

    Document& document_;
    const Query query_;
    const Incremental present_;
    QCheckBox* enabled_;
    QWidget* settings_;
    QComboBox* column_;
    QSpinBox* size_;
    QComboBox* unit_;
    QComboBox* bucket_;
    QComboBox* bookmark_;
    RowKeysPicker* keys_;
    QCheckBox* concluded_;
    QCheckBox* folds_;
    QLabel* effect_;
    RowCountPane* rowCounts_;
};

} // namespace

void openIncrementalDialog(Document& document, const SharedPreviewer& previewer, QWidget* parent) {
    withKeyColumns(document, previewer, parent, QObject::tr("Incremental refresh"),
                   [&document, previewer, parent, query = document.selection().query](const auto& columns) {
                       if (document.selection().query == query) {
                           (new IncrementalDialog(document, previewer, columns, parent))->open();
                       }
                   });
}

} // namespace millrace::ui
