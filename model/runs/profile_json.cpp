#include "model/runs/profile_json.h"

#include <QJsonArray>

#include <cmath>

namespace millrace {
namespace {

template <typename Item, typename Convert>
QJsonArray arrayOf(const std::vector<Item>& items, Convert convert) {
    QJsonArray array;
    for (const Item& item : items) {
        array.append(convert(item));
    }
    return array;
}

template <typename Convert>
auto itemsIn(const QJsonValue& json, Convert convert) {
    std::vector<decltype(convert(json))> items;
    for (const QJsonValue item : json.toArray()) {
        items.push_back(convert(item));
    }
    return items;
}

QJsonObject toJson(const Spent& spent) {
    QJsonObject json;
    for (const Work work : allWork) {
        json.insert(toString(work), spent[work]);
    }
    return json;
}

/// Most fields of most steps are empty, and a history holds many steps.
QJsonObject withoutEmpty(QJsonObject json) {
    for (auto field = json.begin(); field != json.end();) {
        const QJsonValue value = *field;
        field = value == 0 || value == false || value == "" ? json.erase(field) : field + 1;
    }
    return json;
}

Spent spentIn(const QJsonValue& json) {
    Spent spent;
    for (const Work work : allWork) {
        spent[work] = json[toString(work)].toDouble();
    }
    return spent;
}

QJsonValue rowsOf(const StepRecord& step) {
    return step.rows ? QJsonValue(*step.rows) : QJsonValue();
}

QJsonObject stepSummary(const StepRecord& step) {
    return {{"query", step.query},
            {"name", step.name},
            {"durationMs", step.durationMs()},
            {"rows", rowsOf(step)},
            {"fused", step.fused}};
}

QJsonObject sourceSummary(const SourceRecord& source) {
    return {{"name", source.name},
            {"requests", source.requests},
            {"bytes", source.bytes},
            {"waitMs", source.waitMs},
            {"retries", source.retries}};
}

QJsonObject sliceToJson(const TimeSlice& slice) {
    return withoutEmpty({{"startMs", slice.startMs},
                         {"endMs", slice.endMs},
                         {"spentMs", withoutEmpty(toJson(slice.spent))},
                         {"idleMs", slice.idleMs},
                         {"engineMs", slice.engineMs},
                         {"unknownMs", slice.unknownMs}});
}

TimeSlice sliceIn(const QJsonValue& json) {
    return {json["startMs"].toDouble(), json["endMs"].toDouble(),    spentIn(json["spentMs"]),
            json["idleMs"].toDouble(),  json["engineMs"].toDouble(), json["unknownMs"].toDouble()};
}

QJsonObject stepToJson(const StepRecord& step) {
    QJsonObject json = withoutEmpty({{"query", step.query},
                                     {"name", step.name},
                                     {"spentMs", withoutEmpty(toJson(step.spent))},
                                     {"firstMs", step.firstMs},
                                     {"lastMs", step.lastMs},
                                     {"folded", step.folded},
                                     {"fused", step.fused},
                                     {"calls", step.calls},
                                     {"source", step.source},
                                     {"waitMs", step.waitMs},
                                     {"requests", step.requests},
                                     {"looksUp", step.looksUp},
                                     {"couldPrecede", step.couldPrecede},
                                     {"expandsMerge", step.expandsMerge},
                                     {"overlaps", step.overlaps}});
    json["rows"] = rowsOf(step);
    return json;
}

StepRecord stepIn(const QJsonValue& json) {
    return {.query = json["query"].toString(),
            .name = json["name"].toString(),
            .spent = spentIn(json["spentMs"]),
            .rows = json["rows"].isDouble() ? std::optional(json["rows"].toInteger()) : std::nullopt,
            .firstMs = json["firstMs"].toDouble(),
            .lastMs = json["lastMs"].toDouble(),
            .folded = json["folded"].toBool(),
            .fused = json["fused"].toBool(),
            .calls = json["calls"].toInteger(),
            .source = json["source"].toString(),
            .waitMs = json["waitMs"].toDouble(),
            .requests = json["requests"].toInteger(),
            .looksUp = json["looksUp"].toString(),
            .couldPrecede = json["couldPrecede"].toString(),
            .expandsMerge = json["expandsMerge"].toBool(),
            .overlaps = json["overlaps"].toBool()};
}

QJsonObject sourceToJson(const SourceRecord& source) {
    QJsonObject json = sourceSummary(source);
    json["connectionLimit"] = source.connectionLimit;
    json["isFiles"] = source.isFiles;
    return withoutEmpty(json);
}

SourceRecord sourceIn(const QJsonValue& json) {
    return {json["name"].toString(),   json["requests"].toInteger(), json["bytes"].toInteger(),
            json["waitMs"].toDouble(), json["retries"].toInteger(),  json["connectionLimit"].toInt(),
            json["isFiles"].toBool()};
}

QJsonObject requestToJson(const RequestRecord& request) {
    return withoutEmpty({{"source", request.source},
                         {"startMs", request.startMs},
                         {"endMs", request.endMs},
                         {"bytes", request.bytes},
                         {"status", request.status}});
}

RequestRecord requestIn(const QJsonValue& json) {
    return {json["source"].toString(), json["startMs"].toDouble(), json["endMs"].toDouble(), json["bytes"].toInteger(),
            json["status"].toInt()};
}

} // namespace

QJsonObject summaryToJson(const Profile& profile) {
    return {{"spentMs", profile.exists() ? QJsonValue(toJson(profile.spent())) : QJsonValue()},
            {"steps", arrayOf(profile.steps, stepSummary)},
            {"sources", arrayOf(profile.sources, sourceSummary)}};
}

QJsonObject toJson(const Profile& profile) {
    return {{"slices", arrayOf(profile.slices, sliceToJson)},
            {"steps", arrayOf(profile.steps, stepToJson)},
            {"sources", arrayOf(profile.sources, sourceToJson)},
            {"requests", arrayOf(profile.requests, requestToJson)},
            {"rowsSoFar", profile.rowsSoFar}};
}

Profile profileFromJson(const QJsonObject& json) {
    return {itemsIn(json["slices"], sliceIn), itemsIn(json["steps"], stepIn), itemsIn(json["sources"], sourceIn),
            itemsIn(json["requests"], requestIn), json["rowsSoFar"].toInteger()};
}

} // namespace millrace
