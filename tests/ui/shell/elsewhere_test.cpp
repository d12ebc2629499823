#include "model/dataflow/settings.h"
#include "runtime/connectors/connections/approvals.h"
#include "runtime/connectors/connections/credentials.h"
#include "tests/support/examples/made_runs.h"
#include "tests/support/servers/object_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"
#include "tests/ui/support/list_gestures.h"
#include "ui/kit/widgets/row_list.h"
#include "ui/runs/timeline/timeline_view.h"

namespace millrace::test {

/// Stores in object storage and queries on a cluster, as the window offers them.
class ElsewhereTest : public QObject {
    Q_OBJECT

private slots:
    void aLakehouseIsMadeOnS3AndLoaded();
    void anotherPersonsStoreIsReachedOnlyOnceApproved();
    void optionsChooseTheClusterAndStepsSayWhatItRuns();
    void theTimelineShowsStagesAndTasksByWorker();
};

namespace {

void expectLabel(const TestWindow& window, const QString& text) {
    QTRY_VERIFY2_WITH_TIMEOUT(window.labels().contains(text), qPrintable(window.labels()), 30'000);
}

void typeKey(const TestWindow& window, const QString& secret) {
    window.pick("Sign in", "Access key");
    window.fill("Access key id", Minio::keyId);
    window.fill("Secret", secret);
    window.visible<QCheckBox>("Save in the system keychain")->setChecked(false);
}

} // namespace

void ElsewhereTest::aLakehouseIsMadeOnS3AndLoaded() {
    if (!Minio::isInstalled()) {
        QSKIP("MinIO is not installed.");
    }
    const Minio minio;
    qunsetenv("AWS_ACCESS_KEY_ID");
    const TestWorkspace workspace;
    QDir(workspace.path("Lake.Lakehouse")).removeRecursively();
    TestWindow window(workspace.dataflow(R"([Load] shared T = #table({"a"}, {{"far"}});)"));
    window.clickMenu("New item", {"New lakehouse"});
    window.fill("Name", "Lake");
    window.pick("Keep its data", "In OneLake, ADLS, Azure Blob or S3");
    window.fill("Location", "s3://lake/gold");
    window.fill("Endpoint", minio.url());
    typeKey(window, "wrong");
    window.click("OK");
    expectLabel(window, "Could not sign in");
    QVERIFY(!QFile::exists(workspace.path("Lake.Lakehouse")));

    window.fill("Secret", Minio::secret);
    QVERIFY(!window.labels().contains("Could not sign in"));
    window.takePicture("new-lakehouse");
    window.click("OK");
    QTRY_VERIFY(window.visible<QDialog>() == nullptr);
    QCOMPARE(QJsonDocument::fromJson(contentsOf(workspace.path("Lake.Lakehouse/store.json"))).object(),
             QJsonObject({{"formatVersion", 1}, {"location", "s3://lake/gold"}, {"endpoint", minio.url()}}));
    refreshIn(window, 1);
    QCOMPARE(minio.keys("gold/Tables/T/").size(), 2);

    window.clickRow("Data destination", "Lake › T");
    window.pick("Store", "Lake (lakehouse)");
    window.fill("Table", "New");
    expectLabel(window, "The first refresh creates");
    window.fill("Table", "T");
    QTRY_VERIFY(window.labels().contains(QRegularExpression("Loads to|exists already")));
    QTest::keyClick(window.visible<QDialog>(), Qt::Key_Escape);

    const auto* tree = window.visible<QTreeWidget>("Workspace");
    QTRY_COMPARE(tree->topLevelItem(1)->childCount(), 1);
    window.clickRow("Workspace", "Lake");
    window.clickRow("Workspace", "T");
    QTRY_COMPARE(window.cell("Preview", 0), "far");
}

void ElsewhereTest::anotherPersonsStoreIsReachedOnlyOnceApproved() {
    std::atomic<bool> isOpen = false;
    const WebServer server(
        [&](const Asked&) { return isOpen ? Answer{"<ListBucketResult/>"} : Answer{.status = 403}; });
    const DataSource source = DataSource::s3("theirs", server.url());
    const TestWorkspace workspace;
    placeStore(workspace, "s3://theirs", server.url());
    connections::approve(workspace.path() + "2", source, connections::Approval::Connect);
    const TestWindow window(workspace.path());
    const auto note = [&] {
        return window.visible<QTreeWidget>("Workspace")
            ->topLevelItem(0)
            ->data(0, ui::rowRole)
            .value<ui::Row>()
            .trailing;
    };
    QTRY_COMPARE(window.cell("Workspace", 0), "Lake");
    QTRY_COMPARE(note(), "connect");
    QVERIFY(server.asked().empty());
    window.clickRow("Workspace", "Lake");
    typeKey(window, "wrong");
    window.click("Connect");
    expectLabel(window, "Could not sign in");
    QTest::keyClick(window.visible<QDialog>(), Qt::Key_Escape);
    QVERIFY(connections::credentialFor(source).method == Credential::Method::Anonymous);
    QVERIFY(!connections::isApprovedIn(workspace.path(), source));

    isOpen = true;
    window.clickRow("Workspace", "Lake");
    window.click("Connect");
    QTRY_COMPARE(note(), "no tables");
}

void ElsewhereTest::optionsChooseTheClusterAndStepsSayWhatItRuns() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "1\n");
    TestWindow window(workspace.dataflow(R"([Load] shared T = let Source = Csv.Document(File.Contents("a.csv")),
        Late = Table.AddColumn(Source, "b", each Text.NewGuid()) in Late;
        shared Small = #table({"a"}, {{1}});)"));
    window.click("Options");
    window.pick("Run on", "A Spark cluster");
    window.takePicture("cluster-options");
    window.click("OK");
    expectLabel(window, "An address must start with http:// or https://");

    const QString url = "http://127.0.0.1:" + QString::number(freePort());
    window.fill("Livy address", url);
    window.click("Test connection");
    expectLabel(window, "The cluster at " + url + " does not answer");
    window.click("For each query…");
    window.pick("Small", "This machine");
    QApplication::activeModalWidget()->findChild<QPushButton*>("ok")->click();
    QTRY_VERIFY(window.visible<QComboBox>("Small") == nullptr);
    window.click("OK");
    QTRY_COMPARE(dataflowIn(window).settings().cluster().url, url);
    QCOMPARE(dataflowIn(window).settings().runOn(), RunOn::Cluster);
    QCOMPARE(dataflowIn(window).query("Small").runOn, RunOn::Machine);

    clickBadge(window, 1, "laptop");
    expectLabel(window, "The cluster cannot run it. Text.NewGuid");
    window.click("Close");
    window.pick("Run on", "Require cluster");
    QCOMPARE(dataflowIn(window).query("T").runOn, RunOn::OnlyCluster);
}

void ElsewhereTest::theTimelineShowsStagesAndTasksByWorker() {
    EvaluationRecord sales{.query = "Sales", .status = Status::Running, .engine = EngineUsed::Cluster, .startMs = 0};
    sales.details.cluster = {{{7, 4, 2, 100, {}}},
                             {{7, 0, "10 on b", 100, 400, true},
                              {7, 1, "2 on a", 100, 500},
                              {7, 2, "2 on a", 200, 900},
                              {7, 0, "2 on a", 500, {}}}};
    QCOMPARE(ClusterWork::fromJson(sales.details.cluster.toJson()), sales.details.cluster);
    const ui::TimelinePtr timeline = ui::layOut(analysisOf({.evaluations = {sales}}, 1000));
    QStringList lanes;
    for (const ui::Lane& lane : timeline->lanes) {
        lanes << lane.label +
                     (lane.detail ? QString(": %1, in %2").arg(lane.detail->caption).arg(lane.detail->markRows) : "");
    }
    QCOMPARE(lanes, QStringList({"Sales", "Stages: 2 of 4 tasks, in 1", "Worker 2 on a: 3 tasks, in 2",
                                 "Worker 10 on b: 1 task, 1 failed, in 1"}));

    ui::TimelineView view;
    view.resize(900, 300);
    view.setTimeline(timeline);
    view.show();
    QVERIFY(QTest::qWaitForWindowExposed(&view));
    QSet<QString> hovers;
    for (QPoint place = view.positionOf(0, 700); place.y() < view.height(); place += {0, 3}) {
        hovers << view.hoverTextAt(place);
    }
    QVERIFY(hovers.contains("Stage 7, task 0\n500 ms so far") && hovers.contains("Stage 7, task 2\n700 ms"));
}

const bool elsewhereRegistered = registerSuite<ElsewhereTest>();

} // namespace millrace::test

#include "elsewhere_test.moc"
