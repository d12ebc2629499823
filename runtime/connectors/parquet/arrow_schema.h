#pragma once

#include <QHash>

#include <vector>

/// Arrow's writers store a type that Parquet lacks as bare whole numbers, and say what it is in a schema of their own.
namespace millrace::parquet {

inline constexpr auto arrowSchemaKey = "ARROW:schema";

struct ArrowType {
    enum class Kind : std::uint8_t { Other, Date, Time, Timestamp, Duration };

    Kind kind = Kind::Other;
    qint64 unitsPerSecond = 1;
};

/// The types of the leaves of each column, by its name, from the value under `arrowSchemaKey`. Throws Damaged.
QHash<QString, std::vector<ArrowType>> arrowTypes(const QByteArray& base64);

} // namespace millrace::parquet
