#pragma once

#include <ctime>
#include <mutex>
#include <vector>

namespace millrace::platform {

/// The CPU time that threads have used for one purpose. Any thread may read it.
class CpuAccount {
public:
    /// While it lives, this thread's CPU time goes to the account, in place of the one that it went to before.
    class Scope {
    public:
        explicit Scope(CpuAccount& account);
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        CpuAccount* outer_;
    };

    double milliseconds() const;
    void add(double milliseconds);

private:
    struct Member {
        clockid_t clock;
        double joinedAtMs;
    };

    static void moveThreadTo(CpuAccount* next);

    mutable std::mutex mutex_;
    double closedMs_ = 0;
    std::vector<Member> members_;
};

/// The CPU time of all processes so far, on the cores that this one may use. The system counts it in ticks of 10 ms.
double machineCpuMilliseconds();

} // namespace millrace::platform
