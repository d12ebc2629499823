#include "ui/runs/reports/report.h"

#include "model/failure.h"
#include "model/runs/advice/advice.h"
#include "model/runs/exports/exports.h"
#include "model/runs/setup.h"
#include "model/runs/workspace_runs.h"
#include "model/save_file.h"
#include "model/wording.h"

namespace millrace::ui {
namespace {

using Note = Report::Note;

constexpr int mostRows = 2000;
constexpr int mostNotes = 100;

void addTable(Report& report, const QString& heading, TextTable table) {
    const QString remark = QString("The first %1 of %2 rows. The CSV and JSON reports have them all.")
                               .arg(countText(mostRows), countText(table.rows));
    const bool cut = table.rows > mostRows;
    table.rows = std::min(table.rows, mostRows);
    if (table.rows > 0) {
        report.sections.push_back({heading, cut ? remark : QString(), std::move(table)});
    }
}

void addNotes(Report& report, const QString& heading, std::vector<Note> notes) {
    const QString remark = QString("The first %1 of %2.").arg(countText(mostNotes), countText(std::ssize(notes)));
    const bool cut = notes.size() > mostNotes;
    notes.resize(std::min<size_t>(notes.size(), mostNotes));
    if (!notes.empty()) {
        report.sections.push_back({heading, cut ? remark : QString(), std::move(notes)});
    }
}

std::vector<Note> errorsOf(const RunRecord& run) {
    std::vector<Note> notes;
    if (run.error) {
        notes.push_back({Note::Kind::Error, "The run as a whole", *run.error});
    }
    for (const EvaluationRecord& evaluation : run.evaluations) {
        if (evaluation.status == Status::Failed) {
            notes.push_back({Note::Kind::Error, evaluation.name(), evaluation.error.value_or(QString())});
        }
    }
    return notes;
}

void addChanges(Report& report) {
    const Timeline& timeline = *report.timeline;
    const auto comparison = std::make_shared<Comparison>(compare(*timeline.earlier, *timeline.analysis));
    addTable(report, "Settings that differed", settingChangesTable(timeline, comparison));
    std::vector<Note> edits;
    for (const auto& [query, lines] : comparison->edits) {
        edits.push_back({Note::Kind::Edit, query, lines.join('\n')});
    }
    addNotes(report, "M that differed", edits);
    addTable(report, "Change per query", queryChangesTable(timeline, comparison));
    addTable(report, "Change per step", stepChangesTable(timeline, comparison));
}

TextTable settingsTable(const RunRecord& run) {
    const QMap<QString, QString> settings = settingsOf(run);
    return {{{"Setting", 30}, {"Value", 70}},
            int(settings.size()),
            [names = settings.keys(), settings](int row, int column) {
                return TextTable::Cell{column == 0 ? names[row] : settings[names[row]]};
            }};
}

QString criticalPathText(const RunAnalysis& analysis) {
    QStringList names;
    for (const int evaluation : analysis.criticalPath()) {
        names << analysis.at(evaluation).name();
    }
    if (names.size() > 8) {
        names = names.first(4) + QStringList(countText(names.size() - 7) + " more") + names.last(3);
    }
    return names.isEmpty() ? QString() : "Critical path: " + names.join(" → ");
}

QByteArray contentOf(const TimelinePtr& timeline, const std::vector<RunPtr>& past, const QString& file) {
    std::vector<const RunAnalysis*> runs{timeline->analysis.get()};
    if (timeline->earlier) {
        runs.insert(runs.begin(), timeline->earlier.get());
    }
    const auto endsIn = [&](const char* suffix) { return file.endsWith(suffix, Qt::CaseInsensitive); };
    if (endsIn(".trace.json")) {
        return traceReport(runs);
    }
    if (endsIn(".json")) {
        return jsonReport(*timeline->analysis, timeline->earlier.get(), past);
    }
    if (endsIn(".csv")) {
        return csvReport(runs);
    }
    for (const auto& [suffix, render] :
         {std::pair(".html", &htmlOf), {".pdf", &pdfOf}, {".png", &pngOf}, {".svg", &svgOf}}) {
        if (endsIn(suffix)) {
            return render(reportOf(timeline, past));
        }
    }
    throw Failure("A report's name must end in .html, .pdf, .png, .svg, .csv, .json or .trace.json.", {.file = file});
}

} // namespace

Report reportOf(const TimelinePtr& timeline, const std::vector<RunPtr>& past) {
    const RunAnalysis& analysis = *timeline->analysis;
    const RunRecord& run = analysis.run();
    const auto originOf = [](const RunRecord& each) {
        return runOrigin(each) + ". Times are " + each.startedAt.toLocalTime().timeZoneAbbreviation() + '.';
    };
    Report report{timeline, subjectOf(run) + ": " + runTitle(run).toLower(), {originOf(run)}, metricsOf(*timeline)};
    if (timeline->earlier) {
        const RunRecord& earlier = timeline->earlier->run();
        const QString of = earlier.dataflow == run.dataflow ? QString() : " of " + subjectOf(earlier);
        report.subtitles << QString("Compared with run %1").arg(earlier.id) + of + " (" + toString(earlier.status) +
                                "). " + runOrigin(earlier) + '.';
    }
    std::vector<Note> advice;
    for (const Advice& each : adviceFor(analysis, past)) {
        advice.push_back({Note::Kind::Advice, each.title, each.evidence});
    }
    addNotes(report, "Errors", errorsOf(run));
    addNotes(report, "Advice", advice);
    if (!timeline->lanes.empty()) {
        report.sections.push_back({"Timeline", criticalPathText(analysis), Report::Chart()});
    }
    if (timeline->earlier) {
        addChanges(report);
    }
    addTable(report, "Checks", checkTable(run));
    addTable(report, "Evaluations", evaluationTable(timeline->analysis));
    addTable(report, "Steps", stepTable(run));
    addTable(report, "Sources and destinations", placesTable(analysis));
    addTable(report, "Settings", settingsTable(run));
    return report;
}

void writeReport(const ReportedRuns& runs, Grouping grouping, const QString& file) {
    const auto& [run, before, past] = runs;
    const QByteArray content = contentOf(
        layOut(std::make_shared<RunAnalysis>(run), grouping, before ? std::make_shared<RunAnalysis>(before) : nullptr),
        past, file);
    saveFile(file, content, "The report could not be written");
}

} // namespace millrace::ui
