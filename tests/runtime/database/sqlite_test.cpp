#include "tests/runtime/evaluation.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QFile>
#include <QSqlDatabase>
#include <QSqlQuery>
#include <QTest>

namespace millrace::test {
namespace {

class SqliteTest : public QObject {
    Q_OBJECT

    TestWorkspace workspace_;

    QString run(const QString& m) const;

private slots:
    void initTestCase();
    void readsByTheDeclaredTypes();
    void aValueOfAnotherTypeIsAnErrorThatHoldsIt();
    void runsOneStatementThatOnlyReads();
    void saysWhatIsWrongWithTheFile();
    void readsThroughOdbc();
};

QString SqliteTest::run(const QString& m) const {
    return evaluate(R"(let Db = Sqlite.Database("a.db") in )" + m, m::Folding::Auto, workspace_.path());
}

void SqliteTest::initTestCase() {
    QSqlDatabase file = QSqlDatabase::addDatabase("QSQLITE", "test");
    file.setDatabaseName(workspace_.path("a.db"));
    QVERIFY(file.open());
    for (const char* sql :
         {"CREATE TABLE t (n INT, s VARCHAR(9), day DATE, price DECIMAL(9, 2), loose)",
          "INSERT INTO t VALUES (1, 'é', '2020-06-13', 1.5, 2.5), ('n/a', 7, '13 June', 1.234, x'00')",
          "CREATE VIEW v AS SELECT s FROM t"}) {
        QVERIFY(QSqlQuery(file).exec(sql));
    }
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
