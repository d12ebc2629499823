#pragma once

#include <QStringList>
#include <QTemporaryDir>

namespace millrace::test {

/// Puts a `systemctl` of its own first on the PATH while it lives, so that no test schedules anything for real.
class MockSystemd {
public:
    MockSystemd();
    ~MockSystemd();

    /// From now on, each call fails with this message.
    void refuse(const QByteArray& message) const;

    /// The arguments of each call since the last look.
    QStringList takeCalls() const;

private:
    QTemporaryDir folder_;
    QByteArray path_ = qgetenv("PATH");
};

} // namespace millrace::test
