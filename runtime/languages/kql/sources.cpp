#include "runtime/languages/kql/columns.h"
#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/tables/planned_table.h"

/// The operators that make rows of their own.
namespace millrace::kql {

m::TableRef Compiler::range(const Operator& step, const Scope& scope) {
    constexpr long double mostRows = 1e12;
    Terms given;
    for (const ExpressionPtr& argument : step.arguments) {
        given.push_back(scalar(*argument, {scope}));
    }
    const bool temporal = given[0].type == Type::DateTime || given[0].type == Type::Timespan;
    const Type type = temporal ? given[0].type : std::ranges::all_of(given, &Term::isWhole) ? Type::Long : Type::Real;
    const std::array values = {constantOf(given[0], type, "The start of a range"),
                               constantOf(given[1], type, "The end of a range"),
                               constantOf(given[2], temporal ? Type::Timespan : type, "The step of a range")};
    const auto amount = [&](size_t i) -> long double {
        return values[i].isNull()   ? std::nanl("")
               : type == Type::Real ? static_cast<long double>(values[i].real())
                                    : (temporal ? values[i].ticks() : values[i].integer());
    };
    // In reals, 0.3 / 0.1 falls just short of 3.
    const long double steps = ((amount(1) - amount(0)) / amount(2)) + (type == Type::Real ? 1e-9 : 0);
    if (!std::isfinite(steps) || steps > mostRows) {
        throw Failure("A range needs a start, an end and a step that is not 0, and may have up to 10^12 rows.");
    }
    const qint64 count = steps < 0 ? 0 : qint64(steps) + 1;
    const m::Column column = columnOf(type);
    const QString select = QString("SELECT %1 + range * %2 AS p0, range AS ordinal FROM range(%3)")
                               .arg(plan::literal(values[0], column.proven).value(),
                                    plan::literal(values[2], m::Proven::of(values[2])).value())
                               .arg(count);
    return plan::makeTable(m::Schema({step.columns[0].name}, {column}),
                           {plan::EngineScan{[select](engine::Statement&) { return select; }, count}});
}

m::TableRef Compiler::dataTable(const Operator& step, const Scope& scope) {
    const size_t width = step.columns.size();
    if (width == 0 || std::ranges::any_of(step.columns, [](const Declared& column) { return !column.type; })) {
        throw Failure("A datatable needs columns, each of a type such as long or string.");
    }
    if (step.arguments.size() % width != 0) {
        throw Failure(QString("The datatable has %1 values, which do not fill rows of %2.")
                          .arg(step.arguments.size())
                          .arg(width));
    }
    std::vector<m::Row> rows(step.arguments.size() / width);
    std::vector<int> scales(width);
    for (size_t i = 0; i < step.arguments.size(); ++i) {
        const Declared& column = step.columns[i % width];
        const Type type = column.type.value();
        Term term = scalar(*step.arguments[i], {scope});
        if (type == Type::Int && term.type == Type::Long) {
            const bool fits =
                term.known && (term.known->isNull() || std::abs(term.known->real()) <= std::numeric_limits<int>::max());
            term = fits ? literal(type, *term.known) : cast(term, type);
        } else if (type == Type::Dynamic) {
            term = boxed(term);
        } else if ((term.type == Type::String && (type == Type::DateTime || type == Type::Timespan)) ||
                   (term.isWhole() && type == Type::Bool) || (term.type == Type::Real && type == Type::Decimal)) {
            term = cast(term, type);
        }
        scales[i % width] = std::max(scales[i % width], term.scale());
        rows[i / width].emplace_back(
            at(*step.arguments[i], [&] { return constantOf(term, type, "A value of '" + column.name + "'"); }));
    }
    return tableOf(step.columns, std::move(rows), scales);
}

} // namespace millrace::kql
