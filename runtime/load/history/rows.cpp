#include "runtime/load/history/rows.h"

#include "model/runs/run_json.h"
#include "runtime/load/history/damage.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>

namespace millrace::history {
namespace {

template <typename Enum>
Enum known(std::optional<Enum> value) {
    if (!value) {
        throw Damaged("it holds a word that Millrace does not know", {});
    }
    return *value;
}

QJsonValue momentToJson(Moment moment) {
    return moment ? QJsonValue(*moment) : QJsonValue();
}

Moment momentFromJson(const QJsonValue& json) {
    return json.isDouble() ? Moment(json.toDouble()) : std::nullopt;
}

QString textOf(const QJsonArray& array) {
    return QString::fromUtf8(QJsonDocument(array).toJson(QJsonDocument::Compact));
}

QString textOf(const QJsonObject& object) {
    return QString::fromUtf8(QJsonDocument(object).toJson(QJsonDocument::Compact));
}

QJsonDocument jsonIn(const QVariant& column) {
    QJsonDocument json = QJsonDocument::fromJson(column.toByteArray());
    if (json.isNull() && !column.isNull()) {
        throw Damaged("it holds JSON that cannot be read", {});
    }
    return json;
}

QJsonObject objectIn(const QVariant& column) {
    return jsonIn(column).object();
}

QJsonArray arrayIn(const QVariant& column) {
    return jsonIn(column).array();
}

QString textOf(const std::vector<Wait>& waits) {
    QJsonArray array;
    for (const Wait& wait : waits) {
        array.append(QJsonArray{toString(wait.cause), wait.on, wait.startMs, momentToJson(wait.endMs)});
    }
    return textOf(array);
}

std::vector<Wait> waitsIn(const QVariant& column) {
    std::vector<Wait> waits;
    for (const QJsonValue wait : arrayIn(column)) {
        waits.push_back({known(waitCauseFromString(wait[0].toString())), wait[1].toString(), wait[2].toDouble(),
                         momentFromJson(wait[3])});
    }
    return waits;
}

QString textOf(const std::vector<Phase>& phases) {
    QJsonArray array;
    for (const Phase& phase : phases) {
        array.append(QJsonArray{phase.name, phase.startMs, momentToJson(phase.endMs)});
    }
    return textOf(array);
}

std::vector<Phase> phasesIn(const QVariant& column) {
    std::vector<Phase> phases;
    for (const QJsonValue phase : arrayIn(column)) {
        phases.push_back({phase[0].toString(), phase[1].toDouble(), momentFromJson(phase[2])});
    }
    return phases;
}

QStringList namesIn(const QVariant& column) {
    QStringList names;
    for (const QJsonValue name : arrayIn(column)) {
        names << name.toString();
    }
    return names;
}

QVariantList valuesOf(const RunRecord& run) {
    return {toSql(run.dataflow),         toSql(run.startedAt.toUTC().toString(Qt::ISODateWithMs)),
            toString(run.status),        toString(run.trigger),
            toSql(run.durationMs),       toSql(run.cpuMs),
            toSql(run.concurrencyLimit), toSql(run.error)};
}

QVariantList valuesOf(const EvaluationRecord& evaluation) {
    return {toSql(evaluation.query),     toSql(evaluation.partition),
            toString(evaluation.status), textOf(QJsonArray::fromStringList(evaluation.dependsOn)),
            textOf(evaluation.waits),    evaluation.engine ? QVariant(toString(*evaluation.engine)) : QVariant(),
            toSql(evaluation.slot),      toSql(evaluation.readyMs),
            toSql(evaluation.startMs),   toSql(evaluation.endMs),
            textOf(evaluation.phases),   evaluation.rowsWritten,
            evaluation.bytesWritten,     toSql(evaluation.error),
            evaluation.rowsSetAside,     textOf(toJson(evaluation.details))};
}

// Both lists are in the order of valuesOf.
QString runColumns() {
    return "dataflow, started_at, status, started_by, duration_ms, cpu_ms, concurrency_limit, error";
}

QString evaluationColumns() {
    return "query_name, partition_name, status, depends_on, waits, engine, slot, ready_ms, start_ms, end_ms, phases, "
           "rows_written, bytes_written, error, rows_set_aside, details";
}

EvaluationRecord evaluationIn(const QSqlQuery& row) {
    return {.query = row.value(0).toString(),
            .partition = fromSql<QString>(row.value(1)),
            .status = known(statusFromString(row.value(2).toString())),
            .dependsOn = namesIn(row.value(3)),
            .waits = waitsIn(row.value(4)),
            .engine = row.isNull(5) ? std::nullopt : std::optional(known(engineFromString(row.value(5).toString()))),
            .slot = fromSql<int>(row.value(6)),
            .readyMs = fromSql<double>(row.value(7)),
            .startMs = fromSql<double>(row.value(8)),
            .endMs = fromSql<double>(row.value(9)),
            .phases = phasesIn(row.value(10)),
            .rowsWritten = row.value(11).toLongLong(),
            .bytesWritten = row.value(12).toLongLong(),
            .error = fromSql<QString>(row.value(13)),
            .rowsSetAside = row.value(14).toLongLong(),
            .details = detailsFromJson(objectIn(row.value(15)))};
}

void loadEvaluations(Connection& connection, RunRecord& run, qint64 afterRevision) {
    QSqlQuery rows = connection.execute("SELECT " + evaluationColumns() +
                                            ", position FROM evaluations WHERE run = ? AND revision > ?",
                                        {run.id, afterRevision});
    while (connection.next(rows)) {
        const size_t position = rows.value(16).toUInt();
        if (constexpr size_t mostEvaluations = 1'000'000; position >= mostEvaluations) {
            throw Damaged("it holds an evaluation at a position that no run has", {});
        }
        run.evaluations.resize(std::max(run.evaluations.size(), position + 1));
        run.evaluations[position] = evaluationIn(rows);
    }
}

void loadSamples(Connection& connection, RunRecord& run) {
    QSqlQuery rows = connection.execute("SELECT at_ms, cpu_ms, memory_bytes, other_cpu_ms FROM samples WHERE run = ? "
                                        "AND position >= ? ORDER BY position",
                                        {run.id, qint64(run.samples.size())});
    while (connection.next(rows)) {
        run.samples.push_back(
            {rows.value(0).toDouble(), rows.value(1).toDouble(), rows.value(2).toLongLong(), rows.value(3).toDouble()});
    }
}

RunSetup loadSetup(Connection& connection, qint64 run) {
    QSqlQuery row =
        connection.execute("SELECT setup FROM setups WHERE hash = (SELECT setup FROM runs WHERE id = ?)", {run});
    return connection.next(row) ? setupFromJson(objectIn(row.value(0))) : RunSetup();
}

QString storeSetup(Connection& connection, const RunSetup& setup) {
    const QString text = textOf(toJson(setup));
    const QString hash =
        QString::fromLatin1(QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha256).toHex());
    connection.execute("INSERT OR IGNORE INTO setups VALUES (?, ?)", {hash, text});
    return hash;
}

[[noreturn]] void failAsUnknown(const Connection& connection, qint64 run) {
    throw Failure(QString("There is no run %1 in the history.").arg(run), {.file = connection.path()});
}

} // namespace

qint64 insertRun(Connection& connection, const RunRecord& run, std::optional<qint64> id, qint64 process,
                 const std::optional<QString>& identity) {
    const QString sql = "INSERT INTO runs (" + runColumns() +
                        ", id, process, process_identity, cores, engine_turns) "
                        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    const QVariantList fixed{toSql(id), process, toSql(identity), run.cores, run.engineTurns};
    return connection.execute(sql, valuesOf(run) + fixed).lastInsertId().toLongLong();
}

void storePlan(Connection& connection, qint64 id, const RunRecord& run, const QByteArray& sealedParameters) {
    connection.execute("UPDATE runs SET request = ?, setup = ?, sealed_parameters = ? WHERE id = ?",
                       {textOf(toJson(run.request)), storeSetup(connection, run.setup), sealedParameters, id});
}

QByteArray loadSealedParameters(Connection& connection, qint64 run) {
    QSqlQuery row = connection.execute("SELECT sealed_parameters FROM runs WHERE id = ?", {run});
    return connection.next(row) ? row.value(0).toByteArray() : QByteArray();
}

QByteArray loadFingerprintKey(Connection& connection) {
    QSqlQuery row = connection.execute("SELECT bytes FROM fingerprint_key");
    if (!connection.next(row)) {
        throw Damaged("it has lost its key", connection.path());
    }
    return row.value(0).toByteArray();
}

void updateRun(Connection& connection, const RunRecord& run) {
    const QString sql =
        "UPDATE runs SET revision = revision + 1, (" + runColumns() + ") = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?";
    if (connection.execute(sql, valuesOf(run) << run.id).numRowsAffected() != 1) {
        failAsUnknown(connection, run.id);
    }
    if (run.status == Status::Succeeded) {
        connection.execute("UPDATE runs SET sealed_parameters = NULL WHERE id = ?", {run.id});
    }
}

void storeEvaluations(Connection& connection, qint64 run, const std::vector<EvaluationRecord>& evaluations,
                      std::span<const int> positions) {
    QSqlQuery statement =
        connection.prepare("REPLACE INTO evaluations (" + evaluationColumns() +
                           ", run, position, revision) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                           "(SELECT revision FROM runs WHERE id = ?))");
    for (const int position : positions) {
        connection.execute(statement, valuesOf(evaluations.at(position)) << run << position << run);
    }
}

void storeSamples(Connection& connection, qint64 run, const std::vector<Sample>& samples) {
    QSqlQuery stored = connection.execute("SELECT max(position) + 1 FROM samples WHERE run = ?", {run});
    QSqlQuery statement = connection.prepare("INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?)");
    for (qint64 next = connection.next(stored) ? stored.value(0).toLongLong() : 0; next < std::ssize(samples); ++next) {
        const auto& [atMs, cpuMs, memoryBytes, otherCpuMs] = samples[next];
        connection.execute(statement, {run, next, atMs, cpuMs, memoryBytes, otherCpuMs});
    }
}

RunRecord loadSummary(Connection& connection, qint64 id) {
    QSqlQuery row =
        connection.execute("SELECT " + runColumns() + ", cores, engine_turns, request FROM runs WHERE id = ?", {id});
    if (!connection.next(row)) {
        throw Damaged("it lists a run that it does not have", connection.path());
    }
    return {.id = id,
            .dataflow = row.value(0).toString(),
            .startedAt = QDateTime::fromString(row.value(1).toString(), Qt::ISODateWithMs),
            .status = known(statusFromString(row.value(2).toString())),
            .trigger = known(triggerFromString(row.value(3).toString())),
            .durationMs = fromSql<double>(row.value(4)),
            .cpuMs = fromSql<double>(row.value(5)),
            .concurrencyLimit = fromSql<int>(row.value(6)),
            .error = fromSql<QString>(row.value(7)),
            .cores = row.value(8).toInt(),
            .engineTurns = row.value(9).toInt(),
            .request = requestFromJson(objectIn(row.value(10)))};
}

RunRecord loadRun(Connection& connection, qint64 id, const RunRecord* known, qint64 knownRevision) {
    RunRecord run = loadSummary(connection, id);
    run.setup = known != nullptr ? known->setup : loadSetup(connection, id);
    if (known != nullptr) {
        run.evaluations = known->evaluations;
        run.samples = known->samples;
    }
    loadEvaluations(connection, run, known != nullptr ? knownRevision : -1);
    loadSamples(connection, run);
    return run;
}

void removeRuns(Connection& connection, const std::vector<qint64>& ids) {
    for (const qint64 id : ids) {
        connection.execute("DELETE FROM evaluations WHERE run = ?", {id});
        connection.execute("DELETE FROM samples WHERE run = ?", {id});
        connection.execute("DELETE FROM runs WHERE id = ?", {id});
    }
    connection.execute("DELETE FROM setups WHERE hash NOT IN (SELECT setup FROM runs WHERE setup IS NOT NULL)");
}

} // namespace millrace::history
