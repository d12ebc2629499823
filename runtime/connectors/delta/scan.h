#pragma once

#include "runtime/connectors/delta/deletion_vector.h"
#include "runtime/query/duckdb/engine_types.h"
#include "runtime/query/plan/data_files.h"

namespace millrace::engine {
class Statement;
}

namespace millrace::delta {

/// Reads some files of any table that a Snapshot accepts. It finds mapped columns, adds partition values, and skips
/// deleted rows.
class Scan {
public:
    /// An ordinal is the file's position, shifted left by this, plus the row's in the file.
    static constexpr int rowBits = 36;

    /// `paths` are the log's. Throws a Failure that names what cannot be read.
    Scan(const Snapshot& table, const QStringList& paths, const std::shared_ptr<Engine>& engine);

    /// A SELECT of the table's columns, as p0, p1 and so on, and an `ordinal`. It is valid while `statement` lives.
    QString select(engine::Statement& statement) const;

    qint64 bytes() const { return bytes_; }

private:
    QString sql_;
    std::shared_ptr<std::vector<DeletionVector>> deleted_ = std::make_shared<std::vector<DeletionVector>>();
    qint64 bytes_ = 0;
};

/// What a Scan of all its files reads, for a cluster to do the same.
plan::DataFiles dataFilesOf(const Snapshot& table);

/// What a file's statistics and partition values call a column. Null if the table has no such column.
QString physicalName(const Snapshot& table, const QString& column);

/// How each column of a Scan becomes one of a plan. Throws a Failure for a type that Millrace lacks.
std::vector<ColumnDecoding> decodingsOf(const Snapshot& table);

/// The same, but nested columns give lists and records of typed values, and not plain JSON.
std::vector<ColumnDecoding> typedDecodingsOf(const Snapshot& table);

} // namespace millrace::delta
