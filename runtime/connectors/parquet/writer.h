#pragma once

#include "runtime/connectors/parquet/column_buffer.h"
#include "runtime/platform/storage.h"

/// Writes flat Parquet files for Fast Copy. The engine's writer handles every type, but takes most of a load's time.
namespace millrace::parquet {

/// One file, for one thread. Throws a Failure that names the file.
class Writer {
public:
    Writer(const QString& path, const std::vector<Column>& columns);

    void append(std::span<const engine::Vector* const> columns, size_t rows);

    /// What has reached the file so far.
    qint64 bytes() const { return written_; }

    /// Without this the file has no footer.
    void finish();

private:
    void flushRowGroup();
    void write(std::string_view bytes);

    std::unique_ptr<platform::FileWriter> file_;
    qint64 written_ = 0;
    std::vector<ColumnBuffer> columns_;
    Scratch scratch_;
    std::string pages_;
    std::vector<Struct> rowGroups_;
    std::int64_t pendingRows_ = 0;
    std::int64_t rows_ = 0;
};

} // namespace millrace::parquet
