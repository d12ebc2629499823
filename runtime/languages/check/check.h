#pragma once

#include "model/failure.h"

#include <cstdint>
#include <vector>

namespace millrace {

class Dataflow;

/// Something wrong with a dataflow that shows without running it.
struct Problem {
    enum class Severity : std::uint8_t {
        Error,   ///< Power Query would refuse it too.
        Warning, ///< Valid, but it will fail here if a refresh reaches it.
    };

    Severity severity = Severity::Error;
    QString message;
    Location location;

    /// Such as `Sales.Dataflow/mashup.pq:3:12, query "Orders": error: ...`.
    QString toString() const;
};

/// In the order of the text. Evaluates nothing and reads no data.
std::vector<Problem> checkDataflow(const Dataflow& dataflow);

/// Loads it first. Files that cannot be read or parsed are then the only problem.
std::vector<Problem> checkDataflow(const QString& folder);

} // namespace millrace
