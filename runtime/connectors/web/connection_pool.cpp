#include "runtime/connectors/web/connection_pool.h"

#include <list>

namespace millrace::web {
namespace {

using Handle = std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)>;

class Pool {
public:
    Pool() { curl_global_init(CURL_GLOBAL_DEFAULT); }

    Handle take(const DataSource& source) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = std::ranges::find(idle_, source, &Idle::source); found != idle_.end()) {
            Handle handle = std::move(found->handle);
            idle_.erase(found);
            return handle;
        }
        Handle handle(curl_multi_init(), curl_multi_cleanup);
        curl_multi_setopt(handle.get(), CURLMOPT_MAXCONNECTS, 1L);
        return handle;
    }

    void put(const DataSource& source, Handle handle) {
        constexpr size_t mostIdle = 32;
        const std::scoped_lock lock(mutex_);
        idle_.push_front({source, std::move(handle)});
        if (idle_.size() > mostIdle) {
            idle_.pop_back();
        }
    }

private:
    struct Idle {
        DataSource source;
        Handle handle;
    };

    std::mutex mutex_;
    std::list<Idle> idle_; ///< The last one used comes first.
};

} // namespace

std::shared_ptr<CURLM> borrowConnection(const DataSource& source) {
    static Pool pool;
    return {pool.take(source).release(), [source](CURLM* handle) { pool.put(source, {handle, curl_multi_cleanup}); }};
}

} // namespace millrace::web
