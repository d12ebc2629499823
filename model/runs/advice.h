#pragma once

#include "model/runs/analysis.h"

namespace millrace {

/// What a button beside a piece of advice does.
struct Fix {
    enum class Action : std::uint8_t { SetLimit, EnableStaging, OpenStep, SplitQuery, OpenPartitions };

    Action action = Action::OpenStep;
    QString label;
    QString query;
    QString step;
    int limit = 0;

    bool operator==(const Fix&) const = default;
};

/// Something that would make the run faster, or the reason why nothing simple will.
struct Advice {
    QString kind; ///< A fixed word, for scripts.
    QString title;
    QString evidence;
    std::vector<Fix> fixes;

    bool operator==(const Advice&) const = default;
};

/// Less than a tenth of a run, or than anyone would notice, is not worth a word.
bool matters(double ms, const RunAnalysis& analysis);

Fix settingLimit(int limit);

/// In partition_advice.cpp.
void adviseOnPartitions(const RunAnalysis& analysis, std::vector<Advice>& advice);

/// From the run's own numbers. There is none while it goes.
std::vector<Advice> adviceFor(const RunAnalysis& analysis);

} // namespace millrace
