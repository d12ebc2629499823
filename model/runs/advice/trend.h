#pragma once

#include "model/runs/advice/advice.h"

/// One query over several runs.
namespace millrace {

struct TrendPoint {
    qint64 run = 0;
    double durationMs = 0; ///< From its first start to its last end, without its waits if it was one evaluation.
    qint64 rows = 0;

    bool operator==(const TrendPoint&) const = default;
};

/// The earlier runs that were asked for the same as this one, newest first, from a history's summaries.
std::vector<qint64> comparableRuns(const RunRecord& run, const std::vector<RunRecord>& summaries);

/// A point for each of the runs in which the query loaded all of its rows, in their order.
std::vector<TrendPoint> trendOf(const QString& query, const std::vector<RunPtr>& runs);

/// The queries that were much slower, or gave far fewer rows, than in any of the `earlier` runs, with the step that
/// moved. It takes three such runs to tell.
std::vector<Advice> unusualIn(const RunAnalysis& analysis, const std::vector<RunPtr>& earlier);

} // namespace millrace
