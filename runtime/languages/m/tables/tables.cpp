#include "runtime/languages/m/tables/tables.h"

namespace millrace::m {

void addTableFunctions(Library& library) {
    addColumnFunctions(library);
    addRowFunctions(library);
    addJoinFunctions(library);
    addTableConversions(library);
    addTableInformation(library);
    addTableNesting(library);
    addTableMatching(library);
    addTableOrdering(library);
    addTableGroups(library);
    addFuzzyFunctions(library);
    addViewFunctions(library);
}

} // namespace millrace::m
