#pragma once

#include "runtime/query/evaluator/library.h"

/// The List family, a file for each part.
namespace millrace::m {

void addListSelection(Library& library);
void addListBuilding(Library& library);
void addListMatching(Library& library);
void addListStatistics(Library& library);

} // namespace millrace::m
