#include "ui/runs/timeline_feed.h"

#include "ui/runs/run_monitor.h"

#include <QEvent>
#include <QWidget>

namespace millrace::ui {

TimelineFeed::TimelineFeed(QWidget& pane) : pane_(pane) {
    pane.installEventFilter(this);
    frames_.setSingleShot(true);
    connect(&frames_, &QTimer::timeout, this, [this] {
        busy_ = false;
        prepare();
    });
}

void TimelineFeed::order(const Order& order) {
    if (order == order_) {
        return;
    }
    // News of the same run waits for the frame that is being made, or a busy run would never get one.
    if (!order.run || !order_.run || order.run->id != order_.run->id) {
        job_.cancel();
        frames_.stop();
        busy_ = false;
    }
    order_ = order;
    stale_ = order.run != nullptr;
    prepare();
}

bool TimelineFeed::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Show) {
        prepare();
    }
    return QObject::eventFilter(watched, event);
}

void TimelineFeed::prepare() {
    if (!stale_ || busy_ || !pane_.isVisible()) {
        return;
    }
    busy_ = true;
    stale_ = order_.run->status == Status::Running;
    job_.start(
        [order = order_](const std::stop_token& /*stop*/) {
            const auto study = std::make_shared<RunStudy>(order.run, elapsedMs(*order.run));
            const auto earlier = order.earlier ? std::make_shared<RunStudy>(order.earlier) : nullptr;
            return Delivery{layOut(study, order.grouping, earlier),
                            earlier ? std::make_shared<Comparison>(compare(*earlier, *study)) : nullptr,
                            order.advises ? adviceFor(*study) : std::vector<Advice>()};
        },
        [this](const Delivery& delivery) {
            // The bigger a run, the fewer frames it gets, since they take their time from the refresh.
            frames_.start(delivery.timeline->live ? 40 + (delivery.timeline->study->size() / 20) : 0);
            emit delivered(delivery);
        });
}

} // namespace millrace::ui
