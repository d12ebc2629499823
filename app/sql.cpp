#include "app/output.h"
#include "runtime/languages/m/queries.h"
#include "runtime/languages/m/standard.h"
#include "runtime/languages/sql/store_sql.h"
#include "runtime/platform/terminal.h"

namespace millrace::app {

int runSql(const SqlArguments& arguments) {
    constexpr int tableRows = 1000;
    const QString sql = arguments.text ? *arguments.text : readText(arguments.file);
    m::Host host = m::standaloneHost({}, platform::stopOnInterrupt());
    const m::ContextScope scope(host);
    m::failOnError([&] { printValue(queryStore(arguments.store, sql), arguments.format, tableRows); });
    return exitDone;
}

} // namespace millrace::app
