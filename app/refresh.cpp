#include "app/output.h"
#include "model/runs/retry.h"
#include "model/runs/run_json.h"
#include "runtime/load/checks/checking.h"
#include "runtime/load/notifications/notifying.h"
#include "runtime/platform/terminal.h"

#include <QFile>
#include <QJsonDocument>

#include <cstdio>
#include <span>

namespace millrace::app {
namespace {

/// Redraws a few lines in place on a terminal: a bar, and the evaluations that are running.
class ProgressDisplay {
public:
    ProgressDisplay() = default;
    ProgressDisplay(const ProgressDisplay&) = delete;
    ProgressDisplay& operator=(const ProgressDisplay&) = delete;
    ~ProgressDisplay() { draw({}); }

    void show(const RunRecord& run) {
        constexpr size_t mostRows = 8;
        constexpr int barWidth = 24;
        const double now = double(run.startedAt.msecsTo(QDateTime::currentDateTimeUtc()));
        std::vector<QStringList> rows;
        int running = 0;
        int ended = 0;
        for (const EvaluationRecord& each : run.evaluations) {
            running += each.status == Status::Running ? 1 : 0;
            ended += each.status > Status::Running ? 1 : 0;
            if (each.status == Status::Running && rows.size() < mostRows) {
                const bool waits = !each.waits.empty() && !each.waits.back().endMs;
                rows.push_back(
                    {"", each.name(),
                     waits ? "waiting for the " + toString(each.waits.back().cause) : each.phases.back().name,
                     "\t" + durationText(std::max(0.0, now - each.startMs.value_or(0)))});
            }
        }
        const int total = int(run.evaluations.size());
        const QString bar = QString("█").repeated(barWidth * ended / std::max(total, 1)).leftJustified(barWidth, u'░');
        draw(QStringList(bar + QString("  %1 of %2 done, %3 running  ").arg(ended).arg(total).arg(running) +
                         durationText(now)) +
             alignedLines(rows));
    }

private:
    void draw(const QStringList& lines) {
        QString text = shown_ > 0 ? QString("\x1b[%1F\x1b[J").arg(shown_) : QString();
        for (const QString& line : lines) {
            text += line.left(platform::errorTerminalWidth() - 1) + '\n';
        }
        std::fputs(qUtf8Printable(text), stderr);
        shown_ = lines.size();
    }

    qsizetype shown_ = 0;
};

QString noteOn(const EvaluationRecord& evaluation) {
    const EvaluationDetails& details = evaluation.details;
    const auto passed = std::ranges::count(details.checks, true, &CheckResult::passed);
    QStringList notes{details.emptied.isEmpty() ? "" : "EMPTIED",
                      evaluation.engine == EngineUsed::Cluster ? "on the cluster" : "",
                      evaluation.rowsSetAside > 0 ? countText(evaluation.rowsSetAside) + " set aside" : "",
                      details.checks.empty() ? ""
                                             : countText(passed) + " of " +
                                                   countText(std::ssize(details.checks), "check", "checks") + " passed",
                      details.reason};
    notes.removeAll(QString());
    return notes.join("; ");
}

void printFailedRows(const EvaluationRecord& evaluation, const CheckResult& check) {
    constexpr size_t mostRows = 5;
    const FailedRows failed = FailedRows::read(check.file);
    std::vector<QStringList> rows{QStringList("") + failed.columns};
    for (const QStringList& row : std::span(failed.rows).first(std::min(failed.rows.size(), mostRows))) {
        std::ranges::transform(row, std::back_inserter(rows.emplace_back(QString())),
                               [](const QString& cell) { return cell.isNull() ? "null" : cell.left(40).simplified(); });
    }
    printError("Rows of " + evaluation.query + " that fail \"" + check.text + "\":");
    std::ranges::for_each(alignedLines(rows), printError);
    if (failed.rows.size() > mostRows) {
        printError("  More are in " + check.file);
    }
}

void printSummary(const RunRecord& run) {
    std::vector<QStringList> rows;
    QStringList errors = run.error ? QStringList(*run.error) : QStringList();
    for (const EvaluationRecord* record : inQueryOrder(run)) {
        const EvaluationRecord& each = *record;
        const QString written = countText(each.rowsWritten, "row", "rows");
        rows.push_back({each.name(), toString(each.status),
                        "\t" + (each.endMs ? durationText(*each.endMs - each.startMs.value_or(0)) : ""),
                        each.status == Status::Succeeded ? "\t" + written : "", noteOn(each)});
        if (each.status == Status::Failed) {
            errors << each.error.value_or("");
        }
    }
    errors.removeDuplicates();
    std::ranges::for_each(alignedLines(rows), printError);
    if (const qsizetype files = filesSetAsideIn(run).size(); files > 0) {
        printError(countText(files, "file was", "files were") + " set aside.");
    }
    for (const QString& warning : warningsOf(run)) {
        printError("Warning: " + warning);
    }
    std::ranges::for_each(errors, printError);
    for (const EvaluationRecord& evaluation : run.evaluations) {
        for (const CheckResult& check : evaluation.details.checks) {
            if (QFile::exists(check.file)) {
                printFailedRows(evaluation, check);
            }
        }
    }
    if (run.id != 0) {
        const QString outcome = run.status == Status::Cancelled ? "was cancelled after" : toString(run.status) + " in";
        printError(QString("Run %1 %2 %3.").arg(run.id).arg(outcome, durationText(run.durationMs.value_or(0))));
    }
    if (run.id != 0 && !run.evaluations.empty() && retryOf(run)) {
        printError(QString("To load the rest, and nothing twice, refresh with --retry %1.").arg(run.id));
    }
}

RunRecord refreshWithProgress(const QString& folder, RefreshOptions options) {
    ProgressDisplay display;
    if (platform::errorTerminalWidth() > 0) {
        options.onProgress = [&](const RunRecord& run) { display.show(run); };
    }
    return refresh(folder, options, platform::stopOnInterrupt());
}

} // namespace

int runRefresh(const QString& folder, RefreshOptions options, bool json) {
    const RunRecord run = refreshWithProgress(folder, std::move(options));
    printWarnings(notifyOf(run, workspaceOf(folder), platform::stopOnInterrupt()));
    printSummary(run);
    if (json) {
        print(QJsonDocument(toJson(run)).toJson(QJsonDocument::Compact) + '\n');
    }
    return run.status == Status::Succeeded ? exitDone : run.status == Status::Cancelled ? exitCancelled : exitFailed;
}

} // namespace millrace::app
