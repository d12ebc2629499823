#pragma once

#include "model/runs/run_record.h"
#include "runtime/load/history/connection.h"

#include <span>

// A run record as rows of the history's tables. The caller holds the transaction.
namespace millrace::history {

/// Adds the run's own fields, under `id` or else the next one, which it returns.
qint64 insertRun(Connection& connection, const RunRecord& run, std::optional<qint64> id, qint64 process,
                 const std::optional<QString>& identity);

/// Stores what is known of a run before it starts: its request and its setup.
void storePlan(Connection& connection, qint64 id, const RunRecord& run, const QByteArray& sealedParameters);

QByteArray loadSealedParameters(Connection& connection, qint64 run);
QByteArray loadFingerprintKey(Connection& connection);

void updateRun(Connection& connection, const RunRecord& run);

/// Adds or replaces the evaluations at these positions.
void storeEvaluations(Connection& connection, qint64 run, const std::vector<EvaluationRecord>& evaluations,
                      std::span<const int> positions);

/// Adds those of the run's samples that are not there yet.
void storeSamples(Connection& connection, qint64 run, const std::vector<Sample>& samples);

/// The run's own fields as they were last stored, whether or not its process lives.
RunRecord loadSummary(Connection& connection, qint64 id);

/// The whole run. Of `known`, which it was at `knownRevision`, only what has changed since is read again.
RunRecord loadRun(Connection& connection, qint64 id, const RunRecord* known, qint64 knownRevision);

/// Also removes the setups that no run has any more.
void removeRuns(Connection& connection, const std::vector<qint64>& ids);

} // namespace millrace::history
