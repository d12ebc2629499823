#pragma once

#include "runtime/query/duckdb/cells.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/plan/table_types.h"

namespace millrace::plan {

/// Gives the engine an ordinal, and for each column its values and its errors. The server is asked only for the columns
/// that the statement reads, and for order only if it reads the ordinal.
class ServerFeed final : public engine::Feed {
public:
    ServerFeed(TableRef table, Demand demand, std::shared_ptr<StatementContext> context,
               const std::function<QString()>& newName);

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

} // namespace millrace::plan
