#include "model/edits/partition_edits.h"
#include "model/runs/partition_choice.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/partitions/filter_list.h"
#include "ui/partitions/partition_controls.h"
#include "ui/partitions/partition_dialogs.h"
#include "ui/partitions/row_count_pane.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSpinBox>

namespace millrace::ui {
namespace {

using By = Partitioning::By;

class PartitionsDialog : public Dialog {
public:
    PartitionsDialog(Document& document, const SharedPreviewer& previewer, const partitions::KeyColumns& columns,
                     QWidget* parent)
        : Dialog(tr("Partitions"), parent), document_(document), query_(*document.selectedQuery()),
          present_(query_.partitioning.value_or(Partitioning())), by_(new QComboBox), period_(new QComboBox),
          dates_(columnBox(columns.dates, present_.by == By::Period ? present_.column : "", tr("No date column"))),
          numbers_(columnBox(columns.numbers, present_.by == By::Range ? present_.column : "", tr("No number column"))),
          count_(new QSpinBox), filters_(new FilterList(present_.filters)), effect_(wrappedLabel({}, "muted")),
          rowCounts_(new RowCountPane(previewer, query_.name, [this] { return edited(); })) {
        setDescription(tr("Divide “%1” into parts that load side by side and commit together.").arg(query_.name));
        by_->addItems({tr("No partitions"), tr("Period of a date"), tr("Ranges of a number"), tr("Source file"),
                       tr("Named filters")});
        by_->setCurrentIndex(query_.partitioning         ? 1 + int(present_.by)
                             : !columns.dates.isEmpty()  ? 1
                             : columns.numbers.isEmpty() ? 0
                                                         : 2);
        period_->addItems(periodNames());
        period_->setCurrentIndex(int(present_.period));
        count_->setRange(1, maxPartitions);
        count_->setValue(present_.by == By::Range ? present_.count : 12);
        layOut();
        for (const QComboBox* box : {by_, period_, dates_, numbers_}) {
            connect(box, &QComboBox::currentIndexChanged, this, &PartitionsDialog::follow);
        }
        for (const QComboBox* box : {by_, period_, dates_, numbers_}) {
            connect(box, &QComboBox::activated, this, [this] { proposes_ = false; });
        }
        connect(count_, &QSpinBox::valueChanged, this, [this] { proposes_ = false; });
        rowCounts_->onCounted = [this, numbers = int(columns.numbers.size())](size_t partitions) {
            if (proposes_ && partitions < 2) {
                proposeNext(numbers);
            }
        };
        connect(count_, &QSpinBox::valueChanged, this, &PartitionsDialog::follow);
        connect(filters_, &FilterList::edited, this, &PartitionsDialog::follow);
        onAccept([this] { document_.edit(tr("Change partitions"), edited(), document_.selection()); });
        follow();
    }

private:
    void layOut() {
        QBoxLayout* choices = row(nullptr, 0, 2 * gap);
        choices->addWidget(captioned(tr("Divide by"), by_));
        choices->addWidget(captioned(tr("Date column"), dates_));
        choices->addWidget(captioned(tr("Period"), period_));
        choices->addWidget(captioned(tr("Number column"), numbers_));
        choices->addWidget(captioned(tr("Ranges"), count_));
        choices->addStretch();
        for (QWidget* wide : {by_, dates_, numbers_}) {
            wide->setMinimumWidth(26 * gap);
        }
        period_->setMinimumWidth(16 * gap);
        count_->setMinimumWidth(16 * gap);
        body()->addLayout(choices);
        body()->addWidget(filters_);
        body()->addWidget(effect_);
        body()->addWidget(rowCounts_, 1);
    }

    /// One partition would divide nothing, so it tries days, then each number column, and then gives up.
    void proposeNext(int numberColumns) {
        const std::optional<Partitioning> tried = chosen();
        if (!tried || tried->by > By::Range) {
            return;
        }
        if (tried->by == By::Period && tried->period != Period::Day) {
            period_->setCurrentIndex(int(Period::Day));
        } else if (tried->by == By::Period && numberColumns > 0) {
            by_->setCurrentIndex(1 + int(By::Range));
        } else if (tried->by == By::Range && numbers_->currentIndex() + 1 < numberColumns) {
            numbers_->setCurrentIndex(numbers_->currentIndex() + 1);
        } else {
            by_->setCurrentIndex(0);
        }
    }

    std::optional<Partitioning> chosen() const {
        if (by_->currentIndex() == 0) {
            return std::nullopt;
        }
        const auto by = By(by_->currentIndex() - 1);
        return Partitioning{by, Period(period_->currentIndex()), (by == By::Range ? numbers_ : dates_)->currentText(),
                            count_->value(), filters_->filters()};
    }

    Dataflow edited() const { return withPartitioning(document_.dataflow(), query_.name, chosen()); }

    QString effectOf(By by) const {
        const QString why = whyLoadsAll(query_);
        const QString all = why.isEmpty() ? tr("Every refresh loads them all, unless you choose some.")
                                          : tr("Every refresh loads them all, because %1.").arg(why);
        switch (by) {
        case By::Period:
            return tr("Rows with no date go to a remainder. ") + all;
        case By::Range:
            return tr("The ranges are equally wide. Rows with no number go to a remainder. ") + all;
        case By::File:
            return why.isEmpty() ? tr("A refresh loads the new and changed files, and drops the rows of deleted ones.")
                                 : all;
        case By::Custom:
            break;
        }
        return tr("A row belongs to the first filter that it matches, or else to a remainder. ") + all;
    }

    void follow() {
        const std::optional<Partitioning> partitioning = chosen();
        const auto is = [&](By by) { return partitioning && partitioning->by == by; };
        dates_->parentWidget()->setVisible(is(By::Period));
        period_->parentWidget()->setVisible(is(By::Period));
        numbers_->parentWidget()->setVisible(is(By::Range));
        count_->parentWidget()->setVisible(is(By::Range));
        filters_->setVisible(is(By::Custom));
        effect_->setText((partitioning ? effectOf(partitioning->by) + ' ' : QString()) +
                         (query_.incremental ? tr("OK turns off this query's incremental refresh.") : QString()));
        showError({});
        rowCounts_->recount();
    }

    Document& document_;
    const Query query_;
    const Partitioning present_;
    bool proposes_ = !query_.partitioning; ///< Until the user chooses something.
    QComboBox* by_;
    QComboBox* period_;
    QComboBox* dates_;
    QComboBox* numbers_;
    QSpinBox* count_;
    FilterList* filters_;
    QLabel* effect_;
    RowCountPane* rowCounts_;
};

} // namespace

void openPartitionsDialog(Document& document, const SharedPreviewer& previewer, QWidget* parent) {
    withKeyColumns(document, previewer, parent, QObject::tr("Partitions"),
                   [&document, previewer, parent, query = document.selection().query](const auto& columns) {
                       if (document.selection().query == query) {
                           (new PartitionsDialog(document, previewer, columns, parent))->open();
                       }
                   });
}

} // namespace millrace::ui
