#include "runtime/query/evaluator/collector.h"

#include <unordered_map>

namespace millrace::m {
namespace {

/// Calls `follow` for each reference out of the objects in `pending`, and goes on to those for which it returns true.
template <typename Follow>
void walk(std::vector<const Object*> pending, Follow follow) {
    std::vector<const Object*> owned;
    while (!pending.empty()) {
        owned.clear();
        pending.back()->trace(owned);
        pending.pop_back();
        std::ranges::copy_if(owned, std::back_inserter(pending), follow);
    }
}

} // namespace

Collector::~Collector() {
    for (const std::weak_ptr<ValueCache>& each : caches_) {
        if (const std::shared_ptr<ValueCache> cache = each.lock()) {
            cache->clear();
        }
    }
    for (const Ref<Thunk>& suspect : suspects_) {
        suspect->clear();
    }
}

void Collector::watch(Thunk* thunk) {
    suspects_.emplace_back(thunk);
    if (suspects_.size() >= threshold_) {
        collect();
    }
}

void Collector::watch(std::weak_ptr<ValueCache> cache) {
    const std::scoped_lock lock(cachesMutex_);
    if (caches_.size() == caches_.capacity()) {
        std::erase_if(caches_, [](const auto& each) { return each.expired(); });
        caches_.reserve(2 * caches_.size());
    }
    caches_.push_back(std::move(cache));
}

// Trial deletion: an object with more owners than are found among the suspects' reach is in use, with all it reaches.
void Collector::collect() {
    std::unordered_map<const Object*, int> unused;
    std::vector<const Object*> start;
    for (const Ref<Thunk>& suspect : suspects_) {
        unused[suspect.get()] = 1;
        start.push_back(suspect.get());
    }
    walk(start, [&](const Object* object) { return ++unused[object] == 1; });
    const size_t reached = unused.size();

    start.clear();
    std::erase_if(unused, [&](const auto& entry) {
        const bool inUse = entry.first->useCount() > entry.second;
        if (inUse) {
            start.push_back(entry.first);
        }
        return inUse;
    });
    walk(start, [&](const Object* object) { return unused.erase(object) > 0; });

    const size_t inUse = reached - unused.size();
    const auto garbage =
        std::ranges::partition(suspects_, [&](const auto& each) { return !unused.contains(each.get()); });
    for (const Ref<Thunk>& suspect : garbage) {
        suspect->clear();
    }
    suspects_.erase(garbage.begin(), garbage.end());
    threshold_ = suspects_.size() + std::max(leastThreshold, inUse);
}

} // namespace millrace::m
