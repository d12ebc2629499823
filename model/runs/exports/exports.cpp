#include "model/runs/exports/exports.h"

#include "model/runs/advice/advice.h"
#include "model/runs/advice/what_if.h"
#include "model/runs/comparison.h"
#include "model/runs/run_json.h"
#include "model/runs/workspace_runs.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <cmath>

namespace millrace {
namespace {

QString csvText(QString text) {
    if (!text.isEmpty() && QStringView(u"=+-@\t\r").contains(text.front())) {
        text.prepend('\'');
    }
    const bool quoted = std::ranges::any_of(text, [](QChar each) { return QStringView(u",;\"\t\r\n").contains(each); });
    return quoted ? '"' + text.replace('"', "\"\"") + '"' : text;
}

QString csvNumber(Moment ms) {
    return ms ? QString::number(*ms, 'f', 3) : QString();
}

QStringList profileCells(const RunRecord& run, const EvaluationRecord& record) {
    const Profile& profile = record.details.profile;
    const Spent spent = profile.spent();
    QStringList cells;
    for (const Work work : allWork) {
        cells << csvNumber(profile.exists() ? Moment(spent[work]) : std::nullopt);
    }
    const auto slowest = std::ranges::max_element(profile.steps, {}, &StepRecord::durationMs);
    QStringList sources;
    std::ranges::transform(profile.sources, std::back_inserter(sources), &SourceRecord::name);
    return cells << csvText(slowest == profile.steps.end() ? QString() : slowest->name) << csvText(sources.join("; "))
                 << csvText(run.setup.queries.value(record.query).destination());
}

QJsonValue orNull(Moment ms) {
    return ms ? QJsonValue(*ms) : QJsonValue();
}

QJsonObject toJson(const RunStatistics& statistics) {
    return {{"peakRunning", statistics.peakRunning},
            {"averageRunning", statistics.averageRunning},
            {"rowsWritten", statistics.rows},
            {"bytesWritten", statistics.bytes},
            {"slotWaitMs", statistics.slotWaitMs},
            {"engineWaitMs", statistics.engineWaitMs},
            {"sourceWaitMs", statistics.sourceWaitMs},
            {"retryWaitMs", statistics.retryWaitMs},
            {"peakMemoryBytes", statistics.peakMemoryBytes}};
}

QJsonValue toJson(const std::optional<QueryOutcome>& outcome) {
    if (!outcome) {
        return {};
    }
    return QJsonObject{{"status", toString(outcome->status)},
                       {"durationMs", orNull(outcome->durationMs)},
                       {"cpuMs", outcome->cpuMs},
                       {"rowsWritten", outcome->rows}};
}

QJsonValue toJson(const std::optional<StepRecord>& step) {
    if (!step) {
        return {};
    }
    return QJsonObject{{"durationMs", step->durationMs()},
                       {"rows", step->rows ? QJsonValue(*step->rows) : QJsonValue()}};
}

QJsonObject toJson(const Advice& advice) {
    const auto named = [](const QString& name) { return name.isEmpty() ? QJsonValue() : QJsonValue(name); };
    const auto remedy = std::ranges::find_if(advice.fixes, &Fix::edits);
    return {{"kind", advice.kind},
            {"title", advice.title},
            {"evidence", advice.evidence},
            {"gainMs", advice.gainMs > 0 ? QJsonValue(advice.gainMs) : QJsonValue()},
            {"remedy", named(remedy == advice.fixes.end() ? QString() : remedy->label)},
            {"query", named(advice.query)},
            {"step", named(advice.step)},
            {"source", named(advice.source)}};
}

QJsonObject toJson(const Comparison& comparison) {
    QJsonArray queries;
    for (const auto& [name, before, after] : comparison.queries) {
        queries << QJsonObject{{"query", name}, {"before", toJson(before)}, {"after", toJson(after)}};
    }
    QJsonArray settings;
    for (const auto& [query, name, before, after] : comparison.settings) {
        settings << QJsonObject{
            {"query", query.isEmpty() ? QJsonValue() : query}, {"setting", name}, {"before", before}, {"after", after}};
    }
    QJsonArray edits;
    for (const auto& [query, lines] : comparison.edits) {
        edits << QJsonObject{{"query", query}, {"lines", QJsonArray::fromStringList(lines)}};
    }
    QJsonArray steps;
    for (const auto& [query, name, before, after] : comparison.steps) {
        steps << QJsonObject{{"query", query}, {"name", name}, {"before", toJson(before)}, {"after", toJson(after)}};
    }
    return {{"queries", queries}, {"steps", steps}, {"settings", settings}, {"edits", edits}};
}

QJsonObject wholeRecord(const RunAnalysis& analysis, const std::vector<RunPtr>& past) {
    const RunRecord& run = analysis.run();
    QJsonObject json = toJson(run);
    QJsonArray evaluations;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        evaluations << QJsonObject{{"name", evaluation.name()}, {"details", toJson(evaluation.details)}};
    }
    QJsonArray path;
    for (const int evaluation : analysis.criticalPath()) {
        path << analysis.at(evaluation).name();
    }
    QJsonArray advice;
    for (const Advice& each : adviceFor(analysis, past)) {
        advice << toJson(each);
    }
    QJsonArray samples;
    for (const auto& [atMs, cpuMs, memoryBytes, otherCpuMs] : run.samples) {
        samples << QJsonObject{
            {"atMs", atMs}, {"cpuMs", cpuMs}, {"memoryBytes", memoryBytes}, {"otherCpuMs", otherCpuMs}};
    }
    QJsonArray estimates;
    for (const auto& [limit, durationMs] :
         WhatIf::canReplay(run) ? WhatIf(analysis).curve() : std::vector<Estimate>()) {
        estimates << QJsonObject{{"limit", limit}, {"durationMs", durationMs}};
    }
    json["estimates"] = estimates;
    json["measurements"] = evaluations;
    json["figures"] = toJson(analysis.statistics());
    json["criticalPath"] = path;
    json["advice"] = advice;
    json["setup"] = toJson(run.setup);
    json["samples"] = samples;
    return json;
}

/// The events of one run. Times are whole microseconds, so that what is nested stays so.
class Trace {
public:
    Trace(const RunAnalysis& analysis, QJsonArray& events) : analysis_(analysis), events_(events) {}

    void write() {
        const RunRecord& run = analysis_.run();
        name("process_name", 0, QString("%1, run %2").arg(subjectOf(run), QString::number(run.id)));
        for (int evaluation = 0; evaluation < analysis_.size(); ++evaluation) {
            write(evaluation);
        }
        count("Running", analysis_.tracks().running);
        count("Queued", analysis_.tracks().queued);
        count("Busy cores", analysis_.tracks().cores);
        count("Memory in bytes", analysis_.tracks().memoryBytes);
    }

private:
    static qint64 microseconds(double ms) { return std::llround(ms * 1000); }

    void write(int evaluation) {
        const EvaluationRecord& record = analysis_.at(evaluation);
        const int thread = evaluation + 1;
        const double endMs = analysis_.endMs(evaluation);
        name("thread_name", thread, record.name());
        if (record.startMs) {
            QJsonObject arguments = toJson(record);
            arguments.remove("waits");
            arguments.remove("phases");
            arguments["critical"] = analysis_.isCritical(evaluation);
            slice(thread, "evaluation", record.name(), *record.startMs, endMs, arguments);
        }
        for (const Phase& phase : record.phases) {
            slice(thread, "phase", phase.name, phase.startMs, phase.endMs.value_or(endMs), {});
        }
        // Requests may overlap, which slices of one thread must not.
        for (const RequestRecord& request : record.details.profile.requests) {
            const qint64 id = events_.size();
            const QJsonObject arguments{{"bytes", request.bytes}, {"status", request.status}};
            add("b", thread, request.source, arguments,
                {{"cat", "request"}, {"id", id}, {"ts", microseconds(request.startMs)}});
            add("e", thread, request.source, {}, {{"cat", "request"}, {"id", id}, {"ts", microseconds(request.endMs)}});
        }
        for (const Wait& wait : record.waits) {
            slice(thread, "wait", "wait: " + toString(wait.cause), wait.startMs, wait.endMs.value_or(endMs),
                  {{"on", wait.on}});
        }
    }

    void add(const char* type, int thread, const QString& title, const QJsonObject& arguments, QJsonObject event) {
        event["ph"] = type;
        event["pid"] = analysis_.run().id;
        event["tid"] = thread;
        event["name"] = title;
        event["args"] = arguments;
        events_ << event;
    }

    void name(const QString& of, int thread, const QString& text) {
        add("M", thread, of, {{"name", text}}, {{"ts", 0}});
    }

    void slice(int thread, const char* category, const QString& title, double fromMs, double toMs,
               const QJsonObject& arguments) {
        add("X", thread, title, arguments,
            {{"cat", category}, {"ts", microseconds(fromMs)}, {"dur", microseconds(toMs) - microseconds(fromMs)}});
    }

    void count(const QString& title, const Series& series) {
        for (size_t i = 0; i < series.atMs.size(); ++i) {
            add("C", 0, title, {{"value", series.values[i]}}, {{"ts", microseconds(series.atMs[i])}});
        }
    }

    const RunAnalysis& analysis_;
    QJsonArray& events_;
};

} // namespace

QByteArray csvReport(const std::vector<const RunAnalysis*>& runs) {
    QByteArray csv =
        "run,dataflow,query,partition,status,engine,slot,critical,ready_ms,start_ms,end_ms,duration_ms,"
        "cpu_ms,dependency_wait_ms,slot_wait_ms,engine_wait_ms,source_wait_ms,rows_written,rows_set_aside,"
        "bytes_written,error,retry_wait_ms,source_ms,delay_ms,transform_ms,write_ms,commit_ms,slowest_step,"
        "sources,destination\r\n";
    for (const RunAnalysis* analysis : runs) {
        for (int evaluation = 0; evaluation < analysis->size(); ++evaluation) {
            const EvaluationRecord& record = analysis->at(evaluation);
            const auto waited = [&](WaitCause cause) { return csvNumber(analysis->waitedMs(evaluation, cause)); };
            const QueryName name = nameIn(analysis->run(), record.query);
            const QStringList cells{QString::number(analysis->run().id),
                                    csvText(name.dataflow),
                                    csvText(name.query),
                                    csvText(nameIn(analysis->run(), record.partition.value_or("")).query),
                                    toString(record.status),
                                    record.engine ? toString(*record.engine) : "",
                                    record.slot ? QString::number(*record.slot) : "",
                                    analysis->isCritical(evaluation) ? "true" : "false",
                                    csvNumber(record.readyMs),
                                    csvNumber(record.startMs),
                                    csvNumber(record.endMs),
                                    csvNumber(analysis->durationMs(evaluation)),
                                    csvNumber(analysis->run().cores > 0 ? Moment(record.details.cpuMs) : std::nullopt),
                                    waited(WaitCause::Dependency),
                                    waited(WaitCause::Slot),
                                    waited(WaitCause::Engine),
                                    waited(WaitCause::Source),
                                    QString::number(record.rowsWritten),
                                    QString::number(record.rowsSetAside),
                                    QString::number(record.bytesWritten),
                                    csvText(record.error.value_or("")),
                                    waited(WaitCause::Retry)};
            csv += (cells + profileCells(analysis->run(), record)).join(',').toUtf8() + "\r\n";
        }
    }
    return csv;
}

QByteArray jsonReport(const RunAnalysis& analysis, const RunAnalysis* before, const std::vector<RunPtr>& past) {
    QJsonObject json = wholeRecord(analysis, past);
    if (before != nullptr) {
        json["comparedWith"] = wholeRecord(*before, {});
        json["changes"] = toJson(compare(*before, analysis));
    }
    return QJsonDocument(json).toJson();
}

QByteArray traceReport(const std::vector<const RunAnalysis*>& runs) {
    QJsonArray events;
    for (const RunAnalysis* analysis : runs) {
        Trace(*analysis, events).write();
    }
    return QJsonDocument(QJsonObject{{"traceEvents", events}, {"displayTimeUnit", "ms"}})
        .toJson(QJsonDocument::Compact);
}

} // namespace millrace
