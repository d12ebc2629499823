#include "runtime/load/destinations/columns.h"

#include "runtime/connectors/delta/types.h"
#include "runtime/load/destinations/contents.h"
#include "runtime/query/duckdb/cells.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/conversion/conversion.h"
#include "runtime/values/formats/plain_text.h"
#include "runtime/values/function.h"
#include "runtime/values/named_types.h"
#include "runtime/values/whole_text.h"

#include <charconv>
#include <set>

namespace millrace {
namespace {

using m::Kind;
using m::PhysicalType;
using m::Value;

const QString currencyType = "decimal(19,4)";

QString quoted(const QStringList& names) {
    return "'" + names.join("', '") + "'";
}

void checkNames(const QStringList& names) {
    if (names.isEmpty()) {
        throw Failure("The query has no columns, and a Delta table needs at least one.");
    }
    QHash<QString, QString> seen;
    for (const QString& name : names) {
        if (name.isEmpty() || name.contains(QChar(0))) {
            throw Failure("A column has an empty name, or a null character in it. Rename it.");
        }
        if (const QString other = seen.value(name.toCaseFolded()); !other.isNull()) {
            throw Failure("The columns " + quoted({other, name}) +
                          " differ only by case, which a Delta table forbids. Rename one.");
        }
        seen.insert(name.toCaseFolded(), name);
    }
}

/// A decimal without a scale of its own gets the usual one, unless its values need more.
std::optional<QString> typeOf(const m::Column& column, const Contents& contents) {
    constexpr int usualScale = 18;
    return delta::typeFor(lacksScale(column) && contents.column.proven.scale <= usualScale ? column : contents.column);
}

/// Empty if they agree, or if only each value can tell.
QString difference(const Contents& contents, const delta::Field& field) {
    const m::Column& column = contents.column;
    const bool declared = column.type.type().kind > Kind::Null;
    if (!contents.mixedKinds.isEmpty() || (!declared && column.proven == PhysicalType::Null)) {
        return {};
    }
    const QString own = delta::typeFor(column).value_or("nested");
    const QString ownMType = delta::mTypeFor(column);
    const auto differs = [&](const QString& inQuery, const QString& inTable) {
        return quoted({field.name}) + " is " + inQuery + " in the query and " + inTable + " in the table";
    };
    // A column without an M type may hold such values all the same, from a writer that records none.
    if (ownMType.isEmpty() != field.mType.isEmpty() && own == field.type &&
        (field.mType.isEmpty() || own == "timestamp")) {
        return {};
    }
    if (ownMType != field.mType) {
        return differs(ownMType.isEmpty() ? own : ownMType, field.mType.isEmpty() ? field.type : field.mType);
    }
    const auto from = delta::mappingOf(own);
    const auto to = delta::mappingOf(field.type);
    if (from && to && from->proven.isNumber() && to->proven.isNumber()) {
        const bool fractions =
            declared && from->proven != PhysicalType::Integer && column.proven != PhysicalType::Integer;
        if (!fractions || to->proven != PhysicalType::Integer) {
            return {};
        }
    }
    return own == field.type ? QString() : differs(own, field.type);
}

/// What the size of a number must stay under in a type that is narrower than the engine's.
std::optional<m::Number> boundOf(const delta::Field& field, const delta::TypeMapping& mapping) {
    static const QHash<QString, int> bits = {{"byte", 7}, {"short", 15}, {"integer", 31}};
    if (bits.contains(field.type)) {
        return m::Number::integer(std::int64_t(1) << bits[field.type]);
    }
    if (mapping.precision > 0 && mapping.precision < 38) {
        return m::Number::decimal(m::powerOfTen(mapping.precision - mapping.proven.scale), 0);
    }
    return std::nullopt;
}

m::Error doesNotFit(const m::Number& number, const delta::Field& field, const QString& advice = {}) {
    return m::expressionError("The value " + number.toString() + " does not fit the type " + field.type + "." + advice,
                              number);
}

void checkRange(const m::Number& number, const m::Number& bound, const delta::Field& field, m::Proven physicalType) {
    const int scale = physicalType.scale;
    const m::Int128 digits = number.rescaled(scale).value();
    const m::Int128 limit = bound.rescaled(scale).value();
    if (digits >= limit || digits < (physicalType == PhysicalType::Integer ? -limit : 1 - limit)) {
        throw doesNotFit(number, field);
    }
}

/// Whether it is that double, or the shortest text of that double.
bool survivesAsDouble(const m::Number& number) {
    const double real = number.toDouble();
    return number.fitsDouble() || m::Number(real).rescaled(number.scale()) == number.unscaled() ||
           (number.scale() == 0 && m::Int128(real) == number.unscaled());
}

bool survivesAsFloat(double real) {
    if (!std::isfinite(real) || std::abs(real) > std::numeric_limits<float>::max()) {
        return !std::isfinite(real);
    }
    std::array<char, 32> text{};
    double shortest = 0;
    std::from_chars(text.data(), std::to_chars(text.data(), text.data() + text.size(), float(real)).ptr, shortest);
    return double(float(real)) == real || shortest == real;
}

/// How the cells of one column go into a field.
struct Fitting {
    delta::Field field;
    m::Proven physicalType;
    std::optional<m::Number> bound;
    bool rounds = false;   ///< The column is declared of the field's own type, which has fewer digits by definition.
    bool isStored = false; ///< It may hold times and durations as a table without M types does.

    Value converted(const Value& value) const {
        if (value.is(Kind::Time) && physicalType == PhysicalType::Text) {
            return m::toPlainText(value);
        }
        if (value.is(Kind::Duration) && physicalType == PhysicalType::Integer) {
            return value.ticks();
        }
        if (value.is(Kind::DateTimeZone) && physicalType == PhysicalType::DateTime) {
            return m::DateTime::checked(value.ticks());
        }
        if (isStored && !value.isNull()) {
            return physicalType == PhysicalType::Time ? m::convert(value, m::Target::Time, m::currentCulture())
                                                      : m::Duration{value.integer()};
        }
        return value.is(Kind::Number) && rounds && physicalType.physical == PhysicalType::Decimal
                   ? m::convert(value, m::Target::Currency, m::currentCulture())
                   : value;
    }

    Value operator()(m::Arguments given) const {
        if (given[0].isNull() && !field.nullable) {
            throw m::expressionError("The destination does not allow null in this column.");
        }
        Value value = converted(given[0]);
        plan::checkStorable(value, physicalType);
        if (bound && !value.isNull()) {
            checkRange(value.number(), *bound, field, physicalType);
        }
        if (physicalType == PhysicalType::Double && !value.isNull() && !rounds &&
            !(survivesAsDouble(value.number()) && (field.type != "float" || survivesAsFloat(value.real())))) {
            throw doesNotFit(value.number(), field, " It would lose digits.");
        }
        return value;
    }
};

const m::FunctionMaker fittingMaker("fitting", [](m::Arguments with) {
    const delta::Field field{with[0].text(), with[1].text(), with[2].logical(), with[3].text()};
    const delta::TypeMapping mapping = delta::mappingOf(field).value();
    const Fitting fitting{field, mapping.proven, with[4].logical() ? boundOf(field, mapping) : std::nullopt,
                          with[5].logical(), with[6].logical()};
    return m::makePureFunction(m::Signature::of({"value"}), fitting);
});

plan::ScalarPtr fittedCell(const m::Table& table, const delta::Field& field, const delta::TypeMapping& mapping,
                           bool known) {
    const int position = table.names()->find(field.name);
    const m::Column column = position < 0 ? m::Column{.proven = PhysicalType::Null} : table.column(position);
    const m::Proven physicalType = mapping.proven;
    const m::Proven proven = column.proven;
    const plan::ScalarPtr cell = position < 0 ? plan::constant({}) : plan::cell(position, proven);
    const m::Type& declared = column.type.type();
    const bool rounds = field.type == "float"
                            ? declared.claim == "Single.Type"
                            : declared.kind == Kind::Number && (field.type == "double" || field.type == currencyType) &&
                                  delta::typeFor(column) == field.type;
    const bool isStored = (physicalType == PhysicalType::Time && proven == PhysicalType::Text) ||
                          (physicalType == PhysicalType::Duration && proven == PhysicalType::Integer);
    const bool checksRange = !known && !rounds;
    const bool isNarrow = checksRange && (boundOf(field, mapping) || field.type == "float");
    if (field.nullable && ((proven == physicalType && !isNarrow) || proven == PhysicalType::Null ||
                           (proven.isNumber() && physicalType == PhysicalType::Double && rounds))) {
        return cell;
    }
    return plan::call(
        fittingMaker({field.name, field.type, field.nullable, field.mType, checksRange, rounds, isStored}), {cell});
}

} // namespace

m::TableRef mapColumns(const m::Table& query, const std::vector<ColumnMapping>& mappings) {
    std::vector<plan::Output> outputs;
    QStringList absent;
    for (const auto& [source, destination] : mappings) {
        if (const int position = query.names()->find(source); position >= 0) {
            outputs.push_back({destination, query.column(position).type, plan::cell(position)});
        } else {
            absent << source;
        }
    }
    if (!absent.isEmpty()) {
        throw Failure("The destination maps " + quoted(absent) + ", which the query does not have.");
    }
    m::TableRef mapped = mappings.empty() ? m::TableRef(&query) : plan::project(query, outputs);
    std::ranges::for_each(mapped->names()->list(), m::checkWholeText);
    return mapped;
}

bool hasUntypedColumns(const m::Table& table) {
    return std::ranges::any_of(table.schema().columns,
                               [](const m::Column& each) { return isUntyped(each) || lacksScale(each); });
}

std::vector<delta::Field> fieldsFor(const m::Table& table, const KnownTypes& known,
                                    const std::vector<delta::Field>& existing) {
    checkNames(table.names()->list());
    std::vector<delta::Field> fields;
    QStringList problems;
    const std::vector<Contents> all = contentsOf(table);
    for (const QString& name : table.names()->list()) {
        const m::Column& column = table.column(table.position(name));
        const Contents contents = isUntyped(column) ? all[table.position(name)] : Contents{column};
        const auto type = typeOf(column, all[table.position(name)]);
        const QString mType = delta::mTypeFor(contents.column);
        if (!contents.mixedKinds.isEmpty()) {
            problems << "The column '" + name + "' holds values of the types " + contents.mixedKinds.join(" and ") +
                            ". Change it to one type.";
        } else if (!type) {
            problems << "The column '" + name +
                            "' holds nested values, which a destination cannot store. Expand it or remove it.";
        } else if (const auto old = std::ranges::find(existing, name, &delta::Field::name);
                   old != existing.end() &&
                   (isUntyped(column) || (lacksScale(contents.column) && old->type.startsWith("decimal(38,"))) &&
                   difference(contents, *old).isEmpty()) {
            fields.push_back({name, old->type, true, mType.isEmpty() ? old->mType : mType});
        } else {
            fields.push_back({name, known.value(name, *type), true, mType});
        }
    }
    if (!problems.isEmpty()) {
        throw Failure(problems.join(' '));
    }
    return keepingConstraints(std::move(fields), existing);
}

std::vector<delta::Field> keepingConstraints(std::vector<delta::Field> fields,
                                             const std::vector<delta::Field>& existing) {
    for (delta::Field& field : fields) {
        const auto old = std::ranges::find(existing, field.name, &delta::Field::name);
        field.nullable = old == existing.end() || old->nullable;
    }
    return fields;
}

void checkSchema(const m::Table& table, const delta::Snapshot& existing, bool allowsAbsent) {
    QStringList differences;
    for (const QString& name : table.names()->list()) {
        if (std::ranges::count(existing.fields, name, &delta::Field::name) == 0) {
            differences << quoted({name}) + " is not in the table";
        }
    }
    const std::vector<Contents> all = contentsOf(table);
    for (const delta::Field& field : existing.fields) {
        if (!delta::mappingOf(field.type)) {
            differences << quoted({field.name}) + " is of type " + field.type + ", which Millrace cannot write";
        } else if (const int position = table.names()->find(field.name); position >= 0) {
            differences << difference(
                isUntyped(table.column(position)) ? all[position] : Contents{table.column(position)}, field);
        } else if (!allowsAbsent) {
            differences << quoted({field.name}) + " is not in the query";
        }
    }
    differences.removeAll(QString());
    if (!differences.isEmpty()) {
        throw Failure("The query does not match the fixed schema of '" + existing.folder + "': " +
                      differences.join("; ") + ". Only Replace with a dynamic schema changes the columns of a table.");
    }
}

Fitted fitColumns(const m::Table& table, const std::vector<delta::Field>& fields, const KnownTypes& known) {
    Fitted fitted{{}, fields};
    std::vector<plan::Output> outputs;
    for (const delta::Field& field : fields) {
        const delta::TypeMapping mapping = delta::mappingOf(field).value();
        outputs.push_back({field.name, m::nullableType(m::namedType(mapping.mType)),
                           fittedCell(table, field, mapping, known.value(field.name) == field.type)});
        fitted.stored.push_back({mapping.proven, mapping.sql, field.mType});
    }
    fitted.rows = plan::project(table, outputs);
    return fitted;
}

} // namespace millrace
