#include "app/output.h"
#include "runtime/kql/library/library.h"
#include "runtime/m/library/reference_page.h"

namespace millrace::app {

int runFunctions(bool ofKql) {
    print((ofKql ? kql::Library::standard().page() : m::referencePage()).toUtf8());
    return exitDone;
}

} // namespace millrace::app
