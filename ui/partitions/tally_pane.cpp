#include "ui/partitions/tally_pane.h"

#include "ui/forms/waiting.h"
#include "ui/partitions/tally_chart.h"
#include "ui/theme/notice.h"
#include "ui/theme/wording.h"

namespace millrace::ui {
namespace {

using partitions::Tally;

QString summaryOf(const std::vector<Tally>& tallies) {
    std::vector<qint64> sizes;
    qint64 frozenRows = 0;
    QString remainder;
    for (const Tally& tally : tallies) {
        if (tally.frozen) {
            frozenRows += tally.rows;
            continue;
        }
        sizes.push_back(tally.rows);
        if (tally.label == remainderLabel) {
            remainder = TallyPane::tr(" The remainder has %1.").arg(countText(tally.rows, "row", "rows"));
        }
    }
    QString text = countText(std::reduce(sizes.begin(), sizes.end()), "row", "rows") + " in " +
                   countText(std::ssize(sizes), "partition", "partitions");
    if (sizes.size() > 1) {
        const auto [least, most] = std::ranges::minmax(sizes);
        text += least == most ? TallyPane::tr(" of %1 each").arg(countText(most))
                              : TallyPane::tr(" of %1 to %2").arg(countText(least), countText(most));
    }
    const QString outside = TallyPane::tr(" Outside the window: %1.");
    return text + '.' + remainder + (frozenRows > 0 ? outside.arg(countText(frozenRows, "row", "rows")) : QString());
}

} // namespace

TallyPane::TallyPane(SharedPreviewer previewer, QString query, std::function<Dataflow()> edited)
    : previewer_(std::move(previewer)), query_(std::move(query)), edited_(std::move(edited)), notice_(new Notice),
      summary_(wrappedLabel({})), chart_(new TallyChart) {
    setMinimumSize(76 * gap, 25 * gap);
    auto* counted = new QWidget;
    QBoxLayout* layout = column(counted, 0, gap / 2);
    layout->addWidget(summary_);
    layout->addWidget(chart_, 1);
    addWidget(notice_);
    addWidget(counted);
    pause_.setSingleShot(true);
    pause_.setInterval(250);
    connect(&pause_, &QTimer::timeout, this, &TallyPane::count);
    connect(&job_, &Job::failed, this, &TallyPane::showProblem);
}

void TallyPane::recount() {
    job_.cancel();
    notice_->present({.text = tr("Counting the rows of each partition…"), .busy = true});
    setCurrentWidget(notice_);
    pause_.start();
}

void TallyPane::count() {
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
            [this](const std::vector<Tally>& tallies) { showTallies(tallies); });
    } catch (const Failure& failure) {
        showProblem(failure);
    }
}

void TallyPane::showTallies(const std::vector<Tally>& tallies) {
    summary_->setText(summaryOf(tallies));
    chart_->present(tallies);
    setCurrentIndex(1);
}

void TallyPane::showProblem(const Failure& failure) {
    notice_->present({.glyph = {"triangle-alert", Tone::Warning}, .text = failure.message()});
}

void withKeyColumns(const Document& document, const SharedPreviewer& previewer, QWidget* parent, const QString& title,
                    const std::function<void(const partitions::KeyColumns&)>& open) {
    waitFor<partitions::KeyColumns>(
        parent, title,
        [dataflow = document.dataflow(), query = document.selection().query, previewer](const std::stop_token& stop) {
            return partitions::keyColumnsOf(dataflow, dataflow.query(query), previewer.get().hostFor(dataflow, stop));
        },
        open);
}

} // namespace millrace::ui
