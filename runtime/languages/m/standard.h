#pragma once

#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"

namespace millrace::m {

/// M's own functions, and those of every connector.
const Library& standardLibrary();

/// For work that belongs to no dataflow. It has the standard library and the culture en-US, and reaches no server.
Host standaloneHost(std::shared_ptr<Engine> engine = {}, std::stop_token stop = {});

} // namespace millrace::m
