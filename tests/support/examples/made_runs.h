#pragma once

#include "model/runs/analysis.h"

/// Run records written out by a test, with no refresh behind them.
namespace millrace::test {

/// An evaluation that succeeded. It waited for its dependencies until `readyMs`, and then for a slot.
EvaluationRecord ran(const QString& query, const QStringList& dependsOn, int slot, double readyMs, double startMs,
                     double endMs);

/// Gives an evaluation a further step, which follows the others and spends its time on one kind of work.
StepRecord& addStep(EvaluationRecord& evaluation, const QString& name, Work work, double ms,
                    std::optional<qint64> rows = {});

/// It ends with its last evaluation, on two cores. Its CPU samples follow from the evaluations' own CPU times.
RunRecord runOf(std::vector<EvaluationRecord> evaluations, std::optional<int> limit = {});

/// Queries of `partitions` partitions each, at a limit of 16. Each query reads the one four before it.
RunRecord partitionedRun(int queries, int partitions);

std::shared_ptr<const RunAnalysis> analysisOf(const RunRecord& run, double nowMs = 0);

} // namespace millrace::test
