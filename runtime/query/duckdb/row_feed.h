#pragma once

#include "runtime/query/duckdb/cells.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/plan/scalar.h"

namespace millrace::plan {

/// Hands the rows of a step that does not fold to the engine. Its columns are the row's number, the error that ended
/// the rows, and then a value and an error for each column of the table.
class RowFeed final : public engine::Feed {
public:
    RowFeed(TableRef table, Demand demand, std::shared_ptr<StatementContext> context,
            const std::function<QString()>& newName);

    /// Gets the first row on the caller's thread, so that a slow source waits outside the engine.
    void prime();

    Reader open(const std::vector<int>& wanted) override;

private:
    void advance();
    size_t read(const std::vector<int>& wanted, std::span<engine::Vector> vectors);
    void write(int column, engine::Vector& vector, size_t row);

    TableRef table_;
    Demand demand_;
    std::shared_ptr<StatementContext> context_;
    m::Host& host_ = m::host();
    m::StepMark step_ = m::currentStep();
    RowCursor next_;
    std::optional<Row> row_;
    std::optional<m::Error> fault_;
    std::int64_t count_ = 0;
};

} // namespace millrace::plan
