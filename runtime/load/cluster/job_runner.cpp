#include "runtime/load/cluster/job_runner.h"

#include "runtime/query/plan/step_trace.h"
#include "runtime/query/spark/job.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/context/trace.h"

#include <QJsonDocument>

#include <set>

namespace millrace::cluster {
namespace {

/// While it lives, the time goes to the steps of a plan. They share it equally, since Spark tells nothing of each.
class JobTrace {
public:
    explicit JobTrace(const plan::Node& top) {
        std::set<int> steps;
        plan::walk(top, [&](const plan::Node& node) {
            if (node.step.isSet() && steps.insert(node.step.offset()).second) {
                shares_.push_back({.step = node.step, .busyMs = 1, .fused = true});
            }
            return true;
        });
        scope_.emplace(trace_, m::Trace::State::InEngine, statement_);
    }
    JobTrace(const JobTrace&) = delete;
    JobTrace& operator=(const JobTrace&) = delete;

    ~JobTrace() {
        scope_.reset();
        if (trace_ != nullptr) {
            trace_->endStatement(statement_, shares_);
        }
    }

private:
    m::Trace* trace_ = m::currentTrace();
    int statement_ = trace_ != nullptr ? trace_->beginStatement() : 0;
    std::vector<m::Trace::EngineShare> shares_;
    std::optional<m::Trace::Scope> scope_;
};

void append(ClusterWork& all, ClusterWork more, double startMs) {
    const auto shift = [startMs](auto& each) {
        each.startMs += startMs;
        each.endMs = each.endMs ? std::optional(*each.endMs + startMs) : std::nullopt;
    };
    std::ranges::for_each(more.stages, shift);
    std::ranges::for_each(more.tasks, shift);
    all.stages.insert(all.stages.end(), more.stages.begin(), more.stages.end());
    all.tasks.insert(all.tasks.end(), more.tasks.begin(), more.tasks.end());
    all.tasks.resize(std::min(all.tasks.size(), ClusterWork::mostTasks));
}

} // namespace

QJsonObject JobRunner::run(const m::Table& table, const Describe& describe) {
    for (;;) {
        const bool sharesFolders = session_.sharesFolders;
        spark::Job job(sharesFolders ? spark::Job::Mode::SharesFolders : spark::Job::Mode::SendsSmallFiles);
        const QJsonObject json = describe(job);
        const QByteArray key =
            json.contains("output") ? QByteArray() : QJsonDocument(json).toJson(QJsonDocument::Compact);
        if (answers_.contains(key)) {
            return answers_[key];
        }
        m::observer().runsStatement(json["sql"].toString(), false);

        const m::StepScope outsideSteps{m::StepMark()};
        {
            const m::AwaitingSource awaiting("the cluster");
            session_.connect(m::stopToken());
        }
        const JobTrace traced(table.node());
        const QJsonObject outcome =
            session_.run(json, [this, before = done_, startMs = nowMs_()](const ClusterWork& work) {
                append(done_ = before, work, startMs);
                progress_(done_);
            });
        std::ranges::for_each(outcome["warnings"].toVariant().toStringList(), m::warn);
        if (sharesFolders && outcome["unseen"].toString().startsWith("file:")) {
            session_.sharesFolders = false;
            continue;
        }
        if (outcome.contains("refusal")) {
            throw spark::Refusal(outcome["refusal"].toString());
        }
        if (outcome.contains("failure")) {
            throw Failure("The cluster failed. " + outcome["failure"].toString());
        }
        if (m::Trace* trace = m::stepTrace()) {
            plan::noteFoldedSteps(*trace, table.node(), true);
        }
        hasRun_ = true;
        if (!key.isEmpty()) {
            answers_.insert(key, outcome);
        }
        return outcome;
    }
}

} // namespace millrace::cluster
