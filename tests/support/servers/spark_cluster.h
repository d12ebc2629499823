#pragma once

#include <QTemporaryDir>

namespace millrace::test {

/// What `installer/cluster` starts. It ends with this object, or with the process.
class SparkCluster {
public:
    SparkCluster();
    SparkCluster(const SparkCluster&) = delete;
    SparkCluster& operator=(const SparkCluster&) = delete;
    ~SparkCluster();

    static bool isInstalled();

    /// Waits until it is ready, also after its driver was lost.
    void start();

    const QString& url() const { return url_; }

    /// Ends "driver", or a worker such as "worker-1" with its executor, as a power cut would.
    void kill(const QString& name) const;

    /// Runs Python in a session of its own, and returns what that prints.
    QString python(const QString& code) const;

private:
    QString script(const QString& verb) const;

    QTemporaryDir own_;
    QString folder_;
    QString url_;
};

} // namespace millrace::test
