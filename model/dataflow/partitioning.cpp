#include "model/dataflow/partitioning.h"

#include "model/m/parser.h"
#include "model/wording.h"

#include <QJsonArray>
#include <QJsonObject>

namespace millrace {
namespace {

void checkSyntax(const Partitioning::Filter& filter) {
    try {
        if (syntax::parse(filter.m)->section() != nullptr) {
            throw Failure("It must be a function of a row, such as each [Year] = 2024.");
        }
    } catch (const Failure& failure) {
        throw Failure("The filter of the partition \"" + filter.name + "\" is not valid. " + failure.message());
    }
}

std::vector<Partitioning::Filter> filtersIn(const QJsonArray& list) {
    if (list.isEmpty() || list.size() > maxPartitionFilters) {
        throw Failure(QString("Custom partitions need a list of 1 to %1 named filters.").arg(maxPartitionFilters));
    }
    std::vector<Partitioning::Filter> filters;
    for (const QJsonValue item : list) {
        const Partitioning::Filter filter{item["name"].toString(), item["filter"].toString()};
        if (filter.name.trimmed().isEmpty() || filter.m.trimmed().isEmpty()) {
            throw Failure("Each custom partition needs a name and a filter.");
        }
        if (filter.name == remainderLabel) {
            throw Failure("The name \"" + remainderLabel + "\" is kept for the rows that match no filter.");
        }
        if (std::ranges::count(filters, filter.name, &Partitioning::Filter::name) > 0) {
            throw Failure("Two partitions are named \"" + filter.name + "\".");
        }
        checkSyntax(filter);
        filters.push_back(filter);
    }
    return filters;
}

} // namespace

Partitioning Partitioning::fromJson(const QJsonObject& json) {
    const QString word = json["by"].toString();
    if (word == "file") {
        return {.by = By::File};
    }
    if (word == "custom") {
        return {.by = By::Custom, .filters = filtersIn(json["list"].toArray())};
    }
    const std::optional<Period> named = periodFromString(word);
    if (!named && word != "range") {
        throw Failure(R"(Partitions are "by" day, week, month, quarter, year, range, file or custom.)");
    }
    const QString key = json["column"].toString();
    if (key.isEmpty()) {
        throw Failure("Partitions by " + word + " need a column.");
    }
    if (named) {
        return {.period = *named, .column = key};
    }
    const int ranges = json["count"].toInt();
    if (ranges < 1 || ranges > maxPartitions) {
        throw Failure("Partitions by range need a count from 1 to " + countText(maxPartitions) + ".");
    }
    return {.by = By::Range, .column = key, .count = ranges};
}

QJsonObject Partitioning::toJson() const {
    switch (by) {
    case By::Period:
        return {{"by", toString(period)}, {"column", column}};
    case By::Range:
        return {{"by", "range"}, {"column", column}, {"count", count}};
    case By::File:
        return {{"by", "file"}};
    case By::Custom:
        break;
    }
    QJsonArray list;
    for (const Filter& filter : filters) {
        list << QJsonObject{{"name", filter.name}, {"filter", filter.m}};
    }
    return {{"by", "custom"}, {"list", list}};
}

QString Partitioning::text() const {
    switch (by) {
    case By::Period:
        return "by " + toString(period) + " of " + column;
    case By::Range:
        return "by " + countText(count, "range", "ranges") + " of " + column;
    case By::File:
        return "by file";
    case By::Custom:
        break;
    }
    return "by " + countText(std::ssize(filters), "filter", "filters");
}

QString Partitioning::nameOf(const QString& query, const QString& label) const {
    return by == By::Custom && label != remainderLabel ? label : query + " - " + label;
}

std::pair<int, int> Incremental::window(QDate today) const {
    return {periodNumber(bucket, periodsBefore(today, windowUnit, windowSize)),
            onlyConcluded ? periodNumber(bucket, today) - 1 : std::numeric_limits<int>::max()};
}

QString Incremental::text() const {
    const QString unit = toString(windowUnit);
    return Partitioning{.period = bucket, .column = column}.text() + ", the last " +
           (windowSize == 1 ? unit : countText(windowSize, unit, unit + 's'));
}

} // namespace millrace
