#include "runtime/query/evaluator/parallel.h"

#include "runtime/query/evaluator/host.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/error.h"

#include "runtime/values/context/trace.h"
#include <thread>

namespace millrace::m {

void runOnThreads(int threads, const std::function<void(const std::stop_token& stop)>& work) {
    std::stop_source stop;
    std::exception_ptr failure;
    const auto member = [&, &owner = host(), site = currentSite, step = currentStep()] {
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
