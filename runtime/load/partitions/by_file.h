#pragma once

#include "runtime/load/partitions/piece.h"

namespace millrace::partitions {

/// A query's plan, taken apart into one for each file that it combines. Its host must keep readings.
class FileDivision {
public:
    /// With `ordered`, each piece gets a last column that puts the pieces' rows back in order.
    /// Throws a Failure that names the step that needs the rows of several files at once.
    FileDivision(const m::Table& table, bool ordered);

    const std::vector<Piece>& pieces() const { return pieces_; }
    const m::Stamps& origin() const { return origin_; }

    /// The piece may be that of another evaluation of the query.
    m::TableRef rowsOf(const Piece& piece) const;

private:
    void label();

    std::vector<Piece> pieces_;
    std::map<QString, std::vector<m::TableRef>> tables_;
    m::Stamps origin_;
};

} // namespace millrace::partitions
