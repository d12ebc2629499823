#include "runtime/load/history/stored_secrets.h"

#include "model/runs/redaction.h"
#include "runtime/load/history/rows.h"
#include "runtime/load/history/sealed_parameters.h"
#include "runtime/platform/permissions.h"

#include <QSaveFile>

namespace millrace::history {
namespace {

std::vector<qint64> idsIn(Connection& connection, const QString& table) {
    std::vector<qint64> ids;
    for (QSqlQuery rows = connection.execute("SELECT id FROM " + table); connection.next(rows);) {
        ids.push_back(rows.value(0).toLongLong());
    }
    return ids;
}

void redactLog(const QString& path, const Redactor& redactor) {
    QFile log(path);
    if (!log.open(QIODevice::ReadOnly)) {
        return;
    }
    const QString before = QString::fromUtf8(log.readAll());
    QStringList lines = before.split('\n');
    for (QString& line : lines) {
        line = redactor.redacted(line);
    }
    if (QSaveFile file(path); lines.join('\n') != before && file.open(QIODevice::WriteOnly)) {
        file.write(lines.join('\n').toUtf8());
        file.commit();
    }
}

void redactRun(Connection& connection, qint64 id, const QByteArray& key) {
    RunRecord run = loadRun(connection, id, nullptr, 0);
    const QByteArray sealed = run.status == Status::Succeeded ? QByteArray() : seal(run.request.parameters);
    const Redactor redactor = redactPlan(run, key);
    redact(run.error, redactor);
    std::vector<int> changed;
    for (int position = 0; position < std::ssize(run.evaluations); ++position) {
        const EvaluationRecord before = run.evaluations[position];
        redact(run.evaluations[position], redactor);
        if (run.evaluations[position] != before) {
            changed.push_back(position);
        }
    }
    storePlan(connection, id, run, sealed);
    updateRun(connection, run);
    storeEvaluations(connection, id, run.evaluations, changed);
    redactLog(QFileInfo(connection.path()).path() + QString("/logs/run-%1.log").arg(id), redactor);
}

void redactQuery(Connection& connection, qint64 id) {
    QSqlQuery row = connection.execute("SELECT query_text, failure_reason FROM queries WHERE id = ?", {id});
    if (connection.next(row)) {
        QString text = row.value(0).toString();
        QString reason = row.value(1).toString();
        redactKql(text, reason);
        connection.execute("UPDATE queries SET query_text = ?, failure_reason = ? WHERE id = ?",
                           {toSql(text), toSql(reason), id});
    }
}

} // namespace

void redactStoredSecrets(Connection& connection) {
    const QByteArray key = loadFingerprintKey(connection);
    for (const qint64 id : idsIn(connection, "runs")) {
        redactRun(connection, id, key);
    }
    removeRuns(connection, {});
    for (const qint64 id : idsIn(connection, "queries")) {
        redactQuery(connection, id);
    }
    for (const QFileInfo& log : QDir(QFileInfo(connection.path()).path() + "/logs").entryInfoList(QDir::Files)) {
        platform::restrictToOwner(log.filePath());
    }
}

} // namespace millrace::history
