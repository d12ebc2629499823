#include "runtime/connectors/parquet/writer.h"

namespace millrace::parquet {
namespace {

constexpr std::string_view magic = "PAR1";
constexpr std::int64_t rowGroupRows = 120 << 10;
constexpr size_t rowGroupBytes = size_t(64) << 20;

} // namespace

Writer::Writer(const QString& path, const std::vector<Column>& columns)
    : file_(platform::storageOf(path).create(path)), columns_(columns.begin(), columns.end()) {
    write(magic);
}

void Writer::append(std::span<const engine::Vector* const> columns, size_t rows) {
    size_t pendingBytes = 0;
    for (size_t i = 0; i < columns_.size(); ++i) {
        columns_[i].append(*columns[i], rows);
        pendingBytes += columns_[i].bytes();
    }
    pendingRows_ += std::int64_t(rows);
    if (pendingRows_ >= rowGroupRows || pendingBytes >= rowGroupBytes) {
        flushRowGroup();
    }
}

void Writer::finish() {
    if (pendingRows_ > 0) {
        flushRowGroup();
    }
    std::vector<Struct> schema = {Struct().text(4, "schema").i32(5, std::ssize(columns_))};
    std::ranges::transform(columns_, std::back_inserter(schema), &ColumnBuffer::element);
    const std::vector orderedByType(columns_.size(), Struct().nested(1, {}));
    const std::string footer = Struct()
                                   .i32(1, 1)
                                   .structs(2, schema)
                                   .i64(3, rows_)
                                   .structs(4, rowGroups_)
                                   .text(6, "Millrace version 1")
                                   .structs(7, orderedByType)
                                   .bytes();
    const auto size = std::uint32_t(footer.size());
    write(footer + std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + std::string(magic));
    file_->finish();
}

void Writer::flushRowGroup() {
    std::vector<Struct> chunks;
    std::int64_t rawBytes = 0;
    pages_.clear();
    chunks.reserve(columns_.size());
    for (ColumnBuffer& column : columns_) {
        chunks.push_back(column.flush(pages_, written_, scratch_, rawBytes));
    }
    write(pages_);
    rowGroups_.push_back(Struct().structs(1, chunks).i64(2, rawBytes).i64(3, pendingRows_));
    rows_ += std::exchange(pendingRows_, 0);
}

void Writer::write(std::string_view bytes) {
    file_->append(bytes);
    written_ += std::ssize(bytes);
}

} // namespace millrace::parquet
