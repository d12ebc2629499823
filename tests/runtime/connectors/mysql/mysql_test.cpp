#include "model/dataflow/address.h"
#include "model/m/parser.h"
#include "runtime/load/refresh/refresh.h"
#include "runtime/query/duckdb/execution.h"
#include "runtime/query/evaluator/evaluator.h"
#include "runtime/query/remote/reading.h"
#include "tests/runtime/support/database_chains.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/mariadb_server.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QTest>

namespace millrace::test {
namespace {

const QStringList hardTypes{"bigint",         "double",         "varchar(20)",     "date",        "boolean",
                            "decimal(30, 2)", "decimal(19, 4)", "decimal(38, 18)", "datetime(6)", "timestamp(6) NULL",
                            "time(6)",        "time(6)"};
const QList<QStringList> hardValues{
    {"0", "1", "2", "-3", "9007199254740992", "9007199254740993", "9223372036854775807", "-9223372036854775808"},
    {"0", "0.1", "1.14", "2", "9007199254740992", "1e308", "1.7e308", "-1e308", "5e-324"},
    {"", "a", "A", "a ", "12", "é", "e", "～", "😀", "\uE000", "\uD7FF", "\U0010FFFF", "?"},
    {"2020-01-31", "2020-02-29", "0001-01-01", "9999-12-31", "1582-10-10"},
    {"1", "0"},
    {"1", "2.5", "9007199254740993", "100000000000000000000.5"},
    {"0", "0.1", "0.2", "1.14", "2", "922337203685477.5807", "922337203685477.5806"},
    {"0.1", "1.14", "1.140000000000000001", "2", "9007199254740993.5", "-0.000000000000000001"},
    {"2020-01-31", "2020-01-31 00:00:00.000001", "0001-01-01", "9999-12-31 23:59:59.999999"},
    {"2020-01-31 12:00", "2020-01-31 17:30", "1971-01-01", "2037-12-31 23:59:59.999999"},
    {"00:00", "00:00:00.000001", "-36:00", "24:00"},
    {"00:00", "00:00:00.000001", "23:59:59.999999"}};

class MySqlTest : public QObject {
    Q_OBJECT

    MariaDbServer server_;

    QString run(const QString& m) const { return evaluate("let Db = " + server_.m() + " in " + m, m::Folding::Auto); }
    QString odbc() const {
        return "driver={MariaDB Unicode};server=127.0.0.1;port=" + QString::number(server_.port()) +
               ";database=shop;charset=utf8mb4";
    }

    /// Empty unless all steps run on the server.
    static QString sqlOf(const QString& m) {
        m::Evaluator evaluator(syntax::parse(m), testHost(m::Folding::Auto));
        const m::Value table = evaluator.evaluate();
        return remote::runsOnServer(table.table()) ? plan::foldedSql(table.table()) : QString();
    }

private slots:
    void initTestCase();
    void readsAValue_data();
    void readsAValue();
    void commonStepsRunOnTheServer();
    void randomSelectionsAgree();
    void randomChainsAgree();
    void foreignKeysGiveRelatedColumns();
    void aNativeQueryOnlyReads();
    void saysWhyItCannotConnect();
    void loadsEveryRowOfABigTable();
    void aLoadChangesNoValueAndNoOtherTable();
    void odbcFoldsSimpleSteps();
};

void MySqlTest::initTestCase() {
    server_.run("CREATE TABLE plain (id int PRIMARY KEY, n int, x double, d decimal(9, 2), t varchar(9), day date, f "
                "boolean, KEY (t));" +
                insertion("plain", plainRows()) +
                "CREATE TABLE customers (id int PRIMARY KEY, name text); INSERT INTO customers VALUES (1, 'North'), "
                "(2, 'South');"
                "CREATE TABLE orders (id int PRIMARY KEY, buyer int, FOREIGN KEY (buyer) REFERENCES customers (id)); "
                "INSERT INTO orders VALUES (5, 1), (6, NULL), (7, 1)");
}

void MySqlTest::readsAValue_data() {
    QTest::addColumn<QString>("type");
    QTest::addColumn<QString>("sql");
    QTest::addColumn<QString>("value");
    const auto add = [](const char* type, const char* sql, const char* value) {
        QTest::addRow("%s %s", type, sql) << type << sql << value;
    };
    add("boolean", "1", "true");
    add("bigint unsigned", "18446744073709551615", "18446744073709551615");
    add("decimal(9, 2)", "-1.25", "-1.25");
    add("double", "0.1", "0.1");
    add("text", "'é😀\\'", R"("é😀\")");
    add("enum('a', 'b')", "'b'", R"("b")");
    add("blob", "x'00FF'", R"(#binary("AP8="))");
    add("year", "2024", "2024");
    add("date", "'2024-02-29'", "#date(2024, 2, 29)");
    add("datetime(3)", "'2024-02-29 01:02:03.5'", "#datetime(2024, 2, 29, 1, 2, 3.5)");
    add("time", "'23:59:00'", "#time(23, 59, 0)");
}

void MySqlTest::readsAValue() {
    QFETCH(QString, type);
    QFETCH(QString, sql);
    QFETCH(QString, value);
    server_.run("CREATE OR REPLACE TABLE one (v " + type + "); INSERT INTO one VALUES (" + sql + "), (NULL)");
    QCOMPARE(run(R"(Db{[Item = "one"]}[Data][v])"), '{' + value + ", null}");
}

void MySqlTest::commonStepsRunOnTheServer() {
    for (const QString steps :
         {R"(Table.FirstN(Table.Sort(Table.SelectRows(T, each [t] = "b" and [n] > 0), "day"), 3))",
          R"(Table.Group(T, "t", {{"c", Table.RowCount}, {"s", each List.Sum([n])}}))",
          R"(Table.Join(T, "n", Table.PrefixColumns(T, "b"), "b.id", JoinKind.LeftOuter))",
          R"(Table.Distinct(T, "t"))"}) {
        const QString m = "let T = " + server_.m("plain") + " in " + steps;
        QVERIFY2(!sqlOf(m).isEmpty(), qPrintable(steps));
        QCOMPARE(evaluate(m, m::Folding::Auto), evaluate(m, m::Folding::Never));
    }
}

void MySqlTest::randomSelectionsAgree() {
    compareRandomSelections(server_.m("plain"));
}

void MySqlTest::randomChainsAgree() {
    QRandomGenerator random(1);
    QStringList definitions;
    for (const QString& type : hardTypes) {
        // MariaDB takes N for n.
        definitions << 'c' + QString::number(definitions.size()) + ' ' + type;
    }
    QStringList tables;
    QString sql;
    while (tables.size() < 24) {
        const QString name = "hard" + QString::number(tables.size());
        sql += "CREATE TABLE " + name + " (id serial INVISIBLE PRIMARY KEY, " + definitions.join(", ") + ");" +
               insertion(name, randomRows(hardValues, random));
        tables << withChainNames("Db{[Item = \"" + name + "\"]}[Data]");
    }
    server_.run(sql);
    compareRandomChains(server_.m(), tables);
}

void MySqlTest::foreignKeysGiveRelatedColumns() {
    QCOMPARE(run(R"(Table.ToRows(Table.ExpandRecordColumn(Db{[Item = "orders"]}[Data], "shop.customers", {"name"})))"),
             R"({{5, 1, "North"}, {6, null, null}, {7, 1, "North"}})");
    QCOMPARE(
        run(R"(Table.ToRows(Table.ExpandTableColumn(Db{[Item = "customers"]}[Data], "shop.orders", {"id"}, {"order"})))"),
        R"({{1, "North", 5}, {1, "North", 7}, {2, "South", null}})");
}

void MySqlTest::aNativeQueryOnlyReads() {
    QCOMPARE(run(R"(Value.NativeQuery(Db, "SELECT name FROM customers WHERE id = @id", [id = 2])[name])"),
             R"({"South"})");
    QVERIFY(run(R"(Value.NativeQuery(Db, "DELETE FROM orders RETURNING id"))").startsWith('!'));
    QCOMPARE(server_.run("SELECT count(*) FROM orders"), "3");
}

void MySqlTest::saysWhyItCannotConnect() {
    const GivenCredential given("mysql://" + server_.address() + "/other", "'user': 'analyst', 'password': 'se cret'");
    const QString refusal = run("MySQL.Database(\"" + server_.address() + R"(", "other"){0})");
    QVERIFY2(refusal.contains("Access denied") && refusal.contains("Give a credential"), qPrintable(refusal));
}

void MySqlTest::loadsEveryRowOfABigTable() {
    server_.run("CREATE TABLE big (PRIMARY KEY (id)) SELECT CAST(seq AS SIGNED) AS id, concat('é', seq % 7) AS t FROM "
                "seq_1_to_100000");
    const TestWorkspace workspace;
    QCOMPARE(errorsOf(load(workspace, server_.m("big"))), "");
    QCOMPARE(evaluate("let t = Lakehouse.Contents(){0}[Data]{0}[Data]{0}[Data] in {List.Sum(t[id]), List.Max(t[t])}",
                      m::Folding::Auto, workspace.path()),
             R"({5000050000, "é6"})");
}

void MySqlTest::aLoadChangesNoValueAndNoOtherTable() {
    const auto send = [this](const QString& table, const QString& rows) {
        const TestWorkspace workspace;
        const Address address{
            .store = "shop", .table = table, .database = Address::Database::MySql, .server = server_.address()};
        return errorsOf(refresh(
            workspace.dataflow(
                R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To", IsNewTarget = true], )"
                R"(Settings = [Kind = "Automatic"]]}] shared T = )" +
                rows + "; shared To = " + navigationTo(address) + ';'),
            {}, {}));
    };
    for (const QStringList& each : {QStringList{"enum('a', 'b')", R"("2")", R"("b")"},
                                    {"set('a', 'b')", R"("b,a")", R"("a,b")"},
                                    {"year", "20", "2020"},
                                    {"char(5)", R"("a ")", R"("a")"},
                                    {"timestamp NOT NULL", "null", "#datetime(2020, 1, 1, 0, 0, 0)"},
                                    {"binary(2)", "#binary({1})", "#binary({1, 2})"}}) {
        server_.run("CREATE OR REPLACE TABLE one (v " + each[0] + ')');
        QCOMPARE(send("one", R"(#table({"v"}, {{)" + each[2] + "}})"), "");
        QVERIFY2(send("one", R"(#table({"v"}, {{)" + each[2] + "}, {" + each[1] + "}})")
                     .contains("row 2", Qt::CaseInsensitive),
                 qPrintable(each[0]));
    }
    server_.run("CREATE TABLE parent (k int PRIMARY KEY); CREATE TABLE child (k int REFERENCES parent (k) ON DELETE "
                "CASCADE); INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1);"
                "CREATE TABLE viewed (a tinyint, b bigint); CREATE VIEW view1 AS SELECT b FROM viewed");
    QVERIFY(send("parent", R"(#table({"k"}, {{1}}))").contains("child"));
    QCOMPARE(server_.run("SELECT k FROM child"), "1");
    QVERIFY(send("viewed", R"(#table({"a"}, {{1}}))").contains("the view view1"));
    QVERIFY(!send("viewed", R"(#table({"a", "b", "c"}, {{1000, 1, 1}}))").isEmpty());
    QCOMPARE(server_.run("SHOW TABLES LIKE 'millrace_draft%'"), "");
}

void MySqlTest::odbcFoldsSimpleSteps() {
    const GivenCredential given("odbc:" + odbc(), "'user': 'analyst', 'password': 'se cret'");
    const QString table = "Odbc.DataSource(\"" + odbc() + R"("){[Item = "plain"]}[Data])";
    const QString sql = sqlOf("Table.FirstN(Table.SelectRows(" + table + ", each [n] > 1)[[t]], 3)");
    QVERIFY2(sql.contains("> 1") && !sql.contains("day"), qPrintable(sql));
    compareRandomSelections(table);
}

const bool registered = registerSuite<MySqlTest>();

} // namespace
} // namespace millrace::test

#include "mysql_test.moc"
