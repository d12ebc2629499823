#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

class SqlTest : public QObject {
    Q_OBJECT

private slots:
    void queriesTheTablesOfAStore();
    void opensOnlyTheTablesThatItNames();
    void refusesAllButReading_data();
    void refusesAllButReading();
};

namespace {

void fill(const TestWorkspace& workspace) {
    runMillrace({"refresh", workspace.dataflow(R"([Load] shared Empty = #table(type table [t = text], {});
        [Load] shared #"My table" = #table({"a b", "n", "d"}, {{"x", 1, #date(2024, 2, 29)}, {"x", 2, null}, {"y", 5, null}});)")});
}

} // namespace

void SqlTest::queriesTheTablesOfAStore() {
    const TestWorkspace workspace;
    fill(workspace);
    const QString lake = workspace.path("Lake.Lakehouse");
    QCOMPARE(runMillrace({"sql", lake, "-e",
                          "SELECT \"a b\", sum(n) AS n, max(d) d FROM \"My table\" GROUP BY 1 ORDER BY 1;", "--format",
                          "csv"})
                 .output,
             "a b,n,d\nx,3,2024-02-29\ny,5,\n");
    QCOMPARE(runMillrace({"sql", lake, "-", "--format", "json"}, "-- None.\nSELECT count(*) n, [1, 2] l FROM Empty")
                 .output.trimmed(),
             R"([{"n":0,"l":"[1,2]"}])");

    QDir(workspace.path()).mkpath("Dw.Warehouse/Tables/dbo");
    QVERIFY(QDir().rename(lake + "/Tables/My table", workspace.path("Dw.Warehouse/Tables/dbo/T")));
    QCOMPARE(runMillrace({"sql", workspace.path("Dw.Warehouse"), "-e",
                          "SELECT count(*) n FROM dbo.T JOIN t u USING (n)", "--format", "csv"})
                 .output,
             "n\n3\n");
}

void SqlTest::opensOnlyTheTablesThatItNames() {
    const TestWorkspace workspace;
    runMillrace({"refresh", workspace.dataflow(R"([Load] shared Sales = #table({"OrderId"}, {{1}});
        [Load] shared sales = #table({"OrderId"}, {{2}}); [Load] shared Order = #table({"a"}, {{3}});)")});
    workspace.write("Lake.Lakehouse/Tables/Order/_delta_log/00000000000000000000.json", "{");
    const auto ask = [&](const QString& sql) {
        const Finished done = runMillrace({"sql", workspace.path("Lake.Lakehouse"), "-e", sql, "--format", "csv"});
        return done.output + done.errors;
    };
    QCOMPARE(ask("SELECT OrderId FROM Sales ORDER BY 1"), "OrderId\n1\n");
    QCOMPARE(ask("WITH s AS (FROM sales) SELECT (SELECT OrderId FROM s) AS n FROM range(1)"), "n\n2\n");
    QVERIFY(ask("FROM SALES").contains("differ only by case"));
    QVERIFY(ask("FROM Sales, sales b").contains("differ only by case"));
    QVERIFY(ask(R"(FROM "order")").contains("_delta_log"));
    QCOMPARE(ask("SELECT table_name FROM information_schema.tables"), "table_name\nSales\n");
}

void SqlTest::refusesAllButReading_data() {
    QTest::addColumn<QString>("sql");
    QTest::addColumn<QString>("message");
    QTest::newRow("drop") << "DROP VIEW Empty" << "read-only";
    QTest::newRow("copy") << "COPY Empty TO '%1/out.csv'" << "read-only";
    QTest::newRow("two") << "SELECT 1; COPY Empty TO '%1/out.csv'" << "read-only";
    QTest::newRow("another file") << "FROM read_text('%1/Test.Dataflow/mashup.pq')" << "Permission";
    QTest::newRow("no such table") << "FROM Emty" << "Emty does not exist";
    QTest::newRow("syntax") << "SELEC 1" << "syntax error";
    QTest::newRow("far future") << "SELECT TIMESTAMP '290000-01-01'" << "outside the years 1 to 9999";
    QTest::newRow("while running") << "SELECT \"a b\"::INTEGER FROM \"My table\"" << "Could not convert";
}

void SqlTest::refusesAllButReading() {
    QFETCH(QString, sql);
    QFETCH(QString, message);
    const TestWorkspace workspace;
    fill(workspace);
    const Finished done = runMillrace(
        {"sql", workspace.path("Lake.Lakehouse"), "-e", sql.replace("%1", workspace.path().replace("'", "''"))});
    QCOMPARE(done.status, 1);
    QVERIFY2(done.errors.contains(message), qPrintable(done.errors));
    QVERIFY(!QFile::exists(workspace.path("out.csv")));
}

const bool sqlRegistered = registerSuite<SqlTest>();

} // namespace millrace::test

#include "sql_test.moc"
