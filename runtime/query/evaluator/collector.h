#pragma once

#include "runtime/values/lazy.h"

#include <memory>
#include <mutex>

namespace millrace::m {

/// What a value keeps in order to be quicker next time. It may hold that very value.
class ValueCache {
public:
    virtual ~ValueCache() = default;

    /// Drops the values that it holds.
    virtual void clear() = 0;
};

/// Frees the cycles that counting references cannot, such as a recursive function defined once for every row.
class Collector {
public:
    Collector() = default;
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;
    ~Collector();

    /// Every cycle must pass through a thunk or a cache given here. From time to time this collects.
    void watch(Thunk* thunk);

    /// A cache is cleared only with the collector, if it still exists. Any thread may call this.
    void watch(std::weak_ptr<ValueCache> cache);

private:
    void collect();

    static constexpr size_t leastThreshold = 1000;

    std::vector<Ref<Thunk>> suspects_;
    size_t threshold_ = leastThreshold;

    std::mutex cachesMutex_;
    std::vector<std::weak_ptr<ValueCache>> caches_;
};

} // namespace millrace::m
