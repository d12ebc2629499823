#include "runtime/connectors/connections/encryption.h"
#include "runtime/connectors/sqlserver/database.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QScopeGuard>
#include <QTest>

namespace millrace::test {
namespace {

using connections::Encryption;

/// How queries use their connections: the snapshot, the limit, poolers and encryption.
class SessionsTest : public QObject {
    Q_OBJECT

    PostgresServer server_;
    std::optional<GivenCredential> given_;
    std::optional<TestWorkspace> workspace_;

    std::function<Answer(const Asked&)> running(const QString& sql) const;
    QString figures(const QString& table) const;
    QString twice(const QString& first, const QString& sql, const QString& second) const;
    static QString loadingTo(const QString& query, const QString& table);

private slots:
    void init();
    void partitionsReadOneSnapshot_data();
    void partitionsReadOneSnapshot();
    void aTableThatIsReadTwiceStaysAsItWas();
    void aTableThatWasEmptiedIsNotReadAsEmpty();
    void theSnapshotOutlastsAFailedOrDroppedStatement();
    void aSnapshotHidesNoLoadOfTheSameRun();
    void aLimitOfOneHolds_data();
    void aLimitOfOneHolds();
    void aPoolersOtherClientsAreLeftAlone();
    void offLoopbackItEncryptsUnlessToldOtherwise();
    void sqlServerIsToldHowToEncrypt();
};

/// A query that asks this web server has the database changed at that moment.
std::function<Answer(const Asked&)> SessionsTest::running(const QString& sql) const {
    return [this, sql](const Asked&) {
        server_.run(sql);
        return Answer{"done"};
    };
}

QString SessionsTest::figures(const QString& table) const {
    return evaluate("let ids = Lakehouse.Contents(){0}[Data]{[lakehouseId = \"Lake\"]}[Data]{[Id = \"" + table +
                        "\"]}[Data][id] in {List.Count(ids), List.Sum(ids)}",
                    m::Folding::Auto, workspace_->path());
}

/// The value of `second`, in a query that has evaluated `first` before the SQL ran.
QString SessionsTest::twice(const QString& first, const QString& sql, const QString& second) const {
    const WebServer changing(running(sql));
    return evaluate("let Db = " + server_.m() + ", t = " + server_.m("t") + " in if " + first +
                        " <> null and Binary.Length(Web.Contents(\"" + changing.url() + "\")) > 0 then " + second +
                        " else 0",
                    m::Folding::Auto);
}

QString SessionsTest::loadingTo(const QString& query, const QString& table) {
    return "shared To" + query + " = " + table + R"(; [DataDestinations = {[Definition = [Kind = "Reference", )" +
           "QueryName = \"To" + query + R"(", IsNewTarget = true], Settings = [Kind = "Automatic"]]}] shared )" + query;
}

void SessionsTest::init() {
    workspace_.emplace();
    given_.emplace(server_.source(), PostgresServer::credential());
    server_.run(
        "DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT ALL ON SCHEMA public TO PUBLIC; "
        "CREATE TABLE t AS SELECT i::int8 AS id, date '2024-01-01' + i % 90 AS day FROM generate_series(1, 20000) i; "
        "GRANT ALL ON t TO PUBLIC; ANALYZE t");
}

void SessionsTest::partitionsReadOneSnapshot_data() {
    QTest::addColumn<int>("limit");
    QTest::addColumn<bool>("pooled");
    QTest::addColumn<int>("concurrency");
    QTest::newRow("one after another") << 10 << false << 1;
    QTest::newRow("side by side") << 10 << false << 4;
    QTest::newRow("a limit of one") << 1 << false << 4;
    QTest::newRow("a pool of one") << 10 << true << 4;
}

void SessionsTest::partitionsReadOneSnapshot() {
    QFETCH(int, limit);
    QFETCH(bool, pooled);
    QFETCH(int, concurrency);
    const Pooler pooler(server_);
    const GivenCredential forPooler(pooler.source(), PostgresServer::credential());
    const WebServer moving(running("UPDATE t SET day = date '2024-01-01' + (id * 7 % 90)::int"));
    const QString folder =
        workspace_->dataflow("[Load] shared T = Table.AddColumn(" + (pooled ? pooler.m("t") : server_.m("t")) +
                             ", \"x\", each Binary.Length(Web.Contents(\"" + moving.url() + "\")), type number);");
    configure(*workspace_, QString("'connectionLimits': {'%1': %2}, ").arg(server_.source()).arg(limit) +
                               "'queries': {'T': {'partitions': {'by': 'week', 'column': 'day'}}}");
    const RunRecord record = refresh(folder, {.concurrency = concurrency}, {});
    QCOMPARE(errorsOf(record), "");
    QCOMPARE(figures("T"), "{20000, 200010000}");
    QCOMPARE(moving.asked().size(), 1U);
    QVERIFY(record.evaluations.back().details.sql.join(' ').contains(">= '2024-03-2"));
}

void SessionsTest::aTableThatIsReadTwiceStaysAsItWas() {
    QCOMPARE(twice("Table.RowCount(t)", "DELETE FROM t WHERE id > 5", "List.Sum(t[id])"), "200010000");
}

void SessionsTest::aTableThatWasEmptiedIsNotReadAsEmpty() {
    server_.run("CREATE TABLE other AS SELECT 1 AS id; CREATE VIEW v AS TABLE other");
    const QString result =
        twice("Table.RowCount(t)", "TRUNCATE other; INSERT INTO other VALUES (2)", server_.m("v") + "[id]");
    QVERIFY2(result.contains("The table other of") && result.contains("was emptied"), qPrintable(result));
}

void SessionsTest::theSnapshotOutlastsAFailedOrDroppedStatement() {
    const auto native = [](const QString& sql) { return "Value.NativeQuery(Db, \"" + sql + "\")"; };
    const QString troubles = native("SELECT generate_series(1, 3000000) AS n") + "{0}[n] + (try " +
                             native("SELECT 1 / (id - 1) AS n FROM t") + "{0}[n] otherwise 0) + Table.RowCount(" +
                             native("SELECT set_config('DateStyle', 'German', false)") + ")";
    QCOMPARE(twice(troubles, "DELETE FROM t", "{Table.RowCount(t), t{0}[day]}"), "{20000, #date(2024, 1, 2)}");
}

// The reader takes its snapshot, lets the writer go, and comes to the table only once that has been loaded.
void SessionsTest::aSnapshotHidesNoLoadOfTheSameRun() {
    server_.run("CREATE TABLE copy (id int8); CREATE TABLE go ()");
    std::atomic<bool> written = false;
    const WebServer gate([&](const Asked& asked) {
        if (asked.target == "/writer") {
            server_.await("SELECT count(*) > 0 FROM go");
        } else {
            server_.run("INSERT INTO go DEFAULT VALUES");
            written.wait(false);
        }
        return Answer{"done"};
    });
    const auto passing = [&](const QString& who) {
        return "Binary.Length(Web.Contents(\"" + gate.url(who) + "\")) > 0";
    };
    const QString folder = workspace_->dataflow(
        loadingTo("W", server_.m("copy")) + " = if " + passing("/writer") +
        " then #table(type table [id = Int64.Type], {{7}}) else null; [Load] shared R = if Table.RowCount(" +
        server_.m("t") + ") > 0 and " + passing("/reader") + " then " + server_.m("copy") + " else null;");
    const auto following = [&](const RunRecord& record) {
        if (record.evaluations.front().endMs) {
            written = true;
            written.notify_all();
        }
    };
    QCOMPARE(errorsOf(refresh(folder, {.onProgress = following}, {})), "");
    QCOMPARE(figures("R"), "{1, 7}");
}

void SessionsTest::aLimitOfOneHolds_data() {
    QTest::addColumn<bool>("throughOdbc");
    QTest::addColumn<int>("concurrency");
    QTest::newRow("one slot") << false << 1;
    QTest::newRow("many slots") << false << 8;
    QTest::newRow("ODBC") << true << 8;
}

// The server itself refuses a second connection. A driver does not wait until it has let go of the last one.
void SessionsTest::aLimitOfOneHolds() {
    QFETCH(bool, throughOdbc);
    QFETCH(int, concurrency);
    const QString role = QString("role%1%2").arg(int(throughOdbc)).arg(concurrency);
    server_.run("CREATE ROLE " + role + " LOGIN PASSWORD 'hush' CONNECTION LIMIT " + (throughOdbc ? "2" : "1"));
    const QString odbc =
        QString("driver=PostgreSQL Unicode;server=127.0.0.1;port=%1;database=postgres").arg(server_.port());
    const QString source = throughOdbc ? "odbc:" + odbc : server_.source();
    given_.emplace(source, "'user': '" + role + "', 'password': 'hush'");
    const QString db = throughOdbc ? "Odbc.DataSource(\"" + odbc + "\")" : server_.m();
    const QString t = db + R"({[Schema = "public", Item = "t"]}[Data])";
    const auto part = [&](int rest) {
        return "Value.NativeQuery(" + db + ", \"SELECT * FROM t WHERE id % 4 = " + QString::number(rest) + "\")";
    };
    QString members = "[Load] shared A = " + t + "; [Load] shared B = " + t +
                      "; [Load] shared Several = Table.Combine({" + part(0) + ", " + part(1) + ", " + part(2) + ", " +
                      part(3) + "}); [Load] shared Nested = Table.SelectRows(" + t +
                      ", each [id] > 2 or Table.RowCount(" + part(0) + ") = 5000);";
    if (!throughOdbc) {
        members += R"([BindToDefaultDestination = true, StagingDefinition = [Kind = "FastCopy", Required = true]] )"
                   "shared Fast = " +
                   t + ';' + loadingTo("Out", server_.m("copy")) + " = " + part(1) + ';';
    }
    const QString folder = workspace_->dataflow(members);
    const QString partitions = "{'partitions': {'by': 'month', 'column': 'day'}}";
    configure(*workspace_, "'connectionLimits': {'" + source + "': 1}, 'queries': {'A': " + partitions +
                               ", 'B': " + partitions + '}');
    QCOMPARE(errorsOf(refresh(folder, {.concurrency = concurrency}, {})), "");
    QVERIFY(!server_.log().contains("too many connections for role \"" + role));
    for (const char* table : {"A", "B", "Several", "Nested", throughOdbc ? "A" : "Fast"}) {
        QCOMPARE(figures(table), "{20000, 200010000}");
    }
}

void SessionsTest::aPoolersOtherClientsAreLeftAlone() {
    const Pooler pooler(server_);
    const GivenCredential forPooler(pooler.source(), PostgresServer::credential());
    const QString session = "SELECT pg_backend_pid(), md5(string_agg(setting, ' ' ORDER BY name)), "
                            "to_regclass('millrace_rows') FROM pg_settings";
    const QString before = pooler.run(session);
    const QString folder =
        workspace_->dataflow(loadingTo("T", pooler.m("copy")) + " = Table.FirstN(" + pooler.m("t") + ", 9);");
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
    configure(*workspace_, "'queries': {'T': {'upsertKeys': ['id']}}");
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
    QCOMPARE(pooler.run(session), before);
    QCOMPARE(pooler.run("INSERT INTO copy VALUES (0); SELECT count(*) FROM copy"), "10");
}

void SessionsTest::offLoopbackItEncryptsUnlessToldOtherwise() {
    if (outwardAddress().isEmpty()) {
        QSKIP("This machine has only loopback.");
    }
    const PostgresServer remote(outwardAddress());
    given_.emplace(remote.source(), PostgresServer::credential());
    const auto isEncrypted = [&] {
        return evaluate("Value.NativeQuery(" + remote.m() +
                            ", \"SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()\"){0}[ssl]",
                        m::Folding::Auto);
    };
    const auto restoring =
        qScopeGuard([] { std::ranges::for_each(std::array{"PGSSLMODE", "PGSSLROOTCERT"}, qunsetenv); });
    qputenv("PGSSLMODE", "disable");
    const QString refusal = isEncrypted();
    QVERIFY2(refusal.contains("offers no encryption") && refusal.contains("Data sources") &&
                 refusal.contains("{\"encryption\":\"optional\",\"source\":\"" + remote.source()),
             qPrintable(refusal));
    {
        const GivenCredential allowed(remote.source(), "'encryption': 'optional'");
        QCOMPARE(isEncrypted(), "false");
    }
    connections::saveEncryption({remote.source()}, Encryption::Optional);
    QCOMPARE(isEncrypted(), "false");
    connections::saveEncryption({remote.source()}, std::nullopt);
    const QString certificate = remote.offerTls();
    QCOMPARE(isEncrypted(), "true");
    connections::saveEncryption({remote.source()}, Encryption::Verified);
    QVERIFY(isEncrypted().contains("could not be verified"));
    qputenv("PGSSLROOTCERT", certificate.toUtf8());
    QCOMPARE(isEncrypted(), "true");
}

// Nothing is connected to.
void SessionsTest::sqlServerIsToldHowToEncrypt() {
    const auto settings = [](const QString& driver, const QString& server) {
        return odbcText(database::sqlserver::connectionProperties(driver, server, "sales")).section("sales;", 1);
    };
    const QString microsoft = "ODBC Driver 17 for SQL Server";
    QCOMPARE(settings(microsoft, "db.invalid"), "encrypt=yes;trustservercertificate=no");
    QCOMPARE(settings(microsoft, "127.0.0.1.invalid"), "encrypt=yes;trustservercertificate=no");
    QCOMPARE(settings(microsoft, "localhost"), "encrypt=no;trustservercertificate=yes");
    QCOMPARE(settings("FreeTDS", "db.invalid"), "encryption=require");
    connections::saveEncryption(DataSource::named("sqlserver://db.invalid/sales"), Encryption::Required);
    QCOMPARE(settings(microsoft, "db.invalid"), "encrypt=yes;trustservercertificate=yes");
}

const bool registered = registerSuite<SessionsTest>();

} // namespace
} // namespace millrace::test

#include "sessions_test.moc"
