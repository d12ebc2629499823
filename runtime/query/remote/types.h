#pragma once

#include "runtime/values/table.h"

#include <string_view>

namespace millrace::remote {

/// The type of a database's column, as far as M tells types apart.
struct Type {
    enum class Form : std::uint8_t {
        Any,
        Null,
        Logical,
        Integer,
        Single,
        Double,
        Decimal,
        Numeric, ///< Exact, with no fixed number of decimals.
        Text,
        Date,
        Time,
        DateTime,
        Zoned,
        Duration,
        Binary,
    };

    Form form = Form::Text;
    int scale = 0; ///< Of a Decimal.

    /// Empty for what has no physical type of its own.
    static std::optional<Type> of(m::Proven proven);

    m::Proven proven() const;
    m::Kind kind() const;
    m::Column column() const;

    /// Whether a database has values of it that M lacks, such as the date `infinity`.
    bool mayFail() const { return form >= Form::Decimal && form != Form::Text && form != Form::Binary; }

    bool operator==(const Type&) const = default;
};

struct Field {
    QString name;
    Type type;
};

/// A name that is empty or taken gets a number, since a statement may give such columns.
m::Schema schemaOf(const std::vector<Field>& fields);

/// Reads SQL's own spelling of a value: ISO dates, a decimal point, and `\x` before bytes. Raises an error for text
/// that is no value of that type in M.
m::Value fromSqlText(std::string_view text, Type type);

/// The reverse, for a scalar or a binary that is not null.
QByteArray toSqlText(const m::Value& value);

/// The value, or its error as that of a cell.
template <typename Read>
m::Lazy cellOf(Read read) {
    try {
        return read();
    } catch (const m::Error& error) {
        return m::Lazy::failed(error);
    }
}

} // namespace millrace::remote
