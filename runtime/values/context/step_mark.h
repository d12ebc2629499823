#pragma once

#include <atomic>
#include <cstdint>

namespace millrace::m {

/// The step that some work is done for, known by where its text starts in the dataflow. M is lazy, so a plan's node, a
/// lazy value and a function each remember the step that made them, and their time goes back to it.
class StepMark {
public:
    StepMark() = default;
    static StepMark at(int offset) { return StepMark(std::uint32_t(offset + 1) << flagBits); }

    bool isSet() const { return bits_ != 0; }
    int offset() const { return int(bits_ >> flagBits) - 1; }

    /// Within a function that the step calls. Whatever table is read there, as in a lookup, is the step's own work.
    StepMark inCall() const { return with(callFlag); }
    bool isInCall() const { return (bits_ & callFlag) != 0; }

    StepMark readingSource() const { return with(sourceFlag); }
    bool isReadingSource() const { return (bits_ & sourceFlag) != 0; }

    StepMark withoutFlags() const { return StepMark(bits_ >> flagBits << flagBits); }

    auto operator<=>(const StepMark&) const = default;

private:
    static constexpr int flagBits = 2;
    static constexpr std::uint32_t callFlag = 1;
    static constexpr std::uint32_t sourceFlag = 2;

    explicit StepMark(std::uint32_t bits) : bits_(bits) {}
    StepMark with(std::uint32_t flag) const { return StepMark(isSet() ? bits_ | flag : 0); }

    std::uint32_t bits_ = 0;
};

/// That of this thread. Another thread samples it, which costs this one nothing.
inline constinit thread_local std::atomic<StepMark> runningStep;

inline StepMark currentStep() {
    return runningStep.load(std::memory_order_relaxed);
}

class StepScope {
public:
    explicit StepScope(StepMark step) { runningStep.store(step, std::memory_order_relaxed); }
    StepScope(const StepScope&) = delete;
    StepScope& operator=(const StepScope&) = delete;
    ~StepScope() { runningStep.store(saved_, std::memory_order_relaxed); }

private:
    StepMark saved_ = currentStep();
};

} // namespace millrace::m
