#include "runtime/languages/m/lists/lists.h"

namespace millrace::m {

void addListFunctions(Library& library) {
    addListSelection(library);
    addListBuilding(library);
    addListMatching(library);
    addListStatistics(library);
}

} // namespace millrace::m
