#include "runtime/values/context/time_slices.h"

namespace millrace::m {
namespace {

constexpr size_t mostSlices = 64;
constexpr int mixedKind = -1;

void append(TimeSlice& slice, const TimeSlice& next) {
    slice.endMs = next.endMs;
    slice.spent += next.spent;
    slice.idleMs += next.idleMs;
    slice.engineMs += next.engineMs;
    slice.unknownMs += next.unknownMs;
}

/// Whether the boundary between two slices tells nothing.
bool areAlike(const TimeSlice& one, const TimeSlice& other) {
    const auto isClose = [&](double ownMs, double otherMs) {
        return std::abs((ownMs / (one.spent.total() + one.unknownMs)) -
                        (otherMs / (other.spent.total() + other.unknownMs))) < 0.05;
    };
    return one.endMs == other.startMs && isClose(one.idleMs, other.idleMs) && isClose(one.engineMs, other.engineMs) &&
           std::ranges::equal(one.spent.ms, other.spent.ms, isClose);
}

} // namespace

bool TimeSlices::takes(const Open& open, double fromMs, int kind) const {
    constexpr int grainsOfOneKind = 8;
    return fromMs - open.slice.endMs < grainMs_ &&
           open.lengthMs() < grainMs_ * (open.kind == kind && kind != mixedKind ? grainsOfOneKind : 1);
}

void TimeSlices::extend(double fromMs, double toMs, int kind) {
    if (!slices_.empty() && takes(slices_.back(), fromMs, kind)) {
        slices_.back().slice.endMs = toMs;
        slices_.back().kind = slices_.back().kind == kind ? kind : mixedKind;
        return;
    }
    while (slices_.size() >= mostSlices) {
        coarsen();
    }
    slices_.push_back({{fromMs, toMs}, kind});
}

void TimeSlices::coarsen() {
    grainMs_ *= 2;
    std::vector<Open> merged;
    for (Open& next : slices_) {
        const bool dwarfs = !merged.empty() && merged.back().kind != next.kind && next.lengthMs() > grainMs_;
        if (merged.empty() || dwarfs || !takes(merged.back(), next.slice.startMs, next.kind)) {
            merged.push_back(std::move(next));
            continue;
        }
        Open& open = merged.back();
        append(open.slice, next.slice);
        open.kind = open.kind == next.kind ? open.kind : mixedKind;
        for (const auto& [statement, ms] : next.unknownMs) {
            open.unknownMs[statement] += ms;
        }
    }
    slices_ = std::move(merged);
}

void TimeSlices::addUnknown(int statement, double ms) {
    slices_.back().unknownMs[statement] += ms;
    last().engineMs += ms;
}

void TimeSlices::resolve(int statement, const Spent& shares) {
    for (Open& open : slices_) {
        if (const auto entry = open.unknownMs.extract(statement)) {
            for (const Work work : allWork) {
                open.slice.spent[work] += entry.mapped() * shares[work];
            }
        }
    }
}

std::vector<TimeSlice> TimeSlices::all() const {
    std::vector<TimeSlice> slices;
    for (const Open& open : slices_) {
        TimeSlice slice = open.slice;
        for (const auto& [statement, ms] : open.unknownMs) {
            slice.unknownMs += ms;
        }
        if (!slices.empty() && areAlike(slices.back(), slice)) {
            append(slices.back(), slice);
        } else {
            slices.push_back(slice);
        }
    }
    return slices;
}

} // namespace millrace::m
