#include "model/runs/profile.h"

#include <algorithm>
#include <numeric>

namespace millrace {

QString toString(Work work) {
    constexpr std::array words{"source", "delay", "transform", "write", "commit"};
    return words.at(size_t(work));
}

Spent& Spent::operator+=(const Spent& other) {
    std::ranges::transform(ms, other.ms, ms.begin(), std::plus());
    return *this;
}

double Spent::total() const {
    return std::accumulate(ms.begin(), ms.end(), 0.0);
}

Work Spent::most() const {
    return Work(std::ranges::max_element(ms) - ms.begin());
}

StepRecord added(StepRecord step, const StepRecord& more) {
    step.spent += more.spent;
    step.rows = more.rows ? step.rows.value_or(0) + *more.rows : step.rows;
    step.folded = step.folded || more.folded;
    step.fused = step.fused || more.fused;
    step.calls += more.calls;
    step.waitMs += more.waitMs;
    step.requests += more.requests;
    return step;
}

SourceRecord added(SourceRecord source, const SourceRecord& more) {
    source.name = more.name;
    source.connectionLimit = more.connectionLimit;
    source.isFiles = more.isFiles;
    source.requests += more.requests;
    source.bytes += more.bytes;
    source.waitMs += more.waitMs;
    source.retries += more.retries;
    return source;
}

const StepRecord* findStep(const std::vector<StepRecord>& steps, const QString& query, const QString& name) {
    const auto found =
        std::ranges::find_if(steps, [&](const StepRecord& step) { return step.name == name && step.query == query; });
    return found == steps.end() ? nullptr : &*found;
}

void addSteps(std::vector<StepRecord>& steps, const std::vector<StepRecord>& more) {
    for (const StepRecord& step : more) {
        if (const StepRecord* known = findStep(steps, step.query, step.name)) {
            steps[known - steps.data()] = added(*known, step);
        } else {
            steps.push_back(step);
        }
    }
}

Spent Profile::spent() const {
    Spent all;
    for (const TimeSlice& slice : slices) {
        all += slice.spent;
    }
    return all;
}

} // namespace millrace
