#pragma once

#include "runtime/load/partitions/keys.h"
#include "runtime/load/partitions/selection.h"
#include "runtime/load/partitions/table_load.h"
#include "runtime/load/refresh/evaluator_pool.h"
#include "runtime/load/refresh/opened_files.h"

#include <deque>

namespace millrace {

/// The refresh of one partitioned query. Its own job divides it, each partition is then a job, and the last of them to
/// end commits them all. Dividing is in division.cpp.
class PartitionedLoad {
public:
    PartitionedLoad(const RunContext& run, int job, std::vector<Load> loads);
    PartitionedLoad(const PartitionedLoad&) = delete;
    PartitionedLoad& operator=(const PartitionedLoad&) = delete;
    ~PartitionedLoad();

    /// False if the query is nothing that partitions apply to, such as a list. Commits if no partition has to run.
    bool divide();

    /// A record for each partition, and its expected time unless it need not run.
    std::vector<EvaluationRecord> records() const;
    std::vector<std::optional<double>> expectedMs(double wholeMs) const;

    /// The partitions' records are in the journal from this position on.
    void setFirstJob(int job) { firstJob_ = job; }

    /// Gives Succeeded or Unchanged. When one throws, the others are stopped and nothing is committed.
    Status run(int job);

private:
    struct Part {
        partitions::Task task;
        bool runs = false;
        std::optional<TableTarget::Files> written; ///< By the reading that split the source.
        std::optional<plan::StagedTable> copy;
    };

    void perform(int job, const std::function<void(Workshop&)>& work);
    bool start(Workshop& shop);
    void makePlan(Workshop& shop) const;
    void findRetention();
    void select(Workshop& shop, std::vector<partitions::Piece> pieces);
    void divideByKey(Workshop& shop);
    void stageSource(Workshop& shop);
    partitions::Span span(const partitions::Cut& cut) const;
    void split(Workshop& shop, bool surveyed);
    void settle(const m::Table& table);
    partitions::Cut cutOf(const Workshop& shop) const;

    m::TableRef rowsOf(Workshop& shop, const partitions::Piece& piece) const;
    void evaluate(Workshop& shop, int job);
    void conclude(Workshop& shop, int job);
    m::TableRef gathered(bool onlyLoaded) const;
    void writeLate();
    void deliverWhole(const Workshop& shop);
    partitions::Outcome outcome();
    void report(size_t part, const QString& place, const partitions::Written& written) const;

    const RunContext& run_;
    int job_;
    const Query& query_;
    const Partitioning& partitioning_;
    std::stop_source stop_;
    std::stop_callback<std::function<void()>> forwardStop_;
    WorkshopPool shops_;
    std::deque<partitions::TableLoad> tables_;
    std::vector<Load> files_;
    QString scratch_;
    OpenedFiles opened_;

    bool publishes_ = false; ///< Its staged copy.
    bool ordered_ = false;   ///< Its partitions are put together again, in order, for that copy or for a file.
    bool typed_ = false;     ///< The tables' columns are known before any row is, so each partition writes its own.
    bool fastCopy_ = false;
    bool keepsRows_ = false;
    partitions::Cut::Passing passing_ = partitions::Cut::Passing::RowLocalSteps;
    int depth_ = 0;
    std::optional<partitions::Keys> keys_;
    std::optional<plan::StagedTable> source_; ///< In place of what is beneath the cut, if that is costly to read again.
    std::optional<plan::StagedTable> whole_;
    m::Stamps origin_;
    m::Stamps listings_;
    std::optional<partitions::Retention> retention_;
    int oldestInSource_ = 0;
    std::optional<m::Schema> schema_;
    EvaluationDetails details_;

    std::vector<Part> parts_;
    int firstJob_ = 0;
    std::atomic<int> unfinished_ = 0;
};

} // namespace millrace
