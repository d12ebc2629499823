#include "runtime/values/lazy.h"

namespace millrace::m {
namespace {

class Failed final : public Thunk {
public:
    explicit Failed(Error error) : Thunk(std::move(error)) {}

private:
    Value compute() override { return {}; }
    void forget() override {}
};

} // namespace

void Thunk::settle() {
    if (state_ == State::Running) {
        if (Speculation::isActive()) {
            throw Speculation::TooEarly();
        }
        throw expressionError("A cyclic reference was encountered during evaluation.");
    }
    if (state_ != State::Pending) {
        return;
    }
    checkStack();
    const SiteScope scope;
    const StepScope step(step_);
    state_ = State::Running;
    try {
        value_ = compute();
        state_ = State::Done;
    } catch (const Error& error) {
        error_ = error;
        state_ = State::Failed;
    } catch (...) {
        state_ = State::Pending;
        throw;
    }
    forget();
}

void Thunk::settleOrRaise() {
    settle();
    if (error_) {
        throw Error(*error_);
    }
}

const Error* Thunk::error() {
    settle();
    return error_ ? &*error_ : nullptr;
}

void Thunk::clear() {
    state_ = State::Done;
    value_ = {};
    error_.reset();
    forget();
}

Lazy Lazy::failed(Error error) {
    return Lazy(new Failed(std::move(error)));
}

void Lazy::trace(std::vector<const Object*>& owned) const {
    if (thunk_) {
        owned.push_back(thunk_.get());
    }
    value_.trace(owned);
}

} // namespace millrace::m
