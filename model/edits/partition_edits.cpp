#include "model/edits/partition_edits.h"

#include "model/dataflow/settings.h"
#include "model/edits/attribute_edits.h"
#include "model/m/printer.h"
#include "model/runs/partition_choice.h"
#include "model/wording.h"

namespace millrace {
namespace {

const QString incrementalKey = "IncrementalRefreshSettings";

} // namespace

Dataflow withPartitioning(const Dataflow& dataflow, const QString& query,
                          const std::optional<Partitioning>& partitioning) {
    const std::optional<Partitioning> checked =
        partitioning ? std::optional(Partitioning::fromJson(partitioning->toJson())) : std::nullopt;
    return withQueryAttribute(dataflow, query, {incrementalKey}, {})
        .withSettings(dataflow.settings().withPartitioning(query, checked).withRowKeys(query, std::nullopt));
}

Dataflow withIncremental(const Dataflow& dataflow, const QString& query, const Incremental& incremental,
                         const std::optional<QStringList>& rowKeys) {
    using syntax::quoteText;
    if (const QString why = whyLoadsAll(dataflow.query(query)); !why.isEmpty()) {
        throw Failure("Incremental refresh replaces parts of a table, and " + why + ".");
    }
    if (incremental.column.isEmpty()) {
        throw Failure("Choose a date column to filter by.");
    }
    const auto unit = [](Period period) { return quoteText(capitalized(toString(period))); };
    const auto logical = [](bool value) { return QString(value ? "true" : "false"); };
    const QStringList fields{"FilterColumnName = " + quoteText(incremental.column),
                             "WindowSize = " + QString::number(incremental.windowSize),
                             "WindowUnit = " + unit(incremental.windowUnit),
                             "BucketUnit = " + unit(incremental.bucket),
                             "BookmarkColumnName = " + quoteText(incremental.bookmark),
                             "ConsiderOnlyConcludedPeriods = " + logical(incremental.onlyConcluded),
                             "RequireIncrementalRefreshQueryToFold = " + logical(incremental.requiresFolding)};
    return withQueryAttribute(dataflow, query, {incrementalKey}, incrementalKey + " = [" + fields.join(", ") + ']')
        .withSettings(dataflow.settings().withPartitioning(query, std::nullopt).withRowKeys(query, rowKeys));
}

} // namespace millrace
