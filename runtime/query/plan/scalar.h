#pragma once

#include "runtime/query/plan/table_types.h"
#include "runtime/values/lazy.h"

#include <QStringList>

#include <functional>
#include <span>

namespace millrace::m {
class PortableExpression;
}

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

    /// A record of its operands.
    struct RecordOf {
        m::Ref<const m::Names> names;
    };

    /// Code of our own that any thread may run. Errors reach it and leave it as values, which is far quicker.
    struct Routine {
        std::function<m::Lazy(std::span<const m::Lazy>)> run;
        Proven result;
        std::optional<Proven> items;
        std::shared_ptr<const m::PortableExpression> expression; ///< If all that it does is to evaluate that.
    };

    /// Occurs only in folded form. Its operands are Cells.
    enum class Aggregate : std::uint8_t {
        Count,
        CountValues,
        CountDistinct, ///< Of one operand or several.
        CountDistinctValues,
        Sum,
        DecimalSum,
        Average,
        Median,
        Min,
        Max,
        First,
        Last,
        AtLeast, ///< The first operand, in the first row where the second is least.
        AtGreatest,
        Items, ///< The list of the group's cells. Only a Routine can take it.
    };

    /// An operation that only the engine has, as KQL's are. It has no error cells, and sees none in its operands.
    struct Sql {
        /// In a Window, `{order}` is its ORDER BY. In a Group, `{ordinal}` ascends with the rows.
        enum class Reads : std::uint8_t { Cells, Window, Group };

        QString form; ///< With `{0}`, `{1}` and so on for the operands. Only without them may it hold literals.
        Proven result;
        Reads reads = Reads::Cells;
    };

    using Node = std::variant<Constant, Cell, Whole, Call, Unary, Binary, Assert, If, Try, Sequence, ListOf, RecordOf,
                              Routine, Aggregate, Sql>;

    Node node;
    std::vector<ScalarPtr> operands;
    Proven proven;
    m::Site site;
    int size = 1;                ///< Of the tree, where a shared operand counts each time.
    std::optional<Proven> items; ///< If it is known to be a list: what is certain of the items.

    template <typename T>
    const T* as() const {
        return std::get_if<T>(&node);
    }
};

/// Works out what is proven of the result, and takes the site that is being evaluated.
ScalarPtr makeScalar(Scalar::Node node, std::vector<ScalarPtr> operands = {});

ScalarPtr constant(m::Lazy value);
ScalarPtr constantList(m::Value list, Proven items);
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

/// The columns that it reads, in ascending order.
std::vector<int> cellsOf(const Scalar& scalar);

m::Value interpret(const Scalar& scalar, std::span<const m::Lazy> cells, const m::Value& whole);

/// The same, but an error is its result.
m::Lazy attempt(const Scalar& scalar, std::span<const m::Lazy> cells, const m::Value& whole);

} // namespace millrace::plan
