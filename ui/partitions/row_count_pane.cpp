#include "ui/partitions/row_count_pane.h"

#include "model/wording.h"
#include "ui/kit/dialogs/progress_dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/notice.h"
#include "ui/partitions/row_count_chart.h"

namespace millrace::ui {
namespace {

using partitions::RowCount;

QString summaryOf(const std::vector<RowCount>& rowCounts) {
    std::vector<qint64> sizes;
    qint64 frozenRows = 0;
    QString remainder;
    for (const RowCount& rowCount : rowCounts) {
        if (rowCount.frozen) {
            frozenRows += rowCount.rows;
            continue;
        }
        sizes.push_back(rowCount.rows);
        if (rowCount.label == remainderLabel) {
            remainder = RowCountPane::tr(" The remainder has %1.").arg(countText(rowCount.rows, "row", "rows"));
        }
    }
    QString text = countText(std::reduce(sizes.begin(), sizes.end()), "row", "rows") + " in " +
                   countText(std::ssize(sizes), "partition", "partitions");
    if (sizes.size() > 1) {
        const auto [least, most] = std::ranges::minmax(sizes);
        text += least == most ? RowCountPane::tr(" of %1 each").arg(countText(most))
                              : RowCountPane::tr(" of %1 to %2").arg(countText(least), countText(most));
    }
    const QString outside = RowCountPane::tr(" Outside the window: %1.");
    return text + '.' + remainder + (frozenRows > 0 ? outside.arg(countText(frozenRows, "row", "rows")) : QString());
}

} // namespace

RowCountPane::RowCountPane(SharedPreviewer previewer, QString query, std::function<Dataflow()> edited)
    : previewer_(std::move(previewer)), query_(std::move(query)), edited_(std::move(edited)), notice_(new Notice),
      summary_(wrappedLabel({})), chart_(new RowCountChart) {
    setMinimumSize(76 * gap, 25 * gap);
    auto* counted = new QWidget;
    QBoxLayout* layout = column(counted, 0, gap / 2);
    layout->addWidget(summary_);
    layout->addWidget(chart_, 1);
    addWidget(notice_);
    addWidget(counted);
    debounceTimer_.setSingleShot(true);
    debounceTimer_.setInterval(250);
    connect(&debounceTimer_, &QTimer::timeout, this, &RowCountPane::count);
    connect(&job_, &Job::failed, this, &RowCountPane::showProblem);
}

void RowCountPane::recount() {
    job_.cancel();
    notice_->present({.text = tr("Counting the rows of each partition…"), .busy = true});
    setCurrentWidget(notice_);
    debounceTimer_.start();
}

void RowCountPane::count() {
    try {
        const Dataflow dataflow = edited_();
        if (!dataflow.query(query_).partitioning) {
            notice_->present({.glyph = {"table-2", Tone::Faint},
                              .title = tr("One evaluation"),
                              .text = tr("Each refresh loads the whole query in one piece.")});
            return;
        }
        job_.start(
            [dataflow, query = query_, previewer = previewer_](const std::stop_token& stop) {
                return partitions::countPartitions(dataflow, dataflow.query(query),
                                                   previewer.get().hostFor(dataflow, stop));
            },
            [this](const std::vector<RowCount>& rowCounts) { showRowCounts(rowCounts); });
    } catch (const Failure& failure) {
        showProblem(failure);
    }
}

void RowCountPane::showRowCounts(const std::vector<RowCount>& rowCounts) {
    summary_->setText(summaryOf(rowCounts));
    chart_->present(rowCounts);
    setCurrentIndex(1);
    if (onCounted) {
        onCounted(size_t(std::ranges::count_if(rowCounts, [](const RowCount& each) { return each.rows > 0; })));
    }
}

void RowCountPane::showProblem(const Failure& failure) {
    notice_->present({.glyph = {"triangle-alert", Tone::Warning}, .text = failure.message()});
}

void withKeyColumns(const Document& document, const SharedPreviewer& previewer, QWidget* parent, const QString& title,
                    const std::function<void(const partitions::KeyColumns&)>& open) {
    runWithProgress<partitions::KeyColumns>(
        parent, title,
        [dataflow = document.dataflow(), query = document.selection().query, previewer](const std::stop_token& stop) {
            return partitions::keyColumnsOf(dataflow, dataflow.query(query), previewer.get().hostFor(dataflow, stop));
        },
        open);
}

} // namespace millrace::ui
