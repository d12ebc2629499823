#include "runtime/languages/check/check.h"

#include "app/output.h"

namespace millrace::app {

int runCheck(const QString& dataflow) {
    const std::vector<Problem> problems = checkDataflow(dataflow);
    for (const Problem& problem : problems) {
        printError(problem.toString());
    }
    const auto errors = std::ranges::count(problems, Problem::Severity::Error, &Problem::severity);
    const auto counted = [](qint64 count, const char* noun) {
        return countText(count) + noun + (count == 1 ? "" : "s");
    };
    printLine(counted(errors, " error") + ", " + counted(std::ssize(problems) - errors, " warning"));
    return errors > 0 ? exitFailed : exitDone;
}

} // namespace millrace::app
