#include "tests/support/examples/made_runs.h"

#include "model/schedule/scheduler.h"

#include <cmath>
#include <map>

namespace millrace::test {

EvaluationRecord ran(const QString& query, const QStringList& dependsOn, int slot, double readyMs, double startMs,
                     double endMs) {
    EvaluationRecord record{.query = query,
                            .status = Status::Succeeded,
                            .dependsOn = dependsOn,
                            .slot = slot,
                            .readyMs = readyMs,
                            .startMs = startMs,
                            .endMs = endMs,
                            .phases = {{"evaluate", startMs, endMs}}};
    if (readyMs > 0) {
        record.waits.push_back({WaitCause::Dependency, dependsOn.value(dependsOn.size() - 1), 0, readyMs});
    }
    if (startMs > readyMs) {
        record.waits.push_back({WaitCause::Slot, {}, readyMs, startMs});
    }
    return record;
}

StepRecord& addStep(EvaluationRecord& evaluation, const QString& name, Work work, double ms,
                    std::optional<qint64> rows) {
    Profile& profile = evaluation.details.profile;
    const double fromMs = profile.exists() ? profile.slices.back().endMs : evaluation.startMs.value_or(0);
    const bool waits = work == Work::Delay || work == Work::Source;
    Spent spent;
    spent[work] = ms;
    profile.slices.push_back({fromMs, fromMs + ms, spent, waits ? ms : 0});
    evaluation.details.cpuMs += waits ? 0 : ms;
    return profile.steps.emplace_back(StepRecord{evaluation.query, name, spent, rows, fromMs, fromMs + ms});
}

RunRecord runOf(std::vector<EvaluationRecord> evaluations, std::optional<int> limit) {
    RunRecord run{.id = 1,
                  .dataflow = "Test",
                  .startedAt = QDateTime::fromSecsSinceEpoch(1'700'000'000),
                  .status = Status::Succeeded,
                  .concurrencyLimit = limit,
                  .evaluations = std::move(evaluations),
                  .cores = 2,
                  .engineTurns = 2};
    const double endMs = lastMoment(run);
    constexpr int samples = 20;
    for (int step = 1; step <= samples; ++step) {
        Sample& sample = run.samples.emplace_back(endMs * step / samples, 0, 50'000'000);
        for (const EvaluationRecord& each : run.evaluations) {
            if (each.startMs && each.endMs > each.startMs) {
                const double done = (sample.atMs - *each.startMs) / (each.endMs.value_or(0) - *each.startMs);
                sample.cpuMs += each.details.cpuMs * std::clamp(done, 0.0, 1.0);
            }
        }
    }
    run.durationMs = endMs;
    run.cpuMs = run.samples.back().cpuMs;
    return run;
}

RunRecord partitionedRun(int queries, int partitions) {
    constexpr int limit = 16;
    constexpr int chains = 4;
    const int each = partitions + 1;
    std::vector<Job> jobs;
    for (int query = 0; query < queries; ++query) {
        const QString name = QString("Query%1").arg(query);
        jobs.push_back({.query = name});
        for (int read = 0; query >= chains && read < each; ++read) {
            jobs.back().dependsOn.push_back(((query - chains) * each) + read);
        }
        for (int partition = 0; partition < partitions; ++partition) {
            jobs.push_back(
                {.query = name, .dependsOn = {query * each}, .expectedMs = 20.0 + double(jobs.size() * 37 % 61)});
        }
    }
    std::vector<EvaluationRecord> records(jobs.size());
    std::vector<double> readyMs(jobs.size());
    std::multimap<double, int> running;
    Scheduler scheduler(jobs, limit);
    const auto apply = [&](const Scheduler::Events& events, double nowMs) {
        for (const auto& [kind, job, slot, cause] : events) {
            if (kind == Scheduler::Event::Kind::Ready) {
                readyMs[job] = nowMs;
                continue;
            }
            const QStringList reads =
                job / each < chains ? QStringList() : QStringList(jobs[job - (chains * each)].query);
            const double endMs = running.emplace(nowMs + jobs[job].expectedMs, job)->first;
            const double writeMs = std::lerp(nowMs, endMs, 0.3);
            records[job] = ran(jobs[job].query, reads, slot, readyMs[job], nowMs, endMs);
            records[job].phases = {{"evaluate", nowMs, writeMs}, {"write", writeMs, endMs}};
            addStep(records[job], "Source", Work::Source, writeMs - nowMs);
            addStep(records[job], "Added", Work::Transform, endMs - writeMs);
            if (job % each > 0) {
                records[job].partition = jobs[job].query + " - " + QString::number(job % each);
            }
        }
    };
    apply(scheduler.begin(), 0);
    while (!running.empty()) {
        const auto ended = running.extract(running.begin());
        apply(scheduler.finish(ended.mapped(), true), ended.key());
    }
    return runOf(std::move(records), limit);
}

std::shared_ptr<const RunAnalysis> analysisOf(const RunRecord& run, double nowMs) {
    return std::make_shared<RunAnalysis>(std::make_shared<RunRecord>(run), nowMs);
}

} // namespace millrace::test
