#include "ui/sources/common/sample_view.h"

#include "model/edits/query_edits.h"
#include "ui/kit/grid/preview_grid.h"
#include "ui/kit/widgets/notice.h"

namespace millrace::ui {

QueryStep draftQuery(const Dataflow& dataflow, const QString& m) {
    const QString name = dataflow.uniqueQueryName("Sample");
    return {withUnboundQueries(dataflow, {{name, m}}), name};
}

SampleView::SampleView(SharedPreviewer previewer, Dataflow dataflow)
    : previewer_(std::move(previewer)), dataflow_(std::move(dataflow)), grid_(new PreviewGrid(tr("Sample"))),
      notice_(new Notice) {
    setLook(this, "boxed");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMinimumSize(40 * gap, 24 * gap);
    addWidget(notice_);
    addWidget(grid_);
    connect(&job_, &Job::slow, this, [this] {
        notice_->present({.title = tr("Reading…"), .busy = true});
        setCurrentWidget(notice_);
    });
    connect(&job_, &Job::failed, this, &SampleView::showFailure);
}

void SampleView::load(const sources::Recipe& recipe) {
    constexpr int rows = 200;
    constexpr int mostCells = 20'000;
    const QString text = sources::letText(recipe);
    if (std::exchange(text_, text) == text) {
        return;
    }
    job_.start(
        [previewer = previewer_, dataflow = dataflow_, text](const std::stop_token& stop) {
            return previewer.get().preview(draftQuery(dataflow, text), rows, stop, mostCells);
        },
        [this](Preview preview) {
            grid_->setPreview(std::move(preview));
            setCurrentWidget(grid_);
        });
}

void SampleView::showWaiting() {
    notice().present({.title = tr("Reading…"), .busy = true});
}

void SampleView::showFailure(const Failure& failure) {
    notice().present({{"circle-alert", Tone::Danger}, tr("This cannot be read"), failure.message()});
}

void SampleView::showNote(const QString& title, const QString& text) {
    notice().present({{"table-2", Tone::Faint}, title, text});
}

Notice& SampleView::notice() {
    job_.cancel();
    text_.clear();
    setCurrentWidget(notice_);
    return *notice_;
}

} // namespace millrace::ui
