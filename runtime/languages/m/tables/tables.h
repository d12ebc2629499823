#pragma once

#include "runtime/query/evaluator/library.h"

/// The Table family, a file for each part.
namespace millrace::m {

void addColumnFunctions(Library& library);
void addRowFunctions(Library& library);
void addJoinFunctions(Library& library);
void addTableConversions(Library& library);
void addTableInformation(Library& library);
void addTableNesting(Library& library);
void addTableMatching(Library& library);
void addTableOrdering(Library& library);
void addTableGroups(Library& library);
void addFuzzyFunctions(Library& library);
void addViewFunctions(Library& library);

} // namespace millrace::m
