#pragma once

#include <QJsonObject>

#include <optional>

namespace millrace {

/// What a cluster did for one evaluation. Moments count from the run's start, and an end is empty until it happens.
struct ClusterWork {
    static constexpr size_t mostTasks = 2000;

    struct Stage {
        int id = 0;
        qint64 tasks = 0;
        qint64 tasksDone = 0;
        double startMs = 0;
        std::optional<double> endMs;

        bool operator==(const Stage&) const = default;
    };

    struct Task {
        int stage = 0;
        int index = 0; ///< A task that is tried again has the same one.
        QString worker;
        double startMs = 0;
        std::optional<double> endMs;
        bool failed = false;

        bool operator==(const Task&) const = default;
    };

    std::vector<Stage> stages;
    std::vector<Task> tasks; ///< The first ones.
    QString whyNot;          ///< Why it ran on this machine, though it was to run on the cluster.

    bool isEmpty() const { return stages.empty() && whyNot.isEmpty(); }

    QJsonObject toJson() const;
    static ClusterWork fromJson(const QJsonValue& json);

    bool operator==(const ClusterWork&) const = default;
};

} // namespace millrace
