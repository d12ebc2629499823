#include "model/dataflow/dataflow.h"
#include "runtime/connectors/workspace/workspace.h"
#include "tests/support/suite.h"
#include "tests/ui/support/test_window.h"
#include "ui/runs/timeline/run_tables.h"
#include "ui/runs/timeline/timeline_view.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {
namespace {

using test::TestWindow;
using test::TestWorkspace;

constexpr int timeoutMs = 30'000;

std::vector<Bar> barsOf(const TestWindow& window) {
    const auto* view = window.visible<TimelineView>();
    return view == nullptr || !view->timeline() ? std::vector<Bar>() : view->timeline()->bars;
}

int count(const TestWindow& window, Status status) {
    return static_cast<int>(std::ranges::count(barsOf(window), status, &Bar::status));
}

int mostAtOnce(const std::vector<Bar>& bars) {
    const auto startOf = [](const Bar& bar) { return bar.endMs - bar.durationMs.value_or(0); };
    std::ptrdiff_t most = 0;
    for (const Bar& bar : bars) {
        const double moment = startOf(bar) + 0.001;
        most = std::max(most, std::ranges::count_if(bars, [&](const Bar& other) {
                            return startOf(other) < moment && moment < other.endMs;
                        }));
    }
    return static_cast<int>(most);
}

bool waitedForASlot(const Bar& bar) {
    return std::ranges::any_of(bar.segments, [](const Segment& segment) {
        return segment.activity == Activity::WaitSlot && segment.endMs - segment.startMs > 400;
    });
}

class RefreshTest : public QObject {
    Q_OBJECT

private slots:
    void theSliderLimitsARefreshAndTheBarsShowIt() {
        const TestWorkspace workspace;
        const QString folder = workspace.addTenQueries(0.5);
        TestWindow window(folder);

        window.click("Options");
        window.click("Limit number of concurrent evaluations");
        auto* slider = window.visible<QSlider>();
        QTest::mouseClick(slider, Qt::LeftButton, {}, {slider->width() - 2, slider->height() / 2});
        QCOMPARE(window.visible<QSpinBox>()->value(), 250);
        QTest::keyClick(slider, Qt::Key_Home);
        QTest::keyClick(slider, Qt::Key_Right);
        QTest::keyClick(slider, Qt::Key_Right);
        QCOMPARE(window.visible<QSpinBox>()->value(), 3);
        window.click("OK");

        window.click("Refresh");
        QCOMPARE(Dataflow::load(folder).maxConcurrency().value_or(0), 3);
        QTRY_COMPARE_WITH_TIMEOUT(count(window, Status::Running), 3, timeoutMs);
        QVERIFY(count(window, Status::Waiting) > 0);
        const double before = window.visible<TimelineView>()->timeline()->endMs;
        QTRY_VERIFY(window.visible<TimelineView>()->timeline()->endMs > before);

        QTRY_VERIFY_WITH_TIMEOUT(window.labels().contains("Run 1 succeeded"), timeoutMs);
        const std::vector<Bar> bars = barsOf(window);
        QCOMPARE(count(window, Status::Succeeded), 10);
        QCOMPARE(mostAtOnce(bars), 3);
        QCOMPARE(std::ranges::count_if(bars, waitedForASlot), 7);
        QVERIFY(std::ranges::all_of(bars, [](const Bar& bar) { return bar.durationMs >= 500; }));

        window.click("Recent runs");
        QCOMPARE(window.cell("Recent runs", 0), "Run 1");
        QVERIFY(window.cell("Recent runs", 0, 0, Qt::ToolTipRole).contains("Trigger: window"));
        QTRY_VERIFY(window.visible<QTabBar>("Views of the run") != nullptr);
        window.visible<QTabBar>("Views of the run")->setCurrentIndex(1);
        QCOMPARE(window.cell("Queries of the run", 9, StatusColumn), "Succeeded");
        QCOMPARE(window.cell("Queries of the run", 9, RowsColumn), "1");

        window.clickRow("Workspace", "dbo.Query7");
        QTRY_COMPARE(window.cell("Preview", 0, 0), "7");
    }

    void cancelEndsARefreshInTheMiddleOfADelay() {
        const TestWorkspace workspace;
        const TestWindow window(workspace.addTenQueries(60));
        window.click("Refresh");
        QTRY_COMPARE_WITH_TIMEOUT(count(window, Status::Running), 10, timeoutMs);

        window.click("Cancel");
        QTRY_VERIFY_WITH_TIMEOUT(window.labels().contains("Run 1 cancelled"), timeoutMs);
        QCOMPARE(count(window, Status::Cancelled), 10);
        QVERIFY(listTables(workspace.path() + "/Dw.Warehouse").empty());
        QVERIFY(window.visible<QAbstractButton>("Refresh")->isEnabled());
    }

    void cancelStraightAfterRefreshIsNotLost() {
        const TestWorkspace workspace;
        const TestWindow window(workspace.addTenQueries(60));
        window.click("Refresh");
        window.click("Cancel");
        QTRY_VERIFY(window.visible<QAbstractButton>("Refresh")->isEnabled());
        QTRY_COMPARE(count(window, Status::Running), 0);
    }

    void aRunStartedElsewhereShowsUpAndSoDoesItsDeath() {
        const TestWorkspace workspace;
        const QString folder = workspace.addTenQueries(60);
        const TestWindow window(folder);
        QProcess refresh;
        refresh.start(MILLRACE_PROGRAM, {"refresh", folder, "--concurrency", "4"});
        QTRY_COMPARE_WITH_TIMEOUT(count(window, Status::Running), 4, timeoutMs);
        QVERIFY(!window.visible<QAbstractButton>("Refresh")->isEnabled());

        refresh.kill();
        QVERIFY(refresh.waitForFinished());
        QTRY_VERIFY(window.labels().contains("Run 1 interrupted"));
    }

    void aFailedQueryShowsItsErrorAndSkipsItsDependents() {
        const TestWorkspace workspace;
        const TestWindow window(workspace.addDataflow("Sales", R"m(
            shared Fine = #table({"A"}, {{1}});
            shared Orders = Csv.Document(File.Contents("absent.csv"));
            shared Totals = Table.FirstN(Orders, 1);)m"));
        window.click("Refresh");
        QTRY_VERIFY_WITH_TIMEOUT(window.labels().contains("Run 1 failed"), timeoutMs);
        QVERIFY(window.cell("Queries", 1, 0, Qt::ToolTipRole).contains("absent.csv"));

        window.click("Recent runs");
        QTRY_COMPARE(count(window, Status::Skipped), 1);
        QCOMPARE(window.visible<TimelineView>()->selected(), 1);
        QVERIFY(window.labels().contains("absent.csv"));
        window.click("Open query");
        QCOMPARE(window.visible<QListView>("Queries")->currentIndex().data().toString(), "Orders");
        QVERIFY(window.visible<QListView>("Applied steps") != nullptr);
    }

    void aRefreshThatRecordsNoRunStillShowsAnError() {
        const TestWorkspace workspace;
        const QString folder = workspace.addTenQueries(1);
        QFile script(workspace.path() + "/dies");
        QVERIFY(script.open(QIODevice::WriteOnly, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner));
        script.write("#!/bin/sh\necho 'Out of memory' >&2\nexit 1\n");
        script.close();

        const TestWindow dying(folder, script.fileName());
        dying.click("Refresh");
        QTRY_VERIFY(dying.labels().contains("The refresh ended before it began a run. Out of memory"));
        QVERIFY(dying.visible<QAbstractButton>("Refresh")->isEnabled());

        const TestWindow missing(folder, workspace.path() + "/absent");
        missing.click("Refresh");
        QTRY_VERIFY(missing.labels().contains("The refresh could not start"));
    }
};

const bool registered = test::registerSuite<RefreshTest>();

} // namespace
} // namespace millrace::ui

#include "refresh_test.moc"
