#include "ui/runs/timeline/timeline.h"

#include "model/wording.h"
#include "tests/support/examples/made_runs.h"
#include "tests/support/suite.h"
#include "ui/kit/charts/duration_ticks.h"
#include "ui/kit/theme/theme.h"
#include "ui/runs/timeline/run_wording.h"
#include "ui/runs/timeline/timeline_view.h"

#include <QScrollBar>
#include <QSignalSpy>
#include <QTest>

namespace millrace::ui {
namespace {

using enum Activity;
using test::analysisOf;

Timeline laidOut(const RunRecord& run, double nowMs = 0) {
    return *layOut(analysisOf(run, nowMs));
}

void showIn(TimelineView& view, const TimelinePtr& timeline, int height = 300) {
    view.resize(900, height);
    view.setTimeline(timeline);
    view.show();
    QVERIFY(QTest::qWaitForWindowExposed(&view));
}

QColor colorAt(TimelineView& view, QPoint position) {
    const QImage picture = view.grab().toImage();
    return picture.pixelColor(position * picture.devicePixelRatio());
}

/// Waits for Orders and a slot, then writes, with a wait for the engine in the middle of that.
RunRecord finishedRun() {
    return {.status = Status::Succeeded,
            .durationMs = 1000,
            .evaluations = {{.query = "Sales",
                             .status = Status::Succeeded,
                             .waits = {{WaitCause::Dependency, "Orders", 0, 100},
                                       {WaitCause::Slot, {}, 100, 200},
                                       {WaitCause::Engine, {}, 400, 500}},
                             .startMs = 200,
                             .endMs = 900,
                             .phases = {{"evaluate", 200, 300}, {"write", 300, 800}, {"commit", 850, 900}},
                             .rowsWritten = 12'345}}};
}

RunRecord staircase(int count) {
    RunRecord run{.status = Status::Succeeded, .durationMs = count * 10.0};
    for (int index = 0; index < count; ++index) {
        run.evaluations.push_back({.query = QString("Query%1").arg(index),
                                   .status = Status::Succeeded,
                                   .startMs = index * 10.0,
                                   .endMs = index * 10.0 + 10});
    }
    return run;
}

class TimelineTest : public QObject {
    Q_OBJECT

private slots:
    void waitsAndPhasesBecomeSegmentsThatDoNotOverlap() {
        const Bar bar = laidOut(finishedRun(), 99'999).bars.at(0);
        const std::vector<Segment> expected{{WaitDependency, 0, 100, "Orders"},
                                            {WaitSlot, 100, 200},
                                            {Evaluate, 200, 300},
                                            {Write, 300, 400},
                                            {WaitEngine, 400, 500},
                                            {Write, 500, 800},
                                            {Running, 800, 850},
                                            {Commit, 850, 900}};
        QVERIFY(bar.segments == expected);
        QCOMPARE(bar.durationMs.value_or(0), 700);
    }

    void whatIsOpenReachesToNowOnlyWhileTheRunGoes() {
        RunRecord run{
            .evaluations = {{.query = "A", .status = Status::Running, .startMs = 10, .phases = {{"write", 40}}},
                            {.query = "B", .waits = {{WaitCause::Slot, {}, 0}}}}};
        const Timeline live = laidOut(run, 500);
        QVERIFY(live.bars.at(0).segments.back() == (Segment{Running, 10, 500}));
        QVERIFY(live.bars.at(1).segments.back() == (Segment{WaitSlot, 0, 500}));
        QVERIFY(!live.bars.at(1).durationMs);
        QCOMPARE(laidOut(run, 5).endMs, 40); // A clock that lags never cuts off what was recorded.

        run.status = Status::Interrupted;
        QCOMPARE(laidOut(run, 500).endMs, 40);
    }

    void findsTheSegmentUnderThePointer() {
        const Bar bar = laidOut(finishedRun(), 0).bars.at(0);
        QCOMPARE(segmentAt(bar, 450, 0)->activity, WaitEngine);
        QCOMPARE(segmentAt(bar, 905, 10)->activity, Commit);
        QVERIFY(segmentAt(bar, 950, 10) == nullptr);
    }

    void describesABarWithEachPhaseOnce() {
        const Bar bar = laidOut(finishedRun(), 0).bars.at(0);
        const QStringList lines = describe(laidOut(finishedRun()), 0, segmentAt(bar, 350, 0)).split('\n');
        QCOMPARE(lines.at(1), "Succeeded, 700 ms, 12,345 rows");
        QCOMPARE(lines.at(2), "○ Waiting for Orders: 100 ms");
        QCOMPARE(lines.filter("Write"), QStringList{"● Write: 400 ms"});
    }

    void theAxisOfALiveRunMovesInSteps() {
        QCOMPARE(axisEndMs({.endMs = 30, .live = true}), 2000);
        QCOMPARE(axisEndMs({.endMs = 3100, .live = true}), 5000);
        QCOMPARE(axisEndMs({.endMs = 8000, .live = true}), 10'000);
        QCOMPARE(axisEndMs({.endMs = 3100}), 3100);
        QCOMPARE(tickText(250, 900, 250), "250 ms");
        QCOMPARE(tickText(1500, 4000, 500), "1.5 s");
        QCOMPARE(tickText(150'000, 200'000, 30'000), "2 min 30 s");
        QCOMPARE(tickText(150'020, 200'000, 20), "150.02 s");
    }

    void durationsRollOverToTheNextUnit() {
        QCOMPARE(durationText(999.4), "999 ms");
        QCOMPARE(durationText(999.6), "1.0 s");
        QCOMPARE(durationText(59'990), "1 min 00 s");
        QCOMPARE(durationText(3'720'000), "1 h 02 min");
    }

    void manyRowsScrollOrSqueeze() {
        QCOMPARE(fitRows(laidOut(staircase(3)), 400, false).rowHeight, 32);
        QCOMPARE(fitRows(laidOut(staircase(10)), 200, false).maxFirstRow, 0);
        QCOMPARE(fitRows(laidOut(staircase(250)), 360, false).rowHeight, 18);
        QCOMPARE(fitRows(laidOut(staircase(250)), 360, false).maxFirstRow, 230);
        QCOMPARE(fitRows(laidOut(staircase(250)), 500, true).visibleRows, 250);
        QCOMPARE(fitRows(laidOut(staircase(0)), -5, true).maxFirstRow, 0);
    }

    void workIsPaintedThickAndWaitsThin() {
        TimelineView view(false);
        showIn(view, layOut(analysisOf(finishedRun())));
        const auto aboveMiddle = [&view](double ms) { return colorAt(view, view.positionOf(0, ms) - QPoint(0, 9)); };
        QTRY_COMPARE(aboveMiddle(280), color(Tone::Accent));
        QCOMPARE(aboveMiddle(750), color(Tone::Blue));
        QCOMPARE(aboveMiddle(130), color(Tone::Surface));
        QCOMPARE(aboveMiddle(430), color(Tone::Surface));
        QCOMPARE(colorAt(view, view.positionOf(0, 750) - QPoint(0, 11)), color(Tone::Critical));
        QVERIFY(view.hoverTextAt(view.positionOf(0, 150)).contains("● Waiting for a slot"));
        QCOMPARE(view.hoverTextAt(view.positionOf(0, 150) + QPoint(0, 50)), QString());
    }

    void aLiveRunKeepsItsRunningRowsInViewUntilTheUserScrolls() {
        TimelineView view(false);
        view.resize(900, 300);
        view.show();
        QVERIFY(QTest::qWaitForWindowExposed(&view));
        const auto runRow = [&view](int row) {
            RunRecord run = staircase(250);
            run.status = run.evaluations.at(row).status = Status::Running;
            view.setTimeline(layOut(analysisOf(run)));
            return view.rect().contains(view.positionOf(row, 0));
        };
        QVERIFY(runRow(100));
        view.findChild<QScrollBar*>()->triggerAction(QAbstractSlider::SliderSingleStepAdd);
        QVERIFY(!runRow(200));
    }

    void everyOneOf250RowsCanBeReached() {
        TimelineView view(false);
        showIn(view, layOut(analysisOf(staircase(250))));
        QVERIFY(!view.rect().contains(view.positionOf(249, 2495)));

        view.select(248);
        QTest::keyClick(&view, Qt::Key_Down);
        QCOMPARE(view.selected(), 249);
        QVERIFY(view.hoverTextAt(view.positionOf(249, 2495)).startsWith("Query249\n"));

        view.setSqueezed(true);
        QVERIFY(view.rect().contains(view.positionOf(0, 5)));
        QVERIFY(view.rect().contains(view.positionOf(249, 2495)));
    }

    void partitionsNestAndSlotsHoldTheirBarsInOrder() {
        const AnalysisPtr analysis = analysisOf(test::partitionedRun(5, 20));
        const TimelinePtr byQuery = layOut(analysis);
        QCOMPARE(byQuery->lanes.at(21).label, "Query1");
        QCOMPARE(byQuery->lanes.at(23).label, "2");
        QVERIFY(byQuery->lanes.at(23).nested && byQuery->lanes.at(21).nestedMs);
        const TimelinePtr bySlot = layOut(analysis, Grouping::BySlot);
        QCOMPARE(bySlot->lanes.size(), 16U);
        for (const Lane& lane : bySlot->lanes) {
            const auto overlap = [&](int first, int second) {
                return bySlot->bars[first].endMs > bySlot->bars[second].firstMs;
            };
            QVERIFY(std::ranges::adjacent_find(lane.bars, overlap) == lane.bars.end());
        }
    }

    void aComparisonPairsQueriesByName() {
        const TimelinePtr timeline = layOut(analysisOf(test::runOf({test::ran("Query1", {}, 0, 0, 0, 5)})),
                                            Grouping::ByQuery, analysisOf(staircase(2)));
        QVERIFY(timeline->lanes.at(0).earlierBars == std::vector{1});
        QVERIFY(timeline->lanes.at(1).bars.empty());
        QCOMPARE(timeline->endMs, 20);
        QCOMPARE(metricsOf(*timeline).at(0).note, "−15 ms (−75%)");
    }

    void zoomsPansAndFitsByKeysAndMouse() {
        TimelineView view;
        showIn(view, layOut(analysisOf(staircase(4))));
        const double wholeMs = view.frame().toMs;
        QTest::keyClick(&view, Qt::Key_Plus);
        QCOMPARE(view.frame().toMs - view.frame().fromMs, wholeMs / 1.5);
        const double fromMs = view.frame().fromMs;
        QTest::keyClick(&view, Qt::Key_Right);
        QVERIFY(view.frame().fromMs > fromMs);

        QWidget* plot = view.childAt(400, 50);
        const double grabbedMs = view.frame().msAt(400);
        QTest::mousePress(plot, Qt::LeftButton, {}, {400, 50});
        QTest::mouseMove(plot, {450, 50});
        QTest::mouseRelease(plot, Qt::LeftButton, {}, {450, 50});
        QCOMPARE(view.frame().msAt(450), grabbedMs);
        QCOMPARE(view.selected(), -1);

        QWheelEvent wheel({450, 50}, {}, {}, {0, 240}, {}, Qt::ControlModifier, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(plot, &wheel);
        QCOMPARE(view.frame().msAt(450), grabbedMs);
        QVERIFY(view.frame().toMs - view.frame().fromMs < wholeMs / 2);
        QTest::keyClick(&view, Qt::Key_0);
        QCOMPARE(view.frame().toMs, wholeMs);

        const QSignalSpy activated(&view, &TimelineView::activated);
        QTest::mouseClick(plot, Qt::LeftButton, {}, view.positionOf(2, 25));
        QCOMPARE(view.selected(), 2);
        QTest::mouseDClick(plot, Qt::LeftButton, {}, view.positionOf(1, 15));
        QCOMPARE(activated.at(0).at(0), 1);
    }

    void workThatInterleavesShowsAsShares() {
        RunRecord run = test::runOf({test::ran("T", {}, 0, 0, 0, 1000)});
        run.evaluations[0].details.profile.slices = {{0, 1000, {{500, 0, 0, 500, 0}}}};
        TimelineView view(false);
        showIn(view, layOut(analysisOf(run)));
        for (const double ms : {100, 900}) {
            QTRY_COMPARE(colorAt(view, view.positionOf(0, ms) - QPoint(0, 6)), color(Tone::Violet));
            QCOMPARE(colorAt(view, view.positionOf(0, ms) + QPoint(0, 6)), color(Tone::Blue));
        }
    }

    void aBarOpensIntoItsStepsAndRequests() {
        EvaluationRecord sales = test::ran("Sales", {}, 0, 0, 0, 1000);
        test::addStep(sales, "Asked", Work::Source, 800, 12);
        test::addStep(sales, "Expanded", Work::Transform, 200, 36);
        sales.details.profile.sources = {{"https://example.com", 2}};
        sales.details.profile.requests = {{"https://example.com", 0, 400, 10, 200},
                                          {"https://example.com", 400, 800, 10, 429}};
        TimelineView view(false);
        showIn(view, layOut(analysisOf(test::runOf({sales, test::ran("Other", {}, 1, 0, 0, 10)}))), 500);
        view.select(0);
        QTest::keyClick(&view, Qt::Key_Space);
        QStringList labels;
        for (const Lane& lane : view.timeline()->lanes) {
            labels << lane.label.trimmed();
        }
        QCOMPARE(labels.join(", "), "Sales, Asked, Expanded, https://example.com, Request 1, Request 2, Other");
        const QPoint expanded = view.positionOf(0, 900) + QPoint(0, 2 * int(view.frame().laneHeight));
        QVERIFY(view.hoverTextAt(expanded).contains("3 times the rows"));
        const QSignalSpy activated(&view, &TimelineView::stepActivated);
        QTest::mouseDClick(view.childAt(expanded), Qt::LeftButton, {}, expanded);
        QCOMPARE(activated.at(0).at(1), "Expanded");
        QTest::mouseClick(view.childAt(expanded), Qt::LeftButton, {}, {20, view.positionOf(0, 0).y()});
        QCOMPARE(view.timeline()->lanes.size(), 2U);
    }

    void aSearchGoesFromMatchToMatch() {
        TimelineView view;
        showIn(view, layOut(analysisOf(staircase(250))));
        QCOMPARE(view.search("y24"), 11);
        view.selectNextMatch();
        view.selectNextMatch();
        QCOMPARE(view.selected(), 240);
        QVERIFY(view.frame().area.contains(view.positionOf(240, 2405)));
    }

    void barsTooManyToTellApartStillShow() {
        RunRecord run = test::partitionedRun(100, 99);
        run.evaluations.at(5050).status = Status::Failed;
        TimelineView view(false);
        showIn(view, layOut(analysisOf(run), Grouping::BySlot), 500);
        const double failedMs = view.timeline()->bars.at(5050).endMs - 1;
        QTRY_COMPARE(colorAt(view, view.positionOf(5050, failedMs)), color(Tone::Danger));
        QCOMPARE(colorAt(view, view.positionOf(5050, view.timeline()->endMs) + QPoint(3, 0)), color(Tone::Surface));
    }
};

const bool registered = test::registerSuite<TimelineTest>();

} // namespace
} // namespace millrace::ui

#include "timeline_test.moc"
