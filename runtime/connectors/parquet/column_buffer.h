#pragma once

#include "runtime/connectors/parquet/encodings.h"
#include "runtime/connectors/parquet/thrift.h"
#include "runtime/query/engine/vector.h"

namespace millrace::parquet {

struct Column {
    /// Each takes the vectors of the physical type of its name. A Timestamp takes ticks.
    enum class Type : std::uint8_t { Logical, Integer, Double, Decimal, Text, Date, Timestamp, Binary };

    std::string name;
    Type type = Type::Text;
    int precision = 0;
    int scale = 0;
};

/// The memory that encoding needs, which the columns of a file share.
struct Scratch {
    Dictionary dictionary;
    std::string page;
    std::string compressed;
};

/// Collects one column of a row group, and encodes it.
class ColumnBuffer {
public:
    explicit ColumnBuffer(Column column);

    void append(const engine::Vector& vector, size_t rows);
    size_t bytes() const { return used_ + present_.size(); }

    /// Appends the pages to `out`, which will start at `offset` in the file, and begins the next row group.
    /// Returns the footer's ColumnChunk, and adds the pages' size before compression to `rawBytes`.
    Struct flush(std::string& out, std::int64_t offset, Scratch& scratch, std::int64_t& rawBytes);

    /// The footer's SchemaElement.
    Struct element() const;

private:
    template <typename From, typename Convert>
    void appendFixed(const engine::Vector& vector, size_t rows, Convert convert);
    void appendBytes(const engine::Vector& vector, size_t rows);
    char* room(size_t bytes);

    Column column_;
    std::string values_; ///< Those that are not null, in the plain encoding, but a logical takes a byte.
    size_t used_ = 0;
    std::string present_;
    size_t nulls_ = 0;
};

} // namespace millrace::parquet
