#pragma once

#include "runtime/query/remote/selection.h"

namespace millrace::remote {

/// What is asked of a database: some columns of a selection.
struct Request {
    Request(const m::Table& table, std::vector<int> wanted, bool inOrder, m::Demand most);

    /// All columns, in order.
    Request(const m::Table& table, m::Demand most);

    const Relation& relation() const { return *selection.relation; }
    bool isNative() const { return selection.from.isEmpty(); }
    Select select() const;

    /// The SQL, after a comment that names the source.
    QString explained() const;

    /// Runs it, as a request of the current step.
    std::unique_ptr<Cursor> open(const Relation::ExtraConnection& on = {}) const;

    /// Tells the observer that it runs.
    void report() const;

    /// The cell of one of the wanted columns. A native query gives all of its columns, whichever are wanted.
    std::string_view cellIn(const std::vector<std::string_view>& row, size_t position) const;

    /// Raises an error for a cell that M cannot hold.
    m::Value valueOf(std::string_view cell, Type type) const {
        return cell.data() == nullptr || type.form == Type::Form::Null ? m::Value() : relation().decode(cell, type);
    }

    Selection selection;
    std::vector<int> columns;
    bool ordered;
    m::Demand demand;
};

} // namespace millrace::remote
