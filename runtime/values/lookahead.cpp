#include "runtime/values/lookahead.h"

#include "runtime/values/context/context.h"
#include "runtime/values/context/speculation.h"

#include <QScopedValueRollback>

namespace millrace::m {
namespace {

constinit thread_local Lookahead::Scope* innermost = nullptr;
constinit thread_local bool ahead = false;
constinit thread_local size_t requests = 0;

} // namespace

Lookahead::Scope::Scope(Lookahead& items, size_t position)
    : items_(items), position_(position), outer_(std::exchange(innermost, this)) {}

Lookahead::Scope::~Scope() {
    innermost = outer_;
}

bool Lookahead::isAllowed() {
    return currentContext != nullptr && currentContext->requestsAtOnce > 1;
}

bool Lookahead::isAhead() {
    return ahead;
}

size_t Lookahead::requestsMade() {
    return requests;
}

void Lookahead::sendNext() {
    requests += innermost == nullptr && !ahead ? 1 : 0;
    if (innermost == nullptr || ahead) {
        return;
    }
    Lookahead& items = innermost->items_;
    const size_t end = std::min(items.count_, innermost->position_ + currentContext->requestsAtOnce);
    const QScopedValueRollback lookingAhead(ahead, true);
    const Speculation early;
    const SiteScope site;
    for (items.next_ = std::max(items.next_, innermost->position_ + 1); items.next_ < end; ++items.next_) {
        try {
            items.evaluate_(items.next_);
        } catch (const Speculation::TooEarly&) {
            return; // It needs the answer that is about to be waited for, such as a token.
        } catch (const Stop&) {
            continue;
        } catch (const Error&) {
            continue; // Its own turn raises it again.
        } catch (const Failure&) {
            continue;
        }
    }
}

} // namespace millrace::m
