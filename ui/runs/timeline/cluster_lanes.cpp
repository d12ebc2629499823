#include "ui/runs/timeline/cluster_lanes.h"

#include "model/wording.h"

#include <QCollator>

namespace millrace::ui {
namespace {

/// Puts each mark in the first row that is free by then.
Lane laneOf(const QString& label, int evaluation, Activity activity, std::vector<Mark> marks, const QString& caption) {
    // Spark hands a core its next task a moment before it has noted the end of the last.
    constexpr double slackMs = 20;
    constexpr size_t mostRows = 4;
    std::ranges::sort(marks, {}, &Mark::startMs);
    std::vector<double> freeFrom;
    for (Mark& mark : marks) {
        auto row = std::ranges::find_if(freeFrom, [&](double ms) { return ms <= mark.startMs + slackMs; });
        if (row == freeFrom.end()) {
            row = freeFrom.size() < mostRows ? freeFrom.insert(row, 0) : std::ranges::min_element(freeFrom);
        }
        *row = std::max(*row, mark.endMs);
        mark.row = int(row - freeFrom.begin());
    }
    const Segment extent{activity, marks.front().startMs, std::ranges::max(freeFrom)};
    return {.label = label,
            .nested = true,
            .detail = Detail{.evaluation = evaluation,
                             .segment = extent,
                             .caption = caption,
                             .hover = label + '\n' + caption,
                             .marks = std::move(marks),
                             .markRows = int(freeFrom.size())}};
}

} // namespace

std::vector<Lane> clusterLanes(const RunAnalysis& analysis, int evaluation) {
    const ClusterWork& work = analysis.at(evaluation).details.cluster;
    const auto markOf = [endMs = analysis.endMs(evaluation)](const auto& each, const QString& name,
                                                             const QString& figures) {
        const double end = std::max(each.startMs, each.endMs.value_or(endMs));
        return Mark{each.startMs, end, name,
                    name + '\n' + durationText(end - each.startMs) + (each.endMs ? "" : " so far") + figures};
    };
    std::vector<Mark> stages;
    qint64 tasks = 0;
    qint64 done = 0;
    for (const ClusterWork::Stage& stage : work.stages) {
        stages.push_back(
            markOf(stage, "Stage " + QString::number(stage.id),
                   " · " + countText(stage.tasksDone) + " of " + countText(stage.tasks, "task", "tasks") + " done"));
        tasks += stage.tasks;
        done += stage.tasksDone;
    }
    if (stages.empty()) {
        return {};
    }
    const QString progress = (done < tasks ? countText(done) + " of " : QString()) + countText(tasks, "task", "tasks");
    std::vector<Lane> lanes{laneOf("Stages", evaluation, Activity::Delay, stages, progress)};

    QCollator natural(QLocale{QLocale::English});
    natural.setNumericMode(true);
    std::map<QString, std::vector<Mark>, QCollator> byWorker(natural);
    for (const ClusterWork::Task& task : work.tasks) {
        Mark& mark = byWorker[task.worker].emplace_back(
            markOf(task, QString("Stage %1, task %2").arg(task.stage).arg(task.index), task.failed ? " · failed" : ""));
        mark.name.clear();
        mark.failed = task.failed;
    }
    for (const auto& [worker, marks] : byWorker) {
        const qint64 failed = std::ranges::count(marks, true, &Mark::failed);
        lanes.push_back(laneOf("Worker " + worker, evaluation, Activity::Transform, marks,
                               countText(std::ssize(marks), "task", "tasks") +
                                   (failed > 0 ? ", " + countText(failed) + " failed" : QString())));
    }
    return lanes;
}

const Mark* markAt(const Detail& detail, double ms, double toleranceMs, double share) {
    const auto distance = [&](const Mark& mark) {
        return mark.row == int(share * detail.markRows) ? std::max({mark.startMs - ms, ms - mark.endMs, 0.0})
                                                        : toleranceMs + 1;
    };
    const auto nearest = std::ranges::min_element(detail.marks, {}, distance);
    return nearest != detail.marks.end() && distance(*nearest) <= toleranceMs ? &*nearest : nullptr;
}

} // namespace millrace::ui
