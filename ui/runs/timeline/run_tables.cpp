#include "ui/runs/timeline/run_tables.h"

#include "model/wording.h"
#include "ui/kit/theme/status_style.h"
#include "ui/runs/timeline/run_wording.h"

namespace millrace::ui {
namespace {

using Cell = TextTable::Cell;

Cell timeCell(Moment ms) {
    return ms ? Cell{durationText(*ms), *ms} : Cell();
}

Cell changeCell(Moment beforeMs, Moment afterMs) {
    return beforeMs && afterMs
               ? Cell{changeText(*beforeMs, *afterMs), *afterMs - *beforeMs, changeTone(*beforeMs, *afterMs)}
               : Cell();
}

Cell noteCell(const RunAnalysis& analysis, int evaluation) {
    const EvaluationRecord& record = analysis.at(evaluation);
    if (record.error) {
        return {.text = record.error->simplified(),
                .tone = record.status == Status::Failed ? Tone::Danger : Tone::Muted};
    }
    if (record.rowsSetAside > 0) {
        return {.text = countText(record.rowsSetAside, "row", "rows") + " set aside", .tone = Tone::Warning};
    }
    return {.text = analysis.isCritical(evaluation) ? "Critical path" : "", .tone = Tone::Muted};
}

Cell evaluationCell(const RunAnalysis& analysis, int row, int column) {
    const EvaluationRecord& record = analysis.at(row);
    const bool wrote = record.rowsWritten > 0 || record.status == Status::Succeeded;
    switch (column) {
    case NameColumn:
        return {record.name()};
    case StatusColumn:
        return {.text = statusText(record.status), .glyph = statusGlyph(record.status)};
    case StartColumn:
        return timeCell(record.startMs);
    case WaitedColumn:
        return analysis.waitedMs(row) >= 0.5 ? timeCell(analysis.waitedMs(row)) : Cell();
    case DurationColumn:
        return timeCell(analysis.durationMs(row));
    case CpuColumn:
        return record.details.cpuMs > 0 ? timeCell(record.details.cpuMs) : Cell();
    case RowsColumn:
        return wrote ? Cell{countText(record.rowsWritten), double(record.rowsWritten)} : Cell();
    case BytesColumn:
        return wrote ? Cell{sizeText(record.bytesWritten), double(record.bytesWritten)} : Cell();
    case RateColumn: {
        const std::optional<double> rate = rowsPerSecond(analysis, row);
        return rate ? Cell{countText(qRound64(*rate)), *rate} : Cell();
    }
    case EngineColumn:
        return {record.engine ? engineText(*record.engine) : QString()};
    default:
        return noteCell(analysis, row);
    }
}

Cell queryChangeCell(const Comparison::Query& query, int column) {
    const QueryOutcome before = query.before.value_or(QueryOutcome());
    const QueryOutcome after = query.after.value_or(QueryOutcome());
    const auto cpu = [](const QueryOutcome& outcome) {
        return outcome.cpuMs > 0 ? Moment(outcome.cpuMs) : std::nullopt;
    };
    switch (column) {
    case 0:
        return {query.name};
    case 1:
        return timeCell(before.durationMs);
    case 2:
        return timeCell(after.durationMs);
    case 3:
        return changeCell(before.durationMs, after.durationMs);
    case 4:
        return changeCell(cpu(before), cpu(after));
    default:
        break;
    }
    if (!query.before || !query.after) {
        return {.text = query.after ? "Added" : "Not in this run", .tone = Tone::Muted};
    }
    if (before.status != after.status) {
        return {.text = statusText(before.status) + " → " + toString(after.status),
                .tone = statusGlyph(after.status).tone};
    }
    return {.text = before.rows == after.rows ? QString()
                                              : countText(before.rows) + " → " + countText(after.rows, "row", "rows"),
            .tone = Tone::Muted};
}

QString runName(const AnalysisPtr& analysis) {
    return "Run " + QString::number(analysis->run().id);
}

} // namespace

TextTable evaluationTable(const AnalysisPtr& analysis) {
    return {{{"Query", 24},
             {"Status", 15},
             {"Start", 10, true},
             {"Waited", 10, true},
             {"Duration", 11, true},
             {"CPU time", 11, true},
             {"Rows", 12, true},
             {"Written", 11, true},
             {"Rows/s", 12, true},
             {"Engine", 11},
             {"Note", 16}},
            analysis->size(),
            [analysis](int row, int column) { return evaluationCell(*analysis, row, column); }};
}

TextTable queryChangesTable(const Timeline& timeline, const ComparisonPtr& comparison) {
    return {{{"Query", 24},
             {runName(timeline.earlier), 10, true},
             {runName(timeline.analysis), 10, true},
             {"Change", 18, true},
             {"Change in CPU time", 19, true},
             {"Note", 20}},
            int(comparison->queries.size()),
            [comparison](int row, int column) { return queryChangeCell(comparison->queries[row], column); }};
}

TextTable settingChangesTable(const Timeline& timeline, const ComparisonPtr& comparison) {
    return {{{"Setting", 30}, {runName(timeline.earlier), 35}, {runName(timeline.analysis), 35}},
            int(comparison->settings.size()),
            [comparison](int row, int column) {
                const auto& [query, name, before, after] = comparison->settings[row];
                return Cell{column == 1 ? before : column == 2 ? after : query.isEmpty() ? name : query + ": " + name};
            }};
}

} // namespace millrace::ui
