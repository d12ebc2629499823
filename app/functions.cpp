#include "app/output.h"
#include "runtime/languages/kql/library/library.h"
#include "runtime/languages/m/reference_page.h"

namespace millrace::app {

int runFunctions(bool ofKql) {
    print((ofKql ? kql::Library::standard().page() : m::referencePage()).toUtf8());
    return exitDone;
}

} // namespace millrace::app
