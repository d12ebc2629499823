#include "app/output.h"
#include "runtime/load/preview/preview.h"
#include "runtime/platform/terminal.h"

namespace millrace::app {
namespace {

QString verdict(const StepExplanation& step) {
    switch (step.mode) {
    case StepExplanation::Mode::Folds:
        return step.note.isEmpty() ? "folds" : "folds. " + step.note;
    case StepExplanation::Mode::RowWise:
        return ("does not fold: " + step.reason + ' ' + step.note).trimmed();
    case StepExplanation::Mode::NotATable:
        return "is not a table";
    default:
        return "fails: " + step.reason;
    }
}

QString placement(const QString& whyNotOnCluster) {
    return whyNotOnCluster.isEmpty() ? "cluster: yes" : "cluster: no, runs on this machine. " + whyNotOnCluster;
}

QString light(const fastcopy::Verdict& verdict) {
    using enum fastcopy::Verdict::Light;
    switch (verdict.light) {
    case Green:
        return "fast copy: yes";
    case Red:
        return "fast copy: blocks it. " + verdict.reason;
    case Yellow:
        return "fast copy: no. " + verdict.reason;
    case None:
        break;
    }
    return {};
}

} // namespace

int runExplain(const QString& folder, const QString& only, const QString& cluster) {
    const Dataflow dataflow = Dataflow::load(folder);
    const Previewer previewer;
    int status = exitDone;
    for (const Query& query : only.isEmpty() ? dataflow.queries() : std::vector{dataflow.query(only)}) {
        if (only.isEmpty() && query.role != Query::Role::Data) {
            continue;
        }
        std::vector<QStringList> rows;
        QString sql;
        for (const StepExplanation& step :
             previewer.explain(dataflow, query.name, platform::stopOnInterrupt(), cluster)) {
            rows.push_back({"", step.step, verdict(step),
                            step.whyNotOnCluster ? placement(*step.whyNotOnCluster) : light(step.fastCopy)});
            sql = step.sql.isEmpty() ? sql : step.sql;
            status = step.mode == StepExplanation::Mode::Fails ? exitFailed : status;
        }
        printLine(query.name);
        std::ranges::for_each(alignedLines(rows), printLine);
        printLine(sql.isEmpty() ? "" : "  SQL\n    " + sql.replace("\n", "\n    ") + "\n");
    }
    return status;
}

} // namespace millrace::app
