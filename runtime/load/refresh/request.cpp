#include "runtime/load/refresh/request.h"

#include "model/connections/data_source.h"
#include "model/dataflow/dataflow.h"
#include "model/failure.h"
#include "model/runs/retry.h"
#include "model/runs/workspace_runs.h"
#include "model/wording.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/history/history.h"
#include "runtime/load/lineage/query_links.h"

#include <QUrl>
#include <QUuid>

namespace millrace {
namespace {

void resolveRetry(const QString& workspace, const RefreshOptions& options, History& history, RunRecord& plan) {
    const RunPtr earlier = history.existingRun(options.retry.value());
    const QString name = "Run " + QString::number(earlier->id);
    if (!plan.dataflow.isEmpty() && !earlier->includes(plan.dataflow)) {
        throw Failure(name + " is one of " +
                      (earlier->isOfWorkspace() ? "other dataflows" : '"' + earlier->dataflow + '"') +
                      ", not of this dataflow.");
    }
    std::vector<RunRecord> others = history.summaries();
    for (RunRecord& other : others) {
        if (other.id > earlier->id && other.status != Status::Succeeded) {
            other = *history.existingRun(other.id);
        }
    }
    std::optional<RunRequest> request = retryOf(*earlier, others);
    if (!request) {
        throw Failure(name + " left nothing to retry" +
                      (retryOf(*earlier) ? ": later runs have loaded the rest." : "."));
    }
    History::Parameters given = options.parameters;
    const Environment environment = checkedEnvironment(workspace, options.environment);
    for (const auto& [parameter, value] : earlier->request.parameters) {
        if (environment.contains(parameter) &&
            std::ranges::count(given, parameter, &History::Parameters::value_type::first) == 0) {
            given.emplace_back(parameter, environment[parameter]);
        }
    }
    request->parameters = history.parametersForRetry(*earlier, given);
    plan.dataflow = earlier->dataflow;
    plan.request = *request;
    plan.request.cluster = options.cluster.isEmpty() ? request->cluster : options.cluster;
    plan.request.requiresCluster = request->requiresCluster || options.requiresCluster;
}

QStringList connectedTo(const QString& dataflow, const QString& workspace, const RefreshOptions& options) {
    const QMap<QString, DataflowLinks> links = linksIn(workspace);
    const QMap<QString, QStringList> feeders = feedersIn(links);
    if (!feeders.contains(dataflow)) {
        throw Failure("There is no dataflow \"" + dataflow + "\" here.", {.file = workspace});
    }
    QStringList needed(dataflow);
    for (qsizetype next = 0; options.upstream && next < needed.size(); ++next) {
        needed += feeders[needed[next]];
        needed.removeDuplicates();
    }
    // Nothing tells what a dataflow feeds that cannot be read and has never loaded.
    for (const auto [name, queries] : links.asKeyValueRange()) {
        if (options.upstream && queries.size() == 1 && queries[0].query == wholeDataflow &&
            queries[0].writes.size() == 1) {
            needed << name;
        }
    }
    QStringList fed(dataflow);
    for (qsizetype next = 0; options.downstream && next < fed.size(); ++next) {
        for (const auto [reader, writers] : feeders.asKeyValueRange()) {
            if (writers.contains(fed[next]) && !fed.contains(reader)) {
                fed << reader;
            }
        }
    }
    needed += fed;
    needed.removeDuplicates();
    needed.sort(Qt::CaseInsensitive);
    return needed;
}

QStringList dataflowsIn(const QString& workspace, const RefreshOptions& options) {
    QStringList names;
    for (const Item& item : listItems(workspace)) {
        if (item.kind == ItemKind::Dataflow) {
            names << item.name;
        }
    }
    if (names.isEmpty()) {
        throw Failure("This folder is no dataflow, since it has no mashup.pq, and no workspace with dataflows.",
                      {.file = workspace});
    }
    if (!options.partitions.isEmpty() || options.upstream || options.downstream) {
        throw Failure("--partition, --upstream and --downstream go with a dataflow, and not with a workspace.");
    }
    QStringList named;
    for (const QString& query : options.queries) {
        named << QueryName::of(query).dataflow;
        if (!names.contains(named.back())) {
            throw Failure("In a workspace, a query is named with its dataflow, as in \"" + names.front() + '/' +
                          QueryName::of(query).query + "\". The dataflows are " + listText(names) + '.');
        }
    }
    names.removeIf([&](const QString& name) { return !named.isEmpty() && !named.contains(name); });
    return names;
}

} // namespace

Environment checkedEnvironment(const QString& workspace, const QString& name) {
    if (name.isEmpty()) {
        return {};
    }
    Environment environment = environmentNamed(workspace, name);
    QStringList unused = environment.keys();
    for (const Item& item : listItems(workspace)) {
        try {
            if (item.kind == ItemKind::Dataflow && !unused.isEmpty()) {
                const Dataflow dataflow = Dataflow::load(item.folder);
                unused.removeIf(
                    [&](const QString& each) { return dataflow.find(each) && dataflow.find(each)->parameter; });
            }
        } catch (const Failure&) {
            return environment; // That dataflow may have them.
        }
    }
    if (!unused.isEmpty()) {
        throw Failure("The environment \"" + name + "\" has a value for \"" + unused.front() +
                      "\", and no dataflow has a parameter of that name. Mend the environment.");
    }
    return environment;
}

void resolveRequest(const QString& workspace, const RefreshOptions& options, History& history, RunRecord& plan) {
    if (!options.cluster.isEmpty()) {
        DataSource::web(QUrl(options.cluster));
    }
    if (options.retry) {
        return resolveRetry(workspace, options, history, plan);
    }
    plan.request = {.queries = options.queries,
                    .parameters = options.parameters,
                    .fold = options.fold,
                    .partitions = options.partitions,
                    .full = options.full,
                    .token = QUuid::createUuid().toString(QUuid::Id128),
                    .scratch = options.scratch,
                    .changed = options.changed,
                    .environment = options.environment,
                    .cluster = options.cluster,
                    .requiresCluster = options.requiresCluster};
    if (plan.dataflow.isEmpty()) {
        plan.request.dataflows = dataflowsIn(workspace, options);
    } else if (options.upstream || options.downstream) {
        plan.request.dataflows = connectedTo(std::exchange(plan.dataflow, {}), workspace, options);
    }
}

} // namespace millrace
