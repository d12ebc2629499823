#include "runtime/query/evaluator/parallel.h"

#include "runtime/platform/threads.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/context/trace.h"
#include "runtime/values/error.h"

#include <QScopeGuard>
#include <QThreadPool>

#include <condition_variable>
#include <thread>

namespace millrace::m {

namespace {

/// The threads of this process that are inside `forRanges`.
std::atomic<int> busyThreads = 0;

/// The ranges that are left of one call. A helper that starts late finds none, and touches nothing else.
class SharedRanges {
public:
    using Work = std::function<void(size_t, size_t)>;

    SharedRanges(size_t first, size_t count, size_t step, const Work& work)
        : work_(work), next_(first), count_(count), step_(step) {}

    void help() {
        if (const std::scoped_lock lock(mutex_); next_ >= count_) {
            return;
        } else {
            ++helpers_;
        }
        ++busyThreads;
        {
            const ContextScope scope(host_);
            const SiteScope place(site_);
            const StepScope running(mark_);
            const Trace::Scope working(currentTrace(), Trace::State::Working);
            take();
        }
        --busyThreads;
        const std::scoped_lock lock(mutex_);
        --helpers_;
        done_.notify_all();
    }

    void finish() {
        take();
        std::unique_lock lock(mutex_);
        done_.wait(lock, [this] { return helpers_ == 0; });
        if (failure_) {
            std::rethrow_exception(std::exchange(failure_, nullptr));
        }
    }

private:
    void take() {
        try {
            for (size_t first = next_.fetch_add(step_); first < count_; first = next_.fetch_add(step_)) {
                work_(first, std::min(first + step_, count_));
            }
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            failure_ = failure_ ? failure_ : std::current_exception();
            next_ = count_;
        }
    }

    const Work& work_;
    Host& host_ = host();
    Site site_ = currentSite;
    StepMark mark_ = currentStep();
    std::atomic<size_t> next_;
    size_t count_;
    size_t step_;
    std::mutex mutex_;
    std::condition_variable done_;
    int helpers_ = 0;
    std::exception_ptr failure_;
};

QThreadPool& helpers() {
    // Never destroyed, since its threads may outlast the program's statics.
    static auto* const pool = new QThreadPool;
    return *pool;
}

} // namespace

void forRanges(size_t count, const std::function<void(size_t first, size_t last)>& work) {
    using Clock = std::chrono::steady_clock;
    using namespace std::chrono_literals;
    static const int cores = platform::coreCount();
    ++busyThreads;
    const auto leave = qScopeGuard([] { --busyThreads; });
    const Clock::time_point start = Clock::now();
    for (size_t done = 0, step = 1; done < count; step *= 8) {
        step = std::min(step, count - done);
        work(done, done + step);
        done += step;
        const Clock::duration took = Clock::now() - start;
        const Clock::duration each = std::max(took / std::int64_t(done), Clock::duration(1));
        // Waking a thread takes some tens of microseconds.
        const int idle = cores - busyThreads;
        if (idle > 0 && took > 10us && each * std::int64_t(count - done) > 300us && host().usesIdleCores) {
            const auto rest = std::make_shared<SharedRanges>(done, count, std::max<size_t>(1, 25us / each), work);
            for (int helper = 0; helper < idle; ++helper) {
                helpers().start([rest] { rest->help(); });
            }
            return rest->finish();
        }
    }
}

void runOnThreads(int threads, const std::function<void(const std::stop_token& stop)>& work) {
    std::stop_source stop;
    std::exception_ptr failure;
    const auto member = [&, owner = currentContext, site = currentSite, step = currentStep()] {
        const ContextScope scope(owner);
        const SiteScope place(site);
        const StepScope running(step);
        const Trace::Scope working(currentTrace(), Trace::State::Working);
        try {
            work(stop.get_token());
        } catch (...) {
            if (stop.request_stop()) {
                failure = std::current_exception();
            }
        }
    };
    {
        std::vector<std::jthread> others;
        for (int thread = 1; thread < threads; ++thread) {
            others.emplace_back(member);
        }
        member();
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

void runInEngineTurn(int threads, const std::function<void(const std::stop_token& stop)>& work) {
    observer().runsStatement({}, true);
    const auto turn = takeEngineTurn(host());
    runOnThreads(threads, work);
}

} // namespace millrace::m
