#include "model/dataflow/address.h"
#include "runtime/load/refresh/refresh.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/mariadb_server.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {
namespace {

/// Each test runs on PostgreSQL, MariaDB and SQLite.
class WritingTest : public QObject {
    Q_OBJECT

    PostgresServer server_;
    GivenCredential given_{server_.source(), PostgresServer::credential()};
    MariaDbServer mariaDb_;
    std::optional<TestWorkspace> workspace_;
    Address address_;

    RunRecord record(const QString& m, const QString& method = {}, const RefreshOptions& options = {}) const;
    QString send(const QString& m, const QString& method = {}) const;
    QString rows(const QString& suffix = {}) const;
    static QString pairs(const QString& list);

private slots:
    void initTestCase_data();
    void init();
    void everyTypeComesBack();
    void replacesAndAppends();
    void upserts();
    void aFailedLoadChangesNothing();
    void setsErrorsAside();
    void partitionsOnlyDivideTheWork();
    void measuringLeavesItAlone();
};

RunRecord WritingTest::record(const QString& m, const QString& method, const RefreshOptions& options) const {
    const QString settings = method.isEmpty() ? R"([Kind = "Automatic"])"
                                              : R"([Kind = "Manual", UpdateMethod = [Kind = ")" + method + "\"]]";
    return refresh(
        workspace_->dataflow(
            R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To", IsNewTarget = true], Settings = )" +
            settings + "]}] shared T = " + m + "; shared To = " + navigationTo(address_) + ';'),
        options, {});
}

QString WritingTest::send(const QString& m, const QString& method) const {
    return errorsOf(record(m, method));
}

QString WritingTest::rows(const QString& suffix) const {
    Address place = address_;
    place.table += suffix;
    return evaluate("let t = " + navigationTo(place) + " in Table.ToRows(Table.Sort(t, Table.ColumnNames(t){0}))",
                    m::Folding::Auto, workspace_->path());
}

QString WritingTest::pairs(const QString& list) {
    return "#table(type table [k = Int64.Type, v = text], {" + list + "})";
}

void WritingTest::initTestCase_data() {
    QTest::addColumn<Address>("place");
    QTest::newRow("PostgreSQL") << Address{.store = "postgres",
                                           .schema = "my schema",
                                           .database = Address::Database::PostgreSql,
                                           .server = server_.address()};
    QTest::newRow("MariaDB") << Address{
        .store = "shop", .database = Address::Database::MySql, .server = mariaDb_.address()};
    QTest::newRow("SQLite") << Address{.store = "out/it's.db", .database = Address::Database::Sqlite};
}

void WritingTest::init() {
    QFETCH_GLOBAL(Address, place);
    workspace_.emplace();
    server_.run("DROP SCHEMA IF EXISTS \"my schema\" CASCADE");
    mariaDb_.run("DROP DATABASE shop; CREATE DATABASE shop");
    address_ = place;
    address_.table = "a \"b\"; c";
}

void WritingTest::everyTypeComesBack() {
    const QString row =
        R"({1, 9007199254740993, -0.1, 1.2345, "a#(tab)\N#(lf)'é", "", true, #date(2020, 6, 13), #datetime(2020, 6, 13, 1, 30, 0.25), )"
        R"(#time(1, 2, 3), #duration(-1, -2, 0, -0.5), #datetimezone(2020, 6, 13, 1, 30, 0, 0, 0), #binary("AP8=")})";
    const QString nulls = "{2" + QString(", null").repeated(12) + '}';
    const QString table =
        "#table(type table [a = Int64.Type, b = Int64.Type, c = number, d = Currency.Type, e = text, f = text, "
        "g = logical, h = date, i = datetime, j = time, k = duration, l = datetimezone, m = binary], {" +
        row + ", " + nulls + "})";
    const bool lacksTwo = address_.database == Address::Database::MySql;
    QVERIFY(!lacksTwo || send(table).contains("has no type for a duration"));
    const QString sent = lacksTwo ? "Table.RemoveColumns(" + table + R"(, {"k", "l"}))" : table;
    QCOMPARE(send(sent), "");
    QCOMPARE(rows(), evaluate("Table.ToRows(" + sent + ')', m::Folding::Auto));
}

void WritingTest::replacesAndAppends() {
    QCOMPARE(send(R"(#table({"old"}, {{1}}))"), "");
    QCOMPARE(send(pairs(R"({1, "a"})")), "");
    QCOMPARE(send(pairs(R"({2, "b"})")), "");
    QCOMPARE(send(pairs(R"({3, "c"})"), "Append"), "");
    QCOMPARE(rows(), R"({{2, "b"}, {3, "c"}})");
    QCOMPARE(send("Table.LastN(" + navigationTo(address_) + ", 1)", "Replace"), "");
    QCOMPARE(rows(), R"({{3, "c"}})");
}

void WritingTest::upserts() {
    configure(*workspace_, "'queries': {'T': {'upsertKeys': ['k']}}");
    QCOMPARE(send(pairs(R"({1, "a"}, {null, "n"}, {2, "b"})"), "Append"), "");
    QCOMPARE(send(pairs(R"({2, "B"}, {null, "N"}, {3, "C"})"), "Append"), "");
    QVERIFY(send(pairs(R"({1, "x"}, {1, "y"})"), "Append").contains("2 rows with \"k\" = 1"));
    QCOMPARE(rows(), R"({{null, "N"}, {1, "a"}, {2, "B"}, {3, "C"}})");
}

void WritingTest::aFailedLoadChangesNothing() {
    QCOMPARE(send(pairs(R"({1, "a"})")), "");
    QVERIFY(send(pairs(R"({2, "b"}, {2.5, "c"})")).contains("Row 2 has an error in the column 'k'"));
    QVERIFY(send(R"(#table(type table [new = Int64.Type], {{1}, {"x"}}))").contains("Row 2"));
    QVERIFY(send(pairs(R"({2, error "bad"})")).contains("bad"));
    const QString mismatch = send(R"(#table(type table [k = text, w = text], {}))", "Append");
    QVERIFY2(mismatch.contains(
                 "'k' is Text in the query and Number in the table; 'w' is not in the table; 'v' is not in the query"),
             qPrintable(mismatch));
    QCOMPARE(rows(), R"({{1, "a"}})");
}

void WritingTest::setsErrorsAside() {
    configure(*workspace_, "'queries': {'T': {'errorRows': 'setAside'}}");
    QCOMPARE(send(pairs(R"({1, "a"}, {2, error "bad"})")), "");
    QCOMPARE(rows(), R"({{1, "a"}})");
    QVERIFY(rows("_errors").contains("Expression.Error: bad"));
}

void WritingTest::partitionsOnlyDivideTheWork() {
    configure(*workspace_, "'queries': {'T': {'partitions': {'by': 'range', 'column': 'k', 'count': 2}}}");
    const QString m = pairs(R"({1, "a"}, {2, "b"})");
    QCOMPARE(send(m), "");
    QCOMPARE(rows(), R"({{1, "a"}, {2, "b"}})");
    QVERIFY(errorsOf(record(m, {}, {.partitions = {"T - 1"}})).contains("loads a database"));
}

void WritingTest::measuringLeavesItAlone() {
    QCOMPARE(send(pairs(R"({1, "a"})")), "");
    QCOMPARE(errorsOf(record(pairs(R"({2, "b"})"), {}, {.scratch = true})), "");
    QCOMPARE(rows(), R"({{1, "a"}})");
}

const bool registered = registerSuite<WritingTest>();

} // namespace
} // namespace millrace::test

#include "database_writing_test.moc"
