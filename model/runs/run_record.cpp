#include "model/runs/run_record.h"

#include <QSet>

#include <algorithm>
#include <array>

namespace millrace {
namespace {

// Each is in the order of its enumeration.
constexpr std::array statusWords{"waiting",   "running",     "succeeded", "failed",
                                 "cancelled", "interrupted", "skipped",   "unchanged"};
constexpr std::array triggerWords{"window", "command", "schedule"};
constexpr std::array causeWords{"dependency", "slot", "engine", "source", "retry"};
constexpr std::array engineWords{"fast-copy", "folded", "mixed", "row-wise", "cluster"};

template <typename Enum, std::size_t size>
std::optional<Enum> fromWord(const std::array<const char*, size>& words, const QString& word) {
    const auto found = std::ranges::find_if(words, [&](const char* known) { return word == QLatin1String(known); });
    if (found == words.end()) {
        return std::nullopt;
    }
    return static_cast<Enum>(found - words.begin());
}

} // namespace

QString toString(Status status) {
    return statusWords.at(static_cast<std::size_t>(status));
}

QString toString(Trigger trigger) {
    return triggerWords.at(static_cast<std::size_t>(trigger));
}

QString toString(WaitCause cause) {
    return causeWords.at(static_cast<std::size_t>(cause));
}

QString toString(EngineUsed engine) {
    return engineWords.at(static_cast<std::size_t>(engine));
}

std::optional<Status> statusFromString(const QString& word) {
    return fromWord<Status>(statusWords, word);
}

std::optional<Trigger> triggerFromString(const QString& word) {
    return fromWord<Trigger>(triggerWords, word);
}

std::optional<WaitCause> waitCauseFromString(const QString& word) {
    return fromWord<WaitCause>(causeWords, word);
}

std::optional<EngineUsed> engineFromString(const QString& word) {
    return fromWord<EngineUsed>(engineWords, word);
}

std::vector<const EvaluationRecord*> inQueryOrder(const RunRecord& run) {
    QHash<QString, std::vector<const EvaluationRecord*>> partitions;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        if (evaluation.partition) {
            partitions[evaluation.query].push_back(&evaluation);
        }
    }
    std::vector<const EvaluationRecord*> ordered;
    QSet<QString> listed;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        if (!listed.contains(evaluation.query)) {
            listed << evaluation.query;
            std::ranges::copy(partitions.value(evaluation.query, {&evaluation}), std::back_inserter(ordered));
        }
    }
    return ordered;
}

std::vector<StepRecord> stepTotals(const RunRecord& run) {
    QMap<QString, std::vector<StepRecord>> byReader;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        if (!evaluation.details.profile.steps.empty()) {
            addSteps(byReader[evaluation.query], evaluation.details.profile.steps);
        }
    }
    std::vector<StepRecord> totals;
    QHash<std::pair<QString, QString>, size_t> positions;
    for (const std::vector<StepRecord>& steps : std::as_const(byReader)) {
        for (const StepRecord& step : steps) {
            const size_t position = positions.value({step.query, step.name}, totals.size());
            if (position == totals.size()) {
                positions.insert({step.query, step.name}, position);
                totals.push_back(step);
            } else {
                const std::optional<qint64> rows = std::max(totals[position].rows, step.rows);
                totals[position] = added(totals[position], step);
                totals[position].rows = rows;
            }
        }
    }
    return totals;
}

double lastMoment(const RunRecord& run) {
    double last = std::max(run.durationMs.value_or(0), run.samples.empty() ? 0 : run.samples.back().atMs);
    for (const EvaluationRecord& evaluation : run.evaluations) {
        last = std::max(
            {last, evaluation.readyMs.value_or(0), evaluation.startMs.value_or(0), evaluation.endMs.value_or(0)});
        for (const Wait& wait : evaluation.waits) {
            last = std::max(last, wait.endMs.value_or(wait.startMs));
        }
        for (const Phase& phase : evaluation.phases) {
            last = std::max(last, phase.endMs.value_or(phase.startMs));
        }
    }
    return last;
}

bool RunRequest::asksTheSameAs(RunRequest other) const {
    other.token = token;
    return other == *this;
}

QString limitText(std::optional<int> limit) {
    return limit ? "limit " + QString::number(*limit) : "no limit";
}

QStringList filesSetAsideIn(const RunRecord& run) {
    QStringList files;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        files << evaluation.details.filesSetAside;
    }
    files.removeDuplicates();
    return files;
}

QStringList warningsOf(const RunRecord& run) {
    QStringList all;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        for (const QString& warning : evaluation.details.warnings) {
            all << evaluation.query + ": " + warning;
        }
    }
    all.removeDuplicates();
    return all;
}

} // namespace millrace
