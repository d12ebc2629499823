#pragma once

#include "model/runs/run_record.h"

#include <functional>
#include <stop_token>

namespace millrace {

class Dataflow;

/// 1, 2, 4 and so on, up to the first at which all of the dataflow's evaluations fit.
std::vector<int> limitsToMeasure(const Dataflow& dataflow);

/// Refreshes a dataflow once at each limit, into a scratch store and outside Recent runs. The trials replace those in
/// the history as they end. `onStart` is told each limit. Throws a Failure if a refresh fails, or Cancelled.
std::vector<Trial> measure(const Dataflow& dataflow, std::vector<int> limits, const std::function<void(int)>& onStart,
                           const std::stop_token& stop);

} // namespace millrace
