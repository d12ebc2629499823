#pragma once

#include "runtime/connectors/workspace/workspace.h"

#include <memory>

namespace millrace {

class Engine;

/// The tables of a store that a SELECT reads.
struct NamedTables {
    std::vector<StoredTable> tables;

    /// It may see the other tables too, as SHOW TABLES does, or as the error for a misspelt name does.
    bool seesAll = false;
};

/// Names ignore case, unless that is all that tells two tables apart. Throws a Failure if it is not clear which is
/// meant.
NamedTables tablesNamedIn(const QString& sql, const std::vector<StoredTable>& stored,
                          const std::shared_ptr<Engine>& engine);

} // namespace millrace
