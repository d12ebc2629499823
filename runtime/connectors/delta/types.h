#pragma once

#include "runtime/connectors/delta/log.h"
#include "runtime/values/table.h"

namespace millrace::delta {

/// How the values of one Delta type are held in M and in the engine.
struct TypeMapping {
    QString mType; ///< The library's name, such as "Int64.Type".
    m::Proven proven;
    QString sqlType;    ///< The engine's name for the stored type.
    QString sql = "%1"; ///< Makes the stored value from the engine's, which stands in it as %1.
    int precision = 0;  ///< Of a decimal.
};

/// Empty for a type that Millrace cannot write.
std::optional<TypeMapping> mappingOf(const QString& deltaType);

/// The same, but a time, a duration or a date/time/zone is held as one. The last has the physical type of its UTC
/// moment.
std::optional<TypeMapping> mappingOf(const Field& field);

/// The Delta type for a column, by its declared type or else by what is proven. Empty if neither tells, or it is
/// nested.
std::optional<QString> typeFor(const m::Column& column);

/// The `Field::mType` for a column.
QString mTypeFor(const m::Column& column);

} // namespace millrace::delta
