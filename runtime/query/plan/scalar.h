#pragma once

#include "runtime/query/plan/table_types.h"
#include "runtime/values/lazy.h"

#include <span>

namespace millrace::plan {

struct Scalar;
using ScalarPtr = std::shared_ptr<const Scalar>;

/// An expression over one row, or over one group of rows.
struct Scalar {
    struct Constant {
        m::Lazy value;
    };
    struct Cell {
        int column = 0;
    };
    /// The row as a record, or the group as a table.
    struct Whole {};
    struct Call {
        m::Value function;
    };
    struct Unary {
        syntax::UnaryOperator op;
    };
    struct Binary {
        syntax::BinaryOperator op;
    };
    struct Assert {
        syntax::Assertion type;
    };
    struct If {};
    /// The first operand, or the second if that is an error.
    struct Try {};
    /// The last operand, unless an earlier one is an error.
    struct Sequence {};
    struct ListOf {};
    /// Occurs only in folded form. Its operands are Cells, and only CountDistinct takes several.
    enum class Aggregate : std::uint8_t {
        Count,
        CountValues,
        CountDistinct,
        CountDistinctValues,
        Sum,
        DecimalSum,
        Average,
        Median,
        Min,
        Max
    };

    /// An operation that only the engine has, as KQL's are. It has no error cells, and sees none in its operands.
    struct Sql {
        /// In a Window, `{order}` is its ORDER BY. In a Group, `{ordinal}` ascends with the rows.
        enum class Reads : std::uint8_t { Cells, Window, Group };

        QString form; ///< With `{0}`, `{1}` and so on for the operands. Only without them may it hold literals.
        Proven result;
        Reads reads = Reads::Cells;
    };

    using Node =
        std::variant<Constant, Cell, Whole, Call, Unary, Binary, Assert, If, Try, Sequence, ListOf, Aggregate, Sql>;

    Node node;
    std::vector<ScalarPtr> operands;
    Proven proven;
    m::Site site;
    int size = 1; ///< Of the tree, where a shared operand counts each time.

    template <typename T>
    const T* as() const {
        return std::get_if<T>(&node);
    }
};

/// Works out what is proven of the result, and takes the site that is being evaluated.
ScalarPtr makeScalar(Scalar::Node node, std::vector<ScalarPtr> operands = {});

ScalarPtr constant(m::Lazy value);
ScalarPtr cell(int column, Proven proven = {});
ScalarPtr call(m::Value function, std::vector<ScalarPtr> arguments);

/// `function(_)`, for the row or the group.
ScalarPtr each(m::Value function);

/// The same value in another physical type. One that the physical type cannot hold becomes an error.
ScalarPtr recast(ScalarPtr operand, Proven proven);

/// With each leaf for which `replace` gives something in place of that. Shared operands stay shared.
ScalarPtr replaceLeaves(const ScalarPtr& scalar, const std::function<ScalarPtr(const Scalar&)>& replace);

/// The value of a Constant that is no error, or null.
const m::Value* knownValue(const Scalar& scalar);

m::Value interpret(const Scalar& scalar, std::span<const m::Lazy> cells, const m::Value& whole);

} // namespace millrace::plan
