#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QTest>

#include <csignal>

namespace millrace::test {

class CommandsTest : public QObject {
    Q_OBJECT

    TestWorkspace samples_;

    static QJsonValue newestRun(const TestWorkspace& workspace) {
        return runMillrace({"runs", workspace.path(), "--json"}).json()[0];
    }

private slots:
    void initTestCase() { QCOMPARE(runMillrace({"samples", samples_.path()}).status, 0); }

    void evalPrintsEachFormat() {
        const QString m = R"(#table({"b", "a"}, {{"x,""y", #date(2020, 1, 2)}, {"", null}}))";
        QCOMPARE(runMillrace({"eval", "-e", m}).output, m + "\n");
        QCOMPARE(runMillrace({"eval", "-", "--format", "csv"}, m.toUtf8()).output,
                 "b,a\n\"x,\"\"y\",2020-01-02\n\"\",\n");
        QCOMPARE(runMillrace({"eval", "-e", m, "--format", "json", "--no-fold"}).output,
                 "[{\"b\":\"x,\\\"y\",\"a\":\"2020-01-02\"},{\"b\":\"\",\"a\":null}]\n");
        QCOMPARE(runMillrace({"eval", "-e", "Text.From(1.5)", "--culture", "de-DE"}).output, "\"1,5\"\n");
        QCOMPARE(runMillrace({"eval", "-e", "-1"}).output, "-1\n");
    }

    void anErrorGivesItsPlace() {
        const Finished done = runMillrace({"eval", "-"}, "let a = 1\nin a + \"x\"");
        QCOMPARE(done.status, 1);
        QCOMPARE(done.output, "");
        QVERIFY2(done.errors.startsWith("line 2, column 4"), qPrintable(done.errors));
    }

    void emptyInputIsNamed() {
        const Finished done = runMillrace({"eval", "-"}, "\n");
        QCOMPARE(done.status, 1);
        QCOMPARE(done.errors, "There is no M to evaluate: the input is empty.\n");
    }

    void wrongUsageExitsWithTwo() {
        for (const QStringList& arguments : std::vector<QStringList>{{"refresh"},
                                                                     {"refresh", "x", "--concurrency", "0"},
                                                                     {"refresh", "x", "--set", "a"},
                                                                     {"eval"},
                                                                     {"eval", "-e", "1", "--format", "xml"},
                                                                     {"refrsh"}}) {
            QCOMPARE(runMillrace(arguments).status, 2);
        }
    }

    void aPreviewDoesNotWait() {
        const TestWorkspace workspace;
        QFile mashup(samples_.path("Ten queries.Dataflow/mashup.pq"));
        QFile metadata(samples_.path("Ten queries.Dataflow/queryMetadata.json"));
        QVERIFY(mashup.open(QIODevice::ReadOnly) && metadata.open(QIODevice::ReadOnly));
        const QByteArray endless = mashup.readAll().replace("Seconds = 2 ", "Seconds = 99999 ");
        QVERIFY(endless.contains("99999"));
        workspace.write("Slow.Dataflow/mashup.pq", endless);
        workspace.write("Slow.Dataflow/queryMetadata.json", metadata.readAll());
        QCOMPARE(runMillrace({"preview", workspace.path("Slow.Dataflow"), "Query7", "--format", "json"}).output,
                 "[{\"Value\":7}]\n");
        QCOMPARE(runMillrace({"preview", workspace.path("Slow.Dataflow"), "Query7"}).output,
                 "Value\nnumber\n     7\n(1 row)\n");
    }

    void previewsAStep() {
        const Finished done = runMillrace({"preview", samples_.path("Flights.Dataflow"), "Airports", "--step", "Source",
                                           "--rows", "1", "--format", "csv"});
        QVERIFY2(done.output.endsWith("Column7\niata,name,city,state,country,latitude,longitude\n"),
                 qPrintable(done.output));
    }

    void everyStepOfFlightsFolds() {
        const Finished done = runMillrace({"explain", samples_.path("Flights.Dataflow")});
        QCOMPARE(done.status, 0);
        QCOMPARE(done.output.count("  folds  fast copy: "), 10);
        QVERIFY(done.output.contains("fast copy: blocks it. Fast Copy cannot filter rows."));
        QVERIFY(!done.output.contains("does not fold") && done.output.contains("GROUP BY"));
    }

    void explainSaysWhyNot() {
        const TestWorkspace workspace;
        workspace.write("a.csv", "1\n");
        const QString folder = workspace.dataflow(R"(shared Q = let Source = Csv.Document(File.Contents("a.csv")),
            Chance = Table.AddColumn(Source, "r", each Number.Random()), Sorted = Table.Sort(Chance, "Column1") in Sorted;)");
        const QString output = runMillrace({"explain", folder, "Q"}).output;
        QVERIFY2(output.contains("Chance  does not fold: Number.Random") && output.contains("Sorted  folds"),
                 qPrintable(output));
    }

    void refreshPrintsItsRecord() {
        const Finished done = runMillrace(
            {"refresh", samples_.path("Ten queries.Dataflow"), "--set", "Seconds=0", "--concurrency", "3", "--json"});
        QCOMPARE(done.status, 0);
        QCOMPARE(done.json()["concurrencyLimit"], 3);
        QCOMPARE(done.json()["evaluations"].toArray().size(), 10);
        QCOMPARE(done.json()["evaluations"][9]["rowsWritten"], 1);
        QCOMPARE(newestRun(samples_).toObject(), done.json().object());
        QVERIFY(QFile::exists(samples_.path("Dw.Warehouse/Tables/dbo/Query10/_delta_log")));
    }

    void aDamagedDataflowFailsWithItsPlace_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("content");
        QTest::addColumn<QString>("place");
        QTest::newRow("syntax") << "mashup.pq" << "section S;\nshared T = let a = in a;"
                                << "mashup.pq:2:20, query \"T\"";
        QTest::newRow("metadata") << "queryMetadata.json" << "{\n\"name\": }" << "queryMetadata.json:2:";
    }

    void aDamagedDataflowFailsWithItsPlace() {
        QFETCH(QString, file);
        QFETCH(QString, content);
        QFETCH(QString, place);
        const TestWorkspace workspace;
        const QString folder = workspace.dataflow("[Load] shared T = #table(1, {{1}});");
        workspace.write("Test.Dataflow/" + file, content.toUtf8());
        const Finished done = runMillrace({"refresh", folder, "--json"});
        QCOMPARE(done.status, 1);
        QVERIFY2(done.errors.contains(place), qPrintable(done.errors));
        QCOMPARE(done.json()["status"], "failed");
        QVERIFY(QDir(workspace.path("Lake.Lakehouse")).isEmpty());
    }

    void aSignalEndsTheRun_data() {
        QTest::addColumn<int>("signal");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("recorded");
        QTest::newRow("Ctrl-C") << SIGINT << 130 << "cancelled";
        QTest::newRow("killed") << SIGKILL << -1 << "interrupted";
    }

    void aSignalEndsTheRun() {
        QFETCH(int, signal);
        QFETCH(int, status);
        QFETCH(QString, recorded);
        const TestWorkspace workspace;
        QProcess process;
        startMillrace(
            process,
            {"refresh", workspace.dataflow("[Load] shared T = Function.InvokeAfter(() => 1, #duration(1, 0, 0, 0));")});
        QTRY_COMPARE_WITH_TIMEOUT(newestRun(workspace)["evaluations"][0]["status"], "running", 30'000);
        kill(pid_t(process.processId()), signal);
        QCOMPARE(finish(process).status, status);
        QCOMPARE(newestRun(workspace)["status"], recorded);
        QVERIFY(QDir(workspace.path("Lake.Lakehouse")).isEmpty());
    }
};

const bool commandsRegistered = registerSuite<CommandsTest>();

} // namespace millrace::test

#include "commands_test.moc"
