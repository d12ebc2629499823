#include "runtime/values/m_text.h"

#include "model/m/printer.h"
#include "runtime/values/binary.h"
#include "runtime/values/function.h"
#include "runtime/values/list.h"
#include "runtime/values/table.h"

namespace millrace::m {
namespace {

QString numberText(const Number& number) {
    const double value = number.toDouble();
    if (std::isfinite(value)) {
        return number.toString();
    }
    return std::isnan(value) ? "#nan" : value > 0 ? "#infinity" : "-#infinity";
}

QString dateParts(Date date) {
    const auto [year, month, day] = date.civil();
    return QString("%1, %2, %3").arg(year).arg(month).arg(day);
}

/// A negative count of ticks gives negative parts.
QString clockParts(Ticks ticks) {
    const QString seconds = Number::decimal(ticks % ticksPerMinute, 7).toString();
    return QString("%1, %2, %3").arg(ticks / ticksPerHour).arg(ticks / ticksPerMinute % 60).arg(seconds);
}

QString momentParts(DateTime moment) {
    return dateParts(moment.date()) + ", " + clockParts(moment.time().ticks);
}

QString lazyText(const Lazy& lazy) {
    if (const Error* error = lazy.error()) {
        const Error::Fields& fields = error->fields();
        return "error [Reason = " + toMText(fields.reason) + ", Message = " + toMText(fields.message) + "]";
    }
    return toMText(lazy.get());
}

QString itemsText(const std::vector<Lazy>& items) {
    QStringList parts;
    for (const Lazy& item : items) {
        parts << lazyText(item);
    }
    return "{" + parts.join(", ") + "}";
}

QString recordText(const Record& record) {
    QStringList parts;
    for (int i = 0; i < record.size(); ++i) {
        parts << syntax::quoteFieldName((*record.names())[i]) + " = " + lazyText(record.fields()[i]);
    }
    return "[" + parts.join(", ") + "]";
}

QString tableText(const Table& table) {
    const auto untyped = [](const m::Column& column) { return column.type.type().kind == Kind::Any; };
    const bool bare = std::ranges::all_of(table.schema().columns, untyped);
    QStringList rows;
    m::Row row;
    for (const m::RowCursor next = table.open(); next(row);) {
        rows << itemsText(row);
    }
    return "#table(" + toMText(bare ? makeList(table.names()->list()) : table.type()) + ", {" + rows.join(", ") + "})";
}

QString functionText(const Function& function) {
    if (!function.name().isEmpty()) {
        return function.name();
    }
    QStringList parameters;
    for (const auto& [name, type, optional] : function.signature().parameters) {
        parameters << (optional ? "optional " : "") + syntax::quoteIdentifier(name);
    }
    return "(" + parameters.join(", ") + ") => ...";
}

QString membersText(const std::vector<TypeMember>& members, bool parameters) {
    QStringList parts;
    for (const auto& [name, type, optional] : members) {
        const QString label =
            parameters ? syntax::quoteIdentifier(name) + " as " : syntax::quoteFieldName(name) + " = ";
        parts << (optional ? "optional " : "") + label + typeText(type.type());
    }
    return parts.join(", ");
}

QString nonNullableText(const Type& type) {
    if (!type.claim.isEmpty()) {
        return type.claim;
    }
    if (type.kind == Kind::List && !type.inner.isNull()) {
        return "{" + typeText(type.inner.type()) + "}";
    }
    if (!type.members) {
        return syntax::spelling(type.kind);
    }
    if (type.kind == Kind::Function) {
        const QString result = type.inner.isNull() ? "any" : typeText(type.inner.type());
        return "function (" + membersText(*type.members, true) + ") as " + result;
    }
    const char* rest = !type.open ? "" : type.members->empty() ? "..." : ", ...";
    return (type.kind == Kind::Table ? "table [" : "[") + membersText(*type.members, false) + rest + "]";
}

} // namespace

QString typeText(const Type& type) {
    checkStack();
    return (type.nullable ? "nullable " : "") + nonNullableText(type);
}

QString toMText(const Value& value) {
    if (!value.isScalar()) {
        checkStack();
    }
    switch (value.kind()) {
    case Kind::Logical:
        return value.logical() ? "true" : "false";
    case Kind::Number:
        return numberText(value.number());
    case Kind::Time:
        return "#time(" + clockParts(value.time().ticks) + ")";
    case Kind::Date:
        return "#date(" + dateParts(value.date()) + ")";
    case Kind::DateTime:
        return "#datetime(" + momentParts(value.dateTime()) + ")";
    case Kind::DateTimeZone: {
        const auto [local, offset] = value.dateTimeZone();
        return QString("#datetimezone(%1, %2, %3)").arg(momentParts(local)).arg(offset / 60).arg(offset % 60);
    }
    case Kind::Duration:
        return QString("#duration(%1, %2)")
            .arg(value.ticks() / ticksPerDay)
            .arg(clockParts(value.ticks() % ticksPerDay));
    case Kind::Text:
        return syntax::quoteText(value.text());
    case Kind::Binary:
        return "#binary(\"" + QString::fromLatin1(value.binary().bytes().toBase64()) + "\")";
    case Kind::List:
        return itemsText(value.list().items());
    case Kind::Record:
        return recordText(value.record());
    case Kind::Table:
        return tableText(value.table());
    case Kind::Function:
        return functionText(value.function());
    case Kind::Type:
        return (value.type().claim.isEmpty() || value.type().nullable ? "type " : "") + typeText(value.type());
    default:
        return "null";
    }
}

} // namespace millrace::m
