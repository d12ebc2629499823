#include "runtime/load/refresh/refresh.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QTest>

#include <future>
#include <thread>

namespace millrace::test {
namespace {

class PostgresTest : public QObject {
    Q_OBJECT

    PostgresServer server_;
    std::optional<GivenCredential> given_;

    QString run(const QString& m) const;
    QString dataflow(const TestWorkspace& workspace, const QString& m, const QString& attributes = {}) const;
    static QString sumOfIds(const TestWorkspace& workspace);

private slots:
    void initTestCase();
    void readsAValue_data();
    void readsAValue();
    void navigates();
    void bindsParameters();
    void aNativeQueryOnlyReads();
    void saysWhyItCannotConnect();
    void fastCopyReadsOneSnapshot();
    void fastCopyStagesInOrder();
    void partitionsAreFilteredByTheServer_data();
    void partitionsAreFilteredByTheServer();
    void incrementalRefreshReloadsWhatChanged();
    void aDroppedConnectionLeavesTheTableWhole();
    void aWaitingQueryCanBeCancelled();
    void anAverageIsLoadedWithAllItsDecimals();
    void readsThroughOdbc();
    void anOdbcBatchGivesItsTable();
};

QString PostgresTest::run(const QString& m) const {
    return evaluate("let Db = " + server_.m() + " in " + m, m::Folding::Auto);
}

QString PostgresTest::dataflow(const TestWorkspace& workspace, const QString& m, const QString& attributes) const {
    return workspace.dataflow("[BindToDefaultDestination = true" + attributes + "] shared T = " + m + ';');
}

QString PostgresTest::sumOfIds(const TestWorkspace& workspace) {
    return evaluate("let ids = Lakehouse.Contents(){0}[Data]{0}[Data]{0}[Data][id] in {List.Count(ids), List.Sum(ids)}",
                    m::Folding::Auto, workspace.path());
}

void PostgresTest::initTestCase() {
    given_.emplace(server_.source(), PostgresServer::credential());
    server_.run("CREATE TABLE big AS SELECT i AS id, date '2024-01-01' + i % 90 AS day, "
                "timestamptz '2024-01-01 00:00Z' + i % 90 * interval '1 day' AS at FROM generate_series(1, 200000) i; "
                "INSERT INTO big VALUES (0, NULL, NULL); ANALYZE big");
}

void PostgresTest::readsAValue_data() {
    QTest::addColumn<QString>("sql");
    QTest::addColumn<QString>("value");
    const auto add = [](const char* sql, const char* value) { QTest::newRow(sql) << sql << value; };
    add("true", "true");
    add("9007199254740993", "9007199254740993");
    add("-0.1::float8", "-0.1");
    add("0.5::float4", "0.5");
    add("'-Infinity'::float8", "-#infinity");
    add("-12345678901234567890.123456789", "-12345678901234567890.123456789");
    add("1.25::numeric(9, 2)", "1.25");
    add("E'a\\tb\\\\N\\né'", R"("a#(tab)b\N#(lf)é")");
    add("''::text", "\"\"");
    add("'a'::char(3)", "\"a  \"");
    add("NULL::int", "null");
    add("date '0001-02-03'", "#date(1, 2, 3)");
    add("timestamp '2020-06-13 01:30:00.25'", "#datetime(2020, 6, 13, 1, 30, 0.25)");
    add("timestamptz '2020-06-13 01:30+02'", "#datetimezone(2020, 6, 12, 23, 30, 0, 0, 0)");
    add("time '23:59:59'", "#time(23, 59, 59)");
    add("interval '1 day 2 hours 0.5 seconds'", "#duration(1, 2, 0, 0.5)");
    add("'\\x00ff'::bytea", "#binary(\"AP8=\")");
    add("ARRAY[1, 2]", "\"{1,2}\"");
    for (const char* unfit :
         {"date 'infinity'", "date '0001-01-01 BC'", "'NaN'::numeric", "interval '1 month'", "time '24:00'", "1e40"}) {
        add(unfit, "\"error\"");
    }
}

void PostgresTest::readsAValue() {
    QFETCH(QString, sql);
    QFETCH(QString, value);
    server_.run("DROP TABLE IF EXISTS one; CREATE TABLE one AS SELECT " + sql + " AS v");
    for (const QString& table : {server_.m("one"), "Table.AddIndexColumn(" + server_.m("one") + ", \"i\")",
                                 QString("Value.NativeQuery(Db, \"SELECT * FROM one;\")")}) {
        QCOMPARE(run("let row = " + table + "{0} in try row[v] otherwise \"error\""), value);
    }
}

void PostgresTest::navigates() {
    server_.run(R"(CREATE SCHEMA "A ""b"; CREATE VIEW "A ""b"."view; {t}" AS SELECT 1 AS "{t} ""x")");
    QCOMPARE(run(R"(Db{[Schema = "A ""b", Item = "view; {t}"]}[Data]{0})"), R"([#"{t} ""x" = 1])");
    QCOMPARE(run(server_.m().chopped(1) +
                 R"(, [HierarchicalNavigation = true]){[Schema = "A ""b"]}[Data]{[Name = "view; {t}"]}[Kind])"),
             "\"View\"");
    QCOMPARE(run(R"(Db{[Schema = "public", Item = "none"]}?)"), "null");
}

void PostgresTest::bindsParameters() {
    QCOMPARE(
        run(R"(Value.NativeQuery(Db, "SELECT $1 + 1 AS a, $2 AS b, $3 AS c", {2, "#(0027); DROP TABLE big; --", #date(2020, 6, 13)}){0})"),
        "[a = 3, b = \"'; DROP TABLE big; --\", c = #date(2020, 6, 13)]");
    QCOMPARE(run(R"(Value.NativeQuery(Db, "SELECT @n * @n AS a, '@n' AS a /* @n */", [n = 1.5]){0})"),
             R"([a = 2.25, a_1 = "@n"])");
}

void PostgresTest::aNativeQueryOnlyReads() {
    QVERIFY(run(R"(Value.NativeQuery(Db, "DELETE FROM big RETURNING id"))").contains("read-only"));
    QVERIFY(run(R"(Value.NativeQuery(Db, "SELECT nothing"))").contains("column \"nothing\" does not exist"));
    QVERIFY(
        run(server_.m().chopped(1) + R"m(, [Query = "SELECT pg_sleep(60)", CommandTimeout = #duration(0, 0, 0, 1)]))m")
            .contains("timed out"));
    server_.await("SELECT count(*) = 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
}

void PostgresTest::saysWhyItCannotConnect() {
    QVERIFY(run(QString(R"(PostgreSQL.Database("127.0.0.1:%1", "a"))").arg(freePort())).contains("Connection refused"));
    given_.reset();
    qputenv("PGUSER", PostgresServer::user.toUtf8());
    qputenv("PGPASSWORD", PostgresServer::password.toUtf8());
    const QString elsewhere = run("Db");
    qputenv("PGHOST", "127.0.0.1");
    qputenv("PGPORT", QByteArray::number(server_.port()));
    const QString here = run("Table.IsEmpty(Db)");
    std::ranges::for_each(std::array{"PGUSER", "PGPASSWORD", "PGHOST", "PGPORT"}, qunsetenv);
    given_.emplace(server_.source(), "'user': 'analyst', 'password': 'wrong'");
    const QString wrong = run("Db");
    given_.emplace(server_.source(), PostgresServer::credential());
    QVERIFY2(elsewhere.contains("Could not sign in") && elsewhere.contains("no password supplied"),
             qPrintable(elsewhere));
    QCOMPARE(here, "false");
    QVERIFY2(wrong.contains("Could not sign in") && wrong.contains("password authentication failed"),
             qPrintable(wrong));
}

// Rows move from the start of the table to its end while it is read, which only one snapshot sees as no change.
void PostgresTest::fastCopyReadsOneSnapshot() {
    const TestWorkspace workspace;
    server_.run("CREATE TABLE moving AS SELECT * FROM big; ANALYZE moving");
    std::jthread mover([this](const std::stop_token& stop) {
        for (int i = 0; !stop.stop_requested(); ++i) {
            server_.run(QString("UPDATE moving SET day = day WHERE id % 200 = %1").arg(i % 200));
        }
    });
    const RunRecord record = refresh(
        dataflow(workspace, server_.m("moving"), R"(, StagingDefinition = [Kind = "FastCopy", Required = true])"), {},
        {});
    mover = {};
    QCOMPARE(errorsOf(record), "");
    QCOMPARE(toString(record.evaluations[0].engine.value()), "fast-copy");
    QCOMPARE(sumOfIds(workspace), "{200001, 20000100000}");
}

void PostgresTest::fastCopyStagesInOrder() {
    const TestWorkspace workspace;
    const QString folder = workspace.dataflow(
        R"([StagingDefinition = [Kind = "FastCopy", Required = true]] shared S = )" + server_.m("big") +
            R"(; [Load] shared T = Table.SelectRows(Table.AddIndexColumn(S, "i", 1), each [i] <> [id])[[id]];)",
        {"S"});
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
    QCOMPARE(sumOfIds(workspace), "{1, 0}");
}

void PostgresTest::partitionsAreFilteredByTheServer_data() {
    QTest::addColumn<QString>("partitions");
    QTest::addColumn<QString>("sign");
    QTest::newRow("date") << "'by': 'month', 'column': 'day'" << ">= '2024-02-01'";
    QTest::newRow("key") << "'by': 'month', 'column': 'day'" << "date_part('month'";
    QTest::newRow("moment") << "'by': 'month', 'column': 'at'" << ">= '2024-02-01'";
    QTest::newRow("range") << "'by': 'range', 'column': 'id', 'count': 4" << "\"id\" < '500";
    QTest::newRow("filter") << "'by': 'custom', 'list': [{'name': 'Low', 'filter': 'each [id] < 77'}]" << "< '77'";
}

void PostgresTest::partitionsAreFilteredByTheServer() {
    QFETCH(QString, partitions);
    QFETCH(QString, sign);
    const TestWorkspace workspace;
    const QString folder = dataflow(workspace, server_.m("big"));
    configure(workspace, "'connectionLimits': {'" + server_.source() + "': 1}, 'queries': {'T': {'partitions': {" +
                             partitions + "}}}");
    const RunRecord record = refresh(folder, {}, {});
    QCOMPARE(errorsOf(record), "");
    QCOMPARE(sumOfIds(workspace), "{200001, 20000100000}");
    QVERIFY(std::ranges::any_of(record.evaluations, [&](const EvaluationRecord& each) {
        return each.partition && each.details.sql.filter("-- On postgresql").join(' ').contains(sign);
    }));
}

void PostgresTest::incrementalRefreshReloadsWhatChanged() {
    const TestWorkspace workspace;
    server_.run("CREATE TABLE recent AS SELECT i AS id, current_date - 3 - i % 3 AS day, 1 AS version FROM "
                "generate_series(1, 9) i");
    const QString folder =
        dataflow(workspace, server_.m("recent"),
                 R"(, IncrementalRefreshSettings = [FilterColumnName = "day", WindowSize = 9, WindowUnit = "Day", )"
                 R"(BucketUnit = "Day", BookmarkColumnName = "version"])");
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
    server_.run("UPDATE recent SET id = 100, version = 2 WHERE id = 1");
    const RunRecord record = refresh(folder, {}, {});
    QCOMPARE(std::ranges::count(record.evaluations, Status::Unchanged, &EvaluationRecord::status), 2);
    QCOMPARE(sumOfIds(workspace), "{9, 144}");
}

void PostgresTest::aDroppedConnectionLeavesTheTableWhole() {
    const TestWorkspace workspace;
    server_.run("CREATE VIEW stuck AS SELECT i AS id FROM generate_series(1, 50000) i WHERE i < 50000 OR "
                "pg_sleep(60) IS NULL");
    QCOMPARE(errorsOf(load(workspace, "#table(type table [id = Int64.Type], {{7}})")), "");
    configure(workspace, "'queries': {'T': {'retries': 0}}");
    auto loading = std::async([&] { return load(workspace, server_.m("stuck")); });
    server_.await("SELECT bool_or(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
    QVERIFY(errorsOf(loading.get()).contains("DataSource.Error"));
    QCOMPARE(sumOfIds(workspace), "{1, 7}");
}

void PostgresTest::aWaitingQueryCanBeCancelled() {
    const TestWorkspace workspace;
    std::stop_source stop;
    const QString folder = dataflow(workspace, "Value.NativeQuery(" + server_.m() + ", \"SELECT pg_sleep(200)\")");
    auto loading = std::async([&] { return refresh(folder, {}, stop.get_token()); });
    server_.await("SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
    stop.request_stop();
    QCOMPARE(toString(loading.get().status), "cancelled");
}

void PostgresTest::anAverageIsLoadedWithAllItsDecimals() {
    const TestWorkspace workspace;
    server_.run("CREATE VIEW mean AS SELECT avg(n) AS v FROM (VALUES (0), (0), (1)) AS t (n) UNION ALL SELECT 1234.5");
    QCOMPARE(errorsOf(load(workspace, server_.m("mean"))), "");
    QVERIFY2(stored(workspace, "T", true).contains("{{0.33333333333333333333}, {1234.5}}"),
             qPrintable(stored(workspace, "T")));
}

void PostgresTest::readsThroughOdbc() {
    const QString text = QString("driver={PostgreSQL Unicode};server=127.0.0.1;port=%1;database=postgres;boolsaschar=0")
                             .arg(server_.port());
    QVERIFY(run("Odbc.DataSource(\"" + text + ";uid=analyst\")").contains("Could not sign in"));
    const GivenCredential given("odbc:" + text, PostgresServer::credential());
    const QString sql =
        "SELECT true a, 9007199254740993 b, 1.5::float8 c, 0.123456789012345678901 d, date '2020-06-13' e, "
        "timestamp '2020-06-13 01:30:00.5' f, '\\x00ff'::bytea g, null::int h, '😀é'::text i";
    QCOMPARE(run("Odbc.Query(\"" + text + "\", \"" + sql + "\"){0}"),
             "[a = true, b = 9007199254740993, c = 1.5, d = 0.123456789012345678901, e = #date(2020, 6, 13), "
             "f = #datetime(2020, 6, 13, 1, 30, 0.5), g = #binary(\"AP8=\"), h = null, i = \"😀é\"]");
    const QString source = "Odbc.DataSource(\"" + text + "\", [HierarchicalNavigation = true])";
    QCOMPARE(run("Table.RowCount(" + source +
                 R"({[Name = "postgres", Kind = "Database"]}[Data]{[Name = "public"]}[Data]{[Name = "big"]}[Data]))"),
             "200001");
    QCOMPARE(run("Value.NativeQuery(" + source +
                 R"(, "SELECT repeat(@t, @n::int) v", [t = "é", n = 10000]){0}[v] = Text.Repeat("é", 10000))"),
             "true");
}

void PostgresTest::anOdbcBatchGivesItsTable() {
    const QString text =
        QString("driver={PostgreSQL Unicode};server=127.0.0.1;port=%1;database=postgres").arg(server_.port());
    const GivenCredential given("odbc:" + text, PostgresServer::credential());
    const auto rows = [&](const QString& sql) {
        return run("Table.ToRecords(Odbc.Query(\"" + text + "\", \"" + sql + "\"))");
    };
    QCOMPARE(rows("SET search_path = public; SELECT 7 AS n"), "{[n = 7]}");
    QCOMPARE(rows("CREATE TEMP TABLE t (n int); INSERT INTO t VALUES (1), (2); SELECT * FROM t; DROP TABLE t"),
             "{[n = 1], [n = 2]}");
    QVERIFY(rows("SET search_path = public").contains("gives no table"));
    QVERIFY(rows("SELECT 1 AS a; SELECT 2 AS b").contains("more than one table"));
    QVERIFY(rows("SELECT 1 AS a; SELECT 1 / 0").contains("division by zero"));
}

const bool registered = registerSuite<PostgresTest>();

} // namespace
} // namespace millrace::test

#include "postgres_test.moc"
