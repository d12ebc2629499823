#include "model/runs/run_json.h"

#include "model/runs/profile_json.h"
#include "model/runs/workspace_runs.h"

#include <QJsonArray>
#include <QSet>

namespace millrace {
namespace {

constexpr int formatVersion = 1;

template <typename T>
QJsonValue orNull(const std::optional<T>& value) {
    return value ? QJsonValue(*value) : QJsonValue();
}

QJsonObject toJson(const Wait& wait) {
    return {{"cause", toString(wait.cause)},
            {"on", wait.on.isEmpty() ? QJsonValue() : QJsonValue(wait.on)},
            {"startMs", wait.startMs},
            {"endMs", orNull(wait.endMs)}};
}

QJsonObject toJson(const Phase& phase) {
    return {{"name", phase.name}, {"startMs", phase.startMs}, {"endMs", orNull(phase.endMs)}};
}

QJsonValue textOrNull(const QString& text) {
    return text.isEmpty() ? QJsonValue() : text;
}

QJsonObject toJson(const CheckResult& check) {
    return {{"kind", check.kind},
            {"columns", QJsonArray::fromStringList(check.columns)},
            {"text", check.text},
            {"status", check.passed ? "passed" : "failed"},
            {"failedRows", check.failedRows},
            {"finding", check.finding},
            {"file", textOrNull(check.file)}};
}

template <typename T>
QJsonArray toArray(const std::vector<T>& items) {
    QJsonArray array;
    for (const T& item : items) {
        array.append(toJson(item));
    }
    return array;
}

QStringList textsIn(const QJsonValue& json) {
    return json.toVariant().toStringList();
}

QJsonObject toJson(const QMap<QString, QString>& settings) {
    QJsonObject json;
    for (const auto [name, value] : settings.asKeyValueRange()) {
        json.insert(name, value);
    }
    return json;
}

QMap<QString, QString> settingsIn(const QJsonValue& json) {
    QMap<QString, QString> settings;
    for (const QString& name : json.toObject().keys()) {
        settings.insert(name, json[name].toString());
    }
    return settings;
}

/// With its dataflow and its query apart.
QJsonObject toJson(const RunRecord& run, EvaluationRecord evaluation) {
    const QueryName name = nameIn(run, evaluation.query);
    evaluation.query = name.query;
    if (evaluation.partition) {
        evaluation.partition = nameIn(run, *evaluation.partition).query;
    }
    renameQueries(evaluation.details, [&](const QString& query) { return nameIn(run, query).query; });
    QJsonObject json = millrace::toJson(evaluation);
    json["dataflow"] = name.dataflow;
    return json;
}

} // namespace

QJsonObject toJson(const EvaluationRecord& evaluation) {
    QJsonObject json{
        {"query", evaluation.query},
        {"partition", orNull(evaluation.partition)},
        {"status", toString(evaluation.status)},
        {"dependsOn", QJsonArray::fromStringList(evaluation.dependsOn)},
        {"waits", toArray(evaluation.waits)},
        {"engine", evaluation.engine ? QJsonValue(toString(*evaluation.engine)) : QJsonValue()},
        {"slot", orNull(evaluation.slot)},
        {"readyMs", orNull(evaluation.readyMs)},
        {"startMs", orNull(evaluation.startMs)},
        {"endMs", orNull(evaluation.endMs)},
        {"phases", toArray(evaluation.phases)},
        {"rowsWritten", evaluation.rowsWritten},
        {"rowsSetAside", evaluation.rowsSetAside},
        {"filesSetAside", QJsonArray::fromStringList(evaluation.details.filesSetAside)},
        {"bytesWritten", evaluation.bytesWritten},
        {"cpuMs", evaluation.details.cpuMs},
        {"warnings", QJsonArray::fromStringList(evaluation.details.warnings)},
        {"checks", toArray(evaluation.details.checks)},
        {"emptied", QJsonArray::fromStringList(evaluation.details.emptied)},
        {"reason", textOrNull(evaluation.details.reason)},
        {"cluster", evaluation.details.cluster.isEmpty() ? QJsonValue() : evaluation.details.cluster.toJson()},
        {"error", orNull(evaluation.error)}};
    const QJsonObject summary = summaryToJson(evaluation.details.profile);
    for (const QString& key : summary.keys()) {
        json[key] = summary[key];
    }
    return json;
}

QJsonObject toJson(const RunRecord& run) {
    QJsonArray evaluations;
    QSet<const EvaluationRecord*> listed;
    for (const EvaluationRecord* evaluation : inQueryOrder(run)) {
        evaluations << toJson(run, *evaluation);
        listed << evaluation;
    }
    QJsonArray divisions;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        if (!listed.contains(&evaluation)) {
            divisions << toJson(run, evaluation);
        }
    }
    return {{"formatVersion", formatVersion},
            {"id", run.id},
            {"dataflow", run.isOfWorkspace() ? QJsonValue() : run.dataflow},
            {"dataflows", QJsonArray::fromStringList(dataflowsOf(run))},
            {"changed", run.request.changed},
            {"environment", textOrNull(run.request.environment)},
            {"startedAt", run.startedAt.toUTC().toString(Qt::ISODateWithMs)},
            {"status", toString(run.status)},
            {"trigger", toString(run.trigger)},
            {"scratch", run.request.scratch},
            {"durationMs", orNull(run.durationMs)},
            {"cpuMs", orNull(run.cpuMs)},
            {"concurrencyLimit", orNull(run.concurrencyLimit)},
            {"cores", run.cores > 0 ? QJsonValue(run.cores) : QJsonValue()},
            {"error", orNull(run.error)},
            {"divisions", divisions},
            {"evaluations", evaluations}};
}

QJsonObject toJson(const EvaluationDetails& details) {
    QJsonObject json{{"cpuMs", details.cpuMs},
                     {"idleMs", details.idleMs},
                     {"heavy", details.heavy},
                     {"warnings", QJsonArray::fromStringList(details.warnings)},
                     {"filesSetAside", QJsonArray::fromStringList(details.filesSetAside)},
                     {"sourceBytes", details.sourceBytes},
                     {"checks", toArray(details.checks)},
                     {"emptied", QJsonArray::fromStringList(details.emptied)},
                     {"reason", details.reason},
                     {"cause", details.cause},
                     {"sql", QJsonArray::fromStringList(details.sql)},
                     {"alsoEvaluated", QJsonArray::fromStringList(details.alsoEvaluated)}};
    if (!details.cluster.isEmpty()) {
        json["cluster"] = details.cluster.toJson();
    }
    if (details.profile.exists()) {
        json["profile"] = toJson(details.profile);
        json["rangeColumn"] = details.rangeColumn;
    }
    if (const std::optional<BlockingStep>& blockingStep = details.blockingStep) {
        json["obstacle"] =
            QJsonObject{{"to", blockingStep->path == BlockingStep::Path::Folding ? "folding" : "fast-copy"},
                        {"query", blockingStep->query},
                        {"step", blockingStep->step},
                        {"reason", blockingStep->reason}};
    }
    return json;
}

EvaluationDetails detailsFromJson(const QJsonObject& json) {
    EvaluationDetails details{.cpuMs = json["cpuMs"].toDouble(),
                              .idleMs = json["idleMs"].toDouble(),
                              .heavy = json["heavy"].toBool(),
                              .sourceBytes = json["sourceBytes"].toInteger(),
                              .sql = textsIn(json["sql"]),
                              .alsoEvaluated = textsIn(json["alsoEvaluated"]),
                              .warnings = textsIn(json["warnings"]),
                              .filesSetAside = textsIn(json["filesSetAside"]),
                              .rangeColumn = json["rangeColumn"].toString(),
                              .profile = profileFromJson(json["profile"].toObject()),
                              .emptied = textsIn(json["emptied"]),
                              .reason = json["reason"].toString(),
                              .cause = json["cause"].toString(),
                              .cluster = ClusterWork::fromJson(json["cluster"])};
    for (const QJsonValue check : json["checks"].toArray()) {
        details.checks.push_back({check["kind"].toString(), textsIn(check["columns"]), check["text"].toString(),
                                  check["status"] == "passed", check["failedRows"].toInteger(),
                                  check["finding"].toString(), check["file"].toString()});
    }
    if (const QJsonValue blockingStep = json["obstacle"]; blockingStep.isObject()) {
        details.blockingStep = {
            blockingStep["to"] == "folding" ? BlockingStep::Path::Folding : BlockingStep::Path::FastCopy,
            blockingStep["query"].toString(), blockingStep["step"].toString(), blockingStep["reason"].toString()};
    }
    return details;
}

QJsonObject toJson(const RunRequest& request) {
    QJsonArray parameters;
    for (const auto& [name, value] : request.parameters) {
        parameters << QJsonObject{{"name", name}, {"value", value}};
    }
    return {{"queries", QJsonArray::fromStringList(request.queries)},
            {"parameters", parameters},
            {"fold", request.fold},
            {"loaded", QJsonArray::fromStringList(request.loaded)},
            {"partitions", QJsonArray::fromStringList(request.partitions)},
            {"full", request.full},
            {"scratch", request.scratch},
            {"changed", request.changed},
            {"environment", request.environment},
            {"dataflows", QJsonArray::fromStringList(request.dataflows)},
            {"cluster", request.cluster},
            {"requiresCluster", request.requiresCluster},
            {"token", request.token},
            {"firstRun", request.firstRun},
            {"firstStartedAt", request.firstStartedAt.toUTC().toString(Qt::ISODateWithMs)}};
}

RunRequest requestFromJson(const QJsonObject& json) {
    RunRequest request{.queries = textsIn(json["queries"]),
                       .fold = json["fold"].toBool(true),
                       .loaded = textsIn(json["loaded"]),
                       .partitions = textsIn(json["partitions"]),
                       .full = json["full"].toBool()};
    for (const QJsonValue parameter : json["parameters"].toArray()) {
        request.parameters.emplace_back(parameter["name"].toString(), parameter["value"].toString());
    }
    request.scratch = json["scratch"].toBool();
    request.changed = json["changed"].toBool();
    request.environment = json["environment"].toString();
    request.dataflows = textsIn(json["dataflows"]);
    request.cluster = json["cluster"].toString();
    request.requiresCluster = json["requiresCluster"].toBool();
    request.token = json["token"].toString();
    request.firstRun = json["firstRun"].toInteger();
    request.firstStartedAt = QDateTime::fromString(json["firstStartedAt"].toString(), Qt::ISODateWithMs);
    return request;
}

QJsonObject toJson(const RunSetup& setup) {
    QJsonObject queries;
    for (const auto [name, query] : setup.queries.asKeyValueRange()) {
        queries[name] = QJsonObject{{"m", query.m},
                                    {"references", QJsonArray::fromStringList(query.references)},
                                    {"staged", query.staged},
                                    {"settings", toJson(query.settings)}};
    }
    QJsonObject limits;
    for (const auto [dataflow, limit] : setup.limits.asKeyValueRange()) {
        limits[dataflow] = limit;
    }
    return {{"settings", toJson(setup.settings)}, {"queries", queries}, {"limits", limits}};
}

RunSetup setupFromJson(const QJsonObject& json) {
    RunSetup setup{.settings = settingsIn(json["settings"])};
    const QJsonObject queries = json["queries"].toObject();
    for (const QString& name : queries.keys()) {
        const QJsonValue query = queries[name];
        setup.queries.insert(name, {query["m"].toString(), textsIn(query["references"]), query["staged"].toBool(),
                                    settingsIn(query["settings"])});
    }
    for (const QString& dataflow : json["limits"].toObject().keys()) {
        setup.limits.insert(dataflow, json["limits"][dataflow].toInt());
    }
    return setup;
}

} // namespace millrace
