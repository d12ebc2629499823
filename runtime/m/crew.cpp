#include "runtime/m/crew.h"

#include "runtime/m/host.h"
#include "runtime/m/observer.h"
#include "runtime/m/values/error.h"

#include <thread>

namespace millrace::m {

void runCrew(int threads, const std::function<void(const std::stop_token& stop)>& work) {
    std::stop_source stop;
    std::exception_ptr failure;
    const auto member = [&, &owner = host(), site = currentSite] {
        const HostScope scope(owner);
        const SiteScope place(site);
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

void runHeavyCrew(int threads, const std::function<void(const std::stop_token& stop)>& work) {
    if (host().observer) {
        host().observer->runsStatement({}, true);
    }
    const auto turn = takeEngineTurn(host());
    runCrew(threads, work);
}

} // namespace millrace::m
