#pragma once

#include "runtime/values/lazy.h"

namespace millrace::m {

/// Frees the cycles that counting references cannot, such as a recursive function defined once for every row.
class Collector {
public:
    Collector() = default;
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;
    ~Collector();

    /// Every cycle must pass through a thunk given here. From time to time this collects.
    void watch(Thunk* thunk);

private:
    void collect();

    static constexpr size_t leastThreshold = 1000;

    std::vector<Ref<Thunk>> suspects_;
    size_t threshold_ = leastThreshold;
};

} // namespace millrace::m
