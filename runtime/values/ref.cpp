#include "runtime/values/ref.h"

namespace millrace::m {

// A chain of a million lazy values must not take a million stack frames to free, so deep objects wait their turn.
void Object::destroy() const {
    constexpr int maxDepth = 200;
    thread_local int depth = 0;
    thread_local std::vector<const Object*>* waiting = nullptr;

    if (depth == maxDepth) {
        waiting->push_back(this);
        return;
    }
    ++depth;
    if (depth > 1) {
        delete this;
    } else {
        std::vector<const Object*> queue;
        waiting = &queue;
        delete this;
        while (!queue.empty()) {
            const Object* next = queue.back();
            queue.pop_back();
            delete next;
        }
        waiting = nullptr;
    }
    --depth;
}

} // namespace millrace::m
