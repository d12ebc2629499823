#include "runtime/load/refresh/partitioned_load.h"

#include "runtime/load/journal/journal.h"
#include "runtime/load/partitions/by_key.h"
#include "runtime/load/refresh/journal_observer.h"
#include "runtime/load/staging/staging.h"
#include "runtime/query/duckdb/execution.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/spine.h"
#include "runtime/values/context/context.h"
#include "runtime/values/context/stamps.h"

#include <QScopeGuard>

namespace millrace {
namespace {

using namespace partitions;

m::TableRef noRows(const m::Schema& schema) {
    return plan::makeTable(schema, {plan::Rows{}, {}, "Its rows are in memory."});
}

Failure sourceChanged() {
    return Failure("A source changed while it was being read. Refresh again.");
}

plan::StagedTable copyOf(const m::Table& rows, const QString& path) {
    std::optional<plan::StagedTable> copy = plan::stageTable(rows, path);
    if (!copy) {
        throw nestedValues();
    }
    return std::move(*copy);
}

} // namespace

PartitionedLoad::PartitionedLoad(const RunContext& run, int job, std::vector<Load> loads)
    : run_(run), job_(job), query_(run.dataflow.query(run.jobs[job].query)), partitioning_(query_.partitioning.value()),
      forwardStop_(run.host.stop, [this] { stop_.request_stop(); }), shops_(run, job, stop_.get_token()),
      scratch_(run.staging.scratch() + "/partitions-" + QString::number(job)) {
    for (Load& load : loads) {
        if (dynamic_cast<TableTarget*>(&load.target()) != nullptr) {
            tables_.emplace_back(std::move(load));
        } else {
            files_.push_back(std::move(load));
        }
    }
}

PartitionedLoad::~PartitionedLoad() {
    QDir(scratch_).removeRecursively();
}

std::vector<EvaluationRecord> PartitionedLoad::records() const {
    const QStringList dependsOn = dependencyNames(run_, job_);
    std::vector<EvaluationRecord> records;
    records.reserve(parts_.size());
    for (const Part& part : parts_) {
        records.push_back({.query = query_.name,
                           .partition = partitioning_.nameOf(query_.name, part.task.piece.label),
                           .status = part.runs ? Status::Waiting : Status::Unchanged,
                           .dependsOn = dependsOn,
                           .details = part.runs ? details_ : EvaluationDetails()});
    }
    return records;
}

std::vector<std::optional<double>> PartitionedLoad::expectedMs(double wholeMs) const {
    double total = 1;
    for (const Part& part : parts_) {
        total += double(part.task.piece.size);
    }
    std::vector<std::optional<double>> expected;
    expected.reserve(parts_.size());
    for (const Part& part : parts_) {
        expected.push_back(part.runs ? std::optional(wholeMs * double(part.task.piece.size) / total) : std::nullopt);
    }
    return expected;
}

void PartitionedLoad::settle(const m::Table& table) {
    for (TableLoad& load : tables_) {
        load.settle({&table, fastcopy::Originals::of(table)}, keepsRows_);
    }
}

void PartitionedLoad::perform(int job, const std::function<void(Workshop&)>& work) {
    JournalObserver observer(run_, job_, job, opened_);
    const std::shared_ptr<Workshop> shop = shops_.borrow(observer);
    opened_.blameChanges([&] { shop->enter(observer, [&] { work(*shop); }); });
}

Status PartitionedLoad::run(int job) {
    auto stopping = qScopeGuard([this] { stop_.request_stop(); });
    if (stop_.stop_requested()) {
        throw Cancelled();
    }
    perform(job, [&](Workshop& shop) {
        evaluate(shop, job);
        if (--unfinished_ == 0) {
            conclude(shop, job);
        }
    });
    stopping.dismiss();
    const Task& task = parts_[job - firstJob_].task;
    return task.loads && !task.onlyCompared ? Status::Succeeded : Status::Unchanged;
}

m::TableRef PartitionedLoad::rowsOf(Workshop& shop, const Piece& piece) const {
    if (piece.split && depth_ == 0) {
        return piece.split->open();
    }
    if (!shop.plan.table) {
        makePlan(shop);
    }
    if (shop.plan.files) {
        return shop.plan.files->rowsOf(piece);
    }
    const Cut cut = cutOf(shop);
    const bool readsSource = !piece.split && !piece.isEmpty && !source_;
    if (cut.depth != depth_ || (readsSource && shop.plan.origin != origin_)) {
        throw sourceChanged();
    }
    const m::TableRef rows = piece.split     ? piece.split->open()
                             : piece.isEmpty ? noRows(cut.table->schema())
                                             : filtered(cut, keys_.value(), piece.key);
    return plan::rebased(*shop.plan.table, depth_, rows);
}

void PartitionedLoad::report(size_t part, const QString& place, const Written& written) const {
    run_.journal.wrote(firstJob_ + int(part), place, written.rows, written.bytes, written.rowsSetAside);
}

void PartitionedLoad::evaluate(Workshop& shop, int job) {
    const size_t position = job - firstJob_;
    Part& part = parts_[position];
    const Piece& piece = part.task.piece;
    if (part.written || (whole_ && tables_.empty())) {
        run_.journal.usesEngine(job, EngineUsed::Folded);
        run_.journal.phase(job, "write");
        if (part.written) {
            report(position, tables_.front().target().path, tables_.front().adopt(piece.label, *part.written));
        }
        return;
    }
    LoadInput input{rowsOf(shop, piece)};
    input.fastCopy = fastCopy_;
    input.originals = fastCopy_ ? fastcopy::Originals::of(*input.rows) : std::nullopt;
    run_.journal.usesEngine(job, fastCopy_ ? EngineUsed::FastCopy : plan::engineUsed(*input.rows));
    const bool readsAgain = tables_.size() > 1 || query_.setsErrorsAside;
    if (ordered_ || !typed_ || (readsAgain && !input.originals)) {
        run_.journal.phase(job, "stage");
        part.copy = copyOf(*input.rows, scratch_ + "/" + QString::number(position) + ".parquet");
        input = {ordered_ ? plan::withoutLastColumn(*part.copy->open()) : part.copy->open()};
    }
    if (typed_ && part.task.loads && !tables_.empty()) {
        run_.journal.phase(job, "write");
        for (TableLoad& table : tables_) {
            report(position, table.target().path, table.write(piece.label, input));
        }
    }
}

m::TableRef PartitionedLoad::gathered(bool onlyLoaded) const {
    std::vector<m::TableRef> copies;
    for (const Part& part : parts_) {
        if (part.copy && (part.task.loads || !onlyLoaded)) {
            copies.push_back(part.copy->open());
        }
    }
    if (copies.empty()) {
        return noRows(schema_.value());
    }
    const m::TableRef all = plan::append(copies);
    const m::TableRef rows =
        ordered_ ? plan::withoutLastColumn(*plan::sort(*all, {{plan::cell(all->width() - 1)}})) : all;
    return plan::relabel(*rows, schema_.value());
}

/// Where only the values tell a column's type, all of them have to be seen before any is written.
void PartitionedLoad::writeLate() {
    settle(*gathered(true));
    for (size_t position = 0; position < parts_.size(); ++position) {
        const Part& part = parts_[position];
        for (TableLoad& table : tables_) {
            if (part.copy && part.task.loads) {
                const LoadInput input{ordered_ ? plan::withoutLastColumn(*part.copy->open()) : part.copy->open()};
                report(position, table.target().path, table.write(part.task.piece.label, input));
            }
        }
    }
}

/// Stages the query for those that read it, and writes its files.
void PartitionedLoad::deliverWhole(const Workshop& shop) {
    plan::StagedTable whole = whole_ ? *whole_ : copyOf(*gathered(false), scratch_ + "/whole.parquet");
    const auto share = [&](const QString& place, qint64 rows, qint64 bytes) {
        for (size_t position = 0; position < parts_.size(); ++position) {
            const Part& part = parts_[position];
            const qint64 own = part.copy ? part.copy->rows : part.task.piece.size;
            report(position, place, {own, qint64(double(bytes) * double(own) / double(std::max<qint64>(rows, 1)))});
        }
    };
    if (publishes_) {
        whole.origin = origin_;
        whole.origin.insert(listings_);
        whole.otherReads = shops_.readings();
        whole = run_.staging.publish(query_.name, job_, run_.staging.adopt(job_, whole));
    }
    if (query_.destinations.empty()) {
        share("staging", whole.rows, whole.bytes);
    }
    for (Load& file : files_) {
        file.fit({whole.open(), shop.plan.table ? fastcopy::Originals::of(*shop.plan.table) : std::nullopt});
        file.write();
        share(file.target().path, whole.rows, file.target().bytes);
    }
}

Outcome PartitionedLoad::outcome() {
    // Each data file carries the list, so a very long one counts as a doubt.
    constexpr qsizetype mostReads = 500;
    m::Stamps reads = withoutHeaders(shops_.readings());
    // The others would decide nothing, and a web address among them may hold a key.
    if (const QString unrepeatable = keyOf(Readable::Unrepeatable, {}); reads.contains(unrepeatable)) {
        reads = {{unrepeatable, {}}};
    }
    Outcome result{.retention = retention_, .oldestInSource = oldestInSource_};
    const QString scheme = keys_.value_or(Keys(partitioning_)).scheme();
    for (const Part& part : parts_) {
        const Task& task = part.task;
        const bool remembered = !task.mark.isEmpty() && reads.size() <= mostReads;
        if (task.loads && !task.onlyCompared) {
            result.loaded.push_back({task.piece.label, task.piece.key, scheme, remembered ? task.mark : QString(),
                                     remembered ? reads : m::Stamps(), retention_ ? retention_->logic : QString(),
                                     task.seen, retention_ ? retention_->historyEnd : QDate()});
        } else {
            result.kept << task.piece.label;
        }
        if (task.merges) {
            result.merged << task.piece.label;
        }
    }
    return result;
}

void PartitionedLoad::conclude(Workshop& shop, int job) {
    // A load that has been fitted holds values of this evaluator.
    const auto dropping = qScopeGuard([this] { files_.clear(); });
    opened_.checkWhole();
    if (!typed_ || ordered_ || whole_) {
        run_.journal.phase(job, "gather");
    }
    if (!typed_) {
        writeLate();
    }
    if (ordered_ || whole_) {
        deliverWhole(shop);
    }
    const Outcome result = outcome();
    for (TableLoad& table : tables_) {
        for (const auto& [label, dropped] : table.prepare(result)) {
            const auto part = std::ranges::find(parts_, label, [](const Part& each) { return each.task.piece.label; });
            if (dropped.rows > 0) {
                report(part - parts_.begin(), table.target().path, {-dropped.rows, -dropped.bytes});
            }
        }
    }
    m::checkCancelled();
    if (!tables_.empty() || !files_.empty()) {
        run_.journal.phase(job, "commit");
    }
    if (!publishes_) {
        run_.staging.discard(query_.name);
    }
    std::ranges::for_each(files_, &Load::commit);
    for (TableLoad& table : tables_) {
        table.commit();
        if (!table.target().warning.isEmpty()) {
            run_.journal.remark(job, "could not keep up its table: " + table.target().warning);
        }
    }
}

} // namespace millrace
