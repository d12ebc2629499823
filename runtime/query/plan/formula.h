#pragma once

#include "runtime/query/plan/scalar.h"

namespace millrace::plan {

/// What a step computes for each row or group: as written, which defines the meaning, and as the engine can run it.
struct Formula {
    enum class Over : std::uint8_t { EachRow, EachGroup };

    /// Folds it by running the M functions that it calls on symbols in place of cells.
    Formula(ScalarPtr expression, const Schema& input, Over over = Over::EachRow);

    Proven proven() const { return folded ? folded->proven : Proven(); }

    ScalarPtr written;
    ScalarPtr folded; ///< Calls only pure functions, on plain constants. Null if there is no such form.
    QString whyNot;
};

} // namespace millrace::plan
