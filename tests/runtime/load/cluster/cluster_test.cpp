#include "model/m/parser.h"
#include "model/runs/advice/what_if.h"
#include "runtime/load/cluster/cluster_writer.h"
#include "runtime/load/dataflows/samples.h"
#include "runtime/load/history/history.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/spark/refusal.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/foreign_table.h"
#include "tests/runtime/support/loading.h"
#include "tests/runtime/support/random_chain.h"
#include "tests/support/program.h"
#include "tests/support/servers/spark_cluster.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QTest>

namespace millrace::test {

/// On a real Spark with two workers.
class ClusterTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase();
    void randomChainsGiveTheRowsOfNoFold();
    void flightsRefreshesThere();
    void messyCsvMeansWhatItDoesHere();
    void partitionedAndMappedTablesAreReadWithoutTheirDeletedRows();
    void columnsMayHaveTheNamesOfSparksOwn();
    void formulasRunOnTheWorkers();
    void rowStepsThatDoNotFoldRunOnTheWorkers();
    void listsAreExpandedOnTheWorkers();
    void eachFileOfAFolderIsReadOnAWorker();
    void whatGetDataWritesForAFolderRunsThere();
    void rowsThatAStepNeedsAreComputedThere();
    void anErrorCellNamesItsFirstRowAndLoadsNothing();
    void whatTheClusterCannotRunRunsHereAndSaysWhy();
    void aClusterThatDoesNotAnswerFailsTheQuery();
    void cancelStopsTheJob();
    void aLostWorkerIsSurvived();
    void aLostDriverLeavesTheTableAsItWas();

private:
    RunRecord there(const TestWorkspace& workspace, const QString& settings = {}, RefreshOptions options = {},
                    const std::stop_token& stop = {}) const;
    RunRecord interrupted(const TestWorkspace& workspace, int tasks, const std::function<void()>& interrupt,
                          const std::stop_token& stop = {}) const;
    void compareWithNoFold(const TestWorkspace& workspace, const QString& settings = {},
                           RunRecord* record = nullptr) const;
    SparkCluster& spark() { return spark_.value(); }

    std::optional<SparkCluster> spark_;
};

namespace {

QString program() {
    return QCoreApplication::applicationDirPath() + "/millrace";
}

/// The rows of a staged copy that the cluster has made, or the error that making it raises.
QStringList stagedBy(cluster::Session& session, const syntax::DocumentPtr& document) {
    const QTemporaryDir folder;
    m::Evaluator evaluator(document, testHost(m::Folding::Always));
    try {
        cluster::ClusterWriter writer(session, [] { return 0.0; }, [](const ClusterWork&) {});
        const plan::StagedTable staged = writer.stage(evaluator.member("Result").table(), folder.path()).value();
        m::Evaluator reader(document, testHost(m::Folding::Always));
        reader.substitute("Result", staged.open());
        return exactRows(reader, "Result");
    } catch (const m::Error& error) {
        return {"!" + error.toString()};
    }
}

/// Four files, each of which keeps a worker busy for a second.
QString slowRows(const TestWorkspace& workspace) {
    for (int file = 0; file < 4; ++file) {
        QByteArray text;
        for (int row = 0; row < 100; ++row) {
            text += QByteArray::number((100 * file) + row) + '\n';
        }
        workspace.write(QString("slow/%1.csv").arg(file), text);
    }
    return R"(let Read = Table.TransformColumns(Folder.Files("slow")[[Content]], {"Content", Csv.Document}),
        Rows = Table.ExpandTableColumn(Read, "Content", {"Column1"})
        in Table.AddColumn(Rows, "n", each Function.InvokeAfter(() => Number.From([Column1]), #duration(0, 0, 0, 0.01)), type number))";
}

QStringList filesOf(const TestWorkspace& workspace) {
    return QDir(tableFolder(workspace)).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

} // namespace

void ClusterTest::initTestCase() {
    if (!SparkCluster::isInstalled()) {
        QSKIP("Spark is not installed. It needs micromamba or conda.");
    }
    spark_.emplace();
}

RunRecord ClusterTest::there(const TestWorkspace& workspace, const QString& settings, RefreshOptions options,
                             const std::stop_token& stop) const {
    configure(workspace, "'cluster': {'program': '" + program() + "'}" + (settings.isEmpty() ? "" : ", " + settings));
    options.cluster = spark_.value().url();
    return refresh(workspace.path("Test.Dataflow"), options, stop);
}

/// Once so many tasks are seen to run.
RunRecord ClusterTest::interrupted(const TestWorkspace& workspace, int tasks, const std::function<void()>& interrupt,
                                   const std::stop_token& stop) const {
    load(workspace, R"(#table({"before"}, {{1}}))");
    workspace.dataflow("[Load] shared T = " + slowRows(workspace) + ';');
    bool isDone = false;
    const auto watch = [&](const RunRecord& run) {
        const auto runs = [](const ClusterWork::Task& task) { return !task.endMs; };
        if (!isDone && !run.evaluations.empty() &&
            std::ranges::count_if(run.evaluations[0].details.cluster.tasks, runs) >= tasks) {
            isDone = true;
            interrupt();
        }
    };
    return there(workspace, {}, {.onProgress = watch}, stop);
}

void ClusterTest::compareWithNoFold(const TestWorkspace& workspace, const QString& settings, RunRecord* record) const {
    const RunRecord run = there(workspace, settings, {.requiresCluster = true});
    if (record != nullptr) {
        *record = run;
    }
    QCOMPARE(errorsOf(run), "");
    QVERIFY(evaluationOf(run, "T").engine == EngineUsed::Cluster);
    const auto tables = [&] { return stored(workspace, "T", true) + stored(workspace, "T_errors", true); };
    const QString made = tables();
    const RunRecord here = refresh(workspace.path("Test.Dataflow"), {.fold = false}, {});
    QCOMPARE(made, tables());
    QCOMPARE(warningsOf(run), warningsOf(here));
    QVERIFY(evaluationOf(run, "T").rowsWritten > 0);
    QCOMPARE(evaluationOf(run, "T").rowsWritten, evaluationOf(here, "T").rowsWritten);
}

/// MILLRACE_SEEDS runs more of them, and MILLRACE_SEED is the first.
void ClusterTest::randomChainsGiveTheRowsOfNoFold() {
    const int first = qEnvironmentVariableIntValue("MILLRACE_SEED");
    const int seeds = qEnvironmentVariableIsSet("MILLRACE_SEEDS") ? qEnvironmentVariableIntValue("MILLRACE_SEEDS") : 25;
    cluster::Session session({spark().url(), program()});
    int differences = 0;
    QStringList refusals;
    for (int seed = first; seed < first + seeds; ++seed) {
        const auto [source, steps] = randomChain(seed);
        const auto document = syntax::parse("section S; Source = " + source + "; Result = " + steps + ";", "chain.pq");
        QStringList expected;
        {
            m::Evaluator rowWise(document, testHost(m::Folding::Never));
            expected = exactRows(rowWise, "Result");
        }
        // A table is staged whole or not at all.
        expected = expected.value(expected.size() - 1).startsWith('!') ? QStringList(expected.back()) : expected;
        QStringList actual;
        try {
            actual = stagedBy(session, document);
        } catch (const spark::Refusal& refusal) {
            refusals << QString::number(seed) + ": " + refusal.reason();
            continue;
        } catch (const Failure& failure) {
            actual << "!!" + failure.toString();
        }
        if (const auto [wanted, given] = std::ranges::mismatch(expected, actual); actual != expected) {
            ++differences;
            qWarning().noquote() << "seed" << seed << steps
                                 << "\nrow-wise:" << expected.value(wanted - expected.begin())
                                 << "\non Spark:" << actual.value(given - actual.begin());
        }
    }
    qInfo().noquote() << refusals.size() << "of" << seeds << "run here:\n" << refusals.join('\n');
    QCOMPARE(differences, 0);
    QCOMPARE(refusals.filter("Spark does not take"), {});
    QVERIFY(refusals.size() <= 1 + (seeds / 4));
}

void ClusterTest::flightsRefreshesThere() {
    const TestWorkspace workspace;
    writeSamples(workspace.path());
    const auto digest = [&] {
        return runMillrace({"sql", workspace.path("Lake.Lakehouse"), "--format", "csv", "-e",
                            ("SELECT count(*), sum(hash(t)) FROM late_flights t UNION ALL SELECT count(*), "
                             "sum(hash(state, month, flights, round(mean_delay, 9))) FROM DelayByState ORDER BY 1")})
            .output;
    };
    const Finished done =
        runMillrace({"refresh", workspace.path("Flights.Dataflow"), "--cluster", spark().url(), "--json"});
    QVERIFY2(done.status == 0, qPrintable(done.errors));
    const QString made = digest();
    QCOMPARE(runMillrace({"refresh", workspace.path("Flights.Dataflow")}).status, 0);
    QCOMPARE(made, digest());
    QCOMPARE(made.count('\n'), 3);

    QSet<QString> workers;
    for (const QJsonValue evaluation : done.json()["evaluations"].toArray()) {
        QCOMPARE(evaluation["engine"], "cluster");
        QVERIFY(!evaluation["cluster"]["tasks"].toArray().isEmpty());
    }
    for (const RunPtr run = History(workspace.path()).existingRun(1);
         const EvaluationRecord& evaluation : run->evaluations) {
        QVERIFY(!WhatIf::canReplay(*run));
        double stepsMs = 0;
        std::ranges::for_each(evaluation.details.profile.steps,
                              [&](const StepRecord& step) { stepsMs += step.durationMs(); });
        for (const ClusterWork::Task& task : evaluation.details.cluster.tasks) {
            QVERIFY(stepsMs >= task.endMs.value_or(0) - task.startMs);
            workers << task.worker;
            QVERIFY(task.startMs >= evaluation.startMs && task.endMs && task.endMs <= evaluation.endMs);
        }
    }
    QCOMPARE(workers.size(), 2);
}

void ClusterTest::messyCsvMeansWhatItDoesHere() {
    const TestWorkspace workspace;
    workspace.write("in/a [1].csv", "\xEF\xBB\xBFid;amount;note;at\r\n1;1,5;\"two\r\nlines; "
                                    "\"\"quoted\"\"\";31.01.2024 10:00\r\n2;-0;;\r\n3;n/a;back\\slash;01.02.2024\r\n");
    workspace.write("in/_b.csv", "id;amount;note;at\n4,4;1.000,25; é😀 ;29.02.2024 23:59:59\n5\n");
    workspace.dataflow(R"([Load] shared T = let
        Read = Table.TransformColumns(Folder.Files("in")[[Name], [Content]],
            {"Content", each Table.PromoteHeaders(Csv.Document(_, [Delimiter = ";", QuoteStyle = QuoteStyle.Csv]))}),
        Rows = Table.ExpandTableColumn(Read, "Content", {"id", "amount", "note", "at"}),
        Typed = Table.TransformColumnTypes(Rows, {{"id", Int64.Type}, {"amount", type number}, {"at", type datetime}}, "de-DE"),
        Filled = Table.FillDown(Table.AddIndexColumn(Typed, "place", 1, 1, Int64.Type), {"at"})
        in Table.AddColumn(Table.AddColumn(Filled, "clock", each Time.From([at]), type time),
            "inverse", each 1 / [amount], type number);)");
    compareWithNoFold(workspace, "'queries': {'T': {'errorRows': 'setAside'}}");
    QVERIFY(stored(workspace, "T_errors").contains("n/a"));
}

void ClusterTest::partitionedAndMappedTablesAreReadWithoutTheirDeletedRows() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("Lake.Lakehouse/Tables/Foreign"));
    const QStringList columns = {"n long c1 1",       "day date c2 2",     "name string c3 3",
                                 "at timestamp c4 4", "later double c5 5", "local timestamp_ntz c6 6"};
    const QString settings =
        "{'partitionColumns': ['day', 'name', 'at'], 'configuration': {'delta.columnMapping.mode': '%1'}}";
    const QStringList features = {"columnMapping", "deletionVectors", "timestampNtz"};
    const QString values = "{'partitionValues': {'c2': %1, 'c3': '%2', 'c4': '%3'}}";
    table.describe(columns, settings.arg("name"), features)
        .add("z a+b%/0.parquet", "FROM range(4) t(c1)", values.arg("'2024-02-29'", "a+b% é", "2024-01-02T03:04:05.5Z"))
        .add("é😀/0.parquet", "SELECT c1, 0.5::DOUBLE c5, TIMESTAMP '2024-05-06 07:08:09' c6 FROM range(10, 13) t(c1)",
             values.arg("null", "", "2024-01-02 03:04:05"))
        .add("gone/0.parquet", "SELECT 20::BIGINT c1", values.arg("'2020-01-01'", "old", ""))
        .commit();
    for (int day = 10; day < 30; ++day) {
        table.add(QString("%1/0.parquet").arg(day), QString("SELECT %1::BIGINT c1").arg(100 + day),
                  values.arg(QString("'2023-01-%1'").arg(day), "more", ""));
    }
    table.deleteRows("z a+b%/0.parquet", {1}, false).deleteRows("é😀/0.parquet", {0}, true).commit();
    workspace.dataflow(R"([Load] shared T = Table.AddIndexColumn(Lake("Foreign"), "place", 1, 1, Int64.Type);)");
    compareWithNoFold(workspace);
    QVERIFY(stored(workspace, "T", true).contains("{20, #date(2020, 1, 1), \"old\", null, null, null, 6}"));

    // A filter on a partition column spares Spark the other files.
    workspace.write("Lake.Lakehouse/Tables/Foreign/gone/0.parquet", "No Parquet.");
    workspace.dataflow(R"([Load] shared T = Table.SelectRows(Lake("Foreign"), each [day] = #date(2024, 2, 29));)");
    const RunRecord filtered = there(workspace, {}, {.requiresCluster = true});
    QCOMPARE(errorsOf(filtered), "");
    QCOMPARE(evaluationOf(filtered, "T").rowsWritten, 3);

    table.describe(columns, settings.arg("id"), features).commit();
    QVERIFY(errorsOf(there(workspace, {}, {.requiresCluster = true})).contains("it maps its columns by id"));
}

void ClusterTest::columnsMayHaveTheNamesOfSparksOwn() {
    const TestWorkspace workspace;
    const QString first = workspace.dataflow(R"([Load] shared Stored =
        #table(type table [_Metadata = text, __metadata = text, row_index = Int64.Type, p0 = text],
        {{"a", "b", 9, "c"}, {"d", null, 8, "e"}});)");
    QCOMPARE(errorsOf(refresh(first, {}, {})), "");
    workspace.dataflow(R"([Load] shared T = Table.AddIndexColumn(Lake("Stored"), "place", 1, 1, Int64.Type);)");
    compareWithNoFold(workspace);
}

void ClusterTest::formulasRunOnTheWorkers() {
    const TestWorkspace workspace;
    const QString first = workspace.dataflow(R"([Load] shared Stored =
        #table(type table [n = Int64.Type, #"it's `${x}` \" = text, cost = Currency.Type, day = date],
        {{1, "a-b-c", 1.5, #date(1, 1, 1)}, {5, " x - ü ", null, #date(2024, 2, 29)}, {3, null, 2.25, null}});)");
    const RunRecord stored = refresh(first, {}, {});
    QCOMPARE(errorsOf(stored), "");
    workspace.dataflow(R"(shared Factorial = (n) => if n <= 1 then 1 else n * Factorial(n - 1);
        shared Names = [one = "I", many = {"V", "X"}];
        [Load] shared T = let
        Split = Table.SplitColumn(Lake("Stored"), "it's `${x}` \", Splitter.SplitTextByDelimiter("-"), {"a b", "'; --"}),
        Listed = Table.ExpandListColumn(Table.TransformColumns(Table.DuplicateColumn(Split, "'; --", "each"), {"each",
            Splitter.SplitTextByDelimiter(" ")}), "each"),
        Own = Table.AddColumn(Listed, "own", each Factorial([n]) + List.Sum(List.Transform({1..[n]}, (i) => i * i)), Int32.Type),
        Named = Table.AddColumn(Own, "named",
            each if [n] = 1 then Names[one] else Text.Combine(List.Transform(Names[many],
            (t) => t & Text.Proper(Text.Trim([a b] ?? "${env:HOME}\")))), type text)
        in Table.Group(Named, {"a b", "'; --", "own", "named", "day"},
            {{"all", each Text.Combine([each], "+"), type text}, {"cost", each List.Sum([cost]), Currency.Type}});)");
    compareWithNoFold(workspace);
}

void ClusterTest::rowStepsThatDoNotFoldRunOnTheWorkers() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "1|{'a': 1, 'b': ['x', 'y']}\n2|{'a': 'two'}\n3|not JSON\n4|{'b': []}\n");
    workspace.dataflow(R"(shared Rates = #table({"id", "rate"}, {{"1", 0.5}, {"2", 2}, {"4", null}});
        [Load] shared T = let
        Source = Csv.Document(File.Contents("a.csv"), [Delimiter = "|"]),
        Parsed = Table.AddColumn(Source, "json", each Json.Document(Text.Replace([Column2], "'", Character.FromNumber(34)))),
        Sound = Table.SelectRows(Parsed, each not (try [json])[HasError] and Record.FieldCount(_) = 3),
        Counted = Table.AddColumn(Sound, "items", each List.Count([json][b]? ?? {}), Int64.Type),
        Expanded = Table.TransformColumnTypes(Table.ExpandRecordColumn(Counted, "json", {"a"}), {"a", type text}),
        Known = Table.AddColumn(Expanded, "known", each List.Contains({1.5, 2}, [items]))
        in Table.AddColumn(Known, "rate", each Rates{[id = [Column1]]}[rate], type number);)");
    compareWithNoFold(workspace);
}

void ClusterTest::listsAreExpandedOnTheWorkers() {
    const TestWorkspace workspace;
    const auto expand = [&](const QByteArray& lines) {
        workspace.write("a.csv", lines);
        workspace.dataflow(R"([Load] shared T = let
            Source = Csv.Document(File.Contents("a.csv"), [Delimiter = "|"]),
            Parsed = Table.AddColumn(Source, "json", each Json.Document(Text.Replace([Column2], "'", Character.FromNumber(34)))),
            Listed = Table.ExpandRecordColumn(Table.ExpandListColumn(Parsed, "json"), "json", {"n", "tags"}),
            Tagged = Table.SelectRows(Table.ExpandListColumn(Listed, "tags"), each [tags] <> "drop"),
            Typed = Table.TransformColumnTypes(Tagged, {{"n", Int64.Type}, {"tags", type text}}),
            Placed = Table.AddIndexColumn(Typed, "place", 1, 1, Int64.Type),
            Grouped = Table.Group(Placed, {"place", "n", "tags"},
            {"last", each List.Last(Text.Split(List.First([Column1]), "-")), type text})
            in Grouped;)");
    };
    expand("a-1|[{'n': 1, 'tags': ['x', 'drop', ';,']}, {'n': 2}]\nb|[]\nc|[{'tags': ['drop']}]\nd|null\n");
    compareWithNoFold(workspace);

    expand("a|[]\nb|7\nc|not JSON\n");
    const QString errors = errorsOf(there(workspace, {}, {.requiresCluster = true}));
    QVERIFY2(errors.contains("7"), qPrintable(errors));
    QCOMPARE(errors, errorsOf(refresh(workspace.path("Test.Dataflow"), {.fold = false}, {})));
}

/// They are more than can be sent.
void ClusterTest::eachFileOfAFolderIsReadOnAWorker() {
    const TestWorkspace workspace;
    for (int file = 0; file < 3; ++file) {
        QByteArrayList rows;
        for (int row = 0; row < 2000; ++row) {
            rows << R"({"id": )" + (row == 7 ? QByteArray(R"("seven")") : QByteArray::number(row)) +
                        R"(, "more": {"note": "é )" + QByteArray::number(file) + R"("}, "rest": ")" +
                        QByteArray(1000, 'x') + "\"}";
        }
        workspace.write(QString("in/day [%1].json").arg(file), '[' + rows.join(',') + ']');
    }
    workspace.write("in/empty.json", "[]");
    workspace.write("in/other.json", R"([{"key": 1}])");
    workspace.write("in/notes.txt", "No JSON.");
    const QString dataflow = workspace.dataflow(R"(shared Read = (content) => Table.FromRecords(Json.Document(content));
        [Load] shared T = let
        Files = Table.SelectRows(Folder.Files("in"), each [Extension] = ".json"),
        Tables = Table.SelectColumns(Table.AddColumn(Files, "rows", each Read([Content])), {"Name", "rows"}),
        Rows = Table.ExpandRecordColumn(Table.ExpandTableColumn(Tables, "rows", {"id", "more"}), "more", {"note"}),
        Typed = Table.TransformColumnTypes(Rows, {{"id", Int64.Type}, {"note", type text}})
        in Table.AddIndexColumn(Typed, "place", 1, 1, Int64.Type);)");
    const QString setAside = "'queries': {'T': {'errorRows': 'setAside'}}";
    const auto tables = [&] { return stored(workspace, "T", true) + stored(workspace, "T_errors", true); };
    const RunRecord run = there(workspace, setAside, {.requiresCluster = true});
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(warningsOf(run).filter("'other.json' has the columns key").size(), 1);
    const QString made = tables();
    QVERIFY(made.contains("seven") && made.contains("empty.json"));
    refresh(dataflow, {.fold = false}, {});
    QCOMPARE(made, tables());
    QVERIFY(!runMillrace({"explain", dataflow, "T", "--cluster", spark().url()}).output.contains("cluster: no"));

    workspace.write("in/torn.json", R"([{"id": 1)");
    const QString errors = errorsOf(there(workspace, setAside, {.requiresCluster = true}));
    QVERIFY2(errors.contains("In the file 'torn.json': DataFormat.Error: The JSON cannot be read"), qPrintable(errors));
    QCOMPARE(tables(), made);
}

/// It asks each file for its columns, and whether it is empty.
void ClusterTest::whatGetDataWritesForAFolderRunsThere() {
    const TestWorkspace workspace;
    const QByteArray padding(5'000'000, ' ');
    workspace.write("in/1.json", R"([{"id": 1, "note": "a"}, {"id": 2}])" + padding);
    workspace.write("in/2.json", "[]");
    workspace.write("in/3.json", R"([{"late": true, "id": 3}])" + padding);
    const QString inferred = runMillrace({"infer", workspace.path("in")}).output;
    for (const QString& steps : {inferred, QString(R"(Table.Combine(Table.AddColumn(Folder.Files("in"), "rows",
             each Table.FromRecords(Json.Document([Content]), null, MissingField.UseNull))[rows]))")}) {
        workspace.dataflow("[Load] shared T = " + steps + ';');
        RunRecord run;
        compareWithNoFold(workspace, {}, &run);
        QCOMPARE(evaluationOf(run, "T").rowsWritten, 3);
        QVERIFY(stored(workspace, "T").contains("late"));
        QVERIFY(evaluationOf(run, "T").details.cluster.stages.size() > 2);
    }
}

void ClusterTest::rowsThatAStepNeedsAreComputedThere() {
    const TestWorkspace workspace;
    ForeignTable::run("COPY (SELECT range AS n, 'k' || range % 3 AS k, range % 2 AS g, md5(range::VARCHAR) AS pad "
                      "FROM range(150000)) TO " +
                      engine::quoteText(workspace.path("big.parquet")));
    const QString big = R"(shared Big = Parquet.Document(File.Contents("big.parquet"));)";
    for (const QString steps : {R"(Table.Pivot(Big[[g], [k], [n]], List.Distinct(Big[k]), "k", "n", List.Max))",
                                R"(Table.Transpose(Table.Group(Big, "k", {"last", each List.Max([pad]), type text})))",
                                "let most = List.Max(Big[n]) in Table.SelectRows(Big, each [n] > most - 3)",
                                "let Kept = Table.Buffer(Big) in Table.Skip(Kept, Table.RowCount(Kept) - 2)"}) {
        const QString dataflow = workspace.dataflow(big + "[Load] shared T = " + steps + ';');
        RunRecord run;
        compareWithNoFold(workspace, {}, &run);
        const QStringList statements = evaluationOf(run, "T").details.sql;
        QVERIFY2(statements.size() > 1 && statements.filter("big.parquet").isEmpty(),
                 qPrintable(statements.join('\n')));
        QVERIFY(!runMillrace({"explain", dataflow, "T", "--cluster", spark().url()}).output.contains("cluster: no"));
    }

    const QString dataflow = workspace.dataflow(big + "[Load] shared T = Table.FirstN(Big, List.Buffer(Big[n]){1});");
    const RunRecord run = there(workspace, {}, {.requiresCluster = true});
    QVERIFY2(errorsOf(run).contains("more than 100,000 values"), qPrintable(errorsOf(run)));
    QVERIFY(!evaluationOf(run, "T").engine && evaluationOf(run, "T").details.cluster.whyNot.contains("100,000"));
    QVERIFY(runMillrace({"explain", dataflow, "T", "--cluster", spark().url()}).output.contains("100,000 values"));
}

void ClusterTest::anErrorCellNamesItsFirstRowAndLoadsNothing() {
    const TestWorkspace workspace;
    load(workspace, R"(#table({"before"}, {{1}}))");
    const QStringList files = filesOf(workspace);
    workspace.write("a.csv", "1\n2\nthree\nfour\n");
    workspace.dataflow(R"([Load] shared T = let
        Typed = Table.TransformColumnTypes(Csv.Document(File.Contents("a.csv")), {"Column1", Int64.Type})
        in Typed;)");
    const QString errors = errorsOf(there(workspace));
    QVERIFY2(errors.contains("Row 3 has an error in the column 'Column1'"), qPrintable(errors));
    QCOMPARE(errors, errorsOf(refresh(workspace.path("Test.Dataflow"), {.fold = false}, {})));
    QCOMPARE(filesOf(workspace), files);
}

void ClusterTest::whatTheClusterCannotRunRunsHereAndSaysWhy() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "1,2\n3,4\n");
    const QString dataflow = workspace.dataflow(R"([Load] shared T = let Source = Csv.Document(File.Contents("a.csv")),
        Chance = Table.AddColumn(Source, "late", each Text.NewGuid(), type text) in Chance;
        [Load] shared Pinned = #table({"a"}, {{1}});)");
    const QString pinned = "'queries': {'Pinned': {'runOn': 'machine'}}";
    const RunRecord run = there(workspace, pinned);
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(evaluationOf(run, "T").rowsWritten, 2);
    QVERIFY(evaluationOf(run, "T").engine != EngineUsed::Cluster &&
            evaluationOf(run, "Pinned").engine != EngineUsed::Cluster);
    const QString why = evaluationOf(run, "T").details.cluster.whyNot;
    QVERIFY2(why.contains("\"Chance\"") && why.contains("Text.NewGuid"), qPrintable(why));
    QCOMPARE(warningsOf(run).size(), 1);

    const RunRecord required = there(workspace, pinned, {.requiresCluster = true});
    QCOMPARE(statusesOf(required), "Pinned succeeded, T failed");
    QVERIFY(errorsOf(required).contains("This query requires the cluster. " + why));

    const QString explained = runMillrace({"explain", dataflow, "T", "--cluster", spark().url()}).output;
    QVERIFY2(explained.contains(QRegularExpression("Source .*cluster: yes\n *Chance .*cluster: no.*Text.NewGuid")),
             qPrintable(explained));

    workspace.dataflow(
        R"([Load] shared T = Csv.Document(File.Contents("a.csv")) & Csv.Document(File.Contents("a.csv"));)");
    configure(workspace, "'runOn': 'cluster', 'cluster': {'url': '" + spark().url() + "', 'program': '/no/millrace'}");
    QVERIFY(evaluationOf(refresh(dataflow, {}, {}), "T")
                .details.cluster.whyNot.contains("The workers cannot run Millrace at '/no/millrace'"));
    QVERIFY(cluster::Session({spark().url(), program()}).describe({}).endsWith("Its workers can run Millrace."));
}

void ClusterTest::aClusterThatDoesNotAnswerFailsTheQuery() {
    const TestWorkspace workspace;
    const QString dataflow = workspace.dataflow(R"([Load] shared T = #table({"a"}, {{1}});)");
    QVERIFY(errorsOf(refresh(dataflow, {.cluster = "http://127.0.0.1:" + QString::number(freePort())}, {}))
                .contains("does not answer"));
    const WebServer guarded([](const Asked& asked) {
        return asked.headers["authorization"] == "Bearer right"
                   ? Answer{R"({"id": "a-1", "state": "dead", "log": ["No room."]})"}
                   : Answer{.status = 401};
    });
    QVERIFY(errorsOf(refresh(dataflow, {.cluster = guarded.url()}, {})).contains("Could not sign in"));
    const GivenCredential token(guarded.url(), "'token': 'right'");
    QVERIFY(errorsOf(refresh(dataflow, {.cluster = guarded.url("/v1/sessions")}, {}))
                .contains("could not start a session. No room."));
    QCOMPARE(guarded.asked().back().method + ' ' + guarded.asked().back().target, "DELETE /v1/sessions/a-1");
    QVERIFY(!QFile::exists(tableFolder(workspace)));
}

void ClusterTest::cancelStopsTheJob() {
    const TestWorkspace workspace;
    std::stop_source stop;
    const RunRecord run = interrupted(workspace, 1, [&] { stop.request_stop(); }, stop.get_token());
    QCOMPARE(toString(run.status), "cancelled");
    QCOMPARE(spark().python("print(sc.statusTracker().getActiveJobsIds())"), "[]");
    QVERIFY(stored(workspace, "T").contains("before"));
    QCOMPARE(filesOf(workspace).size(), 2);
}

void ClusterTest::aLostWorkerIsSurvived() {
    const TestWorkspace workspace;
    const RunRecord run = interrupted(workspace, 2, [this] { spark().kill("worker-1"); });
    QCOMPARE(errorsOf(run), "");
    QVERIFY(std::ranges::any_of(run.evaluations[0].details.cluster.tasks, &ClusterWork::Task::failed));
    QCOMPARE(runMillrace({"sql", workspace.path("Lake.Lakehouse"), "-e",
                          "SELECT count(*) AS a, count(DISTINCT n) AS b FROM T", "--format", "csv"})
                 .output.simplified(),
             "a,b 400,400");
}

void ClusterTest::aLostDriverLeavesTheTableAsItWas() {
    const TestWorkspace workspace;
    const RunRecord run = interrupted(workspace, 1, [this] { spark().kill("driver"); });
    QVERIFY2(errorsOf(run).contains("cluster at " + spark().url()), qPrintable(errorsOf(run)));
    QVERIFY(stored(workspace, "T").contains("before"));
    QCOMPARE(filesOf(workspace).size(), 2);
}

const bool clusterRegistered = registerSuite<ClusterTest>();

} // namespace millrace::test

#include "cluster_test.moc"
