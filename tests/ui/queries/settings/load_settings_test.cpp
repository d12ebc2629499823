#include "runtime/load/history/history.h"
#include "runtime/load/staging/staging_area.h"
#include "tests/support/suite.h"
#include "tests/ui/support/list_gestures.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::test {

class LoadSettingsTest : public QObject {
    Q_OBJECT

private slots:
    void aRedStepIsSplitOffAndTheRestRunsByFastCopy();
    void optionsSwitchFastCopyAndClearStaging();
    void stagedDataFollowsARenameAndGoesWithADeletion();
};

namespace {

QString filtered(const TestWorkspace& workspace) {
    workspace.write("a.csv", "a,1\nb,2\n");
    return workspace.dataflow(R"([Load] shared T = let Source = Csv.Document(File.Contents("a.csv")),
        Kept = Table.SelectRows(Source, each [Column1] = "b"), Chosen = Table.SelectColumns(Kept, "Column2") in Chosen;)");
}

} // namespace

void LoadSettingsTest::aRedStepIsSplitOffAndTheRestRunsByFastCopy() {
    const TestWorkspace workspace;
    const TestWindow window(filtered(workspace));
    const auto* steps = window.visible<ui::EditableRows>("Applied steps");
    QTRY_COMPARE(window.cell("Preview", 0), "2");
    QVERIFY(steps->badgeRect(1, "circle-minus").isEmpty());
    window.clickMenuBar("View", {"Step indicators"});
    QTRY_VERIFY(window.labels().contains("“Kept” blocks it."));
    QVERIFY(!steps->badgeRect(0, "fast-forward").isEmpty() && !steps->badgeRect(1, "circle-minus").isEmpty() &&
            !steps->badgeRect(2, "circle-pause").isEmpty());
    window.click("Require fast copy");
    QTRY_VERIFY(window.labels().contains("“Kept” blocks it. A refresh will fail."));
    window.click("Split at that step");
    window.clickRow("Queries", "T staged");
    QTRY_VERIFY(window.labels().contains("Fast Copy runs it: 8 bytes."));
    QVERIFY(window.labels().contains("Evaluated once, for 1 query."));
    refreshIn(window, 1);
    const RunRecord run = *History(workspace.path()).existingRun(1);
    QVERIFY(std::ranges::find(run.evaluations, "T staged", &EvaluationRecord::query)->engine == EngineUsed::FastCopy);
    QCOMPARE(std::ranges::find(run.evaluations, "T", &EvaluationRecord::query)->rowsWritten, 1);
}

void LoadSettingsTest::optionsSwitchFastCopyAndClearStaging() {
    const TestWorkspace workspace;
    const TestWindow window(filtered(workspace));
    window.click("Enable staging");
    refreshIn(window, 1);
    window.click("Options");
    window.fill("Size from which Fast Copy starts", "25");
    window.click("Allow use of fast copy connectors");
    window.clickRow("Topics", "Staging");
    QTRY_VERIFY(window.labels().contains("bytes in this workspace"));
    window.click("Clear staging");
    QTRY_VERIFY(window.labels().contains("Nothing is staged"));
    QCOMPARE(stagingSize(workspace.path()), 0);
    window.click("OK");
    QVERIFY(!dataflowIn(window).allowFastCopy() && window.labels().contains("Turned off in Options > Scale."));
    QCOMPARE(dataflowIn(window).fastCopyThresholdMb(), 25);
}

void LoadSettingsTest::stagedDataFollowsARenameAndGoesWithADeletion() {
    const TestWorkspace workspace;
    const TestWindow window(filtered(workspace));
    window.click("Enable staging");
    refreshIn(window, 1);
    chooseFromContextMenu(window, "Workspace", 0, {"Rename"});
    window.fill("Name", "Sales");
    window.click("OK");
    QTRY_VERIFY(window.windowTitle().contains("Sales"));
    QTRY_COMPARE(window.cell("Workspace", 0), "Sales");
    QVERIFY(stagingSize(workspace.path()) > 0);

    QTimer hand;
    connect(&hand, &QTimer::timeout, [&] { window.answerNext("Delete"); });
    hand.start(10);
    chooseFromContextMenu(window, "Workspace", 0, {"Delete"});
    QTRY_VERIFY(window.labels().contains("No dataflows yet"));
    QCOMPARE(stagingSize(workspace.path()), 0);
    QVERIFY(QFile::exists(workspace.path("Lake.Lakehouse/Tables/T")));
}

const bool loadingRegistered = registerSuite<LoadSettingsTest>();

} // namespace millrace::test

#include "load_settings_test.moc"
