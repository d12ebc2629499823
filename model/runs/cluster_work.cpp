#include "model/runs/cluster_work.h"

#include <QJsonArray>

namespace millrace {
namespace {

QJsonValue orNull(std::optional<double> ms) {
    return ms ? QJsonValue(*ms) : QJsonValue();
}

std::optional<double> momentIn(const QJsonValue& json) {
    return json.isDouble() ? std::optional(json.toDouble()) : std::nullopt;
}

} // namespace

QJsonObject ClusterWork::toJson() const {
    QJsonArray listedStages;
    for (const Stage& stage : stages) {
        listedStages << QJsonObject{{"id", stage.id},
                                    {"tasks", stage.tasks},
                                    {"tasksDone", stage.tasksDone},
                                    {"startMs", stage.startMs},
                                    {"endMs", orNull(stage.endMs)}};
    }
    QJsonArray listedTasks;
    for (const Task& task : tasks) {
        listedTasks << QJsonObject{{"stage", task.stage},     {"index", task.index},         {"worker", task.worker},
                                   {"startMs", task.startMs}, {"endMs", orNull(task.endMs)}, {"failed", task.failed}};
    }
    return {{"stages", listedStages}, {"tasks", listedTasks}, {"whyNot", whyNot.isEmpty() ? QJsonValue() : whyNot}};
}

ClusterWork ClusterWork::fromJson(const QJsonValue& json) {
    ClusterWork work{.whyNot = json["whyNot"].toString()};
    for (const QJsonValue stage : json["stages"].toArray()) {
        work.stages.push_back({stage["id"].toInt(), stage["tasks"].toInteger(), stage["tasksDone"].toInteger(),
                               stage["startMs"].toDouble(), momentIn(stage["endMs"])});
    }
    for (const QJsonValue task : json["tasks"].toArray()) {
        work.tasks.push_back({task["stage"].toInt(), task["index"].toInt(), task["worker"].toString(),
                              task["startMs"].toDouble(), momentIn(task["endMs"]), task["failed"].toBool()});
    }
    return work;
}

} // namespace millrace
