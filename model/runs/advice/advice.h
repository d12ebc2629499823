#pragma once

#include "model/runs/analysis.h"

namespace millrace {

class WhatIf;

/// What a button beside a piece of advice does.
struct Fix {
    enum class Action : std::uint8_t {
        OpenStep,
        OpenPartitions,
        SetLimit,
        SetConnectionLimit,
        SetRequestsAtOnce,
        EnableStaging,
        MergeLookup,
        MoveFilter,
        PartitionByRanges,
    };

    Action action = Action::OpenStep;
    QString label;
    QString query;
    QString step;
    int number = 0;
    QString subject; ///< A source, or a column.

    /// Whether it changes the dataflow, and so can be tried.
    bool edits() const { return action >= Action::SetLimit; }

    bool operator==(const Fix&) const = default;
};

/// Something that would make the run faster, or the reason why nothing simple will.
struct Advice {
    QString kind; ///< A fixed word, for scripts.
    QString title;
    QString evidence;
    std::vector<Fix> fixes;
    double gainMs = 0; ///< By how much the run is expected to get shorter. 0 for what only explains.

    /// What it is about, where that is a query, a step or a source.
    QString query;
    QString step;
    QString source;

    bool operator==(const Advice&) const = default;
};

/// From the run's own numbers, the greatest gain first. Before that come its warnings, and what is unusual beside the
/// `earlier` runs. There is none while it goes.
std::vector<Advice> adviceFor(const RunAnalysis& analysis, const std::vector<RunPtr>& earlier = {});

// For the files that write advice.

/// Less than a tenth of a run, or than anyone would notice, is not worth a word.
bool matters(double ms, const RunAnalysis& analysis);

/// "about 1.2 s of 3.0 s".
QString gainText(double gainMs, const RunAnalysis& analysis);

Fix settingLimit(int limit);

/// In step_advice.cpp, source_advice.cpp and partition_advice.cpp. The first must come first: a source whose wait it
/// has a remedy for needs no more words.
void adviseOnSteps(const RunAnalysis& analysis, const WhatIf& whatIf, std::vector<Advice>& advice);
void adviseOnSources(const RunAnalysis& analysis, const WhatIf& whatIf, std::vector<Advice>& advice);
void explainPartitions(const RunAnalysis& analysis, std::vector<Advice>& advice);

} // namespace millrace
