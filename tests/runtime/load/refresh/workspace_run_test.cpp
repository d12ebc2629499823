#include "model/dataflow/dataflow.h"
#include "model/runs/advice/what_if.h"
#include "model/runs/analysis.h"
#include "model/runs/last_outcomes.h"
#include "model/runs/run_json.h"
#include "model/runs/workspace_runs.h"
#include "runtime/connectors/workspace/workspace_settings.h"
#include "runtime/load/history/history.h"
#include "runtime/load/lineage/lineage.h"
#include "runtime/load/refresh/refresh.h"
#include "runtime/load/staging/staging_area.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class WorkspaceRunTest : public QObject {
    Q_OBJECT

private slots:
    void theOrderComesFromWhatQueriesRead();
    void aQueryWaitsOnlyForItsOwnInputs();
    void everyWayToAnotherDataflowOrdersIt_data();
    void everyWayToAnotherDataflowOrdersIt();
    void aFailureSkipsOnlyWhatDependsOnIt();
    void aRetryAppendsNothingThatALaterRunHas();
    void aDataflowThatCannotStartHoldsBackWhatItFeeds();
    void aCycleIsRefusedByName();
    void oneDataflowRunsWithWhatItNeedsOrFeeds();
    void theWorkspaceHasALimitAboveEachDataflows();
    void anEnvironmentGivesValuesWhereTheyFit();
    void theLineageNeedsNoRun();
};

namespace {

const QString csv = R"m(Table.PromoteHeaders(Csv.Document(File.Contents("%1"))))m";

QString after(double seconds, const QString& m) {
    return QString("Function.InvokeAfter(() => %1, #duration(0, 0, 0, %2))").arg(m).arg(seconds);
}

/// Named against the alphabet, so that only what they read can give their order.
void writeLayers(const TestWorkspace& workspace) {
    workspace.write("a.csv", "n\n1\n");
    workspace.write("b.csv", "n\n2\n");
    workspace.namedDataflow("Raw",
                            "[Load] shared A = " + csv.arg("a.csv") + "; [Load] shared B = " + csv.arg("b.csv") + ';');
    workspace.namedDataflow("Clean", R"([Load] shared A2 = Lake("A"); [Load] shared B2 = Lake("B");)");
    workspace.namedDataflow("Big", R"([Load] shared All = Lake("A2") & Lake("B2");)");
    workspace.namedDataflow("Apart", R"([Load] shared X = #table({"n"}, {{0}});)");
}

QString valuesOf(const TestWorkspace& workspace, const QString& table) {
    return evaluate("Text.Combine(List.Sort(List.Transform(" + stored(workspace, table) + R"([n], Text.From)), " "))",
                    m::Folding::Never);
}

const bool registered = registerSuite<WorkspaceRunTest>();

} // namespace

void WorkspaceRunTest::theOrderComesFromWhatQueriesRead() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    const RunRecord run = refresh(workspace.path(), {}, {});
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(valuesOf(workspace, "All"), R"("1 2")");
    QCOMPARE(evaluationOf(run, "Big/All").dependsOn, QStringList({"Clean/A2", "Clean/B2"}));
    const RunAnalysis analysis(std::make_shared<RunRecord>(run));
    QCOMPARE(analysis.queries().join(' '), "Apart/X Raw/A Raw/B Clean/A2 Clean/B2 Big/All");
    QCOMPARE(analysis.criticalPath().size(), 3U);
    QCOMPARE(evaluationOf(run, "Big/All").details.profile.steps.at(0).query, "Big/All");

    const QJsonObject json = toJson(*History(workspace.path()).existingRun(run.id));
    QVERIFY(json["dataflow"].isNull());
    QCOMPARE(json["dataflows"].toArray().size(), 4);
    QCOMPARE(json["evaluations"][5]["dataflow"], "Big");
    QCOMPARE(json["evaluations"][5]["query"], "All");
    QCOMPARE(json["evaluations"][5]["steps"][0]["query"], "All");
}

void WorkspaceRunTest::aQueryWaitsOnlyForItsOwnInputs() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    workspace.namedDataflow("Raw", "[Load] shared A = " + csv.arg("a.csv") +
                                       "; [Load] shared B = " + after(1, csv.arg("b.csv")) + ';');
    const RunRecord run = refresh(workspace.path(), {}, {});
    QVERIFY(evaluationOf(run, "Clean/A2").readyMs < evaluationOf(run, "Raw/B").endMs);
    QVERIFY(evaluationOf(run, "Clean/B2").startMs >= evaluationOf(run, "Raw/B").endMs);
}

void WorkspaceRunTest::everyWayToAnotherDataflowOrdersIt_data() {
    QTest::addColumn<QString>("members");
    QTest::addColumn<bool>("isSpeltOut");
    const QString entity = R"(PowerPlatform.Dataflows(){[Id = "Workspaces"]}[Data]{[workspaceId = "local"]}[Data])"
                           R"({[dataflowId = "Z"]}[Data]{[entity = "Source", version = ""]}[Data])";
    const QString lake = R"(Lakehouse.Contents(){[workspaceId = "local"]}[Data]{[lakehouseId = "Lake"]}[Data])";
    QTest::newRow("staged rows") << "[Load] shared T = " + entity + ';' << true;
    QTest::newRow("a function") << "shared Get = (name) => " + lake +
                                       R"({[Id = "Sou" & name]}[Data]; [Load] shared T = Get("rce");)"
                                << true;
    QTest::newRow("a parameter")
        << R"(shared Name = "Source" meta [IsParameterQuery = true]; shared Store = )" + lake +
               R"(; [Load] shared T = if Name = "Other" then Lake("T") else Store{[Id = Name]}[Data];)"
        << true;
    QTest::newRow("a path") << R"([Load] shared T = DeltaLake.Table("Lake.Lakehouse/Tables/Source");)" << true;
    QTest::newRow("a computed name") << "[Load] shared T = " + lake + R"({[Id = Text.Proper("source")]}[Data];)"
                                     << false;
}

void WorkspaceRunTest::everyWayToAnotherDataflowOrdersIt() {
    QFETCH(QString, members);
    QFETCH(bool, isSpeltOut);
    const TestWorkspace workspace;
    workspace.namedDataflow("A", members);
    const auto write = [&](int n) {
        workspace.namedDataflow(
            "Z", "[Load] shared Source = " + after(0.1, QString(R"(#table({"n"}, {{%1}}))").arg(n)) + ';', {"Source"});
    };
    write(0);
    QCOMPARE(refresh(workspace.path("A.Dataflow"), {.upstream = true}, {}).request.dataflows.contains("Z"), isSpeltOut);
    for (const int n : {1, 2}) {
        write(n);
        const RunRecord run = refresh(workspace.path(), {.changed = true}, {});
        QCOMPARE(errorsOf(run), "");
        QCOMPARE(evaluationOf(run, "A/T").dependsOn, QStringList("Z/Source"));
        QCOMPARE(valuesOf(workspace, "T"), QString(R"("%1")").arg(n));
    }
    QCOMPARE(statusesOf(refresh(workspace.path("A.Dataflow"), {.changed = true, .upstream = true}, {})),
             "A/T unchanged, Z/Source unchanged");
}

void WorkspaceRunTest::aFailureSkipsOnlyWhatDependsOnIt() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    refresh(workspace.path(), {}, {});
    workspace.write("a.csv", "n\n5\n");
    QFile::remove(workspace.path("b.csv"));
    const RunRecord failed = refresh(workspace.path(), {}, {});
    QCOMPARE(statusesOf(failed),
             "Apart/X succeeded, Big/All skipped, Clean/A2 succeeded, Clean/B2 skipped, Raw/A succeeded, Raw/B failed");
    QCOMPARE(valuesOf(workspace, "All"), R"("1 2")");

    const RunRecord alone = refresh(workspace.path("Clean.Dataflow"), {.queries = {"B2"}}, {});
    QCOMPARE(warningsOf(alone),
             QStringList(R"(B2: It reads 'Lake › B', which is out of date: "Raw/B" did not load it in run 2.)"));
    History history(workspace.path());
    const auto statusOf = [&](const QString& dataflow) {
        return lastOutcomeOf(lastOutcomes(history.summaries(), [&](qint64 id) { return history.run(id); }), dataflow)
            .value()
            .status;
    };
    QCOMPARE(toString(statusOf("Raw")), "failed");
    QCOMPARE(toString(statusOf("Clean")), "succeeded");
    QCOMPARE(toString(statusOf("Big")), "skipped");

    workspace.write("b.csv", "n\n6\n");
    QCOMPARE(statusesOf(refresh(workspace.path(), {.retry = failed.id}, {})),
             "Big/All succeeded, Clean/B2 succeeded, Raw/B succeeded");
    QCOMPARE(valuesOf(workspace, "All"), R"("5 6")");
    QCOMPARE(toString(statusOf("Raw")), "succeeded");
    QCOMPARE(warningsOf(refresh(workspace.path("Clean.Dataflow"), {}, {})), QStringList());
}

void WorkspaceRunTest::aRetryAppendsNothingThatALaterRunHas() {
    const TestWorkspace workspace;
    workspace.namedDataflow("Log", "[Load] shared A = " + csv.arg("a.csv") + ';', {}, "Append");
    const RunRecord ofWorkspace = refresh(workspace.path(), {}, {});
    const RunRecord ofDataflow = refresh(workspace.path("Log.Dataflow"), {}, {});
    workspace.write("a.csv", "n\n1\n");
    QCOMPARE(errorsOf(refresh(workspace.path(), {.retry = ofDataflow.id}, {})), "");
    QVERIFY(
        errorsOf(refresh(workspace.path(), {.retry = ofWorkspace.id}, {})).contains("later runs have loaded the rest"));
    QCOMPARE(valuesOf(workspace, "A"), R"("1")");
}

void WorkspaceRunTest::aDataflowThatCannotStartHoldsBackWhatItFeeds() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    refresh(workspace.path(), {}, {});
    const QString expected =
        "Apart/X succeeded, Big/All skipped, Clean/(all queries) failed, Raw/A succeeded, Raw/B succeeded";
    {
        const auto lock = lockDataflow(workspace.path("Clean.Dataflow"));
        const RunRecord run = refresh(workspace.path(), {}, {});
        QCOMPARE(statusesOf(run), expected);
        QVERIFY(errorsOf(run).contains(R"("Clean" is already being refreshed)"));
    }
    workspace.write("Clean.Dataflow/mashup.pq", "section Section1; shared A2 = (;");
    const RunRecord run = refresh(workspace.path(), {}, {});
    QCOMPARE(statusesOf(run), expected);
    writeLayers(workspace);
    QCOMPARE(statusesOf(refresh(workspace.path(), {.retry = run.id}, {})),
             "Big/All succeeded, Clean/A2 succeeded, Clean/B2 succeeded");
}

void WorkspaceRunTest::aCycleIsRefusedByName() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    workspace.namedDataflow("Raw", R"([Load] shared A = Lake("All");)");
    const RunRecord run = refresh(workspace.path(), {}, {});
    QVERIFY(run.evaluations.empty());
    for (const char* part : {"in a cycle", "\"Raw/A\"", "\"Clean/A2\"", "\"Big/All\""}) {
        QVERIFY2(run.error.value_or("").contains(part), qPrintable(errorsOf(run)));
    }
    QVERIFY(!QFile::exists(tableFolder(workspace, "X")));
}

void WorkspaceRunTest::oneDataflowRunsWithWhatItNeedsOrFeeds() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    const auto dataflowsWith = [&](const RefreshOptions& options) {
        const RunRecord run = refresh(workspace.path("Clean.Dataflow"), options, {});
        return errorsOf(run) + run.request.dataflows.join(' ');
    };
    QCOMPARE(dataflowsWith({.upstream = true}), "Clean Raw");
    QCOMPARE(dataflowsWith({.downstream = true}), "Big Clean");
    QCOMPARE(dataflowsWith({.upstream = true, .downstream = true}), "Big Clean Raw");
    QCOMPARE(statusesOf(refresh(workspace.path(), {.queries = {"Raw/B"}}, {})), "Raw/B succeeded");
    QVERIFY(errorsOf(refresh(workspace.path(), {.queries = {"B"}}, {})).contains("named with its dataflow"));
    QVERIFY(errorsOf(refresh(workspace.path("Lake.Lakehouse"), {}, {})).contains("no workspace with dataflows"));
}

void WorkspaceRunTest::theWorkspaceHasALimitAboveEachDataflows() {
    const TestWorkspace workspace;
    for (const QString name : {"A", "B"}) {
        QString members;
        for (int query = 0; query < 4; ++query) {
            members +=
                QString("[Load] shared %1%2 = ").arg(name).arg(query) + after(0.15, R"(#table({"n"}, {{1}}))") + ';';
        }
        workspace.namedDataflow(name, members);
    }
    Dataflow::load(workspace.path("A.Dataflow")).withMaxConcurrency(1).save();
    setWorkspaceLimit(workspace.path(), 3);
    const auto run = std::make_shared<RunRecord>(refresh(workspace.path(), {}, {}));
    const RunAnalysis analysis(run);
    QCOMPARE(analysis.statistics().peakRunning, 3);
    QCOMPARE(RunAnalysis(std::make_shared<RunRecord>(partOf(*run, "A"))).statistics().peakRunning, 1);
    QCOMPARE(analysis.criticalPath().size(), 4U);
    QVERIFY(WhatIf(analysis).replayedMs(250) >= 600);
    QCOMPARE(RunAnalysis(std::make_shared<RunRecord>(refresh(workspace.path(), {.concurrency = 2}, {})))
                 .statistics()
                 .peakRunning,
             2);
}

void WorkspaceRunTest::anEnvironmentGivesValuesWhereTheyFit() {
    const TestWorkspace workspace;
    const QString parameter = R"( = "saved" meta [IsParameterQuery = true, Type = type text];)";
    workspace.namedDataflow("One",
                            "shared Key" + parameter + "shared Other" + parameter +
                                R"([Load] shared A = #table({"n"}, {{Key}, {Other}}); [Load] shared Bad = error Key;)");
    workspace.namedDataflow("Two", R"([Load] shared B = #table({"n"}, {{1}});)");
    setEnvironments(workspace.path(), {{"prod", {{"Key", "tok-9f8e7d6c5b4a"}, {"Other", "x"}}}});
    const RunRecord run = refresh(workspace.path(), {.parameters = {{"Other", "given"}}, .environment = "prod"}, {});
    QCOMPARE(statusesOf(run), "One/A succeeded, One/Bad failed, Two/B succeeded");
    QCOMPARE(valuesOf(workspace, "A"), R"("given tok-9f8e7d6c5b4a")");
    QVERIFY(
        !QJsonDocument(QJsonArray{toJson(run), toJson(run.setup), toJson(run.request)}).toJson().contains("9f8e7d6c"));
    QVERIFY(!(QFile::permissions(workspace.path(".millrace/environments.json")) & QFile::ReadOther));

    QCOMPARE(errorsOf(refresh(workspace.path("Two.Dataflow"), {.environment = "prod"}, {})), "");
    QVERIFY(errorsOf(refresh(workspace.path(), {.environment = "dev"}, {})).contains("The workspace has prod"));
    QVERIFY(errorsOf(refresh(workspace.path(), {.parameters = {{"Unused", "1"}}}, {}))
                .contains("a parameter named \"Unused\""));
}

void WorkspaceRunTest::theLineageNeedsNoRun() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    workspace.namedDataflow("Apart",
                            R"([Load] shared X = Json.Document(Web.Contents("https://example.invalid/x?key=1"));)");
    const auto links = [&] {
        const Lineage lineage = lineageOf(workspace.path());
        QStringList texts;
        for (const auto& [from, to] : lineage.links) {
            texts << lineage.nodes[from].text + " > " + lineage.nodes[to].text;
        }
        texts.sort();
        return texts.join(", ").remove("Lake › ");
    };
    const QString expected =
        "Apart/X > X, Big/All > All, Clean/A2 > A2, Clean/B2 > B2, A > Clean/A2, A2 > Big/All, B > Clean/B2, "
        "B2 > Big/All, Raw/A > A, Raw/B > B, a.csv > Raw/A, b.csv > Raw/B, https://example.invalid > Apart/X";
    QCOMPARE(links(), expected);
    QCOMPARE(errorsOf(refresh(workspace.path("Big.Dataflow"), {.upstream = true}, {})), "");
    QCOMPARE(links(), expected);
}

} // namespace millrace::test

#include "workspace_run_test.moc"
