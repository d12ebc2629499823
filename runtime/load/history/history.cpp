#include "runtime/load/history/history.h"

#include "model/runs/advice/trend.h"
#include "model/runs/redaction.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/history/damage.h"
#include "runtime/load/history/rows.h"
#include "runtime/load/history/schema.h"
#include "runtime/load/history/sealed_parameters.h"
#include "runtime/platform/file_identity.h"
#include "runtime/platform/permissions.h"
#include "runtime/platform/process.h"

#include <QCache>
#include <QCoreApplication>
#include <QFile>
#include <QSet>

#include <algorithm>
#include <numeric>

namespace millrace {

using history::Connection;
using history::Transaction;

namespace {

constexpr qsizetype cachedEvaluations = 400'000;

bool lives(const QVariant& process, const QVariant& identity) {
    return platform::processIdentity(process.toLongLong()) == identity.toString();
}

QSet<qint64> abandonedRuns(Connection& connection) {
    QSqlQuery rows = connection.execute("SELECT id, process, process_identity FROM runs WHERE status = 'running'");
    QSet<qint64> runs;
    while (connection.next(rows)) {
        if (!lives(rows.value(1), rows.value(2))) {
            runs.insert(rows.value(0).toLongLong());
        }
    }
    return runs;
}

void markInterrupted(RunRecord& run) {
    run.status = Status::Interrupted;
    run.durationMs = lastMoment(run);
    for (EvaluationRecord& evaluation : run.evaluations) {
        if (evaluation.status == Status::Waiting || evaluation.status == Status::Running) {
            evaluation.status = Status::Interrupted;
        }
    }
}

} // namespace

struct History::Database {
    struct Loaded {
        qint64 revision = 0;
        RunPtr run;
        RunPtr interrupted; ///< The same, once its process is known to have died.
    };

    QString workspace;
    QString path;
    std::optional<QString> identity;
    std::unique_ptr<Connection> connection;
    QCache<qint64, Loaded> loaded{cachedEvaluations};
    QHash<qint64, std::pair<qint64, RunRecord>> summaries; ///< With their revisions.
    std::optional<QString> begunIn;                        ///< The identity of the file that has this process's run.
    QByteArray sealedParameters;

    template <typename Work>
    auto despiteDamage(Work work) {
        try {
            return work();
        } catch (const history::Damaged& damage) {
            connection.reset();
            history::setAside(path, identity.value_or(QString()), damage);
        }
        return work();
    }

    /// What `work` gives, or nothing while there is no file.
    template <typename Work>
    auto ifPresent(Work work) {
        using Result = decltype(work(*connection));
        return despiteDamage([&] { return open() != nullptr ? work(*connection) : Result(); });
    }

    template <typename Work>
    void write(Work work) {
        despiteDamage([&] {
            Transaction transaction(create(), Transaction::Mode::Write);
            work(*connection);
            transaction.commit();
        });
    }

    qint64 insert(const RunRecord& run, std::optional<qint64> id) {
        std::vector<int> positions(run.evaluations.size());
        std::iota(positions.begin(), positions.end(), 0);
        const qint64 process = QCoreApplication::applicationPid();
        qint64 given = 0;
        write([&](Connection& file) {
            given = history::insertRun(file, run, id, process, platform::processIdentity(process));
            history::storePlan(file, given, run, sealedParameters);
            history::storeEvaluations(file, given, run.evaluations, positions);
            history::storeSamples(file, given, run.samples);
        });
        begunIn = identity;
        return given;
    }

    /// Null while there is no file. Follows the path, since a user may delete `.millrace` under an open window.
    Connection* open() {
        const std::optional<QString> current = platform::fileIdentity(path);
        if (current != identity) {
            connection.reset();
            loaded.clear();
            summaries.clear();
            identity = current;
        }
        if (identity && !connection) {
            for (const QString& file : {privatePath(workspace), path, path + "-wal", path + "-shm"}) {
                platform::restrictToOwner(file);
            }
            auto opened = std::make_unique<Connection>(path);
            history::upgradeSchema(*opened);
            // In WAL mode this skips the flush of each commit; a power cut can lose the last ones but damages nothing.
            opened->execute("PRAGMA synchronous = NORMAL");
            connection = std::move(opened);
        }
        return connection.get();
    }

    Connection& openExisting() {
        if (open() == nullptr) {
            throw Failure("The run history has been removed.", {.file = path});
        }
        return *connection;
    }

    Connection& create() {
        if (open() == nullptr) {
            privateFolder(workspace);
            history::createHistoryFile(path);
        }
        return openExisting();
    }

    RunPtr load(qint64 id, qint64 revision, bool abandoned) {
        Loaded entry = loaded.contains(id) ? *loaded[id] : Loaded();
        if (!entry.run || entry.revision != revision) {
            entry = {revision,
                     std::make_shared<RunRecord>(history::loadRun(*connection, id, entry.run.get(), entry.revision))};
        }
        if (abandoned && entry.run->status == Status::Running && !entry.interrupted) {
            auto copy = std::make_shared<RunRecord>(*entry.run);
            markInterrupted(*copy);
            entry.interrupted = copy;
        }
        loaded.insert(id, new Loaded(entry),
                      std::min(std::ssize(entry.run->evaluations) + 1, std::ptrdiff_t(cachedEvaluations)));
        return entry.interrupted ? entry.interrupted : entry.run;
    }

    RunRecord summarize(qint64 id, qint64 revision, bool abandoned) {
        auto& [knownRevision, summary] = summaries[id];
        if (summary.id != id || knownRevision != revision) {
            summary = history::loadSummary(*connection, id);
            knownRevision = revision;
        }
        if (abandoned && summary.status == Status::Running) {
            summary.status = Status::Interrupted;
            summary.durationMs = load(id, revision, true)->durationMs;
        }
        return summary;
    }

    /// Gives what `read` makes of each run that the clauses choose.
    template <typename Result>
    std::vector<Result> select(Result (Database::*read)(qint64, qint64, bool), const QString& clauses,
                               const QVariantList& values) {
        return ifPresent([&](Connection& file) {
            // Before reading: a run that ends well and exits between the two steps must not look abandoned.
            const QSet<qint64> abandoned = abandonedRuns(file);
            const Transaction snapshot(file, Transaction::Mode::Read);
            QSqlQuery rows = file.execute("SELECT id, revision FROM runs " + clauses, values);
            std::vector<Result> runs;
            while (file.next(rows)) {
                const qint64 id = rows.value(0).toLongLong();
                runs.push_back((this->*read)(id, rows.value(1).toLongLong(), abandoned.contains(id)));
            }
            return runs;
        });
    }
};

History::History(const QString& workspace) : database_(std::make_unique<Database>()) {
    database_->workspace = workspace;
    database_->path = privatePath(workspace, "history.sqlite");
}

History::~History() = default;

qint64 History::begin(const RunRecord& run, const Parameters& given) {
    database_->sealedParameters = given == run.request.parameters ? QByteArray() : history::seal(given);
    return database_->insert(run, std::nullopt);
}

QByteArray History::fingerprintKey() {
    return database_->despiteDamage([this] { return history::loadFingerprintKey(database_->create()); });
}

History::Parameters History::parametersForRetry(const RunRecord& run, const Parameters& given) {
    Parameters values = history::unseal(database_->ifPresent(
        [&](Connection& connection) { return history::loadSealedParameters(connection, run.id); }));
    if (values.empty()) {
        values = run.request.parameters;
    }
    std::erase_if(values, [&](const auto& value) {
        return std::ranges::count(given, value.first, &Parameters::value_type::first) > 0;
    });
    QStringList missing;
    for (const auto& [name, value] : values) {
        if (isFingerprint(value)) {
            missing << "--set " + (name.contains(' ') ? '"' + name + "=VALUE\"" : name + "=VALUE");
        }
    }
    if (!missing.isEmpty()) {
        throw Failure(QString("Run %1 was given values that are not kept for this user. Give them again: --retry %1 ")
                          .arg(run.id) +
                      missing.join(' '));
    }
    std::ranges::copy(given, std::back_inserter(values));
    return values;
}

void History::update(const RunRecord& run, std::span<const int> changed) {
    Database& database = *database_;
    database.despiteDamage([&] {
        const std::optional<QString>& begunIn = database.begunIn;
        if (begunIn && platform::fileIdentity(database.path) != begunIn &&
            history::wasSetAside(database.path, *begunIn)) {
            database.insert(run, run.id);
        }
        // Otherwise it stays with the file that the run began in: in a replacement, its id may be another run's.
        Connection& connection = database.connection ? *database.connection : database.openExisting();
        Transaction transaction(connection, Transaction::Mode::Write);
        history::updateRun(connection, run);
        history::storeEvaluations(connection, run.id, run.evaluations, changed);
        history::storeSamples(connection, run.id, run.samples);
        transaction.commit();
    });
}

std::vector<RunRecord> History::summaries(const QString& dataflow) {
    if (dataflow.isEmpty()) {
        return database_->select(&Database::summarize, "ORDER BY id DESC", {});
    }
    return database_->select(&Database::summarize, "WHERE dataflow = ? ORDER BY id DESC", {dataflow});
}

RunPtr History::run(qint64 id) {
    const std::vector<RunPtr> found = database_->select(&Database::load, "WHERE id = ?", {id});
    return found.empty() ? nullptr : found.front();
}

RunPtr History::existingRun(qint64 id) {
    RunPtr found = run(id);
    if (!found) {
        throw Failure(QString("There is no run %1 in this workspace's history.").arg(id),
                      {.file = database_->workspace});
    }
    return found;
}

std::vector<RunPtr> History::runsBefore(const RunRecord& later) {
    constexpr size_t mostEvaluations = 20'000;
    std::vector<RunPtr> runs;
    size_t evaluations = later.evaluations.size();
    for (const qint64 id : comparableRuns(later, summaries(later.dataflow))) {
        if (const RunPtr found = evaluations < mostEvaluations ? run(id) : nullptr) {
            evaluations += found->evaluations.size();
            runs.push_back(found);
        }
    }
    return runs;
}

void History::prune(const QString& dataflow, int kept) {
    database_->ifPresent([&](Connection& connection) {
        std::vector<qint64> old;
        for (QSqlQuery rows =
                 connection.execute("SELECT id FROM runs WHERE dataflow = ? ORDER BY id DESC LIMIT -1 OFFSET ?",
                                    {history::toSql(dataflow), kept});
             connection.next(rows);) {
            old.push_back(rows.value(0).toLongLong());
        }
        if (old.empty()) {
            return;
        }
        Transaction transaction(connection, Transaction::Mode::Write);
        history::removeRuns(connection, old);
        transaction.commit();
        for (const qint64 id : old) {
            QFile::remove(runLogPath(database_->workspace, id));
            QDir(failedRowsFolder(database_->workspace, id)).removeRecursively();
        }
    });
}

std::vector<Trial> History::trials(const QString& dataflow) {
    return database_->ifPresent([&](Connection& connection) {
        QSqlQuery rows = connection.execute(
            "SELECT concurrency_limit, duration_ms, cpu_ms FROM trials WHERE dataflow = ? ORDER BY 1", {dataflow});
        std::vector<Trial> found;
        while (connection.next(rows)) {
            found.push_back({rows.value(0).toInt(), rows.value(1).toDouble(), rows.value(2).toDouble()});
        }
        return found;
    });
}

void History::setTrials(const QString& dataflow, const std::vector<Trial>& trials) {
    database_->write([&](Connection& connection) {
        connection.execute("DELETE FROM trials WHERE dataflow = ?", {dataflow});
        for (const auto& [limit, durationMs, cpuMs] : trials) {
            connection.execute("INSERT INTO trials VALUES (?, ?, ?, ?)", {dataflow, limit, durationMs, cpuMs});
        }
    });
}

QHash<QString, double> History::lastDurations(const QString& dataflow) {
    // A query in partitions took from the first one's start to the last one's end, and succeeded if none fell short.
    constexpr auto sql = R"(
        SELECT query_name, max(end_ms) - min(start_ms) AS took
        FROM evaluations
        WHERE run IN (SELECT id FROM runs WHERE dataflow = ? ORDER BY id DESC LIMIT 20) AND status <> 'unchanged'
        GROUP BY run, query_name
        HAVING min(status = 'succeeded') AND took IS NOT NULL
        ORDER BY run)";
    return database_->ifPresent([&](Connection& connection) {
        QHash<QString, double> durations;
        for (QSqlQuery rows = connection.execute(sql, {history::toSql(dataflow)}); connection.next(rows);) {
            durations.insert(rows.value(0).toString(), rows.value(1).toDouble());
        }
        return durations;
    });
}

void History::rename(const QString& dataflow, const QString& name) {
    database_->ifPresent([&](Connection& connection) {
        connection.execute("UPDATE runs SET dataflow = ?, revision = revision + 1 WHERE dataflow = ?",
                           {name, dataflow});
        connection.execute("UPDATE trials SET dataflow = ? WHERE dataflow = ?", {name, dataflow});
    });
}

std::optional<qint64> History::processOf(qint64 id) {
    return database_->ifPresent([&](Connection& connection) {
        QSqlQuery row =
            connection.execute("SELECT process, process_identity FROM runs WHERE id = ? AND status = 'running'", {id});
        const bool found = connection.next(row) && lives(row.value(0), row.value(1));
        return found ? std::optional(row.value(0).toLongLong()) : std::nullopt;
    });
}

void History::addQuery(const QueryRecord& query) {
    constexpr int kept = 10'000;
    QString text = query.text;
    QString failureReason = query.failureReason;
    redactKql(text, failureReason);
    database_->write([&](Connection& connection) {
        connection.execute("INSERT INTO queries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                           {query.database, history::toSql(text), query.startedOn, query.duration, query.state,
                            history::toSql(failureReason), query.rows});
        connection.execute("DELETE FROM queries WHERE id <= last_insert_rowid() - ?", {kept});
    });
}

std::vector<QueryRecord> History::queries(const QString& database) {
    return database_->ifPresent([&](Connection& connection) {
        QSqlQuery rows = connection.execute("SELECT query_text, started_on, duration, state, failure_reason, row_count "
                                            "FROM queries WHERE database_name = ? ORDER BY id",
                                            {database});
        std::vector<QueryRecord> queries;
        while (connection.next(rows)) {
            queries.push_back({database, rows.value(0).toString(), rows.value(1).toLongLong(),
                               rows.value(2).toLongLong(), rows.value(3).toString(), rows.value(4).toString(),
                               rows.value(5).toLongLong()});
        }
        return queries;
    });
}

} // namespace millrace
