#include "ui/kit/text/step_wording.h"

#include "model/wording.h"

#include <QStringList>

namespace millrace::ui {
namespace {

/// Empty unless the step gave clearly more rows than it got.
QString growthText(const StepRecord& step, const StepRecord* before) {
    const qint64 given = before != nullptr ? before->rows.value_or(0) : 0;
    const double growth = given > 0 ? double(step.rows.value_or(0)) / double(given) : 0;
    return growth < 1.05 ? QString() : "×" + QString::number(growth, 'f', growth < 10 ? 1 : 0).remove(".0");
}

QString timeText(const StepRecord& step) {
    // Steps are sampled, so less than this says nothing.
    constexpr double resolutionMs = 1;
    return step.durationMs() < resolutionMs ? "<1 ms" : (step.fused ? "~" : "") + durationText(step.durationMs());
}

} // namespace

QString stepFigures(const StepRecord& step, const StepRecord* before) {
    const QString growth = growthText(step, before);
    return timeText(step) + (step.rows ? " · " + countText(*step.rows, "row", "rows") : QString()) +
           (growth.isEmpty() ? QString() : " (" + growth + ')');
}

QString stepDescription(const StepRecord& step, const StepRecord* before) {
    QStringList lines{"It took " + timeText(step) +
                      (step.rows ? ", and gave " + countText(*step.rows, "row", "rows") : QString()) + '.'};
    if (const QString growth = growthText(step, before); !growth.isEmpty()) {
        lines << "That is " + growth.mid(1) + " times the rows of the step before it.";
    }
    if (step.waitMs >= 1) {
        lines << "It waited " + durationText(step.waitMs) + " for " + step.source + '.';
    }
    if (step.spent[Work::Delay] >= 1) {
        lines << "It paused for " + durationText(step.spent[Work::Delay]) + '.';
    }
    if (step.fused) {
        lines << "It was run together with other steps, so its own share of the time is not known.";
    }
    return lines.join('\n');
}

QString sourceFigures(const SourceRecord& source) {
    const bool isWeb = source.name.startsWith("http") || source.name.startsWith("azure");
    QStringList figures{source.isFiles ? countText(source.requests, "file", "files")
                        : isWeb        ? countText(source.requests, "request", "requests")
                                       : countText(source.requests, "statement", "statements"),
                        sizeText(source.bytes)};
    if (source.waitMs >= 1) {
        figures << "waited " + durationText(source.waitMs);
    }
    if (source.retries > 0) {
        figures << countText(source.retries, "retry", "retries");
    }
    return figures.join(" · ");
}

} // namespace millrace::ui
