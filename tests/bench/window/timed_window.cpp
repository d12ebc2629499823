#include "tests/bench/window/timed_window.h"

#include "ui/kit/preview/preview_pane.h"
#include "ui/shell/dataflow_view.h"

#include <QApplication>
#include <QDeadlineTimer>
#include <QElapsedTimer>

namespace millrace::bench {

TimedWindow::TimedWindow() : MainWindow(QCoreApplication::applicationDirPath() + "/millrace") {
    resize(1366, 768);
    showNormal();
    activateWindow();
    time([] {}, [this] { return isActiveWindow(); });
}

ui::Document& TimedWindow::document() const {
    return findChild<ui::DataflowView*>()->document();
}

ui::PreviewPane& TimedWindow::pane() const {
    return *findChild<ui::DataflowView*>()->findChild<ui::PreviewPane*>();
}

Timing TimedWindow::time(const Action& action, const Condition& done) {
    constexpr double timeoutMs = 120'000;
    Timing timing;
    QElapsedTimer clock;
    const auto beat = [&] {
        const double now = static_cast<double>(clock.nsecsElapsed()) / 1e6;
        timing.longestStallMs = std::max(timing.longestStallMs, now - std::exchange(timing.ms, now));
    };
    QEventLoop loop;
    QTimer heart;
    heart.setTimerType(Qt::PreciseTimer);
    connect(&heart, &QTimer::timeout, [&] {
        beat();
        if (done() || timing.ms > timeoutMs) {
            heart.stop();
            loop.quit();
        }
    });
    clock.start();
    action();
    heart.start(1);
    loop.exec();
    QApplication::processEvents(); // Paints whatever is still to be painted.
    beat();
    if (timing.ms > timeoutMs) {
        throw Failure("The window never got there. It says: " + pane().summary());
    }
    return timing;
}

Timing TimedWindow::timePreview(const Action& action) {
    return time(action, [this] { return showsRows(); });
}

Timing TimedWindow::timeRepeated(const Action& action, const Condition& done) {
    QTimer hand;
    connect(&hand, &QTimer::timeout, action);
    return time([&] { hand.start(100); }, done);
}

Timing TimedWindow::timeRepeated(const Action& action, int times) {
    return timeRepeated(
        [&] {
            action();
            --times;
        },
        [&] { return times <= 0; });
}

bool TimedWindow::showsRows() const {
    const Preview* shown = pane().shown();
    return shown != nullptr && !shown->rows.empty();
}

void TimedWindow::rest() {
    time([] {}, [deadline = QDeadlineTimer(700)] { return deadline.hasExpired(); });
}

} // namespace millrace::bench
