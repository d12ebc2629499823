#include "runtime/connectors/sqlite/sql_functions.h"

#include "runtime/connectors/sqlite/connection.h"

#include <sqlite3.h>

namespace millrace::database::sqlite {
namespace {

using Form = Type::Form;

std::string_view textOf(sqlite3_value* value) {
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    return {text, size_t(sqlite3_value_bytes(value))};
}

/// Of the second argument, which is the same for every row.
Type declaredType(sqlite3_context* call, sqlite3_value** arguments) {
    if (const auto* known = static_cast<const Type*>(sqlite3_get_auxdata(call, 1))) {
        return *known;
    }
    const Type type = typeOf(QString::fromUtf8(QByteArrayView(textOf(arguments[1]))));
    sqlite3_set_auxdata(call, 1, new Type(type), [](void* kept) { delete static_cast<Type*>(kept); });
    return type;
}

/// Empty for a cell that is an error in M.
std::optional<m::Value> decoded(sqlite3_value* stored, Type type) {
    const std::optional<QByteArray> cell = storedCell(stored);
    try {
        return cell ? valueOf({cell->constData(), size_t(cell->size())}, type) : m::Value();
    } catch (const m::Error&) {
        return std::nullopt;
    }
}

void fits(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    const Type type = declaredType(call, arguments);
    const int stored = sqlite3_value_type(arguments[0]);
    if (stored == SQLITE_NULL || type.form == Form::Text) {
        const QByteArrayView text(stored == SQLITE_TEXT ? textOf(arguments[0]) : std::string_view());
        // SQLite's functions of text stop at a null character.
        const bool isPlain = stored == SQLITE_TEXT && text.isValidUtf8() && !text.contains('\0');
        return sqlite3_result_int(call, int(stored == SQLITE_NULL || isPlain));
    }
    const std::optional<m::Value> value = decoded(arguments[0], type);
    sqlite3_result_int(call, int(value && (type.form != Form::Decimal || comparesAsDouble(value->number()))));
}

void canonical(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    const m::Value value = decoded(arguments[0], declaredType(call, arguments)).value_or(m::Value());
    if (value.is(m::Kind::Logical)) {
        sqlite3_result_int(call, int(value.logical()));
    } else if (value.is(m::Kind::Number)) {
        sqlite3_result_double(call, value.real());
    } else if (!value.isNull()) {
        const QByteArray text = toSqlText(value);
        sqlite3_result_text(call, text.constData(), int(text.size()), SQLITE_TRANSIENT);
    }
}

void nearestDouble(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    if (const std::optional<m::Value> number = decoded(arguments[0], {Form::Double}); number && !number->isNull()) {
        sqlite3_result_double(call, number->real());
    }
}

void signBit(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    sqlite3_result_int(call, int(std::signbit(sqlite3_value_double(arguments[0]))));
}

/// UTF-16 puts U+E000 to U+FFFF after the characters beyond them, so their first bytes move past all others.
void ordinal(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        std::string bytes(textOf(arguments[0]));
        std::ranges::replace(bytes, '\xEE', '\xFE');
        std::ranges::replace(bytes, '\xEF', '\xFF');
        sqlite3_result_blob64(call, bytes.c_str(), bytes.size(), SQLITE_TRANSIENT);
    }
}

void addToSum(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        if (auto* sum = static_cast<double*>(sqlite3_aggregate_context(call, sizeof(double)))) {
            *sum += sqlite3_value_double(arguments[0]);
        }
    }
}

void finishSum(sqlite3_context* call) {
    if (const auto* sum = static_cast<const double*>(sqlite3_aggregate_context(call, 0))) {
        std::isnan(*sum) ? sqlite3_result_error(call, "A sum is not a number.", -1) : sqlite3_result_double(call, *sum);
    }
}

} // namespace

void addSqlFunctions(sqlite3* connection) {
    // A file's views and triggers cannot call them.
    constexpr int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
    const auto add = [&](const char* name, int arguments, auto* body) {
        sqlite3_create_function(connection, name, arguments, flags, nullptr, body, nullptr, nullptr);
    };
    add("m_fits", 2, fits);
    add("m_value", 2, canonical);
    add("m_double", 1, nearestDouble);
    add("m_signbit", 1, signBit);
    add("m_ordinal", 1, ordinal);
    sqlite3_create_function(connection, "m_sum", 1, flags, nullptr, nullptr, addToSum, finishSum);
}

bool comparesAsDouble(const m::Number& decimal) {
    m::Int128 digits = decimal.unscaled();
    for (int scale = decimal.scale(); scale > 0 && digits % 10 == 0; --scale) {
        digits /= 10;
    }
    const m::Int128 limit = m::powerOfTen(std::numeric_limits<double>::digits10);
    return digits < limit && digits > -limit;
}

} // namespace millrace::database::sqlite
