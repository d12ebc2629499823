#include "runtime/load/refresh/division.h"

#include "model/dataflow/settings.h"
#include "runtime/load/journal/journal.h"
#include "runtime/load/partitions/by_key.h"
#include "runtime/query/tables/lineage.h"
#include "runtime/query/tables/operations.h"

namespace millrace {
namespace {

using namespace partitions;
using By = Partitioning::By;
using Whole = PartitionOutputs::Whole;
using StepsAbove = DivisionPoint::StepsAbove;

class ByFile final : public Division {
public:
    ByFile(const PartitionedQuery& query, PartitionOutputs& outputs, PartitionSelector& selector)
        : query_(query), outputs_(outputs), selector_(selector) {}

    void makePlan(PooledEvaluator& evaluator) const override {
        const m::Value value = evaluator.evaluator().member(query_.query.name);
        PooledEvaluator::Plan made{&value.table()};
        made.files.emplace(value.table(), query_.run.host.folder, outputs_.whole() == Whole::Gathered);
        made.origin = made.files->origin();
        evaluator.setPlan(std::move(made));
    }

    PartitionJobs divide(PooledEvaluator& evaluator) override {
        const PooledEvaluator::Plan& made = evaluator.plan();
        return selector_.select(made, Keys(query_.partitioning).scheme(), made.files.value().partitions());
    }

    m::TableRef rowsOf(PooledEvaluator& evaluator, const SourcePartition& partition) const override {
        if (!evaluator.plan().table) {
            makePlan(evaluator);
        }
        return evaluator.plan().files.value().rowsOf(partition);
    }

private:
    const PartitionedQuery& query_;
    PartitionOutputs& outputs_;
    PartitionSelector& selector_;
};

/// Each partition filters the source for its key, or else the source is read once and split, whichever costs less.
class ByKey final : public Division {
public:
    ByKey(const PartitionedQuery& query, PartitionOutputs& outputs, PartitionSelector& selector)
        : query_(query), outputs_(outputs), selector_(selector),
          stepsAbove_(outputs.whole() == Whole::Gathered ? StepsAbove::Filters : StepsAbove::RowLocalSteps) {}

    void makePlan(PooledEvaluator& evaluator) const override {
        const Query& query = query_.query;
        const m::Value value = evaluator.evaluator().member(query.name);
        const plan::Traced traced = plan::setOriginAside(value.table(), plan::Reach::RowLocalSteps);
        PooledEvaluator::Plan made{traced.table, traced.origin};
        made.point = DivisionPoint::of(*made.table, query, evaluator.evaluator(), stepsAbove_,
                                       query_.run.dataflow.settings().rowKeys(query.name));
        evaluator.setPlan(std::move(made));
    }

    PartitionJobs divide(PooledEvaluator& evaluator) override {
        const Partitioning& partitioning = query_.partitioning;
        const std::shared_ptr<Engine>& engine = query_.run.host.engine;
        origin_ = evaluator.plan().origin;
        if (outputs_.whole() == Whole::Gathered || !streams(*evaluator.plan().point.value().table)) {
            stageSource(evaluator);
        }
        const DivisionPoint point = pointOf(evaluator);
        depth_ = point.depth;
        checkFilters(point, partitioning);
        const Span measured = partitioning.by == By::Range ? span(point) : Span();
        const Keys& keys = keys_.emplace(partitioning, measured);

        // Where every partition is loaded, the reading that splits the source also finds them, and ranges need no
        // finding.
        const bool loadsAll = !mayKeepPartitions() && !stagedSource_;
        const size_t fewest = std::max(keys.fixedCount(), 2);
        if (loadsAll && !filteringPays(point, keys, fewest, fewest, engine)) {
            Split parts = split(evaluator, {}, {});
            PartitionJobs jobs = selector_.select(evaluator.plan(), keys.scheme(), completed(parts.found, keys));
            return assign(std::move(parts), std::move(jobs));
        }
        std::vector<SourcePartition> found =
            loadsAll && partitioning.by == By::Range ? evenRanges(keys, measured) : survey(point, keys);
        const size_t all = found.size();
        PartitionJobs jobs = selector_.select(evaluator.plan(), keys.scheme(), std::move(found));
        const size_t running = std::ranges::count(jobs, true, &PartitionJob::runs);
        if (!outputs_.needPartitionRows() || filteringPays(point, keys, running, all, engine)) {
            return jobs;
        }
        Split parts = split(evaluator, wantedKeys(jobs), jobs);
        return assign(std::move(parts), std::move(jobs));
    }

    m::TableRef rowsOf(PooledEvaluator& evaluator, const SourcePartition& partition) const override {
        if (partition.split && depth_ == 0) {
            return partition.split->open();
        }
        if (!evaluator.plan().table) {
            makePlan(evaluator);
        }
        const DivisionPoint point = pointOf(evaluator);
        const bool readsSource = !partition.split && !partition.isEmpty && !stagedSource_;
        if (point.depth != depth_ || (readsSource && evaluator.plan().origin != origin_)) {
            throw Failure("A source changed while it was being read. Refresh again.");
        }
        const m::TableRef rows = partition.split     ? partition.split->open()
                                 : partition.isEmpty ? noRows(point.table->schema())
                                                     : filtered(point, keys_.value(), partition.key);
        return plan::rebased(*evaluator.plan().table, depth_, rows);
    }

private:
    /// What one reading of the source has made, by key.
    struct Split {
        std::map<int, SourcePartition> found;
        /// Set if nothing was left to compute, so that the rows went straight into the table's own form.
        std::optional<std::map<int, TableTarget::Files>> written;
    };

    bool mayKeepPartitions() const { return query_.query.incremental || !query_.run.request.partitions.isEmpty(); }

    DivisionPoint pointOf(const PooledEvaluator& evaluator) const {
        DivisionPoint point = evaluator.plan().point.value();
        point.table = stagedSource_ ? stagedSource_->open() : point.table;
        return point;
    }

    /// For rows that a file cannot hold where they were to be divided.
    void divideAtTop(PooledEvaluator& evaluator) {
        stepsAbove_ = StepsAbove::Nothing;
        depth_ = 0;
        makePlan(evaluator);
    }

    void stageSource(PooledEvaluator& evaluator) {
        query_.run.journal.phase(query_.job, "stage");
        const bool gathers = outputs_.whole() == Whole::Gathered;
        const auto hasStepsAbove = [&] { return evaluator.plan().point.value().depth > 0; };
        const auto stage = [&] {
            m::TableRef rows = evaluator.plan().point.value().table;
            if (gathers && hasStepsAbove()) {
                rows = plan::addIndex(*rows, plan::unusedName(*rows), m::primitiveType(m::Kind::Number), 0, 1);
            }
            stagedSource_ = plan::stageTable(*rows, query_.scratch + "/source.parquet");
        };
        stage();
        if (!stagedSource_ && hasStepsAbove()) {
            divideAtTop(evaluator);
            stage();
        }
        if (!stagedSource_) {
            throw nestedValues();
        }
        if (gathers && !hasStepsAbove()) {
            outputs_.useStagedSource(*stagedSource_);
        }
        query_.run.journal.phase(query_.job, "divide");
    }

    /// Chosen ranges keep the bounds that the table has for them.
    Span span(const DivisionPoint& point) const {
        if (!selector_.chosen().isEmpty()) {
            for (const Stored& stored : TablePartitions::of(outputs_.tables().front().target().base()).partitions) {
                if (const std::optional<Span> kept = Keys::spanIn(stored.state.scheme, query_.partitioning)) {
                    return *kept;
                }
            }
        }
        return spanOf(*point.table, point.inputs[0]);
    }

    /// Empty for all.
    QSet<int> wantedKeys(const PartitionJobs& jobs) const {
        QSet<int> wanted;
        if (mayKeepPartitions() || keepsStoredRows(jobs)) {
            for (const PartitionJob& partition : jobs) {
                if (partition.runs) {
                    wanted << partition.task.source.key;
                }
            }
        }
        return wanted;
    }

    /// `jobs` is empty if it is this reading that finds the partitions.
    Split split(PooledEvaluator& evaluator, const QSet<int>& wanted, const PartitionJobs& jobs) {
        query_.run.journal.phase(query_.job, "split");
        const m::TableRef rows = keyed(pointOf(evaluator), keys_.value(), wanted);
        const QString folder = query_.scratch + "/split";
        Split parts;
        if (depth_ == 0 && outputs_.takeSplitFiles()) {
            outputs_.chooseColumns(*evaluator.plan().table, jobs);
            for (const auto& [key, files] :
                 parts.written.emplace(outputs_.tables().front().writeSplit(*rows, folder))) {
                parts.found[key].size = files.front().rows;
            }
        } else if (auto copies = plan::stageSplit(*rows, folder)) {
            for (auto& [key, copy] : *copies) {
                parts.found[key] = {.size = copy.rows, .split = std::move(copy)};
            }
        } else if (depth_ > 0) {
            divideAtTop(evaluator);
            return split(evaluator, wanted, jobs);
        } else {
            throw nestedValues();
        }
        return parts;
    }

    static PartitionJobs assign(Split parts, PartitionJobs jobs) {
        for (PartitionJob& partition : jobs) {
            SourcePartition& source = partition.task.source;
            source.split = parts.found[source.key].split;
            source.isEmpty = !parts.written && !source.split;
            partition.written = parts.written ? std::optional((*parts.written)[source.key]) : std::nullopt;
        }
        return jobs;
    }

    const PartitionedQuery& query_;
    PartitionOutputs& outputs_;
    PartitionSelector& selector_;

    StepsAbove stepsAbove_;
    int depth_ = 0;
    m::Stamps origin_;
    std::optional<Keys> keys_;
    /// In place of what is beneath the division point, if that is costly to read again.
    std::optional<plan::StagedTable> stagedSource_;
};

} // namespace

std::unique_ptr<Division> Division::of(const PartitionedQuery& query, PartitionOutputs& outputs,
                                       PartitionSelector& selector) {
    if (query.partitioning.by == By::File) {
        return std::make_unique<ByFile>(query, outputs, selector);
    }
    return std::make_unique<ByKey>(query, outputs, selector);
}

} // namespace millrace
