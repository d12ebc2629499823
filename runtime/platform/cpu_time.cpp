#include "runtime/platform/cpu_time.h"

#include <QFile>

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace millrace::platform {
namespace {

constinit thread_local CpuAccount* currentAccount = nullptr;

double read(clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return (double(time.tv_sec) * 1e3) + (double(time.tv_nsec) / 1e6);
}

} // namespace

CpuAccount::Scope::Scope(CpuAccount& account) : outer_(currentAccount) {
    moveThreadTo(&account);
}

CpuAccount::Scope::~Scope() {
    moveThreadTo(outer_);
}

void CpuAccount::moveThreadTo(CpuAccount* next) {
    CpuAccount* last = std::exchange(currentAccount, next);
    if (last == next) {
        return;
    }
    clockid_t clock{};
    ::pthread_getcpuclockid(::pthread_self(), &clock);
    const double nowMs = read(clock);
    if (last != nullptr) {
        const std::scoped_lock lock(last->mutex_);
        const auto own = std::ranges::find(last->members_, clock, &Member::clock);
        last->closedMs_ += nowMs - own->joinedAtMs;
        last->members_.erase(own);
    }
    if (next != nullptr) {
        const std::scoped_lock lock(next->mutex_);
        next->members_.push_back({clock, nowMs});
    }
}

double CpuAccount::milliseconds() const {
    const std::scoped_lock lock(mutex_);
    double total = closedMs_;
    for (const Member& member : members_) {
        total += read(member.clock) - member.joinedAtMs;
    }
    return total;
}

void CpuAccount::add(double milliseconds) {
    const std::scoped_lock lock(mutex_);
    closedMs_ += milliseconds;
}

double machineCpuMilliseconds() {
    cpu_set_t allowed;
    QFile statistics("/proc/stat");
    if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0 || !statistics.open(QIODevice::ReadOnly)) {
        return 0;
    }
    qint64 ticks = 0;
    statistics.readLine(); // The sum of all cores.
    for (QByteArray line = statistics.readLine(); line.startsWith("cpu"); line = statistics.readLine()) {
        // The core's name, and then its ticks: user, nice and system.
        const QByteArrayList fields = line.split(' ');
        if (fields.size() > 3 && CPU_ISSET(fields[0].mid(3).toUInt(), &allowed)) {
            ticks += fields[1].toLongLong() + fields[2].toLongLong() + fields[3].toLongLong();
        }
    }
    return 1000 * double(ticks) / double(::sysconf(_SC_CLK_TCK));
}

} // namespace millrace::platform
