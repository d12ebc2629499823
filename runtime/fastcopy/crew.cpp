#include "runtime/fastcopy/crew.h"

#include "runtime/m/host.h"
#include "runtime/m/observer.h"

#include <thread>

namespace millrace::fastcopy {

void runCrew(int threads, const std::function<void(int thread, const std::stop_token& stop)>& work) {
    m::Host& host = m::host();
    if (host.observer) {
        host.observer->runsStatement({}, true);
    }
    const auto turn = m::takeEngineTurn(host);
    std::stop_source stop;
    std::exception_ptr failure;
    const auto member = [&](int thread) {
        const m::HostScope scope(host);
        try {
            work(thread, stop.get_token());
        } catch (...) {
            if (stop.request_stop()) {
                failure = std::current_exception();
            }
        }
    };
    {
        std::vector<std::jthread> others;
        for (int thread = 1; thread < threads; ++thread) {
            others.emplace_back(member, thread);
        }
        member(0);
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace millrace::fastcopy
