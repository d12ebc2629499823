#include "model/dataflow/dataflow.h"
#include "model/edits/remedies.h"
#include "model/runs/analysis.h"
#include "model/runs/run_json.h"
#include "runtime/connectors/fabric/staged_copy.h"
#include "runtime/load/history/history.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QTest>

#include <condition_variable>
#include <random>
#include <thread>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class ProfileTest : public QObject {
    Q_OBJECT

private slots:
    void everyStepHasItsRows_data();
    void everyStepHasItsRows();
    void aFoldedStepNeverClaimsOtherRowsThanItHas();
    void waitingIsNotWriting();
    void aSlowStepIsChargedAndNotTheOneBeforeIt();
    void aSleepingServerTakesNoCpu();
    void aPauseBeforeARetryIsAWaitOfItsOwn();
    void anEvaluationThatWaitsGivesUpItsTurn();
    void requestsAtOnceGiveTheSameRows_data();
    void requestsAtOnceGiveTheSameRows();
    void aPostIsNeverSentAhead();
    void aPagedInputIsNotReadAhead();
    void aScratchRunLeavesStagedDataAlone();
    void aRemedyKeepsEveryRow_data();
    void aRemedyKeepsEveryRow();
    void aScratchRunLoadsNothingAndCompletesNothing();
};

namespace {

constexpr auto sales = R"(Source = Csv.Document(File.Contents("sales.csv")), Promoted = Table.PromoteHeaders(Source),
    Typed = Table.TransformColumnTypes(Promoted, {{"Id", Int64.Type}, {"Product", Int64.Type}}))";

void writeSales(const TestWorkspace& workspace, int rows) {
    QByteArray text = "Id,Product\n";
    for (int id = 0; id < rows; ++id) {
        text += QByteArray::number(id) + ',' + QByteArray::number(id % 10) + '\n';
    }
    workspace.write("sales.csv", text);
}

const Profile& profileOf(const RunRecord& run, int evaluation = 0) {
    return run.evaluations.at(evaluation).details.profile;
}

StepRecord stepOf(const RunRecord& run, const QString& name, const QString& query = "T") {
    const StepRecord* step = findStep(profileOf(run).steps, query, name);
    return step != nullptr ? *step : throw std::runtime_error("No step " + name.toStdString());
}

bool addsUp(const RunRecord& run) {
    const RunAnalysis analysis(std::make_shared<RunRecord>(run));
    const double ranMs = analysis.durationMs(0).value_or(0) - analysis.waitedMs(0, WaitCause::Retry);
    return std::abs(profileOf(run).spent().total() - ranMs) <= 0.05 * ranMs;
}

/// Answers nobody until that many are waiting, or until it is clear that they never will be.
class Gathering {
public:
    explicit Gathering(int count) : missing_(count) {}

    void arrive() {
        std::unique_lock lock(mutex_);
        --missing_;
        changed_.notify_all();
        changed_.wait_for(lock, std::chrono::seconds(20), [this] { return missing_ <= 0; });
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    int missing_;
};

const bool registered = registerSuite<ProfileTest>();

} // namespace

void ProfileTest::everyStepHasItsRows_data() {
    QTest::addColumn<bool>("fold");
    QTest::newRow("folded") << true;
    QTest::newRow("row-wise") << false;
}

void ProfileTest::everyStepHasItsRows() {
    QFETCH(bool, fold);
    const TestWorkspace workspace;
    writeSales(workspace, 1000);
    const RunRecord run = refresh(workspace.dataflow(QString(R"(
        shared Costs = let Twice = #table(type table [Key = Int64.Type, Cost = number], List.Transform({0..19},
            each {Number.Mod(_, 10), _}))
                       in Table.TransformColumnTypes(Twice, {{"Key", Int64.Type}});
        [Load] shared T = let %1, Kept = Table.SelectRows(Typed, each [Product] < 5),
            Merged = Table.NestedJoin(Kept, {"Product"}, Costs, {"Key"}, "Costs", JoinKind.LeftOuter),
            Expanded = Table.ExpandTableColumn(Merged, "Costs", {"Cost"}),
            Grouped = Table.Group(Expanded, {"Product"}, {{"n", Table.RowCount, Int64.Type}}) in Grouped;)")
                                                         .arg(sales)),
                                  {.fold = fold}, {});
    QCOMPARE(errorsOf(run), "");
    QStringList counts;
    for (const StepRecord& step : profileOf(run).steps) {
        counts << step.query + '.' + step.name + ' ' + QString::number(step.rows.value_or(-1));
    }
    QCOMPARE(counts.join(", "),
             "Costs.Twice 20, Costs.Result 20, T.Source 1001, T.Promoted 1000, T.Typed 1000, T.Kept 500, "
             "T.Merged 500, T.Expanded 1000, T.Grouped 5");
    QCOMPARE(stepOf(run, "Kept").folded, fold);
    QCOMPARE(profileOf(run).sources.at(0).name, workspace.path("sales.csv"));
    QCOMPARE(profileOf(run).sources.at(0).bytes, QFileInfo(workspace.path("sales.csv")).size());
    QVERIFY(addsUp(run));
}

// Row by row, every count is exact. The engine moves filters and swaps the sides of joins.
void ProfileTest::aFoldedStepNeverClaimsOtherRowsThanItHas() {
    const QStringList steps{
        "Table.SelectRows(¤, each [Product] < 7)",
        "Table.SelectRows(¤, each [Id] > 3 and Number.Mod([Id] + [Product], 3) > 0)",
        (R"(Table.RemoveColumns(Table.ExpandTableColumn(Table.NestedJoin(¤, {"Product"}, Costs, {"Key"}, "m", )"
         R"(JoinKind.LeftOuter), "m", {"Key"}), {"Key"}))"),
        R"(Table.RemoveColumns(Table.Join(¤, {"Product"}, Few, {"Key"}), {"Key"}))",
        R"(Table.RemoveColumns(Table.Join(Few, {"Key"}, ¤, {"Product"}, JoinKind.RightOuter), {"Key"}))",
        R"(Table.Group(¤, {"Product"}, {{"Id", Table.RowCount, Int64.Type}}))",
        R"(Table.Distinct(¤, {"Product"}))",
        R"(Table.Sort(¤, {{"Id", Order.Descending}}))",
        "Table.Skip(¤, 2)",
        R"(¤ & Table.SelectRows(Sales, each [Id] < 100))"};
    const TestWorkspace workspace;
    writeSales(workspace, 300);
    std::mt19937 random(17); // NOLINT(bugprone-random-generator-seed)
    QString members = QString(R"(shared Sales = let %1 in Typed;
        shared Costs = Table.RenameColumns(Table.SelectColumns(Table.SelectRows(Sales, each [Id] < 15), {"Product"}), {"Product", "Key"});
        shared Few = Table.SelectRows(Table.RenameColumns(Table.SelectColumns(Table.FirstN(Sales, 12),
            {"Product"}), {"Product", "Key"}), each [Key] <> 4);)")
                          .arg(sales);
    for (int query = 0; query < 40; ++query) {
        members += QString("[Load] shared Q%1 = let S0 = Sales").arg(query);
        for (int step = 1; step <= 4; ++step) {
            members += QString(", S%1 = ").arg(step) +
                       QString(steps[qsizetype(random() % steps.size())]).replace("¤", QString("S%1").arg(step - 1));
        }
        members += " in S4;\n";
    }
    int known = 0;
    for (const QStringList& staged : {QStringList(), QStringList{"Sales", "Costs", "Few"}}) {
        const QString folder = workspace.dataflow(members, staged);
        const RunRecord folded = refresh(folder, {}, {});
        const std::vector<StepRecord> exact = stepTotals(refresh(folder, {.fold = false}, {}));
        QCOMPARE(errorsOf(folded), "");
        for (const StepRecord& step : stepTotals(folded)) {
            const StepRecord* same = findStep(exact, step.query, step.name);
            if (step.rows && same != nullptr && same->rows && step.query.startsWith('Q')) {
                const auto text = [&](qint64 rows) {
                    return step.query + '.' + step.name + ' ' + QString::number(rows);
                };
                QCOMPARE(text(*step.rows), text(*same->rows));
                ++known;
            }
        }
    }
    QVERIFY2(known > 150, qPrintable(QString::number(known)));
}

void ProfileTest::waitingIsNotWriting() {
    const WebServer server([](const Asked&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        return Answer{"12345"};
    });
    const TestWorkspace workspace;
    const RunRecord run = load(workspace, R"(let Source = #table({"n"}, {{1}, {2}, {3}}),
        Asked = Table.AddColumn(Source, "a", each Text.FromBinary(Web.Contents(")" +
                                              server.url("/hunter2-path") + R"(",
            [Query = [key = "hunter2-key", n = Text.From([n])]]))),
        Paused = Table.AddColumn(Asked, "b", (row) => Function.InvokeAfter(() => row[n], #duration(0, 0, 0, 0.05))) in Paused)");
    QCOMPARE(errorsOf(run), "");
    QVERIFY(stepOf(run, "Asked").spent[Work::Source] >= 300);
    QVERIFY(stepOf(run, "Paused").spent[Work::Delay] >= 150);
    QCOMPARE(stepOf(run, "Paused").spent[Work::Source], 0);
    QVERIFY(addsUp(run));
    QCOMPARE(profileOf(run).requests.size(), 3U);

    const QJsonDocument json(toJson(run));
    const QJsonValue source = json["evaluations"][0]["sources"][0];
    QCOMPARE(source["name"], server.url());
    QCOMPARE(source["requests"], 3);
    QCOMPARE(source["bytes"], 15);
    QVERIFY(source["waitMs"].toDouble() >= 300 && json["evaluations"][0]["spentMs"]["delay"].toDouble() >= 150);
    QCOMPARE(json["evaluations"][0]["steps"][1]["rows"], 3);
    const RunPtr kept = History(workspace.path()).existingRun(run.id);
    QVERIFY(*kept == run);
    QVERIFY(!QJsonDocument(toJson(kept->evaluations.at(0).details)).toJson().contains("hunter2"));
}

void ProfileTest::aSlowStepIsChargedAndNotTheOneBeforeIt() {
    const TestWorkspace workspace;
    writeSales(workspace, 20);
    const RunRecord run =
        load(workspace, QString(R"(let %1, Sum = (count) => List.Accumulate({1..count}, 0, (sum, n) => sum + n),
        Cheap = Table.AddColumn(Typed, "a", each Sum(1 + [Id])), Slow = Table.AddColumn(Cheap, "b", each Sum(400000 + [a])),
        After = Table.AddColumn(Slow, "c", each Sum(1) + [b]) in After)")
                            .arg(sales));
    QCOMPARE(errorsOf(run), "");
    QVERIFY(stepOf(run, "Slow").durationMs() >
            3 * (stepOf(run, "Cheap").durationMs() + stepOf(run, "After").durationMs()));
}

void ProfileTest::aSleepingServerTakesNoCpu() {
    const PostgresServer server;
    const GivenCredential credential(server.source(), PostgresServer::credential());
    const TestWorkspace workspace;
    const RunRecord run = refresh(workspace.dataflow("[Load] shared T = let Slept = Value.NativeQuery(" + server.m() +
                                                     R"m(, "SELECT 1 AS n FROM pg_sleep(1)") in Slept;
        [Load] shared Busy = #table({"n"}, {{List.Accumulate({1..3000000}, 0, (sum, n) => sum + n)}});)m"),
                                  {}, {});
    QCOMPARE(errorsOf(run), "");
    QVERIFY(run.evaluations.at(0).details.cpuMs < run.evaluations.at(1).details.cpuMs / 2);
    QCOMPARE(profileOf(run).sources.at(0).name, server.source());
    QCOMPARE(profileOf(run).sources.at(0).requests, 1);
    QVERIFY(stepOf(run, "Slept").waitMs >= 900);
}

void ProfileTest::aPauseBeforeARetryIsAWaitOfItsOwn() {
    std::atomic<int> count = 0;
    const WebServer server([&](const Asked&) {
        return ++count == 1 ? Answer{.status = 503, .headers = {{"Retry-After", "1"}}} : Answer{"1"};
    });
    const TestWorkspace workspace;
    const RunRecord run = load(workspace, "Csv.Document(Web.Contents(\"" + server.url() + "\"))");
    const Wait& pause = run.evaluations.at(0).waits.back();
    QCOMPARE(toString(pause.cause) + ' ' + pause.on, "retry " + server.url());
    QCOMPARE(profileOf(run).sources.at(0).retries, 1);
    QCOMPARE(profileOf(run).requests.at(0).status, 503);
    QVERIFY(addsUp(run));
}

void ProfileTest::anEvaluationThatWaitsGivesUpItsTurn() {
    Gathering all(3);
    const WebServer server([&](const Asked&) {
        all.arrive();
        return Answer{"1"};
    });
    const TestWorkspace workspace;
    writeSales(workspace, 500'000);
    QString members;
    for (const char* id : {"1", "2", "3"}) {
        members += QString(R"([Load] shared Q%1 = let %2, Kept = Table.SelectRows(Typed, each [Id] = %1) in
            Table.AddColumn(Kept, "a", each Text.FromBinary(Web.Contents("%3" & Text.From([Id]))), type text);)")
                       .arg(id, sales, server.url("/"));
    }
    configure(workspace, "'memoryBudgetMb': 500");
    const RunRecord run = refresh(workspace.dataflow(members), {}, {});
    QCOMPARE(errorsOf(run), "");
    QVERIFY(run.engineTurns == 1 && run.evaluations.at(0).details.heavy);
    QCOMPARE(server.busiest(), 3);
}

void ProfileTest::requestsAtOnceGiveTheSameRows_data() {
    QTest::addColumn<QString>("m");
    QTest::newRow("a column")
        << R"(Table.AddColumn(#table({"n"}, List.Transform({1..9}, each {_})), "a", each Ask([n])))";
    QTest::newRow("a list") << R"(Table.FromColumns({List.Transform({1..9}, Ask)}))";
    QTest::newRow("a stream") << R"(Table.FromColumns({List.Transform(List.Select({0..9}, each _ > 0), Ask)}))";
}

void ProfileTest::requestsAtOnceGiveTheSameRows() {
    QFETCH(QString, m);
    QStringList tables;
    for (const int atOnce : {1, 3}) {
        Gathering first(atOnce);
        const WebServer server([&](const Asked& asked) {
            first.arrive();
            return Answer{asked.target.toUtf8(), asked.target == "/2" ? 404 : 200};
        });
        const TestWorkspace workspace;
        configure(workspace, QString("'queries': {'T': {'requestsAtOnce': %1}}").arg(atOnce));
        const RunRecord run = load(workspace, "let Ask = (n) => try Text.FromBinary(Web.Contents(\"" + server.url("/") +
                                                  R"(" & Text.From(n))) otherwise "gone" in )" + m);
        QCOMPARE(errorsOf(run), "");
        QCOMPARE(server.busiest(), atOnce);
        QCOMPARE(server.asked().size(), 9U);
        tables << stored(workspace, "T");
    }
    QVERIFY(tables[0].contains("gone") && tables[0].contains("/9"));
    QCOMPARE(tables[1], tables[0]);
}

void ProfileTest::aPostIsNeverSentAhead() {
    const WebServer server([](const Asked& asked) { return Answer{asked.body}; });
    const TestWorkspace workspace;
    configure(workspace, "'queries': {'T': {'requestsAtOnce': 8}}");
    const RunRecord run =
        load(workspace, R"(#table({"a"}, {{List.Transform({"1", "2", "3"}, each Text.FromBinary(Web.Contents(")" +
                            server.url() + R"(", [Content = Text.ToBinary(_)]))){0}}}))");
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(server.asked().size(), 1U);
}

void ProfileTest::aPagedInputIsNotReadAhead() {
    const WebServer server([](const Asked& asked) { return Answer{asked.body}; });
    const TestWorkspace workspace;
    configure(workspace, "'queries': {'T': {'requestsAtOnce': 8}}");
    const RunRecord run = load(workspace, R"(let Next = (page) => Text.FromBinary(Web.Contents(")" + server.url() +
                                              R"(", [Content = Text.ToBinary(page & "x")])),
        Pages = List.Generate(() => Next(""), each _ <> "", Next)
            in Table.FromColumns({List.FirstN(List.Transform(Pages, Text.Upper), 3)}))");
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(server.asked().size(), 3U);
}

void ProfileTest::aScratchRunLeavesStagedDataAlone() {
    const TestWorkspace workspace;
    const auto refreshed = [&](const QString& rows, bool scratch) {
        const QString folder =
            workspace.dataflow("shared S = Table.FromColumns({" + rows + "}); [Load] shared T = S;", {"S"});
        return refresh(folder, {.scratch = scratch}, {}).evaluations.at(1).rowsWritten;
    };
    QCOMPARE(refreshed("{1..5}", false), 5);
    const QString file = stagingFolder(workspace.path("Test.Dataflow")) + '/' + stagedFolderName("S") + "/0.parquet";
    const QByteArray staged = contentsOf(file);
    QCOMPARE(refreshed("{1, 2}", true), 2);
    QVERIFY(!staged.isEmpty() && contentsOf(file) == staged);
}

void ProfileTest::aRemedyKeepsEveryRow_data() {
    QTest::addColumn<QString>("step");
    QTest::addColumn<bool>("isFilter");
    QTest::newRow("first match")
        << R"(Table.AddColumn(Sorted, "c", (row) => try Table.SelectRows(Costs, each [Key] = row[Id]){0}[Cost] otherwise -1))"
        << false;
    QTest::newRow("by key") << R"(Table.AddColumn(Sorted, "c", each try Costs{[Key = [Id]]}[Cost] otherwise -1))"
                            << false;
    QTest::newRow("a sum, with another condition")
        << R"(Table.AddColumn(Sorted, "c", each let id = [Id] in List.Sum(Table.SelectRows(Costs, )"
           R"((c) => c[Cost] > 1 and id = c[Key])[Cost])))"
        << false;
    QTest::newRow("a filter") << "Table.SelectRows(Sorted, each [Id] <> 2)" << true;
}

// The keys are repeated, missing, null, errors, of another case, and text beside numbers.
void ProfileTest::aRemedyKeepsEveryRow() {
    QFETCH(QString, step);
    QFETCH(bool, isFilter);
    const TestWorkspace workspace;
    const QString folder =
        workspace.dataflow(QString("shared Bad = ") + (step.contains("try") ? "error \"No.\";" : "0;") + R"(
        shared Costs = #table({"Key", "Cost"}, {{2, 1}, {1, 2}, {2, 3}, {null, 4}, {"a", 5}, {"3", 6}, {2, 7}});
        [Load] shared T = let Source = #table({"Id", "n"}, {{2, 1}, {null, 2}, {3, 3}, {"A", 4}, {1, 5}, {2, 6}, {"a", 7}, {Bad, 8}}),
            Sorted = Table.Sort(Source, {{"n", Order.Descending}}), Slow = )" +
                           step + R"( in Table.RemoveColumns(Slow, {"Id"});)");
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
    const auto rows = [&] { return evaluate("Table.Sort(" + stored(workspace, "T") + R"(, "n"))", m::Folding::Never); };
    const QString before = rows();
    QVERIFY(before.contains("{8, ") || isFilter);
    const Dataflow dataflow = Dataflow::load(folder);
    const Dataflow fixed =
        withFix(dataflow, {isFilter ? Fix::Action::MoveFilter : Fix::Action::MergeLookup, {}, "T", "Slow"});
    QVERIFY(fixed.files() != dataflow.files());
    fixed.save();
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
    QCOMPARE(rows(), before);
}

void ProfileTest::aScratchRunLoadsNothingAndCompletesNothing() {
    const TestWorkspace workspace;
    const QString folder = workspace.dataflow(R"([Load] shared T = Csv.Document(File.Contents("late.csv"));)");
    QVERIFY(refresh(folder, {}, {}).status == Status::Failed);
    workspace.write("late.csv", "1\n");
    const RunRecord trial = refresh(folder, {.scratch = true}, {});
    QCOMPARE(trial.evaluations.at(0).rowsWritten, 1);
    QVERIFY(!QFileInfo::exists(tableFolder(workspace)));
    QVERIFY(History(workspace.path()).existingRun(trial.id)->request.scratch);
    QCOMPARE(errorsOf(refresh(folder, {.retry = 1}, {})), "");
    QVERIFY(stored(workspace, "T").endsWith(R"({{"1"}}))"));
}

} // namespace millrace::test

#include "profile_test.moc"
