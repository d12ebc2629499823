#include "runtime/load/refresh/refresh.h"

#include "model/dataflow/settings.h"
#include "model/runs/setup.h"
#include "model/runs/workspace_runs.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/cluster/session.h"
#include "runtime/load/lineage/failed_loads.h"
#include "runtime/load/refresh/dispatcher.h"
#include "runtime/load/refresh/request.h"
#include "runtime/load/refresh/run_part.h"
#include "runtime/load/refresh/tracing.h"
#include "runtime/load/refresh/write_order.h"
#include "runtime/platform/threads.h"
#include "runtime/query/engine/engine.h"

#include <list>

namespace millrace {
namespace {

QFileInfo placeOf(const QString& folder) {
    return QFileInfo(QDir::cleanPath(QDir(folder).absolutePath()));
}

bool isWorkspace(const QFileInfo& place) {
    return place.isDir() && place.suffix() != "Dataflow" && !QFile::exists(place.filePath() + "/mashup.pq");
}

/// From locking the dataflows of a run to the end of its last job.
class Refresh {
public:
    Refresh(const QFileInfo& place, const RefreshOptions& options, RunRecord& plan, Journal& journal)
        : workspace_(workspaceOf(place.filePath())), options_(options), plan_(plan), journal_(journal) {
        for (const QString& name : dataflowsOf(plan)) {
            const bool isGiven = !isWorkspace(place) && name == place.completeBaseName();
            const RunPart& part = parts_.emplace_back(
                isGiven ? place.filePath() : workspace_ + '/' + name + suffixOf(ItemKind::Dataflow), plan);
            if (!plan.request.queries.isEmpty() && part.request.queries.isEmpty()) {
                parts_.pop_back();
            }
        }
    }

    /// Why it may not start. One busy dataflow does not keep a workspace's others from running.
    std::optional<QString> lock() {
        const auto busy = [](const QString& name) {
            return name + " is already being refreshed. Wait for that run to end, or cancel it.";
        };
        if (plan_.isOfWorkspace() &&
            !(claim_ = platform::FileLock::attempt(privateFolder(workspace_, "locks") + "/workspace"))) {
            return busy("The workspace");
        }
        for (RunPart& part : parts_) {
            if (!part.lock()) {
                part.fail(busy('"' + part.name + '"'));
            }
        }
        return plan_.isOfWorkspace() || parts_.front().error.isEmpty() ? std::nullopt
                                                                       : std::optional(parts_.front().error);
    }

    void run(const std::stop_token& stop) {
        const Environment environment =
            options_.retry ? Environment() : checkedEnvironment(workspace_, options_.environment);
        forEachPart([&](RunPart& part) { part.plan(environment); });
        gatherRequest();
        engine_ = makeEngine();
        forEachPart([this](RunPart& part) { part.connect(engine_, journal_); });
        sortParts();
        gatherJobs();
        WriteOrder order(jobs_, writes_);
        expectReads(order);
        begin(order);
        FailedLoads failedLoads(workspace_);
        for (const std::vector<Write>& writes : writes_) {
            std::ranges::for_each(writes, [&](const Write& write) { failedLoads.disregard(write); });
        }
        dispatch(
            {jobs_, contexts(order, failedLoads), journal_, order, plan_.concurrencyLimit, plan_.setup.limits, stop},
            options_.onProgress);
        if (!plan_.request.scratch) {
            noteOutcomes(failedLoads);
        }
    }

private:
    void forEachPart(const std::function<void(RunPart&)>& work) {
        for (RunPart& part : parts_) {
            try {
                if (part.error.isEmpty()) {
                    work(part);
                }
            } catch (const Failure& failure) {
                if (!plan_.isOfWorkspace()) {
                    throw;
                }
                part.fail(failure.toString());
            }
        }
    }

    /// With what the environment has given, and the partitions by their full names.
    void gatherRequest() {
        if (!plan_.isOfWorkspace()) {
            plan_.request = parts_.front().request;
            return;
        }
        auto& parameters = plan_.request.parameters;
        for (const auto& given : parameters) {
            if (std::ranges::none_of(parts_, [&](const RunPart& part) {
                    return options_.retry || !part.error.isEmpty() ||
                           std::ranges::count(part.request.parameters, given) > 0;
                })) {
                throw Failure("No dataflow of this run has a parameter named \"" + given.first + "\".");
            }
        }
        for (const RunPart& part : parts_) {
            std::ranges::copy_if(part.request.parameters, std::back_inserter(parameters),
                                 [&](const auto& each) { return std::ranges::count(parameters, each) == 0; });
        }
    }

    /// One serves all dataflows, so that they take turns at it. It keeps to the least budget that any of them has.
    std::shared_ptr<Engine> makeEngine() const {
        QString spillFolder;
        std::optional<int> budget;
        for (const RunPart& part : parts_) {
            if (part.dataflow && part.staging) {
                const std::optional<int> own = part.dataflow->settings().memoryBudgetMb();
                budget = budget && own ? std::min(budget, own) : budget ? budget : own;
                spillFolder = part.staging->scratch();
            }
        }
        return std::make_shared<Engine>(spillFolder, budget);
    }

    /// So that the timeline reads from the sources down.
    void sortParts() {
        QMap<QString, DataflowLinks> links;
        for (const RunPart& part : parts_) {
            links.insert(part.name, part.links);
        }
        const QMap<QString, QStringList> feeders = feedersIn(links);
        QHash<QString, int> depths;
        for (size_t round = 0; round < parts_.size(); ++round) {
            for (const auto [reader, writers] : feeders.asKeyValueRange()) {
                for (const QString& writer : writers) {
                    depths[reader] = std::max(depths.value(reader), depths.value(writer) + 1);
                }
            }
        }
        parts_.sort([&](const RunPart& a, const RunPart& b) { return depths.value(a.name) < depths.value(b.name); });
    }

    void gatherJobs() {
        const QHash<QString, double> durations = journal_.lastDurations(plan_.dataflow);
        for (const RunPart& part : parts_) {
            const int first = int(jobs_.size());
            for (Job job : part.jobs) {
                std::ranges::for_each(job.dependsOn, [first](int& dependency) { dependency += first; });
                job.expectedMs = durations.value(job.name(), job.expectedMs);
                writes_.push_back(part.links[jobs_.size() - first].writes);
                jobs_.push_back(std::move(job));
            }
        }
    }

    void expectReads(WriteOrder& order) const {
        int job = 0;
        for (const RunPart& part : parts_) {
            for (const QueryLinks& links : part.links) {
                for (const QString& place : part.dataflow ? links.reads : QStringList()) {
                    order.expect(job, place);
                }
                ++job;
            }
        }
    }

    void begin(const WriteOrder& order) {
        std::map<QString, Journal::Tracing> tracing;
        int keptRuns = Settings::defaultKeptRuns;
        if (plan_.isOfWorkspace() && !plan_.concurrencyLimit) {
            plan_.concurrencyLimit = workspaceLimit(workspace_);
        }
        for (const RunPart& part : parts_) {
            if (!part.dataflow) {
                continue;
            }
            tracing[part.name] = tracingOf(*part.dataflow);
            const std::optional<int> limit = part.dataflow->maxConcurrency();
            if (!plan_.isOfWorkspace()) {
                plan_.setup = setupOf(*part.dataflow);
                plan_.concurrencyLimit = plan_.concurrencyLimit ? plan_.concurrencyLimit : limit;
                keptRuns = part.dataflow->settings().keptRuns();
                continue;
            }
            addSetup(plan_.setup, part.name, setupOf(*part.dataflow));
            if (limit) {
                plan_.setup.limits.insert(part.name, *limit);
            }
        }
        plan_.engineTurns = engine_->turns();
        for (const Job& job : order.jobs()) {
            EvaluationRecord& record = plan_.evaluations.emplace_back(job.name());
            for (const int dependency : job.dependsOn) {
                record.dependsOn << jobs_[dependency].name();
            }
        }
        journal_.begin(plan_);
        if (options_.history) {
            journal_.history().prune(plan_.dataflow, keptRuns);
        }
        journal_.startTracing(std::move(tracing), [engine = std::weak_ptr(engine_)] {
            const std::shared_ptr<Engine> running = engine.lock();
            return running ? running->cpuMilliseconds() : 0;
        });
    }

    std::vector<std::variant<RunContext, QString>> contexts(WriteOrder& order, const FailedLoads& failedLoads) {
        const RunRecord& run = journal_.record();
        const bool retries = plan_.request.firstRun != 0;
        const auto now = std::chrono::system_clock::now();
        std::vector<std::variant<RunContext, QString>> all;
        for (RunPart& part : parts_) {
            part.host.startedAt = now;
            for (size_t job = 0; job < part.jobs.size(); ++job) {
                if (!part.dataflow || !part.saved || !part.staging) {
                    all.emplace_back(part.error);
                    continue;
                }
                all.emplace_back(RunContext{
                    *part.dataflow, *part.saved, jobs_, part.host, journal_, *part.staging, order, failedLoads,
                    part.request, run.id, retries ? plan_.request.firstRun : run.id,
                    retries ? plan_.request.firstStartedAt : run.startedAt,
                    plan_.request.scratch ? part.staging->scratch() + "/store" : QString(), clusters_.get()});
            }
        }
        return all;
    }

    void noteOutcomes(const FailedLoads& failedLoads) {
        const QHash<QString, Status> statuses = journal_.statuses();
        for (size_t job = 0; job < jobs_.size(); ++job) {
            const Status status = statuses.value(jobs_[job].name());
            const QString name = qualifiedName(plan_.dataflow, jobs_[job].name());
            for (const Write& write : writes_[job]) {
                if (status == Status::Failed || status == Status::Skipped) {
                    failedLoads.noteFailure(write, name, journal_.record().id);
                } else if (status != Status::Cancelled) {
                    failedLoads.noteSuccess(write);
                }
            }
        }
    }

    QString workspace_;
    const RefreshOptions& options_;
    RunRecord& plan_;
    Journal& journal_;
    std::unique_ptr<platform::FileLock> claim_;
    std::list<RunPart> parts_;
    std::shared_ptr<Engine> engine_;
    std::unique_ptr<cluster::Sessions> clusters_ = std::make_unique<cluster::Sessions>();
    std::vector<Job> jobs_;
    std::vector<std::vector<Write>> writes_;
};

} // namespace

QString workspaceOf(const QString& folder) {
    const QFileInfo place = placeOf(folder);
    return isWorkspace(place) ? place.filePath() : place.path();
}

RunRecord refresh(const QString& folder, const RefreshOptions& options, const std::stop_token& stop) {
    platform::useLargeStacks();
    const QFileInfo place = placeOf(folder);
    RunRecord plan{.dataflow = isWorkspace(place) ? QString() : place.completeBaseName(),
                   .concurrencyLimit = options.concurrency,
                   .cores = platform::coreCount()};
    Journal journal(workspaceOf(folder), plan.dataflow, options.trigger, options.history);
    std::optional<QString> error;
    // A refusal is no run, so it stays out of the history.
    try {
        resolveRequest(workspaceOf(folder), options, journal.history(), plan);
    } catch (const Failure& failure) {
        return journal.end(false, failure.toString());
    }
    // The locks go first: whoever sees this run ended may start the next.
    try {
        Refresh run(place, options, plan, journal);
        if (const std::optional<QString> refusal = run.lock()) {
            return journal.end(false, refusal);
        }
        run.run(stop);
    } catch (const std::exception& failure) {
        error = QString::fromUtf8(failure.what());
    }
    // A dataflow that cannot even start still shows in Recent runs, but a mistyped path leaves nothing behind.
    if (!journal.hasBegun() && (plan.isOfWorkspace() || (place.isDir() && place.suffix() == "Dataflow"))) {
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
