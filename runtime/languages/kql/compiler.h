#pragma once

#include "runtime/languages/kql/terms/term.h"
#include "runtime/query/tables/operations.h"

/// Turns the syntax of a query into a plan.
namespace millrace::kql {

/// A table, and what the compiler knows of it.
struct Tabular {
    m::TableRef table;
    bool ordered = true; ///< False while its order is only that of stored files.
    int size = 1;        ///< The operators in its plan, where a shared one counts each time.
};

/// What a query can reach. Each throws a Failure.
class Catalog {
public:
    virtual ~Catalog() = default;

    /// Tables and shortcuts.
    virtual QStringList tableNames() = 0;
    virtual m::TableRef table(const QString& name) = 0;
    virtual m::TableRef shortcut(const QString& name) = 0;
    virtual m::TableRef runCommand(const Operator& command) = 0;
};

struct Variable;
using Scope = std::shared_ptr<const Variable>;

struct Closure {
    const Lambda* source = nullptr;
    Scope scope;
};

using Meaning = std::variant<Term, Tabular, Closure>;

/// The innermost name of a scope.
struct Variable {
    QString name;
    Meaning meaning;
    const m::Table* row = nullptr; ///< Whose cells a term reads.
    Scope outer;
};

/// A column that an operator makes.
struct Named {
    QString name;
    Term term;
};

/// Where an expression stands.
struct Context {
    enum class Visible : std::uint8_t { Nothing, Cells, Group };

    Scope scope;
    const Tabular* input = nullptr;
    Visible visible = Visible::Nothing;
    const std::vector<Named>* earlier = nullptr; ///< Columns that the same operator has made so far.
};

/// Each function throws a QueryError. The syntax must outlive the compiler.
class Compiler {
public:
    explicit Compiler(Catalog& catalog) : catalog_(catalog) {}

    // compiler.cpp
    Scope declare(const std::vector<Item>& lets, Context context);
    Tabular tabular(const Expression& expression, const Scope& scope);

private:
    // compiler.cpp
    Meaning meaning(const Expression& expression, const Context& context);
    Term scalar(const Expression& expression, const Context& context);
    Meaning named(const QString& name, const Context& context, bool mayBeTable);
    Meaning called(const Call& call, const Context& context);
    Meaning invoked(const Closure& function, const Call& call, const Context& context);
    Meaning tableFunction(const Call& call, const Context& context);
    Terms operandsOf(const Call& call, const Context& context);

    // operators.cpp
    Tabular apply(const Operator& step, const Scope& scope);
    std::vector<Named> computed(const std::vector<Item>& items, const Tabular& input, const Scope& scope,
                                const QString& stem = "Column");
    m::TableRef extended(const Operator& step, const Tabular& input, const Scope& scope);
    m::TableRef sorted(const Operator& step, const Tabular& input, const Scope& scope);

    // sources.cpp
    m::TableRef range(const Operator& step, const Scope& scope);
    m::TableRef dataTable(const Operator& step, const Scope& scope);

    // summarize.cpp
    m::TableRef summarized(const Operator& step, const Tabular& input, const Scope& scope);
    std::vector<Named> aggregated(const Item& item, const Context& context, const QStringList& keys);

    // combining.cpp
    Tabular joined(const Operator& step, const Tabular& left, const Scope& scope);
    Tabular united(const Operator& step, const Scope& scope);

    Catalog& catalog_;
    int depth_ = 0;
    int steps_ = 0;
};

/// Gives a Failure that `work` throws the position, unless it has one.
template <typename Work>
auto at(const Expression& expression, Work work) {
    try {
        return work();
    } catch (const QueryError&) {
        throw;
    } catch (const Failure& failure) {
        if (typeid(failure) != typeid(Failure)) {
            throw;
        }
        throw QueryError(failure.toString(), expression.at);
    }
}

} // namespace millrace::kql
