#pragma once

#include "model/runs/analysis.h"

namespace millrace {

/// One query in one run, over all of its partitions.
struct QueryOutcome {
    Status status = Status::Succeeded;
    Moment durationMs; ///< From its first start to its last end.
    double cpuMs = 0;
    qint64 rows = 0;
};

QueryOutcome outcomeOf(const RunAnalysis& analysis, const QString& query);

/// What differs between two runs.
struct Comparison {
    struct Query {
        QString name;
        std::optional<QueryOutcome> before; ///< Empty if it was no part of that run.
        std::optional<QueryOutcome> after;

        double changeMs() const;
    };

    /// One whose time or rows differ.
    struct Step {
        QString query;
        QString name;
        std::optional<StepRecord> before;
        std::optional<StepRecord> after;

        double changeMs() const;
    };

    struct Setting {
        QString query; ///< Empty for one of the run as a whole.
        QString name;
        QString before;
        QString after;

        bool operator==(const Setting&) const = default;
    };

    /// The lines of a query's M that went, each after "- ", and those that came, each after "+ ".
    struct Edit {
        QString query;
        QStringList lines;

        bool operator==(const Edit&) const = default;
    };

    std::vector<Query> queries; ///< The greatest change first.
    std::vector<Step> steps;    ///< Likewise.
    std::vector<Setting> settings;
    std::vector<Edit> edits;
};

Comparison compare(const RunAnalysis& before, const RunAnalysis& after);

/// "+1.2 s (+30%)", "−300 ms (−8%)" or "no change".
QString changeText(double beforeMs, double afterMs);

} // namespace millrace
