#include "runtime/connectors/web/background_requests.h"

#include "runtime/query/evaluator/host.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/context/trace.h"

namespace millrace::web {
namespace {

/// A thread in the background never makes the evaluation wait, so only its requests are noted.
class RequestObserver final : public m::Observer {
public:
    explicit RequestObserver(std::shared_ptr<m::Trace> trace) : trace_(std::move(trace)) {}

    void warns(const QString& /*text*/) override {}
    m::Trace* trace() const override { return trace_.get(); }

private:
    std::shared_ptr<m::Trace> trace_;
};

} // namespace

void BackgroundRequests::start(const QByteArray& key, std::function<void()> send) {
    const std::scoped_lock lock(mutex_);
    if (started_.contains(key)) {
        return;
    }
    started_.insert(key);
    running_.remove_if(
        [](const auto& each) { return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });

    const m::Host& own = m::host();
    m::Host host;
    host.culture = own.culture;
    host.startedAt = own.startedAt;
    host.stop = stop_.get_token();
    // The access owns this object, so the thread must not own the access.
    host.access = std::shared_ptr<m::SourceAccess>(std::shared_ptr<void>(), own.access.get());
    m::Trace* trace = m::currentTrace();
    running_.push_back(std::async(std::launch::async, [host, request = std::move(send), step = m::currentStep(),
                                                       traced = trace ? trace->shared_from_this() : nullptr]() mutable {
        RequestObserver observer(traced);
        host.observer = &observer;
        const m::ContextScope context(host);
        const m::StepScope running(step);
        request();
    }));
}

} // namespace millrace::web
