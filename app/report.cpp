#include "app/output.h"
#include "model/failure.h"
#include "runtime/load/history/history.h"

#include <QCoreApplication>
#include <QFileInfo>

namespace millrace::app {
namespace {

ReportedRuns readRuns(const ReportArguments& arguments) {
    if (!QFileInfo(arguments.workspace).isDir()) {
        throw Failure("There is no such workspace.", {.file = arguments.workspace});
    }
    int count = 0;
    const QCoreApplication application(count, nullptr); // Qt's SQL drivers are not loaded without one.
    History history(arguments.workspace);
    qint64 id = arguments.run.toLongLong();
    if (arguments.run == "last") {
        const std::vector<RunRecord> runs = history.summaries();
        if (runs.empty()) {
            throw Failure("This workspace has no runs yet.", {.file = arguments.workspace});
        }
        id = runs.front().id;
    }
    const RunPtr run = history.existingRun(id);
    return {run, arguments.comparedWith ? history.existingRun(*arguments.comparedWith) : nullptr,
            history.runsBefore(*run)};
}

} // namespace

int runReport(const ReportArguments& arguments, const GuiHooks& gui) {
    if (gui.writeReport == nullptr) {
        throw Failure("This build has no widgets, which reports are drawn with.");
    }
    gui.writeReport(readRuns(arguments), arguments.bySlot, arguments.file);
    return exitDone;
}

} // namespace millrace::app
