#include "model/runs/advice/advice.h"
#include "model/wording.h"

#include <algorithm>

namespace millrace {
namespace {

Fix openingPartitions(const QString& query, const QString& label) {
    return {Fix::Action::OpenPartitions, label, query};
}

bool folds(const EvaluationRecord& record) {
    return record.engine == EngineUsed::Folded || record.engine == EngineUsed::FastCopy;
}

/// How many cores the whole process kept busy meanwhile.
double busyCores(const RunAnalysis& analysis, double fromMs, double toMs) {
    return std::min<double>(analysis.run().cores,
                            analysis.cpuMsBetween(fromMs, toMs).value_or(0) / std::max(1.0, toMs - fromMs));
}

QString coresText(double busy, const RunAnalysis& analysis) {
    return QString::number(busy, 'f', 1) + " of " + countText(analysis.run().cores, "core", "cores");
}

void adviseOnWhole(const RunAnalysis& analysis, int evaluation, std::vector<Advice>& advice) {
    constexpr double slowMs = 2000;
    constexpr qint64 manyRows = 15'000'000;
    constexpr qint64 fewRows = 1000;
    const EvaluationRecord& record = analysis.at(evaluation);
    const double ms = analysis.durationMs(evaluation).value_or(0);
    const double busy = busyCores(analysis, analysis.endMs(evaluation) - ms, analysis.endMs(evaluation));
    const bool slow =
        ms >= slowMs && matters(ms, analysis) && analysis.isCritical(evaluation) && record.rowsWritten >= fewRows;
    const bool full = busy >= 0.7 * analysis.run().cores;
    const QString took =
        QString("It wrote %1 in %2, with %3 busy. ")
            .arg(countText(record.rowsWritten, "row", "rows"), durationText(ms), coresText(busy, analysis));

    if (record.rowsWritten >= manyRows) {
        advice.push_back({"partitions",
                          '"' + record.query + "\" is big enough to refresh in parts",
                          took +
                              (full ? "Partitions would not speed up a full refresh, but by" : "With partitions by") +
                              " file, or with incremental refresh, only the parts that changed are loaded.",
                          {openingPartitions(record.query, "Partition it")}});
    } else if (slow && full && folds(record) && 2 * ms >= analysis.statistics().durationMs) {
        advice.push_back({"no-partitions", "Partitions would not speed up \"" + record.query + '"',
                          took + "A folded query already uses every core."});
    }
}

/// The partitions of one query that were loaded.
class Loaded {
public:
    Loaded(const RunAnalysis& analysis, QString query) : analysis_(analysis), query_(std::move(query)) {
        for (const int evaluation : analysis.evaluationsOf(query_)) {
            const EvaluationRecord& record = analysis.at(evaluation);
            anyUnchanged_ = anyUnchanged_ || record.status == Status::Unchanged;
            fromMs_ = std::min(fromMs_, record.startMs.value_or(fromMs_));
            toMs_ = std::max(toMs_, record.endMs.value_or(0));
            if (record.partition && record.status == Status::Succeeded) {
                bySize_.push_back(&record);
                rows_ += record.rowsWritten;
            }
        }
        std::ranges::stable_sort(bySize_, {}, &EvaluationRecord::rowsWritten);
    }

    void advise(std::vector<Advice>& advice) const {
        if (bySize_.size() < 2 || !matters(toMs_ - fromMs_, analysis_)) {
            return;
        }
        for (std::optional<Advice> each : {onSkew(), onSize(), onCrowding(), onFolding()}) {
            if (each) {
                advice.push_back(std::move(*each));
            }
        }
    }

private:
    qint64 count() const { return std::ssize(bySize_); }
    bool fillsMachine() const { return busyCores(analysis_, fromMs_, toMs_) >= 0.7 * analysis_.run().cores; }
    Fix change() const { return openingPartitions(query_, "Change the partitions"); }

    std::optional<Advice> onSkew() const {
        const EvaluationRecord& largest = *bySize_.back();
        const double share = double(largest.rowsWritten) / double(std::max<qint64>(rows_, 1));
        if (anyUnchanged_ || share < std::clamp(4.0 / double(count()), 0.3, 0.75)) {
            return std::nullopt;
        }
        return Advice{"skew",
                      "The partitions of \"" + query_ + "\" are uneven",
                      QString("\"%1\" has %2 of the rows of all %3, and the query cannot end before it does.")
                          .arg(largest.name(), percentText(share), countText(count())),
                      {change()}};
    }

    std::optional<Advice> onSize() const {
        constexpr qint64 many = 50;
        constexpr qint64 tinyRows = 20'000;
        const qint64 median = bySize_[bySize_.size() / 2]->rowsWritten;
        if (count() < many || median >= tinyRows) {
            return std::nullopt;
        }
        return Advice{"tiny-partitions",
                      '"' + query_ + "\" has many tiny partitions",
                      QString("Half of the %1 have at most %2. Each costs a statement and a file, and every reader of "
                              "the table opens those files.")
                          .arg(countText(count()), countText(median, "row", "rows")),
                      {change()}};
    }

    std::optional<Advice> onCrowding() const {
        std::vector<std::pair<double, int>> changes;
        for (const EvaluationRecord* record : bySize_) {
            changes.emplace_back(record->startMs.value_or(0), 1);
            changes.emplace_back(record->endMs.value_or(0), -1);
        }
        std::ranges::sort(changes);
        int running = 0;
        int peak = 0;
        for (const auto& [atMs, step] : changes) {
            running += step;
            peak = std::max(peak, running);
        }
        const int cores = analysis_.run().cores;
        if (peak <= 2 * cores || !fillsMachine()) {
            return std::nullopt;
        }
        return Advice{"crowded-partitions",
                      "More partitions ran at once than the cores can use",
                      QString("%1 partitions of \"%2\" ran at once on %3. The rest only waited, and held memory.")
                          .arg(countText(peak), query_, countText(cores, "core", "cores")),
                      {settingLimit(cores)}};
    }

    std::optional<Advice> onFolding() const {
        if (anyUnchanged_ || !folds(*bySize_.back()) || !fillsMachine()) {
            return std::nullopt;
        }
        return Advice{"no-partitions", "Partitions do not speed up \"" + query_ + '"',
                      "It folds, and a folded query uses every core with or without them. They pay only when a refresh "
                      "leaves some of them unchanged."};
    }

    const RunAnalysis& analysis_;
    QString query_;
    std::vector<const EvaluationRecord*> bySize_;
    qint64 rows_ = 0;
    double fromMs_ = std::numeric_limits<double>::max();
    double toMs_ = 0;
    bool anyUnchanged_ = false;
};

} // namespace

void explainPartitions(const RunAnalysis& analysis, std::vector<Advice>& advice) {
    for (const QString& query : analysis.queries()) {
        const std::vector<int> evaluations = analysis.evaluationsOf(query);
        if (evaluations.size() > 1) {
            Loaded(analysis, query).advise(advice);
        } else if (analysis.at(evaluations.front()).status == Status::Succeeded) {
            adviseOnWhole(analysis, evaluations.front(), advice);
        }
    }
}

} // namespace millrace
