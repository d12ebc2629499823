#pragma once

#include "model/runs/profile.h"

#include <map>

namespace millrace::m {

/// An evaluation's time as a few dozen slices, however long it runs: they grow coarser as it goes.
class TimeSlices {
public:
    /// Adds a stretch of time. Stretches of one `kind` need no boundary between them.
    void extend(double fromMs, double toMs, int kind);

    /// The slice that ends with the last stretch.
    TimeSlice& last() { return slices_.back().slice; }

    /// For time that a statement took, which only its end tells the kinds of.
    void addUnknown(int statement, double ms);

    /// `shares` add up to 1.
    void resolve(int statement, const Spent& shares);

    std::vector<TimeSlice> all() const;

private:
    struct Open {
        TimeSlice slice;
        int kind = 0;
        std::map<int, double> unknownMs; ///< By statement.

        double lengthMs() const { return slice.endMs - slice.startMs; }
    };

    bool takes(const Open& open, double fromMs, int kind) const;
    void coarsen();

    std::vector<Open> slices_;
    double grainMs_ = 4;
};

} // namespace millrace::m
