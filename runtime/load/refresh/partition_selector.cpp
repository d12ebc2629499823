#include "runtime/load/refresh/partition_selector.h"

#include "model/runs/partition_choice.h"
#include "runtime/values/context/stamps.h"

namespace millrace {

using namespace partitions;

QStringList PartitionSelector::chosen() const {
    const RunContext& run = query_.run;
    return outputs_.tables().empty() ? QStringList() : partitionsOf(run.dataflow, query_.query, run.request.partitions);
}

void PartitionSelector::findRetention() {
    const RunContext& run = query_.run;
    const QDate today = firstDay(Period::Day, m::DateTimeZone::at(run.host.startedAt).local.date().days);
    Retention& retention = retention_.emplace(run.saved, query_.query, today);
    retention.hasGivenValues = !run.request.parameters.empty();
    for (const TableLoad& table : outputs_.tables()) {
        retention.takeIn(table.partitions());
    }
    for (TableLoad& table : outputs_.tables()) {
        table.adoptForeign(query_.partitioning, retention, query_.scratch);
    }
}

PartitionJobs PartitionSelector::select(const PooledEvaluator::Plan& plan, const QString& scheme,
                                        std::vector<SourcePartition> found) {
    const Query& query = query_.query;
    scheme_ = scheme;
    Selection selection{.query = query, .chosen = chosen(), .full = query_.run.request.full};
    if (whyLoadsAll(query).isEmpty() && !outputs_.tables().empty()) {
        for (TableLoad& table : outputs_.tables()) {
            table.readPartitions(scheme);
            selection.tables.push_back(&table.partitions());
        }
        if (query.incremental) {
            findRetention();
        }
        m::Stamps reads = plan.table->node().reads;
        reads.removeIf([&](const m::Stamps::iterator& read) { return plan.origin.contains(read.key()); });
        reads.insert(plan.readFirst);
        selection.signature = signatureOf(query_.run.dataflow, query, *plan.table, reads);
    }
    selection.retention = retention_;
    oldestInSource_ =
        found.empty() || found.front().key == remainderKey ? std::numeric_limits<int>::max() : found.front().key;

    const bool gathers = outputs_.whole() == PartitionOutputs::Whole::Gathered;
    PartitionJobs jobs;
    for (Task& task : selection.tasks(std::move(found), gathers)) {
        const bool inSource = task.source.size > 0 || !task.source.file.isEmpty();
        const bool runs = task.loads || (gathers && inSource);
        jobs.push_back({std::move(task), runs});
    }
    return jobs;
}

Outcome PartitionSelector::outcome(const PartitionJobs& jobs, const m::Stamps& reads) const {
    // Each data file carries the list, so a very long one counts as a doubt.
    constexpr qsizetype mostReads = 500;
    m::Stamps recorded = withoutHeaders(reads);
    // The others would decide nothing, and a web address among them may hold a key.
    if (const QString unrepeatable = keyOf(StampKind::Unrepeatable, {}); recorded.contains(unrepeatable)) {
        recorded = {{unrepeatable, {}}};
    }
    Outcome result{.retention = retention_, .oldestInSource = oldestInSource_};
    for (const PartitionJob& partition : jobs) {
        const Task& task = partition.task;
        if (task.merges) {
            result.merged << task.source.label;
        }
        if (!task.loads || task.onlyCompared) {
            result.kept << task.source.label;
            continue;
        }
        State state{.label = task.source.label, .key = task.source.key, .scheme = scheme_, .compared = task.compared};
        if (!task.fingerprint.isEmpty() && recorded.size() <= mostReads) {
            state.fingerprint = task.fingerprint;
            state.reads = recorded;
        }
        if (retention_) {
            state.queryDigest = retention_->queryDigest;
            state.historyEnd = retention_->historyEnd;
        }
        result.loaded.push_back(std::move(state));
    }
    return result;
}

} // namespace millrace
