#include "model/runs/setup.h"

#include "model/dataflow/address.h"
#include "model/dataflow/settings.h"
#include "model/wording.h"

namespace millrace {
namespace {

QString switchText(bool on) {
    return on ? "On" : "Off";
}

QMap<QString, QString> settingsOf(const Dataflow& dataflow, const Query& query) {
    if (query.role != Query::Role::Data) {
        return {};
    }
    QStringList destinations;
    for (const Destination& destination : query.destinations) {
        const std::optional<Address> address = addressOf(dataflow, destination, query.name);
        destinations << (address ? address->text() : destination.query) + " (" + methodText(destination) + ')';
    }
    QMap<QString, QString> settings{{"Staging", switchText(query.staged)},
                                    {"Require fast copy", switchText(query.requiresFastCopy)},
                                    {"Rows with errors", query.setsErrorsAside ? "Set aside" : "Fail the query"},
                                    {"Destination", destinations.isEmpty() ? "None" : destinations.join("; ")}};
    if (query.partitioning) {
        settings["Partitions"] =
            capitalized(query.incremental ? query.incremental->text() : query.partitioning->text());
    }
    return settings;
}

} // namespace

RunSetup setupOf(const Dataflow& dataflow) {
    const std::optional<int> budget = dataflow.settings().memoryBudgetMb();
    RunSetup setup{.settings = {{"Culture", dataflow.culture()},
                                {"Fast Copy", dataflow.allowFastCopy()
                                                  ? "From " + countText(dataflow.fastCopyThresholdMb()) + " MB"
                                                  : switchText(false)},
                                {"Memory budget", budget ? countText(*budget) + " MB" : "Half of the memory"}}};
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
    return settings;
}

} // namespace millrace
