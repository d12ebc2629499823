#pragma once

#include "runtime/load/cluster/session.h"

#include <QHash>

namespace millrace::m {
class Table;
}

namespace millrace::spark {
class Job;
}

namespace millrace::cluster {

/// Gives a job as driver.py takes it. It is called again if the cluster turns out not to see this machine's files.
using Describe = std::function<QJsonObject(spark::Job&)>;

/// Runs the jobs of one evaluation, and puts them on its timeline.
class JobRunner {
public:
    /// `progress` is told all that the cluster has done for them. Its moments are by the clock `nowMs`.
    JobRunner(Session& session, std::function<double()> nowMs, Session::Progress progress)
        : session_(session), nowMs_(std::move(nowMs)), progress_(std::move(progress)) {}

    /// The outcome of a job that computes `table`. Throws a spark::Refusal or a Failure if it is one.
    QJsonObject run(const m::Table& table, const Describe& describe);

    bool hasRun() const { return hasRun_; }

private:
    Session& session_;
    std::function<double()> nowMs_;
    Session::Progress progress_;
    ClusterWork done_;
    bool hasRun_ = false;
    QHash<QByteArray, QJsonObject> answers_; ///< Of the jobs that write nothing. M may read a table many times.
};

} // namespace millrace::cluster
