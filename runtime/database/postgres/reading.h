#pragma once

#include "runtime/engine/statement.h"
#include "runtime/plan/table.h"

/// Running the part of a plan that a PostgreSQL server can.
namespace millrace::database::postgres {

/// Whether the current evaluation has a server run all of it. The other functions are for such a table, or for a scan.
bool runsOnServer(const m::Table& table);

/// For explanations. It reads nothing.
QString serverSql(const m::Table& table);

plan::RowCursor openOnServer(const m::Table& table, plan::Demand demand);

/// Empty where the rows have to be read to be counted.
std::optional<std::int64_t> countOnServer(const m::Table& table);

/// Gives the engine an ordinal, and for each column its values and its errors. The server is asked only for the columns
/// that the statement reads, and for order only if it reads the ordinal.
class ServerFeed final : public engine::Feed {
public:
    ServerFeed(plan::TableRef table, plan::Demand demand, const std::function<QString()>& newName);

    bool mayFail(int column) const;
    QString sql() const;

    /// Waits for a connection, which is best done before waiting for the engine.
    void reserve();

    Reader open(const std::vector<int>& wanted) override;

private:
    class Scan;
    struct Shared;

    std::shared_ptr<Shared> shared_;
};

} // namespace millrace::database::postgres
