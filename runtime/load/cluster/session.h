#pragma once

#include "model/dataflow/run_on.h"
#include "model/runs/cluster_work.h"

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

namespace millrace::cluster {

class LivySession;

/// Runs jobs on a cluster, several at once. It connects when the first is asked for. Any thread may use it.
class Session {
public:
    explicit Session(Cluster cluster);
    ~Session();

    /// Waits for the cluster to start the session, unless it has. Throws a Failure.
    void connect(const std::stop_token& stop);

    /// Is told all stages and tasks of a job so far. Their moments count from the call of `run`.
    using Progress = std::function<void(const ClusterWork&)>;

    /// For the current evaluation, as driver.py describes the job and its outcome. Throws a Failure if the cluster or
    /// its driver is lost, and Cancelled once it has stopped the job.
    QJsonObject run(QJsonObject job, const Progress& progress);

    /// A sentence on the cluster, such as its version and its workers. Throws a Failure.
    QString describe(const std::stop_token& stop);

    /// Until a job has found otherwise.
    std::atomic<bool> sharesFolders = true;

private:
    QJsonObject call(const QString& method, const QJsonObject& argument, const std::stop_token& stop);
    QJsonObject cancel(const QJsonObject& job);
    QJsonObject workerSettings() const;

    const Cluster cluster_;
    std::timed_mutex connecting_;
    std::unique_ptr<LivySession> livy_;
    std::atomic<bool> isConnected_ = false;
    std::exception_ptr failure_; ///< Of connecting, which is not tried again.
};

/// Those of one run, one for each cluster.
class Sessions {
public:
    Session& of(const Cluster& cluster) {
        const std::scoped_lock lock(mutex_);
        return all_.try_emplace({cluster.url, cluster.program}, cluster).first->second;
    }

private:
    std::mutex mutex_;
    std::map<std::pair<QString, QString>, Session> all_;
};

} // namespace millrace::cluster
