#include "runtime/load/history/schema.h"

#include "runtime/load/history/damage.h"
#include "runtime/load/history/stored_secrets.h"
#include "runtime/platform/permissions.h"

#include <QFile>
#include <QLockFile>
#include <QScopeGuard>
#include <QUuid>

#include <array>
#include <span>

namespace millrace::history {
namespace {

// AUTOINCREMENT never hands out an id twice, so an id can name the run's log. `revision` counts a run's updates.
// `request` is a JSON object.
constexpr auto runsTable = R"(
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        revision INTEGER NOT NULL DEFAULT 0,
        process INTEGER NOT NULL,
        process_identity TEXT,
        dataflow TEXT NOT NULL,
        started_at TEXT NOT NULL,
        status TEXT NOT NULL,
        started_by TEXT NOT NULL,
        duration_ms REAL,
        cpu_ms REAL,
        concurrency_limit INTEGER,
        error TEXT,
        cores INTEGER NOT NULL DEFAULT 0,
        engine_turns INTEGER NOT NULL DEFAULT 0,
        request TEXT,
        setup TEXT REFERENCES setups (hash)))";

// `depends_on`, `waits` and `phases` are JSON arrays, and `details` is an object.
// An evaluation has the revision of its run at which it last changed.
constexpr auto evaluationsTable = R"(
    CREATE TABLE evaluations (
        run INTEGER NOT NULL REFERENCES runs (id),
        position INTEGER NOT NULL,
        query_name TEXT NOT NULL,
        partition_name TEXT,
        status TEXT NOT NULL,
        depends_on TEXT NOT NULL,
        waits TEXT NOT NULL,
        engine TEXT,
        slot INTEGER,
        ready_ms REAL,
        start_ms REAL,
        end_ms REAL,
        phases TEXT NOT NULL,
        rows_written INTEGER NOT NULL,
        bytes_written INTEGER NOT NULL,
        error TEXT,
        rows_set_aside INTEGER NOT NULL,
        details TEXT,
        revision INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (run, position)))";

// The schema of the first release, which is the oldest that exists.
constexpr int firstVersion = 3;
constexpr std::array firstSchema{
    runsTable,
    evaluationsTable,
    "CREATE INDEX runs_by_dataflow ON runs (dataflow, id)",
    "CREATE INDEX runs_by_status ON runs (status)",
    // A setup is a JSON object that runs share. It goes by the hash of its text.
    "CREATE TABLE setups (hash TEXT PRIMARY KEY, setup TEXT NOT NULL)",
    R"(CREATE TABLE samples (
        run INTEGER NOT NULL REFERENCES runs (id),
        position INTEGER NOT NULL,
        at_ms REAL NOT NULL,
        cpu_ms REAL NOT NULL,
        memory_bytes INTEGER NOT NULL,
        PRIMARY KEY (run, position)) WITHOUT ROWID)",
    R"(CREATE TABLE trials (
        dataflow TEXT NOT NULL,
        concurrency_limit INTEGER NOT NULL,
        duration_ms REAL NOT NULL,
        cpu_ms REAL NOT NULL))",
    // Both times are in ticks of 100 ns, and `started_on` counts from the year 1.
    R"(CREATE TABLE queries (
        id INTEGER PRIMARY KEY,
        database_name TEXT NOT NULL,
        query_text TEXT NOT NULL,
        started_on INTEGER NOT NULL,
        duration INTEGER NOT NULL,
        state TEXT NOT NULL,
        failure_reason TEXT NOT NULL,
        row_count INTEGER NOT NULL))",

};

// Runs and queries are redacted. Until a run succeeds, `sealed_parameters` has the values that it was given.
constexpr std::array stepsToVersion4{
    "ALTER TABLE runs ADD sealed_parameters BLOB",
    "ALTER TABLE samples ADD other_cpu_ms REAL NOT NULL DEFAULT 0",
    "CREATE TABLE fingerprint_key (bytes BLOB NOT NULL)",
    "INSERT INTO fingerprint_key VALUES (randomblob(32))",
    "PRAGMA user_version = 4",
};

void execute(Connection& connection, std::span<const char* const> statements) {
    for (const char* statement : statements) {
        connection.execute(statement);
    }
}

int versionOf(Connection& connection) {
    QSqlQuery statement = connection.execute("PRAGMA user_version");
    return connection.next(statement) ? statement.value(0).toInt() : 0;
}

qint64 lastLoggedRun(const QString& path) {
    qint64 last = 0;
    for (const QString& log : QDir(QFileInfo(path).path() + "/logs").entryList({"run-*.log"})) {
        last = std::max(last, log.section('-', 1).section('.', 0, 0).toLongLong());
    }
    return last;
}

void upgrade(Connection& connection) {
    connection.execute("PRAGMA secure_delete = ON");
    Transaction transaction(connection, Transaction::Mode::Write);
    if (versionOf(connection) != firstVersion) {
        return; // Another process has been first.
    }
    execute(connection, stepsToVersion4);
    redactStoredSecrets(connection);
    transaction.commit();
    // The free pages and the write-ahead log still have what was there before.
    connection.execute("VACUUM");
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)");
}

void writeSchema(const QString& path) {
    Connection connection(path);
    Transaction transaction(connection, Transaction::Mode::Write);
    execute(connection, firstSchema);
    execute(connection, stepsToVersion4);
    connection.execute("INSERT INTO sqlite_sequence VALUES ('runs', ?)", {lastLoggedRun(path)});
    transaction.commit();
    connection.execute("PRAGMA journal_mode = WAL");
}

} // namespace

void createHistoryFile(const QString& path) {
    // The lock keeps other creators out. Readers take none, so the file is made under another name and then renamed.
    QLockFile lock(path + ".lock");
    if (!lock.lock()) {
        throw Failure("Cannot create the run history: its folder cannot be written to.", {.file = path});
    }
    if (QFile::exists(path)) {
        return;
    }
    const QString draftPath = path + '.' + QUuid::createUuid().toString(QUuid::Id128);
    const auto removeDraft = qScopeGuard([&] { QFile::remove(draftPath); });
    writeSchema(draftPath);
    platform::restrictToOwner(draftPath);
    QFile draft(draftPath);
    if (!draft.rename(path)) {
        throw Failure("Cannot create the run history: " + draft.errorString(), {.file = path});
    }
}

void upgradeSchema(Connection& connection) {
    if (versionOf(connection) == firstVersion) {
        upgrade(connection);
    }
    const int version = versionOf(connection);
    if (version > schemaVersion) {
        throw Failure(QString("This run history was written by a newer Millrace: it has schema version %1, and this "
                              "release knows version %2. Update Millrace to use it.")
                          .arg(version)
                          .arg(schemaVersion),
                      {.file = connection.path()});
    }
    if (version != schemaVersion) {
        throw Damaged("it is not a run history", connection.path());
    }
}

} // namespace millrace::history
