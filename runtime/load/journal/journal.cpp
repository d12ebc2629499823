#include "runtime/load/journal/journal.h"

#include "model/failure.h"
#include "model/runs/last_outcomes.h"
#include "model/runs/redaction.h"
#include "model/runs/workspace_runs.h"
#include "model/schedule/work.h"
#include "model/wording.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/platform/permissions.h"
#include "runtime/platform/process.h"

#include <QUuid>

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>

namespace millrace {
namespace {

/// Ends the last of some waits or phases, if it is still open.
template <typename Intervals>
void close(Intervals& intervals, double now) {
    if (!intervals.empty() && !intervals.back().endMs) {
        intervals.back().endMs = now;
    }
}

} // namespace

Journal::Journal(const QString& workspace, const QString& dataflow, Trigger trigger, bool kept)
    : workspace_(workspace), kept_(kept), history_(workspace), log_(std::make_shared<spdlog::logger>("refresh")),
      cpuAtStart_(platform::cpuMilliseconds()), machineCpuAtStart_(platform::machineCpuMilliseconds()),
      stored_{.dataflow = dataflow, .startedAt = QDateTime::currentDateTimeUtc(), .trigger = trigger} {}

double Journal::now() const {
    using namespace std::chrono;
    return double(duration_cast<microseconds>(steady_clock::now() - started_).count()) / 1000;
}

void Journal::begin(RunRecord plan) {
    plan.startedAt = stored_.startedAt;
    plan.trigger = stored_.trigger;
    const History::Parameters given = plan.request.parameters;
    redactor_ = redactPlan(plan, kept_ ? history_.fingerprintKey() : QUuid::createUuid().toRfc4122());
    stored_ = std::move(plan);
    evaluations_ = stored_.evaluations;
    stored_.id = kept_ ? history_.begin(stored_, given) : 0;
    begun_ = true;
    if (!kept_) {
        return;
    }
    const QString logPath = runLogPath(workspace_, stored_.id);
    try {
        log_->sinks().push_back(std::make_shared<spdlog::sinks::basic_file_sink_mt>(logPath.toStdString()));
        platform::restrictToOwner(logPath);
    } catch (const spdlog::spdlog_ex& error) {
        throw Failure(QString::fromUtf8(error.what()));
    }
    log_->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %v", spdlog::pattern_time_type::utc);
    log_->info("Run {} of \"{}\": {} evaluations, {}", stored_.id, subjectOf(stored_).toStdString(),
               evaluations_.size(), limitText(stored_.concurrencyLimit).toStdString());
}

void Journal::startTracing(std::map<QString, Tracing> dataflows, std::function<double()> engineCpuMs) {
    tracing_ = std::move(dataflows);
    sampler_.emplace(std::chrono::milliseconds(kept_ ? 3 : 50), std::move(engineCpuMs));
}

std::shared_ptr<m::Trace> Journal::traceOf(int job) {
    const std::scoped_lock lock(mutex_);
    return traces_.at(job);
}

QHash<QString, double> Journal::lastDurations(const QString& dataflow) {
    try {
        return history_.lastDurations(dataflow);
    } catch (const Failure&) {
        if (kept_) {
            throw;
        }
        return {};
    }
}

QHash<QString, Status> Journal::statuses() {
    const std::scoped_lock lock(mutex_);
    QHash<QString, Status> all;
    for (const EvaluationRecord& evaluation : evaluations_) {
        all[evaluation.query] = moreUrgent(all.value(evaluation.query, evaluation.status), evaluation.status);
    }
    return all;
}

bool Journal::tick() {
    constexpr double flushEveryMs = 100;
    if (kept_ && now() >= nextSampleMs_) {
        sample();
    }
    if (now() < nextFlushMs_) {
        return false;
    }
    flush();
    nextFlushMs_ = now() + flushEveryMs;
    return true;
}

std::chrono::steady_clock::time_point Journal::nextTick() const {
    const double dueMs = kept_ ? std::min(nextSampleMs_, nextFlushMs_) : nextFlushMs_;
    return started_ + std::chrono::microseconds(qint64(dueMs * 1000) + 1);
}

void Journal::sample() {
    const double moment = now();
    const double ownMs = platform::cpuMilliseconds() - cpuAtStart_;
    const double othersMs = platform::machineCpuMilliseconds() - machineCpuAtStart_ - ownMs;
    stored_.samples.push_back({moment, ownMs, platform::residentBytes(), std::max(0.0, othersMs)});
    // They thin out as the run goes on: a day has fewer than 2,200.
    nextSampleMs_ = moment + std::max(25.0, moment / 200);
}

void Journal::flush() {
    std::unique_lock lock(mutex_);
    if (kept_ && now() >= nextProfilesMs_) {
        for (const auto& [job, trace] : traces_) {
            takeProfile(job, *trace);
        }
        // The more there are, the less often, since each is a row to store.
        nextProfilesMs_ = now() + std::max(190.0, 20.0 * double(traces_.size()));
    }
    const std::vector<int> changed(changed_.begin(), changed_.end());
    changed_.clear();
    stored_.evaluations.resize(evaluations_.size());
    for (const int job : changed) {
        stored_.evaluations[job] = evaluations_[job];
        if (stored_.isOfWorkspace()) {
            renameQueries(stored_.evaluations[job].details,
                          std::bind_front(qualifiedName, QueryName::of(evaluations_[job].query).dataflow));
        }
        redact(stored_.evaluations[job], redactor_);
    }
    lock.unlock();
    stored_.cpuMs = platform::cpuMilliseconds() - cpuAtStart_;
    // With nothing but samples to tell, twice a second is enough.
    const bool due = !changed.empty() || stored_.status != Status::Running || ++quietFlushes_ == 5;
    if (stored_.id != 0 && due) {
        quietFlushes_ = 0;
        log_->flush();
        history_.update(stored_, changed);
    }
}

RunRecord Journal::end(bool cancelled, std::optional<QString> error) {
    const auto any = [&](Status status) {
        return std::ranges::count(evaluations_, status, &EvaluationRecord::status) > 0;
    };
    if (stored_.id != 0) {
        sample();
    }
    stored_.error = std::move(error);
    redact(stored_.error, redactor_);
    stored_.durationMs = now();
    stored_.status = cancelled && any(Status::Cancelled) && !stored_.error ? Status::Cancelled
                     : stored_.error || any(Status::Failed)                ? Status::Failed
                                                                           : Status::Succeeded;
    log_->info("The run {}. {}", toString(stored_.status).toStdString(), stored_.error.value_or("").toStdString());
    try {
        flush();
    } catch (const Failure& failure) {
        stored_.status = Status::Failed;
        stored_.error = stored_.error.value_or(failure.toString());
    }
    return stored_;
}

template <typename Change>
void Journal::note(int job, const QString& line, Change change) {
    const std::scoped_lock lock(mutex_);
    EvaluationRecord& evaluation = evaluations_[job];
    const double moment = now();
    close(evaluation.waits, moment);
    change(evaluation, moment);
    follow(job);
    if (kept_) {
        log_->info("\"{}\" {}", evaluation.name().toStdString(), redactor_.redacted(line).toStdString());
    }
}

void Journal::follow(int job) {
    const EvaluationRecord& evaluation = evaluations_[job];
    changed_.insert(job);
    const auto found = traces_.find(job);
    if (found == traces_.end()) {
        return;
    }
    const std::shared_ptr<m::Trace> trace = found->second;
    const bool runs = evaluation.status == Status::Running;
    trace->setPaused(!runs || (!evaluation.waits.empty() && !evaluation.waits.back().endMs));
    if (!runs) {
        sampler_.value().remove(trace);
        traces_.erase(found);
        // One that is postponed starts afresh.
        if (evaluation.startMs) {
            takeProfile(job, *trace);
        }
    }
}

void Journal::takeProfile(int job, m::Trace& trace) {
    EvaluationDetails& details = evaluations_[job].details;
    Profile profile = trace.profile();
    details.cpuMs = trace.cpu().milliseconds();
    details.idleMs = 0;
    for (const TimeSlice& slice : profile.slices) {
        details.idleMs += slice.idleMs;
    }
    if (kept_) {
        const QueryName name = nameIn(stored_, evaluations_[job].query);
        std::ranges::stable_partition(profile.steps, [&](const StepRecord& step) { return step.query != name.query; });
        if (const auto& describe = tracing_[name.dataflow].describe) {
            describe(profile);
        }
        details.profile = std::move(profile);
    }
    changed_.insert(job);
}

void Journal::detail(int job, const std::function<void(EvaluationDetails&)>& change) {
    const std::scoped_lock lock(mutex_);
    change(evaluations_[job].details);
    changed_.insert(job);
}

void Journal::wait(int job, WaitCause cause, const QString& on) {
    note(job, ("waits for: " + toString(cause) + " " + on).trimmed(),
         [&](EvaluationRecord& evaluation, double moment) { evaluation.waits.push_back({cause, on, moment}); });
}

void Journal::resume(int job) {
    note(job, "goes on", [](EvaluationRecord&, double) {});
}

void Journal::ready(int job) {
    note(job, "is ready", [](EvaluationRecord& evaluation, double moment) { evaluation.readyMs = moment; });
}

void Journal::start(int job, int slot) {
    note(job, "starts in slot " + QString::number(slot), [&](EvaluationRecord& evaluation, double moment) {
        evaluation.status = Status::Running;
        evaluation.slot = slot;
        evaluation.startMs = moment;
        evaluation.phases.push_back({"evaluate", moment});
        const m::Trace::Steps& steps = tracing_[nameIn(stored_, evaluation.query).dataflow].steps;
        sampler_.value().add(traces_[job] = std::make_shared<m::Trace>(started_, kept_ ? &steps : nullptr));
    });
}

void Journal::finish(int job, Status status, std::optional<QString> error) {
    note(job, toString(status) + (error ? ": " + *error : ""), [&](EvaluationRecord& evaluation, double moment) {
        close(evaluation.phases, moment);
        evaluation.status = status;
        evaluation.endMs = evaluation.startMs ? Moment(moment) : std::nullopt;
        evaluation.error = std::move(error);
    });
}

void Journal::postpone(int job, const QString& reason) {
    constexpr double noticeableMs = 1000;
    note(job, "is postponed: " + reason, [&](EvaluationRecord& evaluation, double moment) {
        if (const double lostMs = moment - evaluation.startMs.value_or(moment); lostMs > noticeableMs) {
            evaluation.details.warnings << "It started over after " + durationText(lostMs) + ". " + reason;
        }
        evaluation = {.query = evaluation.query,
                      .dependsOn = evaluation.dependsOn,
                      .waits = evaluation.waits,
                      .details = {.warnings = evaluation.details.warnings}};
    });
}

void Journal::dependsOn(int job, const QStringList& queries) {
    const std::scoped_lock lock(mutex_);
    evaluations_[job].dependsOn = queries;
    changed_.insert(job);
}

void Journal::add(const std::vector<EvaluationRecord>& evaluations) {
    const std::scoped_lock lock(mutex_);
    for (const EvaluationRecord& evaluation : evaluations) {
        changed_.insert(int(evaluations_.size()));
        evaluations_.push_back(evaluation);
        if (evaluation.status == Status::Unchanged) {
            log_->info("\"{}\" is unchanged", evaluation.name().toStdString());
        }
    }
}

void Journal::revoke(int job, Status status, std::optional<QString> reason) {
    note(job, "is not committed", [&](EvaluationRecord& evaluation, double) {
        evaluation.status = status;
        evaluation.error = std::move(reason);
        evaluation.rowsWritten = evaluation.bytesWritten = evaluation.rowsSetAside = 0;
    });
}

void Journal::phase(int job, const QString& name) {
    note(job, "begins to " + name, [&](EvaluationRecord& evaluation, double moment) {
        close(evaluation.phases, moment);
        evaluation.phases.push_back({name, moment});
        traces_.at(job)->setOwnWork(name == "commit"                                            ? Work::Commit
                                    : name == "evaluate" || name == "divide" || name == "check" ? Work::Transform
                                                                                                : Work::Write);
    });
}

bool Journal::hasBegunToCommit(int job) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::count(evaluations_[job].phases, "commit", &Phase::name) > 0;
}

void Journal::usesEngine(int job, EngineUsed engine) {
    note(job, "runs " + toString(engine), [&](EvaluationRecord& evaluation, double) { evaluation.engine = engine; });
}

void Journal::refusedByCluster(int job, const QString& reason) {
    note(job, "does not run on the cluster", [&](EvaluationRecord& evaluation, double) {
        evaluation.engine = {};
        evaluation.details.cluster.whyNot = reason;
    });
}

void Journal::wrote(int job, const QString& place, qint64 rows, qint64 bytes, qint64 rowsSetAside) {
    const QString aside = rowsSetAside > 0 ? QString(", and set %1 rows aside").arg(rowsSetAside) : QString();
    note(job, QString("wrote %1 rows, %2 bytes, to ").arg(rows).arg(bytes) + place + aside,
         [&](EvaluationRecord& evaluation, double) {
             evaluation.rowsWritten += rows;
             evaluation.bytesWritten += bytes;
             evaluation.rowsSetAside += rowsSetAside;
         });
}

void Journal::conceal(const QString& value) {
    // A query may make a request for each of a million rows, but its keys go out with the first ones.
    constexpr qsizetype mostValues = 5000;
    const std::scoped_lock lock(mutex_);
    if (concealed_.size() < mostValues && !concealed_.contains(value)) {
        concealed_ << value;
        redactor_.addSecret(value);
    }
}

void Journal::warn(int job, const QString& text) {
    constexpr qsizetype most = 20;
    bool isNew = false;
    detail(job, [&](EvaluationDetails& details) {
        isNew = details.warnings.size() < most && !details.warnings.contains(text);
        if (isNew) {
            details.warnings << text;
        }
    });
    if (isNew) {
        remark(job, "warns: " + text);
    }
}

void Journal::remark(int job, const QString& text) {
    note(job, text, [](EvaluationRecord&, double) {});
}

} // namespace millrace
