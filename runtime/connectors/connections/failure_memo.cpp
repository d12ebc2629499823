#include "runtime/connectors/connections/failure_memo.h"

#include "runtime/values/error.h"

namespace millrace::connections {

void FailureMemo::attempt(const std::function<void()>& request) {
    const std::int64_t started = m::startedAt().local.ticks;
    if (raise_ && onlyFor_.value_or(started) == started) {
        raise_();
    }
    raise_ = nullptr;
    onlyFor_.reset();
    try {
        request();
    } catch (const m::Error& error) {
        // Only its texts are kept, since a value belongs to one evaluator.
        const auto textOf = [](const m::Value& value) { return value.is(m::Kind::Text) ? value.text() : QString(); };
        raise_ = [reason = textOf(error.fields().reason), message = textOf(error.fields().message),
                  detail = textOf(error.fields().detail)] {
            throw m::Error(reason, message, detail.isEmpty() ? m::Value() : m::Value(detail));
        };
        throw;
    } catch (const Failure& failure) {
        onlyFor_ = started;
        raise_ = [failure] {
            throw Failure(failure.message(), m::currentSite.locate()).withMissingAccess(failure.missingAccess());
        };
        throw;
    }
}

} // namespace millrace::connections
