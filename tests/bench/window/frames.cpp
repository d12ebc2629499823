#include "tests/bench/window/frames.h"

#include "model/failure.h"
#include "tests/support/examples/made_runs.h"
#include "ui/kit/theme/theme.h"
#include "ui/runs/timeline/timeline_view.h"

#include <QApplication>
#include <QDeadlineTimer>
#include <QElapsedTimer>
#include <QJsonObject>
#include <QKeyEvent>

namespace millrace::bench {
namespace {

/// Counts the times that a widget reaches the screen.
class PaintCounter : public QObject {
public:
    int count = 0;

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        count += event->type() == QEvent::Paint ? 1 : 0;
        return false;
    }
};

/// In from the whole run to a few bars, with a pan at each depth, and out again.
std::vector<Qt::Key> journey() {
    constexpr int depths = 24;
    std::vector<Qt::Key> keys;
    for (int depth = 0; depth < depths; ++depth) {
        keys.insert(keys.end(), {Qt::Key_Plus, Qt::Key_Right, Qt::Key_Left});
    }
    keys.insert(keys.end(), depths, Qt::Key_Minus);
    return keys;
}

/// Each from the key until the plot has been painted.
std::vector<double> timeFrames(ui::TimelineView& view) {
    PaintCounter painted;
    view.childAt(view.rect().center())->installEventFilter(&painted);
    std::vector<double> frames;
    for (const Qt::Key key : journey()) {
        painted.count = 0;
        QElapsedTimer clock;
        clock.start();
        QKeyEvent press(QEvent::KeyPress, key, {});
        QApplication::sendEvent(&view, &press);
        while (painted.count == 0) {
            QApplication::processEvents();
            if (clock.hasExpired(5000)) {
                throw Failure("The timeline was not painted.");
            }
        }
        frames.push_back(double(clock.nsecsElapsed()) / 1e6);
    }
    std::ranges::sort(frames);
    return frames;
}

} // namespace

QJsonArray timelineFrames() {
    ui::applyTheme(ui::Theme::Light);
    const ui::AnalysisPtr analysis = test::analysisOf(test::partitionedRun(1000, 99));
    QJsonArray figures;
    for (const auto& [what, grouping, squeezed] : {std::tuple("by query", ui::Grouping::ByQuery, false),
                                                   {"by query, all rows fitted", ui::Grouping::ByQuery, true},
                                                   {"by slot", ui::Grouping::BySlot, false}}) {
        ui::TimelineView view;
        view.resize(1200, 700);
        view.setTimeline(ui::layOut(analysis, grouping));
        view.setSqueezed(squeezed);
        view.select(analysis->size() / 2);
        view.show();
        for (const QDeadlineTimer settling(300); !settling.hasExpired();) {
            QApplication::processEvents();
        }
        const std::vector<double> frames = timeFrames(view);
        figures << QJsonObject{{"what", QString("100,000 bars %1: the slowest frame").arg(what)},
                               {"ms", frames.back()},
                               {"most", 16},
                               {"note", QString("median frame %1 ms").arg(frames[frames.size() / 2], 0, 'f', 1)}};
    }
    return figures;
}

} // namespace millrace::bench
