#include "model/dataflow/settings.h"
#include "model/runs/partition_choice.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/fastcopy/eligibility.h"
#include "runtime/load/journal/journal.h"
#include "runtime/load/partitions/by_key.h"
#include "runtime/load/refresh/blocking_step.h"
#include "runtime/load/refresh/partitioned_load.h"
#include "runtime/load/staging/staging.h"
#include "runtime/platform/files.h"
#include "runtime/platform/threads.h"
#include "runtime/query/duckdb/execution.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/spine.h"

#include <QElapsedTimer>

/// The first job of a partitioned query: finding its partitions, and those of them that have to run.
namespace millrace {
namespace {

using namespace partitions;
using By = Partitioning::By;

/// Evaluating the query once more for each partition must not cost more than their running at once gains.
int affordableWorkshops(qint64 evaluationMs) {
    constexpr qint64 budgetMs = 2000;
    return std::max(platform::coreCount(), int(budgetMs / std::max<qint64>(evaluationMs, 1)));
}

} // namespace

bool PartitionedLoad::divide() {
    bool divides = false;
    perform(job_, [&](Workshop& shop) {
        divides = start(shop);
        if (!divides) {
            return;
        }
        run_.journal.phase(job_, "divide");
        if (shop.plan.files) {
            select(shop, shop.plan.files->pieces());
        } else {
            divideByKey(shop);
        }
        if (typed_) {
            settle(*shop.plan.table);
        }
        unfinished_ = int(std::ranges::count(parts_, true, &Part::runs));
        if (unfinished_ == 0) {
            conclude(shop, job_);
        }
    });
    return divides;
}

bool PartitionedLoad::start(Workshop& shop) {
    m::Evaluator& evaluator = shop.evaluator();
    if (query_.requiresFastCopy && partitioning_.by != By::File) {
        throw Failure("The query requires Fast Copy, which cannot divide rows by a column. Partition it by file.");
    }
    if (query_.requiresFastCopy) {
        fastcopy::require(evaluator, run_.dataflow, query_);
    }
    QElapsedTimer clock;
    clock.start();
    const m::Value value = evaluator.member(query_.name);
    const qint64 evaluationMs = clock.elapsed();
    const bool loads = !tables_.empty() || !files_.empty();
    const bool stageable = value.is(m::Kind::Table) && !value.isAnnotated() && plan::hasPlainTypes(value.table());
    if (!value.is(m::Kind::Table) || (!loads && !stageable)) {
        return false;
    }
    if (const QString why = whyLoadsAll(query_); query_.incremental && !why.isEmpty()) {
        throw Failure("Incremental refresh replaces parts of a table, and " + why + ".");
    }
    publishes_ = query_.staged && stageable && (!loads || isRead(run_, job_));
    ordered_ = publishes_ || !files_.empty();
    passing_ = ordered_ ? Cut::Passing::Filters : Cut::Passing::RowLocalSteps;
    fastCopy_ = partitioning_.by == By::File && !ordered_ && fastcopy::applies(evaluator, run_.dataflow, query_);
    typed_ = std::ranges::all_of(tables_, [&](const TableLoad& table) { return table.isTyped(value.table()); });
    schema_ = value.table().schema();
    details_ = {.sourceBytes = value.table().node().bulkBytes,
                .blockingStep = findBlockingStep(evaluator, run_.dataflow, query_)};
    if (details_.blockingStep && details_.blockingStep->path == BlockingStep::Path::FastCopy &&
        partitioning_.by != By::File) {
        details_.blockingStep.reset();
    }
    if (query_.incremental && query_.incremental->requiresFolding && details_.blockingStep) {
        throw Failure("Its incremental refresh requires the query to fold, and the step \"" +
                      details_.blockingStep->step + "\" does not. " + details_.blockingStep->reason);
    }
    run_.journal.usesEngine(job_, fastCopy_ ? EngineUsed::FastCopy : plan::engineUsed(value.table()));
    platform::createFolder(scratch_);
    makePlan(shop);
    origin_ = shop.plan.origin;
    listings_ = shop.plan.listings;
    if (shop.plan.files || shop.plan.cut.value().depth > 0 || !readsCsv(value.table())) {
        shops_.limitTo(affordableWorkshops(evaluationMs));
    }
    return true;
}

void PartitionedLoad::makePlan(Workshop& shop) const {
    const m::Value value = shop.evaluator().member(query_.name);
    Workshop::Plan made;
    if (partitioning_.by == By::File) {
        made.table = &value.table();
        made.origin = made.files.emplace(value.table(), ordered_).origin();
    } else {
        plan::Traced traced = plan::setOriginAside(value.table(), plan::Reach::RowLocalSteps);
        made = {traced.table, traced.origin};
        made.cut =
            Cut::of(*made.table, query_, shop.evaluator(), passing_, run_.dataflow.settings().rowKeys(query_.name));
    }
    made.listings = shop.readings().takeListingsOf(made.origin);
    made.readFirst = shop.readings().stamps();
    shop.plan = std::move(made);
}

void PartitionedLoad::findRetention() {
    Retention& retention = retention_.emplace(
        run_.saved, query_, firstDay(Period::Day, m::DateTimeZone::at(run_.host.startedAt).local.date().days));
    retention.hasGivenValues = !run_.request.parameters.empty();
    for (const TableLoad& table : tables_) {
        retention.takeIn(table.holdings());
    }
    for (TableLoad& table : tables_) {
        table.adoptForeign(partitioning_, retention, scratch_);
    }
}

void PartitionedLoad::select(Workshop& shop, std::vector<Piece> pieces) {
    Selection selection{.query = query_,
                        .chosen = tables_.empty() ? QStringList()
                                                  : partitionsOf(run_.dataflow, query_, run_.request.partitions),
                        .full = run_.request.full};
    if (whyLoadsAll(query_).isEmpty() && !tables_.empty()) {
        for (TableLoad& table : tables_) {
            table.look(keys_.value_or(Keys(partitioning_)).scheme());
            selection.tables.push_back(&table.holdings());
        }
        if (query_.incremental) {
            findRetention();
        }
        m::Stamps reads = shop.plan.table->node().reads;
        reads.removeIf([this](const m::Stamps::iterator& read) { return origin_.contains(read.key()); });
        reads.insert(shop.plan.readFirst);
        selection.signature = signatureOf(run_.dataflow, query_, *shop.plan.table, reads);
    }
    selection.retention = retention_;
    oldestInSource_ =
        pieces.empty() || pieces.front().key == remainderKey ? std::numeric_limits<int>::max() : pieces.front().key;
    for (Task& task : selection.tasks(std::move(pieces), ordered_)) {
        const bool inSource = task.piece.size > 0 || !task.piece.file.isEmpty();
        keepsRows_ = keepsRows_ || !task.loads || task.merges;
        const bool runs = task.loads || (ordered_ && inSource);
        parts_.push_back({std::move(task), runs});
    }
}

Cut PartitionedLoad::cutOf(const Workshop& shop) const {
    Cut cut = shop.plan.cut.value();
    cut.table = source_ ? source_->open() : cut.table;
    return cut;
}

/// With no step above the cut, the copy is the query's whole result, and nothing has to be put together later.
void PartitionedLoad::stageSource(Workshop& shop) {
    run_.journal.phase(job_, "stage");
    const auto stage = [&] {
        const Cut& cut = shop.plan.cut.value();
        const m::Value type = m::primitiveType(m::Kind::Number);
        const bool numbers = ordered_ && cut.depth > 0;
        source_ = plan::stageTable(numbers ? *plan::addIndex(*cut.table, plan::unusedName(*cut.table), type, 0, 1)
                                           : *cut.table,
                                   scratch_ + "/source.parquet");
    };
    stage();
    if (!source_ && shop.plan.cut.value().depth > 0) {
        passing_ = Cut::Passing::Nothing;
        makePlan(shop);
        stage();
    }
    if (!source_) {
        throw nestedValues();
    }
    if (ordered_ && shop.plan.cut.value().depth == 0) {
        whole_ = source_;
        ordered_ = false;
    }
    run_.journal.phase(job_, "divide");
}

/// Chosen ranges keep the bounds that the table has for them.
Span PartitionedLoad::span(const Cut& cut) const {
    if (!tables_.empty() && !partitionsOf(run_.dataflow, query_, run_.request.partitions).isEmpty()) {
        for (const Stored& stored : Holdings::of(tables_.front().target().base()).partitions) {
            if (const std::optional<Span> kept = Keys::spanIn(stored.state.scheme, partitioning_)) {
                return *kept;
            }
        }
    }
    return spanOf(*cut.table, cut.inputs[0]);
}

void PartitionedLoad::divideByKey(Workshop& shop) {
    if (ordered_ || !streams(*shop.plan.cut.value().table)) {
        stageSource(shop);
    }
    const Cut cut = cutOf(shop);
    depth_ = cut.depth;
    checkFilters(cut, partitioning_);
    const Span measured = partitioning_.by == By::Range ? span(cut) : Span();
    const Keys& keys = keys_.emplace(partitioning_, measured);
    // Where every partition is loaded, the reading that splits the source also finds them, and ranges need no finding.
    const bool loadsAll = !query_.incremental && run_.request.partitions.isEmpty() && !source_;
    const size_t fewest = std::max(keys.fixedCount(), 2);
    if (loadsAll && !filteringPays(cut, keys, fewest, fewest)) {
        return split(shop, false);
    }
    std::vector<Piece> pieces =
        loadsAll && partitioning_.by == By::Range ? evenRanges(keys, measured) : survey(cut, keys);
    const size_t all = pieces.size();
    select(shop, std::move(pieces));
    if (!(whole_ && tables_.empty()) && !filteringPays(cut, keys, std::ranges::count(parts_, true, &Part::runs), all)) {
        split(shop, true);
    }
}

void PartitionedLoad::split(Workshop& shop, bool surveyed) {
    run_.journal.phase(job_, "split");
    QSet<int> wanted;
    for (const Part& part : parts_) {
        if (part.runs && (keepsRows_ || query_.incremental || !run_.request.partitions.isEmpty())) {
            wanted << part.task.piece.key;
        }
    }
    const m::TableRef rows = keyed(cutOf(shop), keys_.value(), wanted);
    std::map<int, TableTarget::Files> written;
    std::map<int, Piece> found;
    // With nothing left to compute, the parts go straight into the table's own form.
    const bool direct = depth_ == 0 && typed_ && tables_.size() == 1 && !query_.setsErrorsAside;
    if (direct) {
        settle(*shop.plan.table);
        written = tables_.front().writeSplit(*rows, scratch_ + "/split");
        for (const auto& [key, files] : written) {
            found[key].size = files.front().rows;
        }
    } else if (auto copies = plan::stageSplit(*rows, scratch_ + "/split")) {
        for (auto& [key, copy] : *copies) {
            found[key] = {.size = copy.rows, .split = std::move(copy)};
        }
    } else if (depth_ > 0) {
        passing_ = Cut::Passing::Nothing;
        depth_ = 0;
        makePlan(shop);
        return split(shop, surveyed);
    } else {
        throw nestedValues();
    }
    if (!surveyed) {
        select(shop, completed(found, keys_.value()));
    }
    for (Part& part : parts_) {
        Piece& piece = part.task.piece;
        piece.split = found[piece.key].split;
        piece.isEmpty = !direct && !piece.split;
        part.written = direct ? std::optional(written[piece.key]) : std::nullopt;
    }
}

} // namespace millrace
