#include "model/dataflow/address.h"
#include "runtime/connectors/database/navigator.h"
#include "runtime/connectors/postgres/database.h"
#include "runtime/connectors/sqlite/database.h"
#include "runtime/load/destinations/target.h"
#include "runtime/query/tables/rows.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/runtime/support/sqlite_file.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QTest>

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const QString& whole = text;                                                                                   \
        QVERIFY2(whole.contains(part), qPrintable(whole));                                                             \
    } while (false)

namespace millrace::test {
namespace {

/// Loads into a table, `t`, that someone else has made.
class ExistingTableTest : public QObject {
    Q_OBJECT

    PostgresServer server_;
    std::optional<GivenCredential> given_;
    std::optional<TestWorkspace> workspace_;
    bool onServer_ = true;

    QString sql(const QString& statement) const;
    Address address() const;
    QString send(const QString& m, const QString& method = {}) const;
    QString append(const LoadId& id, bool retries) const;
    static void addDatabases();

private slots:
    void init();
    void replaceKeepsAllThatBelongsToATable();
    void replaceKeepsSqlitesIndexesAndTriggers();
    void replaceChangesOnlyColumnsThatNothingUses_data() { addDatabases(); }
    void replaceChangesOnlyColumnsThatNothingUses();
    void noColumnChangesAValue_data();
    void noColumnChangesAValue();
    void theClockFitsATimestamp();
    void aTableKnowsItsLoads_data() { addDatabases(); }
    void aTableKnowsItsLoads();
    void aRetryDoesNotGuess();
    void rowsSetAsideAreCommittedWithTheOthers_data() { addDatabases(); }
    void rowsSetAsideAreCommittedWithTheOthers();
};

QString ExistingTableTest::sql(const QString& statement) const {
    return onServer_ ? server_.run(statement) : runSqlite(workspace_->path("a.db"), statement);
}

Address ExistingTableTest::address() const {
    Address place = onServer_ ? Address{.store = "postgres",
                                        .schema = "public",
                                        .database = Address::Database::PostgreSql,
                                        .server = server_.address()}
                              : Address{.store = "a.db", .database = Address::Database::Sqlite};
    place.table = "t";
    return place;
}

QString ExistingTableTest::send(const QString& m, const QString& method) const {
    const QString settings = method.isEmpty() ? R"([Kind = "Automatic"])"
                                              : R"([Kind = "Manual", UpdateMethod = [Kind = ")" + method + "\"]]";
    return errorsOf(refresh(
        workspace_->dataflow(
            R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To", IsNewTarget = true], Settings = )" +
            settings + "]}] shared T = " + m + "; shared To = " + navigationTo(address()) + ';'),
        {}, {}));
}

/// Adds a row as a refresh does, and says what came of it.
QString ExistingTableTest::append(const LoadId& id, bool retries) const {
    m::Host host = testHost(m::Folding::Auto);
    const m::ContextScope scope(host);
    const auto target = databaseTarget({onServer_ ? database::postgres::open(server_.address(), "postgres", {})
                                                  : database::sqlite::open(workspace_->path("a.db")),
                                        {.name = "t"}},
                                       {.method = UpdateMethod::Append});
    target->loadId = id;
    try {
        if (retries && target->hasLoad()) {
            return "known";
        }
    } catch (const Failure& failure) {
        return failure.message();
    }
    const m::TableRef rows = plan::makeTable(m::Schema({"k"}), std::vector<m::Row>{{m::Value(1)}});
    target->write(target->fit(*rows, {}), std::nullopt);
    target->commit();
    return "added";
}

void ExistingTableTest::addDatabases() {
    QTest::addColumn<bool>("onServer");
    QTest::newRow("PostgreSQL") << true;
    QTest::newRow("SQLite") << false;
}

void ExistingTableTest::init() {
    workspace_.emplace();
    given_.emplace(server_.source(), PostgresServer::credential());
    onServer_ = true;
    sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC");
}

void ExistingTableTest::replaceKeepsAllThatBelongsToATable() {
    sql("CREATE TABLE t (id int PRIMARY KEY, price numeric(10, 2), old text, stamp int DEFAULT 7); "
        "CREATE INDEX ON t (price); GRANT SELECT ON t TO PUBLIC; ALTER TABLE t ENABLE ROW LEVEL SECURITY; "
        "CREATE POLICY cheap ON t USING (price < 9); INSERT INTO t VALUES (0, 0)");
    const QString belongings =
        "SELECT oid, relacl, relrowsecurity, (SELECT count(*) FROM pg_index WHERE indrelid = c.oid), "
        "(SELECT count(*) FROM pg_policy), (SELECT format_type(atttypid, atttypmod) FROM pg_attribute "
        "WHERE attrelid = c.oid AND attname = 'price') FROM pg_class c WHERE relname = 't'";
    const QString before = sql(belongings);
    QCOMPARE(send(R"(#table(type table [note = text, price = number, id = number], {{"new", 1.25, 1}}))"), "");
    QCOMPARE(sql("SELECT * FROM t"), "1|1.25|7|new");
    VERIFY_CONTAINS(send("#table(type table [price = number, id = number], {{1.255, 2}})"), "numeric(10,2)");
    VERIFY_CONTAINS(send("#table(type table [price = text], {})"),
                    "'price' is Text in the query and Number in the table, where it has the type numeric(10,2); "
                    "'id' is not in the query, and is used by constraint t_pkey");
    QCOMPARE(sql("SELECT * FROM t"), "1|1.25|7|new");
    QCOMPARE(sql(belongings), before);
}

void ExistingTableTest::replaceKeepsSqlitesIndexesAndTriggers() {
    onServer_ = false;
    sql("CREATE TABLE t (id INTEGER PRIMARY KEY, Price DECIMAL(10, 2), old TEXT)");
    sql("CREATE TABLE seen (id)");
    sql("CREATE INDEX prices ON t (Price)");
    sql("CREATE TRIGGER noting AFTER INSERT ON t BEGIN INSERT INTO seen VALUES (new.id); END");
    QCOMPARE(send(R"(#table(type table [note = text, price = number, id = number], {{"new", 1.25, 4}}))"), "");
    QCOMPARE(sql("SELECT * FROM t, seen"), "4|1.25|new|4");
    QCOMPARE(sql("SELECT name FROM sqlite_schema WHERE tbl_name = 't' ORDER BY 1"), "noting\nprices\nt");
}

void ExistingTableTest::replaceChangesOnlyColumnsThatNothingUses() {
    QFETCH(bool, onServer);
    onServer_ = onServer;
    QCOMPARE(send("#table(type table [a = Int64.Type, b = Int64.Type, c = Int64.Type], {{1, 2, 3}})"), "");
    sql("CREATE INDEX by_c ON t (c)");
    QCOMPARE(send(R"(#table(type table [a = number, b = text, c = number], {{1.5, "x", 4}}))"), "");
    VERIFY_CONTAINS(send(R"(#table(type table [a = number, b = text, c = number], {{1, "y", 4.5}}))"), "'4.5'");
    VERIFY_CONTAINS(send(R"(#table(type table [a = number, b = text, c = text], {}))"), "index by_c");
    VERIFY_CONTAINS(send(R"(#table(type table [a = number], {}))"), "index by_c");
    QCOMPARE(sql("SELECT a, b, c FROM t"), "1.5|x|4");
}

void ExistingTableTest::noColumnChangesAValue_data() {
    QTest::addColumn<bool>("onServer");
    QTest::addColumn<QString>("type");
    QTest::addColumn<QString>("kept");
    QTest::addColumn<QString>("changed");
    bool onServer = true;
    const auto add = [&](const char* type, const char* kept, const char* changed) {
        QTest::addRow("%s %s", onServer ? "PostgreSQL" : "SQLite", type) << onServer << type << kept << changed;
    };
    add("real", "0.1", "16777217");
    add("float4", "16777216", "0.123456789");
    add("float8", "9007199254740992", "9007199254740993");
    add("numeric(5, -2)", "1200", "1250");
    add("numeric(3, 5)", "0.00123", "0.001234");
    add("numeric(50, 2)", "1e40", "1e-7");
    add("cents", "1.25", "1.255");
    add("money", "1.25", "1.255");
    add("timestamp(0)", "#datetime(2020, 1, 1, 1, 1, 1)", "#datetime(2020, 1, 1, 1, 1, 1.5)");
    add("timestamp", "#datetime(2020, 1, 1, 1, 1, 1.000001)", "#datetime(2020, 1, 1, 1, 1, 1.0000001)");
    add("timestamptz(2)", "#datetimezone(2020, 1, 1, 1, 1, 1.25, 2, 0)",
        "#datetimezone(2020, 1, 1, 1, 1, 1.125, 2, 0)");
    add("time(0)", "#time(1, 1, 1)", "#time(1, 1, 1.5)");
    add("interval(1)", "#duration(1, 0, 0, 0.5)", "#duration(1, 0, 0, 0.25)");
    add("interval day to minute", "#duration(1, 1, 1, 0)", "#duration(1, 1, 1, 1)");
    add("interval year", "#duration(0, 0, 0, 0)", "#duration(3, 0, 0, 0)");
    add("varchar(2)", R"("😀é")", R"("ab ")");
    add("char(2)", R"("a")", R"("ab ")");
    add("name", R"("a")", R"(Text.Repeat("a", 64))");
    add("\"char\"", R"("a")", R"("ab")");
    add("numeric(5, 1)[]", R"("{1, 2.5}")", R"("{1.25}")");
    add("real[]", R"("{0.1}")", R"("{16777217}")");
    add("timetz(0)", R"("01:02:03+02")", R"("01:02:03.5+02")");
    add("cents[]", R"("{1.25}")", R"("{1.255}")");
    onServer = false;
    add("REAL", "9007199254740992", "9007199254740993");
    add("DOUBLE", "#infinity", "#nan");
    add("DECIMAL(9, 2)", "1.25", "1.255");
    add("NUMERIC", "Decimal.From(\"12345678901234.56\")", "Decimal.From(\"0.33333333333333333333\")");
    add("STRING", R"("a7")", R"("007")");
}

void ExistingTableTest::noColumnChangesAValue() {
    QFETCH(bool, onServer);
    QFETCH(QString, type);
    QFETCH(QString, kept);
    QFETCH(QString, changed);
    sql("CREATE DOMAIN cents AS numeric(9, 2)");
    onServer_ = onServer;
    sql("CREATE TABLE t (v " + type + ')');
    QCOMPARE(send("#table({\"v\"}, {{" + kept + "}, {null}})", "Append"), "");
    const QString error = send("#table({\"v\"}, {{" + kept + "}, {" + changed + "}})", "Append");
    VERIFY_CONTAINS(error, "Row 2 has an error in the column 'v'");
    VERIFY_CONTAINS(error, "without changing it");
    QCOMPARE(sql("SELECT count(*) FROM t"), "2");
}

void ExistingTableTest::theClockFitsATimestamp() {
    QCOMPARE(send(R"(#table({"v"}, List.Transform({1..50}, each {DateTime.LocalNow()})))"), "");
    onServer_ = false;
    QCOMPARE(send(R"(#table({"v"}, {{#datetime(2020, 1, 1, 1, 1, 1.0000001)}}))"), "");
    QCOMPARE(sql("SELECT v FROM t"), "2020-01-01 01:01:01.0000001");
}

void ExistingTableTest::aTableKnowsItsLoads() {
    QFETCH(bool, onServer);
    onServer_ = onServer;
    const QDateTime now = QDateTime::currentDateTimeUtc();
    const LoadId one{QString(32, '1'), now};
    const LoadId two{QString(32, '2'), now};
    QCOMPARE(append(one, true), "added");
    QCOMPARE(append(one, true), "known");
    QCOMPARE(append(two, true), "added");
    QCOMPARE(append(one, true), "known");
    QCOMPARE(sql("SELECT count(*) FROM t"), "2");
    QCOMPARE(evaluate((onServer ? server_.m() : R"(Sqlite.Database("a.db"))") + "[Item]", m::Folding::Auto,
                      workspace_->path()),
             R"({"t"})");

    sql("WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 1000) "
        "INSERT INTO millrace_loads SELECT 't', 'other ' || i, '9000-' || i FROM r");
    QCOMPARE(append({QString(32, '3'), now}, false), "added");
    QCOMPARE(sql("SELECT count(*) FROM millrace_loads"), "1000");
    VERIFY_CONTAINS(append(one, true), "only its last 1000 loads");
}

void ExistingTableTest::aRetryDoesNotGuess() {
    sql("CREATE TABLE t (k int); CREATE ROLE clerk LOGIN PASSWORD 'hush'; GRANT INSERT ON t TO clerk");
    given_.emplace(server_.source(), "'user': 'clerk', 'password': 'hush'");
    const LoadId id{QString(32, '1'), QDateTime::currentDateTimeUtc()};
    QCOMPARE(append(id, false), "added");
    VERIFY_CONTAINS(append(id, true), "cannot tell");
    sql("GRANT CREATE ON SCHEMA public TO clerk");
    VERIFY_CONTAINS(append(id, true), "cannot tell");
    QCOMPARE(sql("SELECT count(*) FROM t"), "1");
}

void ExistingTableTest::rowsSetAsideAreCommittedWithTheOthers() {
    QFETCH(bool, onServer);
    onServer_ = onServer;
    sql("CREATE TABLE t (k int UNIQUE)");
    configure(*workspace_, "'queries': {'T': {'errorRows': 'setAside'}}");
    const QString m = R"(#table(type table [k = Int64.Type], {{1}, {error "bad"}}))";
    QCOMPARE(send(m, "Append"), "");
    VERIFY_CONTAINS(send(m, "Append").toLower(), "unique");
    QCOMPARE(sql("SELECT count(*) FROM t_errors"), "1");
}

const bool registered = registerSuite<ExistingTableTest>();

} // namespace
} // namespace millrace::test

#include "existing_table_test.moc"
