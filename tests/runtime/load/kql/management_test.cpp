#include "runtime/load/kql/run_tables.h"
#include "tests/runtime/support/foreign_table.h"
#include "tests/runtime/support/kql_database.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

class KqlCommandsTest : public QObject {
    Q_OBJECT

private slots:
    void shortcutsAreCreatedAlteredAndDropped();
    void policiesAreCheckedAndMerged();
    void aNewerFileIsLeftAlone();
    void storedTypesBecomeKustos();
    void queriesAreRecorded();
    void aScriptPrintsALineForEachQuery();
    void theSampleChartsItsOwnQueries();
    void functionsAreStored();
    void runsAreTables();
};

void KqlCommandsTest::shortcutsAreCreatedAlteredAndDropped() {
    TestDatabase db;
    ForeignTable(db.path("it's [a]")).describe({"n long"}).add("a.parquet", "SELECT 1 n").commit();
    ForeignTable(db.path("Db.KQLDatabase/Tables/Own")).describe({"n long"}).add("a.parquet", "SELECT 2 n").commit();
    const QString create = ".create external table ['My table'] kind=delta (h@\"" + db.path("it's [a]") + "\")";
    QVERIFY(db.rows(create).startsWith("My table, Delta"));
    QVERIFY(db.ask(create).contains("already exists"));
    QCOMPARE(db.rows("union external_table('My table'), Own"), "1 | 2");
    QCOMPARE(db.rows(".show tables | project TableName, DatabaseName"), "Own, Db");
    QVERIFY(db.ask(".create-or-alter external table own kind=delta ('Db.KQLDatabase/Tables/Own')")
                .contains("already exists"));
    QVERIFY(db.ask(".create external table X kind=delta ('Lake.Lakehouse')").contains("no Delta table"));
    QVERIFY(db.ask(".create external table X kind=delta ('ftp://b/c')").contains("knows no storage"));
    QVERIFY(
        db.ask(".create external table ['../X'] kind=delta ('Db.KQLDatabase/Tables/Own')").contains("A name cannot"));
    db.ask(".create-or-alter external table ['My table'] kind=delta ('Db.KQLDatabase/Tables/Own')");
    QCOMPARE(db.rows("['My table']"), "2");
    QVERIFY(db.rows(".drop external table ['My table']").startsWith("My table"));
    QVERIFY(db.ask("external_table('My table')").contains("no external table"));
    QVERIFY(db.ask(".drop external table X").contains("no external table"));
    QCOMPARE(db.rows(".drop external table X ifexists | count"), "0");
    QCOMPARE(db.rows("Own"), "2");
}

void KqlCommandsTest::policiesAreCheckedAndMerged() {
    TestDatabase db;
    ForeignTable(db.path("t")).describe({"n long"}).commit();
    db.ask(".create external table T kind=delta ('t')");
    const auto policy = [&](const QString& verb, QString json = {}) {
        const QString given = json.isEmpty() ? json : " '" + json.replace('\'', '"') + "'";
        const QString answer =
            db.ask(verb + " external table T policy query_acceleration" + given + " | project Policy");
        return answer.section(" | ", -1).replace('"', '\'');
    };
    QCOMPARE(policy(".show"), "null");
    QCOMPARE(policy(".alter", "{'IsEnabled': true, 'Hot': '7.00:00:00'}"), "{'Hot':'7.00:00:00','IsEnabled':true}");
    QCOMPARE(policy(".alter-merge", "{'IsEnabled': false}"), "{'Hot':'7.00:00:00','IsEnabled':false}");
    QVERIFY(policy(".alter", "{'IsEnabled': true, 'Hot': '23:00:00'}").contains("at least a day"));
    QVERIFY(policy(".alter-merge", "{'Warm': 1}").contains("no key Warm"));
    QVERIFY(policy(".alter", "{").contains("not valid JSON"));
    QCOMPARE(db.rows(".show external table * policy query_acceleration | project EntityName"), "[Db].[T]");
    QCOMPARE(policy(".delete"), "null");
    QCOMPARE(db.rows("T | count"), "0");
}

void KqlCommandsTest::functionsAreStored() {
    TestDatabase db;
    db.ask(".create function with (docstring = 'Counts') UpTo(n: long = 2) { range x from 1 to n step 1 }");
    db.ask(".create function Twice(v: long) { v * 2 }");
    QCOMPARE(db.rows("UpTo(3) | project Twice(x)"), "2 | 4 | 6");
    QCOMPARE(db.rows("UpTo | count"), "2");
    QVERIFY(db.ask(".create function Twice() { 1 }").contains("already"));
    QCOMPARE(db.rows(".show functions | project Name, DocString"), "Twice, '' | UpTo, Counts");
    runMillrace({"kql", db.folder(), "-e", ".alter function Twice(v: long) { v + v + 1 }"});
    QCOMPARE(db.rows("print Twice(2)"), "5");
    db.ask(".create-or-alter function Twice(v: long) { Twice(v) }");
    QVERIFY(db.ask("print Twice(2)").startsWith('!'));
    db.ask(".drop function Twice");
    QVERIFY(db.ask("print Twice(2)").contains("no function 'Twice'"));
}

void KqlCommandsTest::runsAreTables() {
    TestDatabase db;
    QCOMPARE(db.rows("MillraceRuns | count"), "0");
    db.write("n.csv", "n\n1\n2\n3\n");
    const QString dataflow = db.dataflow("[Load] shared Sales = let Source = Csv.Document(File.Contents(\"n.csv\")), "
                                         "Promoted = Table.PromoteHeaders(Source) in Promoted;");
    runMillrace({"refresh", dataflow});
    runMillrace({"refresh", dataflow});
    QCOMPARE(db.rows("MillraceRuns | project RunId, Status, Rows, Duration > 0s"),
             "1, succeeded, 3, true | 2, succeeded, 3, true");
    QCOMPARE(db.rows("MillraceEvaluations | summarize sum(Rows) by Query"), "Sales, 6");
    QCOMPARE(db.rows("MillraceSteps | where Step == 'Promoted' | count"), "2");
    QCOMPARE(db.rows("MillraceSources | where Source has 'n.csv' | count"), "2");
    for (const auto& [name, query] : kql::runExamples()) {
        const kql::Answer answer = db.session.run(query, {});
        QVERIFY2(answer.chart && !answer.rows.empty(), qPrintable(name));
    }
}

void KqlCommandsTest::aNewerFileIsLeftAlone() {
    TestDatabase db;
    const QByteArray newer = "{\"formatVersion\": 2}";
    db.write("Db.KQLDatabase/shortcuts.json", newer);
    QVERIFY(db.ask(".drop external table T ifexists").contains("newer"));
    QCOMPARE(QFileInfo(db.path("Db.KQLDatabase/shortcuts.json")).size(), newer.size());
}

void KqlCommandsTest::storedTypesBecomeKustos() {
    TestDatabase db;
    ForeignTable(db.path("Db.KQLDatabase/Tables/T"))
        .describe({"i short", "m decimal(9,2)", "s string", "d date", "b binary",
                   "{'name': 'l', 'type': {'type': 'array', 'elementType': 'long'}}"})
        .add("a.parquet", "SELECT 1::SMALLINT i, 2.50 m, NULL::VARCHAR s, DATE '2024-01-02' d, 'ab'::BLOB b, [1, 2] l")
        .commit();
    QCOMPARE(db.ask("T | extend l[1], m * 2"),
             "i:int, m:decimal, s:string, d:datetime, b:string, l:dynamic, l_1:dynamic, Column1:decimal | "
             "1, 2.5, '', 2024-01-02T00:00:00, YWI=, [1,2], 2, 5");
    QVERIFY(db.ask("T | extend prev(i)").contains("Put sort or serialize"));
    QCOMPARE(db.rows("T | serialize | project row_number()"), "1");
}

void KqlCommandsTest::queriesAreRecorded() {
    TestDatabase db;
    db.ask("print 1 // one\n| count");
    db.ask("print nope");
    db.ask(".show tables");
    std::stop_source stopped;
    stopped.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, db.session.run("print 3", stopped.get_token()));
    QCOMPARE(db.rows(".show queries | project Text, State, FailureReason has 'nope', Duration > 0s, StartedOn between "
                     "(ago(1h) .. now())"),
             "print 1 // one\n| count, Completed, false, true, true | print nope, Failed, true, true, true | print 3, "
             "Cancelled, false, true, true");
}

void KqlCommandsTest::aScriptPrintsALineForEachQuery() {
    const TestDatabase db;
    db.write("a.kql", "\xEF\xBB\xBF// Notes\r\n\r\nprint a = ```x\n\ny```, d = dynamic([1])\r\n \r\nprint t = "
                      "90m\r\n\r\nprint 1\r\n| reduce by x");
    const Finished run = runMillrace({"kql", db.folder(), db.path("a.kql"), "--format", "json"});
    QCOMPARE(run.output, "[{\"a\":\"x\\n\\ny\",\"d\":[1]}]\n[{\"t\":\"PT1H30M\"}]\n");
    QCOMPARE(run.errors, db.path("a.kql") + ":10:3: Millrace has no operator 'reduce'.\n");
    QCOMPARE(run.status, 1);
    QVERIFY(runMillrace({"kql", db.path("Lake.Lakehouse"), "-e", "print 1"})
                .errors.contains("not the folder of a KQL database"));
    QVERIFY(runMillrace({"kql", db.folder(), "-e", "print 1", "--chart", db.path("c.png")})
                .errors.contains("ends in render"));
}

void KqlCommandsTest::theSampleChartsItsOwnQueries() {
#ifdef MILLRACE_NO_WINDOW
    QSKIP("This build has no window to draw with.");
#endif
    const TestWorkspace workspace;
    runMillrace({"samples", workspace.path()});
    const QString events = workspace.path("Events.KQLDatabase");
    QCOMPARE(runMillrace({"accelerate", events}).status, 0);
    for (const auto& [script, file, start] : {std::tuple("/Delays.kql", "a.pdf", "%PDF"),
                                              {"/Delays.kql", "a.svg", "<?xml"},
                                              {"/Speed.kql", "a.png", "\x89PNG"}}) {
        const Finished run = runMillrace({"kql", events, events + script, "--chart", workspace.path(file)});
        QCOMPARE(run.errors, "");
        QFile picture(workspace.path(file));
        QVERIFY(picture.open(QIODevice::ReadOnly) && picture.readAll().startsWith(start));
    }
    QFile speed(events + "/Speed.kql");
    QVERIFY(speed.open(QIODevice::ReadOnly));
    const kql::Chart chart = kql::Session(events).run(kql::splitScript(speed.readAll()).back().text, {}).chart.value();
    QVERIFY(chart.inPanels && chart.values.scale == kql::Chart::Axis::Scale::Duration);
    QCOMPARE(chart.series.size(), 2);
    for (const kql::Chart::Series& series : chart.series) {
        QVERIFY(series.keys.size() == 20 && series.keys.front() == 1 && series.keys.back() == 20);
    }
}

const bool kqlCommandsRegistered = registerSuite<KqlCommandsTest>();

} // namespace millrace::test

#include "management_test.moc"
