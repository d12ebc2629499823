#include "runtime/destinations/columns.h"

#include "runtime/delta/types.h"
#include "runtime/m/conversion.h"
#include "runtime/m/formats/plain_text.h"
#include "runtime/m/host.h"
#include "runtime/m/library/library.h"
#include "runtime/plan/operations.h"
#include "runtime/plan/rows.h"
#include "runtime/plan/sql/cells.h"
#include "runtime/plan/whole_text.h"

#include <set>

namespace millrace {
namespace {

using m::Kind;
using m::Value;
using plan::Storage;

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

bool isUntyped(const plan::Column& column) {
    return column.type.type().kind <= Kind::Null && column.proven == Storage::Opaque;
}

/// What a column holds.
struct Contents {
    plan::Column column;
    QStringList mixedKinds; ///< Set if there is more than one.
};

/// A column that declares and proves nothing is read to see.
Contents contentsOf(const m::Table& table, int position) {
    if (!isUntyped(table.column(position))) {
        return {table.column(position)};
    }
    const QString whole = "whole";
    m::Signature signature = m::Signature::of({"value"});
    signature.result = {Kind::Text};
    const Value sortOf = m::makePureFunction(signature, [whole](m::Arguments cell) {
        return plan::Proven::of(cell[0]) == Storage::Integer ? whole : QString::number(int(cell[0].kind()));
    });
    const plan::ScalarPtr sort =
        makeScalar(plan::Scalar::Try{}, {plan::call(sortOf, {plan::cell(position)}), plan::constant({})});
    std::set<Kind> kinds;
    bool allWhole = true;
    for (const plan::Row& row :
         plan::readRows(*plan::distinct(*plan::project(table, {{"Sort", m::primitiveType(Kind::Text), sort}}), {0}))) {
        const Value& seen = row[0].get();
        const Kind kind = seen.isNull() ? Kind::Null : seen.text() == whole ? Kind::Number : Kind(seen.text().toInt());
        allWhole = allWhole && (kind == Kind::Null || seen.text() == whole);
        kinds.insert(kind);
    }
    kinds.erase(Kind::Null);
    if (kinds.size() > 1) {
        QStringList names;
        std::ranges::transform(kinds, std::back_inserter(names), m::kindName);
        return {{}, names};
    }
    if (kinds.empty() || allWhole) {
        return {{.proven = kinds.empty() ? Storage::Null : Storage::Integer}};
    }
    return {{m::primitiveType(*kinds.begin())}};
}

/// Empty if they agree, or if only each value can tell.
QString difference(const Contents& contents, const delta::Field& field) {
    const plan::Column& column = contents.column;
    const bool declared = column.type.type().kind > Kind::Null;
    if (!contents.mixedKinds.isEmpty() || (!declared && column.proven == Storage::Null)) {
        return {};
    }
    const QString own = delta::typeFor(column).value_or("nested");
    const auto from = delta::mappingOf(own);
    const auto to = delta::mappingOf(field.type);
    if (from && to && from->storage.isNumber() && to->storage.isNumber()) {
        const bool fractions = declared && from->storage != Storage::Integer && column.proven != Storage::Integer;
        if (!fractions || to->storage != Storage::Integer) {
            return {};
        }
    }
    return own == field.type
               ? QString()
               : quoted({field.name}) + " is " + own + " in the query and " + field.type + " in the table";
}

/// What the size of a number must stay under in a type that is narrower than the engine's.
std::optional<m::Number> boundOf(const delta::Field& field, const delta::TypeMapping& mapping) {
    static const QHash<QString, int> bits = {{"byte", 7}, {"short", 15}, {"integer", 31}};
    if (bits.contains(field.type)) {
        return m::Number::integer(std::int64_t(1) << bits[field.type]);
    }
    // A fixed decimal number always fits its own type.
    if (mapping.precision > 0 && mapping.precision < 38 && field.type != currencyType) {
        return m::Number::decimal(m::powerOfTen(mapping.precision - mapping.storage.scale), 0);
    }
    return std::nullopt;
}

void checkRange(const m::Number& number, const m::Number& bound, const delta::Field& field, plan::Proven storage) {
    const int scale = storage.scale;
    const m::Int128 digits = number.rescaled(scale).value();
    const m::Int128 limit = bound.rescaled(scale).value();
    if (digits >= limit || digits < (storage == Storage::Integer ? -limit : 1 - limit)) {
        throw m::expressionError("The value " + number.toString() + " does not fit the type " + field.type + ".",
                                 number);
    }
}

/// Delta has no type for a time, a duration or an offset. A fixed decimal number has four places by definition.
Value storable(const Value& value, plan::Proven storage, const delta::Field& field) {
    if (value.isNull() && !field.nullable) {
        throw m::expressionError("The destination does not allow null in this column.");
    }
    if (value.is(Kind::Time) && storage == Storage::Text) {
        return m::toPlainText(value);
    }
    if (value.is(Kind::Duration) && storage == Storage::Integer) {
        return value.ticks();
    }
    if (value.is(Kind::DateTimeZone) && storage == Storage::DateTime) {
        return m::DateTime::checked(value.ticks());
    }
    if (value.is(Kind::Number) && field.type == currencyType) {
        return m::convert(value, m::Target::Currency, *m::host().culture);
    }
    plan::checkStorable(value, storage);
    return value;
}

plan::ScalarPtr fittedCell(const m::Table& table, const delta::Field& field, const delta::TypeMapping& mapping,
                           bool known) {
    const int position = table.names()->find(field.name);
    const plan::Proven storage = mapping.storage;
    const plan::Proven proven = position < 0 ? Storage::Null : table.column(position).proven;
    const plan::ScalarPtr cell = position < 0 ? plan::constant({}) : plan::cell(position, proven);
    const std::optional<m::Number> bound = known ? std::nullopt : boundOf(field, mapping);
    if (field.nullable && ((proven == storage && !bound) || proven == Storage::Null ||
                           (proven.isNumber() && storage == Storage::Double))) {
        return cell;
    }
    const auto convert = [storage, field, bound](m::Arguments given) {
        Value value = storable(given[0], storage, field);
        if (bound && !value.isNull()) {
            checkRange(value.number(), *bound, field, storage);
        }
        return value;
    };
    return plan::call(m::makePureFunction(m::Signature::of({"value"}), convert), {cell});
}

} // namespace

plan::TableRef mapColumns(const m::Table& query, const std::vector<ColumnMapping>& mappings) {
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
    plan::TableRef mapped = mappings.empty() ? plan::TableRef(&query) : plan::project(query, outputs);
    std::ranges::for_each(mapped->names()->list(), plan::checkWholeText);
    return mapped;
}

bool hasUntypedColumns(const m::Table& table) {
    return std::ranges::any_of(table.schema().columns, isUntyped);
}

std::vector<delta::Field> fieldsFor(const m::Table& table, const KnownTypes& known,
                                    const std::vector<delta::Field>& existing) {
    checkNames(table.names()->list());
    std::vector<delta::Field> fields;
    QStringList problems;
    for (const QString& name : table.names()->list()) {
        const Contents contents = contentsOf(table, table.position(name));
        const auto type = delta::typeFor(contents.column);
        if (!contents.mixedKinds.isEmpty()) {
            problems << "The column '" + name + "' holds values of the types " + contents.mixedKinds.join(" and ") +
                            ". Change it to one type.";
        } else if (!type) {
            problems << "The column '" + name +
                            "' holds nested values, which a destination cannot store. Expand it or remove it.";
        } else if (const auto old = std::ranges::find(existing, name, &delta::Field::name);
                   old != existing.end() && isUntyped(table.column(table.position(name))) &&
                   difference(contents, *old).isEmpty()) {
            fields.push_back({name, old->type});
        } else {
            fields.push_back({name, known.value(name, *type)});
        }
    }
    if (!problems.isEmpty()) {
        throw Failure(problems.join(' '));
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
    for (const delta::Field& field : existing.fields) {
        if (!delta::mappingOf(field.type)) {
            differences << quoted({field.name}) + " is of type " + field.type + ", which Millrace cannot write";
        } else if (const int position = table.names()->find(field.name); position >= 0) {
            differences << difference(contentsOf(table, position), field);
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
        const delta::TypeMapping mapping = delta::mappingOf(field.type).value();
        outputs.push_back({field.name, m::nullableType(m::Library::standard()[mapping.mType]),
                           fittedCell(table, field, mapping, known.value(field.name) == field.type)});
        fitted.stored.push_back({mapping.storage, mapping.sql});
    }
    fitted.rows = plan::project(table, outputs);
    return fitted;
}

} // namespace millrace
