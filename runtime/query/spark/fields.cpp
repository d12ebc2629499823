#include "runtime/query/spark/fields.h"

#include "runtime/query/duckdb/query.h"
#include "runtime/query/spark/dialect.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/values/binary.h"
#include "runtime/values/list.h"
#include "runtime/values/table.h"
#include "runtime/values/text/code_pages.h"

#include <charconv>

namespace millrace::spark {
namespace {

using enum m::PhysicalType;
using m::Proven;
using m::Value;

bool isBytes(Proven type) {
    return type == Text || type == Binary || type == Opaque;
}

QByteArray fieldOfBytes(const QByteArray& bytes) {
    return 'x' + bytes.toHex();
}

QByteArray fieldOf(const m::Error& error) {
    return fieldOfBytes(plan::encode(error));
}

QByteArray fieldOfDouble(double number) {
    if (!std::isfinite(number)) {
        return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    }
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr - text.data()};
}

QByteArray fieldOfValue(const Value& value, Proven type) {
    if (value.isNull()) {
        return {};
    }
    if (type == Opaque && !value.isScalar()) {
        throw Refusal("A column holds a nested value, which Spark cannot carry.");
    }
    if (type == Text && value.is(m::Kind::Text) && !value.text().isValidUtf16()) {
        throw Refusal("It has text with half a surrogate pair, which Spark cannot hold.");
    }
    if (type != Opaque) {
        plan::checkStorable(value, type);
    }
    switch (type.physical) {
    case Opaque:
        return fieldOfBytes(plan::encode(value));
    case Logical:
        return value.logical() ? "true" : "false";
    case Double:
        return fieldOfDouble(value.real());
    case Integer:
        return QByteArray::number(qint64(m::storedDigits(value.number(), type).value()));
    case Decimal:
        return m::Number::decimal(m::storedDigits(value.number(), type).value(), type.scale).toString().toLatin1();
    case Text:
        return fieldOfBytes(value.text().toUtf8());
    case Binary:
        return fieldOfBytes(value.binary().bytes());
    case Date:
        return QByteArray::number(value.date().days - m::unixEpochDay);
    default:
        return QByteArray::number(qint64(value.ticks()));
    }
}

/// Spark writes all the places of its scale.
m::Number decimalIn(const QByteArray& field, int scale) {
    m::Int128 digits = 0;
    for (const char digit : field) {
        digits = digit >= '0' && digit <= '9' ? (digits * 10) + (digit - '0') : digits;
    }
    return m::Number::decimal(field.startsWith('-') ? -digits : digits, scale);
}

Value valueIn(const QByteArray& field, Proven type) {
    if (field.isEmpty()) {
        return {};
    }
    const QByteArray bytes = isBytes(type) ? QByteArray::fromHex(field.mid(1)) : QByteArray();
    double real = 0;
    switch (type.physical) {
    case Opaque:
        return plan::decodeScalar({bytes.constData(), size_t(bytes.size())});
    case Logical:
        return field == "true";
    case Double:
        std::from_chars(field.constData(), field.constData() + field.size(), real);
        return real;
    case Integer:
        return std::int64_t(field.toLongLong());
    case Decimal:
        return decimalIn(field, type.scale);
    case Text:
        return text::fromUtf8({bytes.constData(), size_t(bytes.size())});
    case Binary:
        return m::makeBinary(bytes);
    case Date:
        return m::Date{field.toInt() + m::unixEpochDay};
    case DateTime:
        return m::DateTime{field.toLongLong()};
    case Time:
        return m::Time{field.toLongLong()};
    default:
        return m::Duration{field.toLongLong()};
    }
}

} // namespace

QString fieldSql(const QString& value, Proven type, bool isList) {
    if (isList) {
        return "concat_ws(';', transform(" + value + ", item -> concat(" + fieldSql("item.v", type) + ", ':', " +
               fieldSql("item.e", Binary) + ")))";
    }
    const QString typed = dialect().cast(value, type);
    return "coalesce(" +
           (isBytes(type) ? "concat('x', hex(" + typed + "))"
                          : dialect().cast(type == Date ? "unix_date(" + typed + ")" : typed, Text)) +
           ", '')";
}

QString errorFieldSql(const QString& error) {
    return error.isEmpty() ? "''" : fieldSql(error, Binary);
}

QString valueSql(const QString& field, Proven type, bool isList) {
    if (isList) {
        const QString cell = dialect().cell(valueSql("substring_index(item, ':', 1)", type),
                                            valueSql("substring_index(item, ':', -1)", Binary));
        return "transform(split(" + field + ", ';'), item -> " + cell + ")";
    }
    const QString known = "nullif(" + field + ", '')";
    return type == Date ? "date_from_unix_date(CAST(" + known + " AS INT))"
                        : dialect().cast(isBytes(type) ? "unhex(substr(" + known + ", 2))" : known, type);
}

QByteArray fieldsOf(const m::Lazy& cell, Proven type, char separator) {
    if (const m::Error* error = cell.error()) {
        return separator + fieldOf(*error);
    }
    try {
        return fieldOfValue(cell.get(), type) + separator;
    } catch (const m::Error& error) {
        return separator + fieldOf(error);
    }
}

QByteArray fieldsOfList(const m::Lazy& list, Proven items) {
    QByteArrayList cells;
    QByteArray error;
    try {
        for (const m::Lazy& item : list.get().isNull() ? m::Row() : list.get().list().items()) {
            cells << fieldsOf(item, items, ':');
        }
    } catch (const m::Error& raised) {
        error = fieldOf(raised);
    }
    return (cells.isEmpty() ? ":" : cells.join(';')) + fieldSeparator + error;
}

void writeLines(const m::Table& table, const std::vector<Proven>& types,
                const std::function<void(const QByteArray&)>& take) {
    try {
        m::Row row;
        for (const m::RowCursor next = table.open(); next(row);) {
            QByteArray line;
            for (size_t i = 0; i < types.size(); ++i) {
                line += fieldSeparator + fieldsOf(row[i], types[i]);
            }
            take(line);
        }
    } catch (const m::Error& error) {
        take(fieldOf(error) + QByteArray(2 * std::ssize(types), fieldSeparator));
    }
}

QString lineSql(const plan::Relation& rows) {
    QStringList fields(errorFieldSql(rows.fault));
    for (const plan::Fragment& column : rows.columns) {
        fields << fieldSql(column.value, column.type) << errorFieldSql(plan::firstError(column.errors));
    }
    return "concat_ws(',', " + fields.join(", ") + ')';
}

plan::CellPlace placeInLine(int column, Proven type) {
    return {type, (2 * column) + 1, (2 * column) + 2};
}

m::Lazy cellIn(const QByteArrayList& fields, const plan::CellPlace& place) {
    if (place.isList) {
        std::vector<m::Lazy> items;
        for (const QByteArray& item : fields.value(place.value).split(';')) {
            items.push_back(cellIn(item.split(':'), {place.type, 0, 1}));
        }
        return m::makeList(std::move(items));
    }
    if (const QByteArray error = QByteArray::fromHex(fields.value(place.error).mid(1)); !error.isEmpty()) {
        return m::Lazy::failed(plan::decodeError({error.constData(), size_t(error.size())}));
    }
    return valueIn(fields.value(place.value), place.type);
}

} // namespace millrace::spark
