#include "runtime/refresh/refresh.h"

#include "model/dataflow/settings.h"
#include "model/runs/setup.h"
#include "model/schedule/scheduler.h"
#include "runtime/engine/engine.h"
#include "runtime/m/evaluator/queries.h"
#include "runtime/platform/threads.h"
#include "runtime/refresh/evaluation.h"
#include "runtime/refresh/journal.h"
#include "runtime/refresh/staging.h"
#include "runtime/refresh/staging_area.h"

#include <QDir>
#include <QScopeGuard>

#include <condition_variable>
#include <thread>

namespace millrace {
namespace {

/// Drives the scheduler with a thread for each running evaluation.
class Dispatcher {
public:
    Dispatcher(const RunContext& run, std::optional<int> limit)
        : run_(run), scheduler_(run.jobs, limit), states_(run.jobs.size()), threads_(run.jobs.size()) {}

    void runAll(const std::function<void(const RunRecord&)>& onProgress) {
        const std::stop_token& stop = run_.host.stop;
        apply(scheduler_.begin());
        bool cancelled = false;
        while (!scheduler_.done()) {
            std::unique_lock lock(mutex_);
            changed_.wait_until(lock, cancelled ? std::stop_token() : stop, run_.journal.nextTick(),
                                [this] { return !ended_.empty(); });
            const auto ended = std::exchange(ended_, {});
            lock.unlock();
            if (stop.stop_requested() && !std::exchange(cancelled, true)) {
                apply(scheduler_.cancel());
            }
            for (const auto& [job, succeeded] : ended) {
                states_[job].succeeded = succeeded;
                apply(scheduler_.finish(job, succeeded));
                threads_[job].join();
            }
            if (run_.journal.tick() && onProgress) {
                onProgress(run_.journal.record());
            }
        }
    }

private:
    struct JobState {
        bool blocked = true;
        bool succeeded = false;
        int awaited = -1;
    };

    void apply(const Scheduler::Events& events) {
        using enum Scheduler::Event::Kind;
        for (const auto& [kind, job, slot, cause] : events) {
            states_[job].blocked = false;
            if (kind == Ready) {
                run_.journal.ready(job);
                if (std::ranges::none_of(events, [&, ready = job](const auto& other) {
                        return other.kind == Start && other.job == ready;
                    })) {
                    run_.journal.wait(job, WaitCause::Slot);
                }
            } else if (kind == Start) {
                run_.journal.start(job, slot);
                threads_[job] = std::jthread([this, started = job] { work(started); });
            } else if (kind == Skip) {
                run_.journal.finish(job, Status::Skipped,
                                    "It reads \"" + run_.jobs[cause].query + "\", which did not succeed.");
            } else {
                run_.journal.finish(job, Status::Cancelled);
            }
        }
        noteDependencyWaits();
    }

    /// A blocked job waits for each unfinished dependency in turn, so its last wait names the one that ended last.
    void noteDependencyWaits() {
        for (int job = 0; job < std::ssize(states_); ++job) {
            const std::vector<int>& needs = run_.jobs[job].dependsOn;
            const auto pending = std::ranges::find_if(needs, [&](int other) { return !states_[other].succeeded; });
            if (states_[job].blocked && pending != needs.end() &&
                std::exchange(states_[job].awaited, *pending) != *pending) {
                run_.journal.wait(job, WaitCause::Dependency, run_.jobs[*pending].query);
            }
        }
    }

    void work(int job) {
        Status status = Status::Failed;
        std::optional<QString> error;
        try {
            evaluateJob(run_, job);
            status = Status::Succeeded;
        } catch (const Cancelled&) {
            status = Status::Cancelled;
        } catch (const std::exception& failure) {
            error = QString::fromUtf8(failure.what());
        }
        run_.journal.finish(job, status, error);
        const std::scoped_lock lock(mutex_);
        ended_.emplace_back(job, status == Status::Succeeded);
        changed_.notify_one();
    }

    const RunContext& run_;
    Scheduler scheduler_;
    std::vector<JobState> states_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<std::pair<int, bool>> ended_;
    std::vector<std::jthread> threads_;
};

std::vector<EvaluationRecord> recordsOf(const std::vector<Job>& jobs) {
    std::vector<EvaluationRecord> records;
    for (const Job& job : jobs) {
        EvaluationRecord& record = records.emplace_back(job.query);
        for (const int dependency : job.dependsOn) {
            record.dependsOn << jobs[dependency].query;
        }
    }
    return records;
}

RunRequest requestFor(const RefreshOptions& options, const QString& dataflow, History& history) {
    if (!options.retry) {
        return {options.queries, options.parameters, options.fold};
    }
    const RunPtr earlier = history.existingRun(*options.retry);
    const QString name = "Run " + QString::number(earlier->id);
    if (earlier->dataflow != dataflow) {
        throw Failure(name + " is one of \"" + earlier->dataflow + "\", not of this dataflow.");
    }
    std::optional<RunRequest> request = retryOf(*earlier);
    if (!request) {
        throw Failure(name + " left nothing to retry.");
    }
    return *request;
}

void runDataflow(const QString& folder, const RefreshOptions& options, RunRecord& plan, const std::stop_token& stop,
                 Journal& journal) {
    Dataflow dataflow = Dataflow::load(folder);
    for (const auto& [name, text] : plan.request.parameters) {
        dataflow = dataflow.withParameter(name, text);
    }
    std::vector<Job> jobs = planJobs(dataflow, plan.request.queries);
    const QHash<QString, double> durations = journal.history().lastDurations(dataflow.name());
    for (Job& job : jobs) {
        job.expectedMs = durations.value(job.query, job.expectedMs);
    }
    std::stop_source ending;
    const std::stop_callback forward(stop, [&] { ending.request_stop(); });
    Staging staging(dataflow);
    m::Host host =
        m::hostFor(dataflow, std::make_shared<Engine>(staging.scratch(), dataflow.settings().memoryBudgetMb()),
                   ending.get_token());
    host.folding = plan.request.fold ? m::Folding::Auto : m::Folding::Never;
    plan.concurrencyLimit = options.concurrency ? options.concurrency : dataflow.maxConcurrency();
    plan.engineTurns = host.engine->turns();
    plan.setup = options.history ? setupOf(dataflow) : RunSetup();
    plan.evaluations = recordsOf(jobs);
    journal.begin(plan);
    if (options.history) {
        journal.history().prune(dataflow.name(), dataflow.settings().keptRuns());
    }

    const RunContext run{dataflow,
                         jobs,
                         host,
                         journal,
                         staging,
                         plan.request.loaded,
                         options.scratch ? staging.scratch() + "/store" : QString()};
    Dispatcher dispatcher(run, plan.concurrencyLimit);
    // If the history cannot be written, the evaluations must end before what they use does.
    const auto stopping = qScopeGuard([&] { ending.request_stop(); });
    dispatcher.runAll(options.onProgress);
}

} // namespace

RunRecord refresh(const QString& folder, const RefreshOptions& options, const std::stop_token& stop) {
    platform::useLargeStacks();
    const QFileInfo place(QDir::cleanPath(QDir(folder).absolutePath()));
    Journal journal(place.path(), place.completeBaseName(), options.trigger, options.history);
    RunRecord plan{.concurrencyLimit = options.concurrency, .cores = platform::coreCount()};
    std::optional<QString> error;
    std::unique_ptr<platform::FileLock> lock;
    // A refusal is no run, so it stays out of the history.
    try {
        plan.request = requestFor(options, place.completeBaseName(), journal.history());
    } catch (const Failure& failure) {
        return journal.end(false, failure.toString());
    }
    try {
        if (QFile::exists(place.filePath() + "/mashup.pq") && !(lock = lockDataflow(place.filePath()))) {
            return journal.end(false, "\"" + place.completeBaseName() +
                                          "\" is already being refreshed. Wait for that run to end, or cancel it.");
        }
        runDataflow(folder, options, plan, stop, journal);
    } catch (const std::exception& failure) {
        error = QString::fromUtf8(failure.what());
    }
    lock.reset(); // Whoever sees this run ended may start the next.
    // A dataflow that cannot even start still shows in Recent runs, but a mistyped path leaves nothing behind.
    if (!journal.hasBegun() && place.isDir() && place.suffix() == "Dataflow") {
        try {
            plan.evaluations.clear();
            journal.begin(plan);
        } catch (const Failure& failure) {
            error = error.value_or(failure.toString());
        }
    }
    return journal.end(stop.stop_requested(), error);
}

} // namespace millrace
