#pragma once

#include "runtime/values/context/speculation.h"
#include "runtime/values/context/step_mark.h"
#include "runtime/values/error.h"

namespace millrace::m {

/// A computation that runs at most once, and remembers its value or its error. One thread uses it at a time.
class Thunk : public Object {
public:
    const Value& get() {
        if (state_ != State::Done) {
            settleOrRaise();
        }
        return value_;
    }
    const Error* error();
    bool isSettled() const { return state_ >= State::Done; }

    /// Drops all that it refers to, which breaks any cycle through it. It cannot be read afterwards.
    void clear();

    void trace(std::vector<const Object*>& owned) const override { value_.trace(owned); }

protected:
    Thunk() = default;
    explicit Thunk(Error error) : error_(std::move(error)), state_(State::Failed) {}

    virtual Value compute() = 0;

    /// Drops what only `compute` needed.
    virtual void forget() = 0;

private:
    enum class State : std::uint8_t { Pending, Running, Done, Failed };

    void settle();
    void settleOrRaise();

    Value value_;
    std::optional<Error> error_;
    State state_ = State::Pending;
    StepMark step_ = currentStep();
};

/// A field, item, cell or variable: a value, an error, or the means to find out which.
class Lazy {
public:
    Lazy() = default;
    template <typename T>
        requires(!std::same_as<std::remove_cvref_t<T>, Lazy> && std::convertible_to<T, Value>)
    Lazy(T&& value) : value_(std::forward<T>(value)) {}
    explicit Lazy(Thunk* thunk) : thunk_(thunk) {}

    static Lazy failed(Error error);

    /// Errors that `compute` raises point to the place that is being evaluated now.
    template <std::invocable Compute>
    static Lazy defer(Compute compute, Site site = currentSite);

    /// Raises the error, if it is one.
    const Value& get() const { return thunk_ ? thunk_->get() : value_; }

    /// Evaluates it, and gives null if there is no error.
    const Error* error() const { return thunk_ ? thunk_->error() : nullptr; }

    bool isSettled() const { return !thunk_ || thunk_->isSettled(); }
    Thunk* thunk() const { return thunk_.get(); }

    void trace(std::vector<const Object*>& owned) const;

private:
    Value value_;
    Ref<Thunk> thunk_;
};

template <std::invocable Compute>
Lazy Lazy::defer(Compute compute, Site site) {
    class Deferred final : public Thunk {
    public:
        Deferred(Compute&& function, Site where) : function_(std::move(function)), site_(where) {}

    private:
        Value compute() override {
            currentSite = site_;
            return (*function_)();
        }
        void forget() override { function_.reset(); }

        std::optional<Compute> function_;
        Site site_;
    };
    return Lazy(new Deferred(std::move(compute), site));
}

} // namespace millrace::m
