#include "runtime/load/refresh/evaluator_pool.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/languages/m/queries.h"
#include "runtime/values/context/observer.h"

#include <QScopedValueRollback>

namespace millrace {

// An evaluator makes its host the current one for life, on the thread that makes it and on the one that ends it.
Workshop::Workshop(const RunContext& run, int job, const std::stop_token& stop,
                   std::shared_ptr<m::SourceAccess> access) {
    const QScopedValueRollback ownHost(m::currentHost);
    const QScopedValueRollback ownContext(m::currentContext);
    const m::SiteScope ownSite;
    m::Host host = run.host;
    host.stop = stop;
    host.access = std::move(access);
    host.readings = &readings_;
    evaluator_ = std::make_unique<m::Evaluator>(run.dataflow.document(), host);
    host_ = &evaluator_->host();
    readStaged(run, job, *evaluator_);
}

Workshop::~Workshop() {
    const m::HostScope host(*host_);
    const m::SiteScope ownSite;
    plan = {};
    evaluator_.reset();
}

void Workshop::enter(m::Observer& observer, const std::function<void()>& work) {
    const m::HostScope host(*host_);
    const m::SiteScope site{m::Site()};
    const QScopedValueRollback observing(host_->observer, &observer);
    m::failOnError(work);
}

WorkshopPool::WorkshopPool(const RunContext& run, int job, std::stop_token stop)
    : run_(run), job_(job), stop_(std::move(stop)), access_(run.host.access->forQuery()) {}

std::shared_ptr<Workshop> WorkshopPool::borrow(m::Observer& observer) {
    std::unique_lock lock(mutex_);
    if (free_.empty() && std::ssize(all_) < most_) {
        free_.push_back(all_.emplace_back(std::make_unique<Workshop>(run_, job_, stop_, access_)).get());
    }
    if (free_.empty()) {
        observer.waitsForEngine(true);
        if (!returned_.wait(lock, stop_, [this] { return !free_.empty(); })) {
            throw Cancelled();
        }
        observer.waitsForEngine(false);
    }
    Workshop* lent = free_.back();
    free_.pop_back();
    return {lent, [this](Workshop* workshop) {
                const std::scoped_lock held(mutex_);
                free_.push_back(workshop);
                returned_.notify_one();
            }};
}

m::Stamps WorkshopPool::readings() {
    const std::scoped_lock lock(mutex_);
    m::Readings all;
    for (const std::unique_ptr<Workshop>& workshop : all_) {
        all.add(workshop->readings().stamps());
    }
    return all.stamps();
}

} // namespace millrace
