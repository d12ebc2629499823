#pragma once

#include <QStringList>
#include <QTemporaryDir>

namespace millrace::test {

/// Puts a `systemctl` of its own first on the PATH while it lives, so that no test schedules anything for real.
/// It knows one timer, and when systemd would start its service at once.
class MockSystemd {
public:
    MockSystemd();
    ~MockSystemd();

    /// From now on, each call fails with this message.
    void refuse(const QByteArray& message) const;

    /// The arguments of each call since the last look.
    QStringList takeCalls() const;

    /// Lets a day go by since the timer last elapsed.
    void ageStamps() const;

    /// Whether a timer has come to count its times from before they were set.
    bool hasElapsedAtOnce() const;

private:
    QTemporaryDir folder_;
    QByteArray path_ = qgetenv("PATH");
    QByteArray dataHome_ = qgetenv("XDG_DATA_HOME");
};

} // namespace millrace::test
