#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/sqlite_file.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QFile>
#include <QTest>

namespace millrace::test {
namespace {

class SqliteTest : public QObject {
    Q_OBJECT

    TestWorkspace workspace_;

    QString run(const QString& m) const;
    void change(const QString& file, const QStringList& statements) const;

private slots:
    void initTestCase();
    void readsByTheDeclaredTypes();
    void aValueOfAnotherTypeIsAnErrorThatHoldsIt();
    void aDecimalKeepsEveryDigit();
    void aSecondReadingGivesTheSameRows();
    void runsOneStatementThatOnlyReads();
    void saysWhatIsWrongWithTheFile();
    void readsThroughOdbc();
};

QString SqliteTest::run(const QString& m) const {
    return evaluate(R"(let Db = Sqlite.Database("a.db") in )" + m, m::Folding::Auto, workspace_.path());
}

void SqliteTest::change(const QString& file, const QStringList& statements) const {
    runSqlite(workspace_.path(file), statements);
}

void SqliteTest::initTestCase() {
    change("a.db", {"CREATE TABLE t (n INT, s VARCHAR(9), day DATE, price DECIMAL(9, 2), loose)",
                    "INSERT INTO t VALUES (1, 'é', '2020-06-13', 1.5, 2.5), ('n/a', 7, '13 June', 1.234, x'00')",
                    "CREATE VIEW v AS SELECT s FROM t"});
}

void SqliteTest::readsByTheDeclaredTypes() {
    QCOMPARE(run("Table.ToRows(Db[[Name], [Kind]])"), R"({{"t", "Table"}, {"v", "View"}})");
    QCOMPARE(run(R"(Db{[Item = "t"]}[Data]{0})"),
             R"([n = 1, s = "é", day = #date(2020, 6, 13), price = 1.5, loose = 2.5])");
}

void SqliteTest::aValueOfAnotherTypeIsAnErrorThatHoldsIt() {
    QCOMPARE(
        run(R"(let row = Db{0}[Data]{1} in List.Transform({"n", "day", "price"}, each (try Record.Field(row, _))[Error][Detail]))"),
        R"({"n/a", "13 June", "1.234"})");
}

void SqliteTest::aDecimalKeepsEveryDigit() {
    change("b.db", {"CREATE TABLE d (v DECIMAL(30, 5))",
                    "INSERT INTO d VALUES (0.00005), (12345678901234.56), (9007199254740993), (1e20), (0.1 + 0.2), "
                    "(-0.00001), (1234567890.123456)"});
    QCOMPARE(
        run(R"(List.Transform(Table.ToRecords(Sqlite.Database("b.db"){0}[Data]), each try [v] otherwise "error"))"),
        R"({0.00005, 12345678901234.56, 9007199254740993, 100000000000000000000, 0.3, -0.00001, "error"})");
}

void SqliteTest::aSecondReadingGivesTheSameRows() {
    change("c.db", {"CREATE TABLE n AS WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 30000) "
                    "SELECT i, iif(i % 2, '', NULL) AS s FROM r"});
    const WebServer deleting([this](const Asked&) {
        change("c.db", {"DELETE FROM n WHERE i > 1"});
        return Answer{"done"};
    });
    QCOMPARE(
        run(R"(let t = Sqlite.Database("c.db"){0}[Data] in if List.Sum(t[i]) > 0 and Binary.Length(Web.Contents(")" +
            deleting.url() + R"(")) > 0 then {List.Sum(t[i]), List.NonNullCount(t[s])} else 0)"),
        "{450015000, 15000}");
    QCOMPARE(run(R"(Table.RowCount(Sqlite.Database("c.db"){0}[Data]))"), "1");
}

void SqliteTest::runsOneStatementThatOnlyReads() {
    QCOMPARE(run(R"(Value.NativeQuery(Db, "SELECT s FROM t WHERE day = @day", [day = #date(2020, 6, 13)])[s])"),
             R"({"é"})");
    QVERIFY(run(R"(Value.NativeQuery(Db, "DELETE FROM t RETURNING n"))").contains("readonly"));
    QVERIFY(run(R"(Value.NativeQuery(Db, "SELECT 1; SELECT 2"))").contains("one statement"));
    QVERIFY(run(R"(Value.NativeQuery(Db, "SELECT ?, ?", {1}))").contains("has 2 parameters, and 1 are given"));
}

void SqliteTest::saysWhatIsWrongWithTheFile() {
    workspace_.write("text.db", "This is not a database, but it is long enough to have a header.");
    QVERIFY(run(R"(Sqlite.Database("text.db"))").contains("not a database"));
    QVERIFY(run(R"(Sqlite.Database("none.db"))").startsWith("!DataSource.NotFound"));
    QVERIFY(!QFile::exists(workspace_.path("none.db")));
}

void SqliteTest::readsThroughOdbc() {
    const QString source = R"(Odbc.DataSource([Driver = "SQLite3", Database = ")" + workspace_.path("a.db") + "\"])";
    QCOMPARE(run(source + R"({[Item = "v"]}[Data][s])"), R"({"é", "7"})");
    QVERIFY(run(R"(Odbc.Query("driver=None such", "SELECT 1"))").contains("None such"));
    QVERIFY(run(R"(Odbc.Query("dsn=a;pwd=hush", "SELECT 1"))").contains("cannot hold a password"));
}

const bool registered = registerSuite<SqliteTest>();

} // namespace
} // namespace millrace::test

#include "sqlite_test.moc"
