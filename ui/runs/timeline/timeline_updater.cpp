#include "ui/runs/timeline/timeline_updater.h"

#include "ui/runs/timeline/elapsed_time.h"

#include <QEvent>
#include <QWidget>

namespace millrace::ui {

TimelineUpdater::TimelineUpdater(QWidget& pane) : pane_(pane) {
    pane.installEventFilter(this);
    frameTimer_.setSingleShot(true);
    connect(&frameTimer_, &QTimer::timeout, this, [this] {
        busy_ = false;
        prepare();
    });
}

void TimelineUpdater::request(const Request& request) {
    if (request == request_) {
        return;
    }
    // News of the same run waits for the frame that is being made, or a busy run would never get one.
    if (!request.run || !request_.run || request.run->id != request_.run->id) {
        job_.cancel();
        frameTimer_.stop();
        busy_ = false;
    }
    request_ = request;
    stale_ = request.run != nullptr;
    prepare();
}

bool TimelineUpdater::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Show) {
        prepare();
    }
    return QObject::eventFilter(watched, event);
}

void TimelineUpdater::prepare() {
    if (!stale_ || busy_ || !pane_.isVisible()) {
        return;
    }
    busy_ = true;
    stale_ = request_.run->status == Status::Running;
    job_.start(
        [request = request_](const std::stop_token& /*stop*/) {
            const auto analysis = std::make_shared<RunAnalysis>(request.run, elapsedMs(*request.run));
            const auto earlier = request.earlier ? std::make_shared<RunAnalysis>(request.earlier) : nullptr;
            return Result{layOut(analysis, request.grouping, earlier),
                          earlier ? std::make_shared<Comparison>(compare(*earlier, *analysis)) : nullptr,
                          request.advises ? adviceFor(*analysis, request.past) : std::vector<Advice>()};
        },
        [this](const Result& result) {
            // The bigger a run, the fewer frames it gets, since they take their time from the refresh.
            frameTimer_.start(result.timeline->live ? 40 + (result.timeline->analysis->size() / 20) : 0);
            emit updated(result);
        });
}

} // namespace millrace::ui
