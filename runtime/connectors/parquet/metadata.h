#pragma once

#include "runtime/connectors/parquet/thrift_reader.h"

#include <QStringList>

#include <functional>

namespace millrace::parquet {

/// A column of values: one of a file's own columns, or the innermost part of a nested one.
struct Leaf {
    enum class Physical : std::uint8_t { Boolean, Int32, Int64, Int96, Float, Double, Bytes, FixedBytes };
    using Bounds = std::pair<std::string_view, std::string_view>;

    StructView element;
    Physical physical = Physical::Boolean;
    int precision = 0; ///< Of a decimal.
    int scale = 0;
    bool splitsBytes = false; ///< Some page has the encoding BYTE_STREAM_SPLIT.

    /// The least and the greatest value of each row group that has values, unless one does not say.
    std::optional<std::vector<Bounds>> bounds = std::vector<Bounds>();

    /// The start and the size of the pages of each row group.
    std::vector<std::pair<qint64, qint64>> chunks;

    /// Of all row groups, for signed whole numbers and floating point. The least is above the greatest if there are no
    /// values.
    std::optional<std::pair<long double, long double>> range() const;
};

/// The footer of one file, for what the engine does not tell or does not read right.
class Metadata {
public:
    struct Column {
        QString name;
        QStringList innerNames;
        std::vector<Leaf> leaves;
    };

    /// Throws Damaged, or a Failure if the file cannot be read.
    explicit Metadata(const QString& path);

    const std::vector<Column>& columns() const { return columns_; }
    qint64 rows() const { return rows_; }

    /// From the file's own keys and values. Empty if it is absent.
    QByteArray valueOf(std::string_view key) const;

    /// Gives a file with this footer another, in which each leaf has the SchemaElement that `describe` gives. It has no
    /// keys and values, since they may repeat the schema.
    void rewrite(const QString& path, const std::function<Struct(const Leaf&)>& describe) const;

private:
    void readSchema();
    void readRowGroups();

    QByteArray bytes_;
    qint64 offset_ = 0;
    StructView footer_;
    std::vector<Column> columns_;
    qint64 rows_ = 0;
};

/// Marks a file's local timestamps as adjusted to UTC, which is how a table stores a date/time. No value changes.
void declareTimestampsUtc(const QString& path);

/// The SchemaElement of a decimal with another precision, or for 0 that of its bare bytes.
Struct withPrecision(const Leaf& leaf, int precision);

} // namespace millrace::parquet
