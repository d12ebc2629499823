#include "model/runs/setup.h"

#include "model/dataflow/address.h"
#include "model/dataflow/settings.h"
#include "model/wording.h"

namespace millrace {
namespace {

const QString none = "None";
const QString destinationKey = "Destination";
const QString requestsKey = "Web requests at once";

QString switchText(bool on) {
    return on ? "On" : "Off";
}

QString runOnText(RunOn place) {
    return place == RunOn::Machine ? "This machine" : place == RunOn::Cluster ? "The cluster" : "Only the cluster";
}

QString partitionsText(const Query& query) {
    QStringList parts(capitalized(query.incremental ? query.incremental->text() : query.partitioning.value().text()));
    // A filter is M of the user's, which a record may keep only redacted.
    for (const Partitioning::Filter& filter : query.partitioning.value().filters) {
        parts << filter.name;
    }
    if (const std::optional<Incremental>& incremental = query.incremental) {
        parts << (incremental->bookmark.isEmpty() ? "" : "changes by " + incremental->bookmark)
              << (incremental->onlyConcluded ? "only concluded periods" : "")
              << (incremental->requiresFolding ? "must fold" : "");
    }
    parts.removeAll("");
    return parts.join(", ");
}

/// A setting that is at its default may be left out.
QMap<QString, QString> settingsOf(const Dataflow& dataflow, const Query& query) {
    if (query.role != Query::Role::Data) {
        return {};
    }
    QStringList destinations;
    QStringList mappings;
    for (const Destination& destination : query.destinations) {
        const std::optional<Address> address = addressOf(dataflow, destination, query.name);
        destinations << (address ? address->text() : destination.query) + " (" + methodText(destination) + ')';
        for (const auto& [from, to] : destination.mappings) {
            mappings << (from == to ? from : from + " as " + to);
        }
    }
    QMap<QString, QString> settings{{"Staging", switchText(query.staged)},
                                    {"Require fast copy", switchText(query.requiresFastCopy)},
                                    {"Rows with errors", query.setsErrorsAside ? "Set aside" : "Fail the query"},
                                    {destinationKey, destinations.isEmpty() ? none : destinations.join("; ")}};
    if (query.partitioning) {
        settings["Partitions"] = partitionsText(query);
    }
    if (!mappings.isEmpty()) {
        settings["Columns loaded"] = mappings.join(", ");
    }
    if (const std::optional<QStringList> keys = dataflow.settings().rowKeys(query.name); keys && query.incremental) {
        settings["Row keys"] = keys->isEmpty() ? "No columns" : keys->join(", ");
    }
    QStringList checks;
    std::ranges::transform(query.checks, std::back_inserter(checks), &Check::text);
    if (!checks.isEmpty()) {
        settings["Checks"] = checks.join("; ");
    }
    if (query.runOn) {
        settings["Run on"] = runOnText(*query.runOn);
    }
    if (query.timeLimitSeconds) {
        settings["Time limit"] = durationText(1000.0 * *query.timeLimitSeconds);
    }
    if (query.retries != Settings::defaultRetries) {
        settings["Retries"] = QString::number(query.retries);
    }
    if (query.requestsAtOnce > 1) {
        settings[requestsKey] = QString::number(query.requestsAtOnce);
    }
    return settings;
}

} // namespace

QString RunSetup::Query::destination() const {
    return settings.value(destinationKey, none) == none ? QString() : settings[destinationKey];
}

bool RunSetup::Query::sendsRequestsAtOnce() const {
    return settings.contains(requestsKey);
}

QString defaultOf(const QString& setting) {
    return QStringList{"Partitions", "Partitions reloaded", "Checks", "Time limit"}.contains(setting) ? none
                                                                                                      : "Default";
}

RunSetup setupOf(const Dataflow& dataflow) {
    const std::optional<int> budget = dataflow.settings().memoryBudgetMb();
    RunSetup setup{.settings = {{"Culture", dataflow.culture()},
                                {"Fast Copy", dataflow.allowFastCopy()
                                                  ? "From " + countText(dataflow.fastCopyThresholdMb()) + " MB"
                                                  : switchText(false)},
                                {"Memory budget", budget ? countText(*budget) + " MB" : "Half of the memory"}}};
    if (dataflow.settings().runOn() != RunOn::Machine) {
        setup.settings["Run on"] = runOnText(dataflow.settings().runOn());
    }
    for (const auto [source, limit] : dataflow.settings().connectionLimits().asKeyValueRange()) {
        setup.settings["Connections to " + source] = QString::number(limit);
    }
    for (const Query& query : dataflow.queries()) {
        setup.queries.insert(
            query.name, {dataflow.queryText(query.name), query.references, query.staged, settingsOf(dataflow, query)});
    }
    return setup;
}

QMap<QString, QString> settingsOf(const RunRecord& run) {
    QMap<QString, QString> settings = run.setup.settings;
    settings["Concurrency limit"] = run.concurrencyLimit ? QString::number(*run.concurrencyLimit) : "None";
    if (run.cores > 0) {
        settings["Cores"] = QString::number(run.cores);
        settings["Folding"] = switchText(run.request.fold);
        settings["Queries"] = run.request.queries.isEmpty() ? "All" : listText(run.request.queries);
    }
    if (run.request.full || !run.request.partitions.isEmpty()) {
        settings["Partitions reloaded"] = run.request.partitions.isEmpty() ? "All" : listText(run.request.partitions);
    }
    for (const auto [dataflow, limit] : run.setup.limits.asKeyValueRange()) {
        settings[dataflow + ": Concurrency limit"] = QString::number(limit);
    }
    if (!run.request.cluster.isEmpty() || run.request.requiresCluster) {
        settings["Run on"] = runOnText(run.request.requiresCluster ? RunOn::OnlyCluster : RunOn::Cluster);
    }
    if (run.request.changed) {
        settings["Refreshes"] = "Only what changed";
    }
    if (!run.request.environment.isEmpty()) {
        settings["Environment"] = run.request.environment;
    }
    if (run.request.scratch) {
        settings["Loads into"] = "A scratch store";
    }
    for (const auto& [name, value] : run.request.parameters) {
        settings["Parameter " + name] = value;
    }
    return settings;
}

} // namespace millrace
