#pragma once

#include "runtime/query/plan/formula.h"

/// The values that M code works on while it is being folded, and what operations make of them.
namespace millrace::plan {

struct Unfoldable : std::exception {
    explicit Unfoldable(QString why) : reason(std::move(why)) {}
    QString reason;
};

struct Environment;

/// The row, or the group's table.
struct WholeSymbol {};

/// The group's table without its repeated rows.
struct DistinctRows {};

/// The list of a group's cells in one column.
struct GroupColumn {
    int column = 0;
    bool distinct = false;
};

/// A function written inside the one being folded.
struct Lambda {
    const syntax::Function* source = nullptr;
    Environment* environment = nullptr;
};

using Symbol = std::variant<ScalarPtr, WholeSymbol, DistinctRows, GroupColumn, Lambda>;

class Symbols {
public:
    Symbols(const Schema& input, Formula::Over over) : input_(input), over_(over) {}

    /// Throws Unfoldable for any symbol but an expression.
    static ScalarPtr scalar(const Symbol& symbol);

    /// Evaluates it now if all operands are constants. Otherwise copies those so that any thread may read them.
    static ScalarPtr combine(Scalar::Node node, const std::vector<Symbol>& operands);

    /// The expression for a formula's result, which must be a plain value.
    static ScalarPtr result(const Symbol& symbol);

    ScalarPtr cellAt(int column) const { return cell(column, input_.columns[column].proven); }
    Symbol field(const Symbol& target, const QString& name, bool optional) const;

    /// Calls a function that is not written in M.
    Symbol callNative(const m::Value& function, const std::vector<Symbol>& arguments) const;

private:
    Symbol aggregate(const m::Function& function, const Symbol& argument) const;
    ScalarPtr typedCell(int column) const;

    const Schema& input_;
    Formula::Over over_;
};

} // namespace millrace::plan
