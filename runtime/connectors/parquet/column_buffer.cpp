#include "runtime/connectors/parquet/column_buffer.h"

#include "runtime/values/number.h"
#include "runtime/values/temporal.h"

#include <snappy.h>

/// The numbers of fields and enumerations are those of parquet.thrift.
namespace millrace::parquet {
namespace {

using enum Column::Type;

enum Physical : std::uint8_t { Boolean = 0, Int32 = 1, Int64 = 2, Float64 = 5, ByteArray = 6, FixedByteArray = 7 };
enum Encoding : std::uint8_t { PlainEncoding = 0, RunLength = 3, RunLengthDictionary = 8 };
enum Converted : std::uint8_t { Utf8 = 0, DecimalNumber = 5, Days = 6, Microseconds = 10 };
enum PageKind : std::uint8_t { DataPage = 0, DictionaryPage = 2 };
constexpr int optionalField = 1;
constexpr int snappyCodec = 1;

std::pair<Physical, size_t> layoutOf(Column::Type type) {
    switch (type) {
    case Logical:
        return {Boolean, 1};
    case Date:
        return {Int32, 4};
    case Integer:
    case Timestamp:
        return {Int64, 8};
    case Double:
        return {Float64, 8};
    case Decimal:
        return {FixedByteArray, 16};
    default:
        return {ByteArray, 0};
    }
}

template <typename T>
std::string_view bytesOf(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

template <typename T>
void addNumberBounds(Struct& statistics, const Plain& values) {
    T least = std::numeric_limits<T>::max();
    T greatest = std::numeric_limits<T>::lowest();
    const bool ordered = values.all([&](std::string_view bytes) {
        T value;
        std::memcpy(&value, bytes.data(), sizeof(value));
        least = std::min(least, value);
        greatest = std::max(greatest, value);
        return std::is_integral_v<T> || std::isfinite(double(value));
    });
    if (ordered) {
        // Both zeros must lie within the bounds.
        statistics.text(5, bytesOf(greatest == 0 ? T(0) : greatest)).text(6, bytesOf(least == 0 ? -T(0) : least));
    }
}

void addTextBounds(Struct& statistics, const Plain& values) {
    constexpr size_t longestBound = 256;
    std::optional<std::pair<std::string_view, std::string_view>> bounds;
    values.all([&](std::string_view value) {
        bounds = bounds ? std::pair(std::min(bounds->first, value), std::max(bounds->second, value))
                        : std::pair(value, value);
        return true;
    });
    if (bounds && std::max(bounds->first.size(), bounds->second.size()) <= longestBound) {
        statistics.text(5, bounds->second).text(6, bounds->first);
    }
}

Struct statisticsOf(Column::Type type, const Plain& values, size_t nulls) {
    Struct statistics;
    statistics.i64(3, std::int64_t(nulls));
    if (values.bytes.empty()) {
        return statistics;
    }
    if (type == Integer || type == Timestamp) {
        addNumberBounds<std::int64_t>(statistics, values);
    } else if (type == Date) {
        addNumberBounds<std::int32_t>(statistics, values);
    } else if (type == Double) {
        addNumberBounds<double>(statistics, values);
    } else if (type == Text) {
        addTextBounds(statistics, values);
    }
    return statistics;
}

/// Returns the size that the page would have without compression.
size_t putPage(std::string& out, PageKind kind, const Struct& details, std::string_view page, std::string& compressed) {
    compressed.resize(std::max(compressed.size(), snappy::MaxCompressedLength(page.size())));
    size_t size = 0;
    snappy::RawCompress(page.data(), page.size(), compressed.data(), &size);
    const std::string header = Struct()
                                   .i32(1, kind)
                                   .i32(2, std::ssize(page))
                                   .i32(3, std::int64_t(size))
                                   .nested(kind == DataPage ? 5 : 7, details)
                                   .bytes();
    out.append(header).append(compressed, 0, size);
    return header.size() + page.size();
}

} // namespace

ColumnBuffer::ColumnBuffer(Column column) : column_(std::move(column)) {}

char* ColumnBuffer::room(size_t bytes) {
    if (const size_t needed = used_ + bytes + Plain::padding; needed > values_.size()) {
        values_.resize(needed + needed / 2);
    }
    return values_.data() + used_;
}

template <typename From, typename Convert>
void ColumnBuffer::appendFixed(const engine::Vector& vector, size_t rows, Convert convert) {
    // A copy that no store can alias stays in registers.
    const engine::Vector from = vector;
    char* at = room(rows * sizeof(From));
    for (size_t row = 0; row < rows; ++row) {
        const From value = convert(from.get<From>(row));
        std::memcpy(at, &value, sizeof(value));
        at += from.isNull(row) ? 0 : sizeof(value);
    }
    used_ = at - values_.data();
}

void ColumnBuffer::appendBytes(const engine::Vector& vector, size_t rows) {
    constexpr size_t alwaysReadable = 12;
    const engine::Vector from = vector;
    size_t total = 0;
    for (size_t row = 0; row < rows; ++row) {
        total += from.isNull(row) ? 0 : from.bytes(row).size();
    }
    char* at = room(total + rows * sizeof(std::uint32_t));
    for (size_t row = 0; row < rows; ++row) {
        if (from.isNull(row)) {
            continue;
        }
        const std::string_view bytes = from.bytes(row);
        const auto size = std::uint32_t(bytes.size());
        std::memcpy(at, &size, sizeof(size));
        at += sizeof(size);
        size <= alwaysReadable ? std::memcpy(at, bytes.data(), alwaysReadable) : std::memcpy(at, bytes.data(), size);
        at += size;
    }
    used_ = at - values_.data();
}

void ColumnBuffer::append(const engine::Vector& vector, size_t rows) {
    const size_t nulls = vector.nullCount(rows);
    const size_t first = present_.size();
    nulls_ += nulls;
    present_.append(rows, char(nulls < rows));
    if (nulls == rows) {
        return;
    }
    for (size_t row = 0; row < rows && nulls > 0; ++row) {
        present_[first + row] = char(!vector.isNull(row));
    }
    switch (column_.type) {
    case Logical:
        return appendFixed<char>(vector, rows, std::identity());
    case Date:
        return appendFixed<std::int32_t>(vector, rows, std::identity());
    case Integer:
    case Double:
        return appendFixed<std::int64_t>(vector, rows, std::identity());
    case Timestamp:
        return appendFixed<m::Ticks>(vector, rows,
                                     [](m::Ticks ticks) { return ticks / 10 - m::unixEpochDay * m::ticksPerDay / 10; });
    case Decimal:
        return appendFixed<std::array<char, sizeof(m::Int128)>>(vector, rows, [](auto bytes) {
            std::ranges::reverse(bytes);
            return bytes;
        });
    default:
        return appendBytes(vector, rows);
    }
}

Struct ColumnBuffer::flush(std::string& out, std::int64_t offset, Scratch& scratch, std::int64_t& rawBytes) {
    const auto [physical, width] = layoutOf(column_.type);
    const Plain values{{values_.data(), used_}, width};
    const std::int64_t rows = std::ssize(present_);
    const std::int64_t start = offset + std::ssize(out);
    const Dictionary& dictionary = scratch.dictionary;
    const bool indexed = column_.type != Logical && scratch.dictionary.build(values, present_.size() - nulls_);
    size_t raw = 0;

    std::string& page = scratch.page;
    page.clear();
    putLevels(page, present_);
    if (indexed) {
        raw += putPage(out, DictionaryPage, Struct().i32(1, std::ssize(dictionary)).i32(2, PlainEncoding),
                       dictionary.page(), scratch.compressed);
        dictionary.putPositions(page);
    } else if (column_.type == Logical) {
        putBits(page, values.bytes);
    } else {
        page += values.bytes;
    }
    const std::int64_t dataStart = offset + std::ssize(out);
    const Encoding encoding = indexed ? RunLengthDictionary : PlainEncoding;
    raw += putPage(out, DataPage, Struct().i32(1, rows).i32(2, encoding).i32(3, RunLength).i32(4, RunLength), page,
                   scratch.compressed);

    Struct metadata;
    metadata.i32(1, physical)
        .numbers(2,
                 indexed ? std::vector<int>{PlainEncoding, RunLength, encoding} : std::vector<int>{encoding, RunLength})
        .texts(3, {column_.name})
        .i32(4, snappyCodec)
        .i64(5, rows)
        .i64(6, std::int64_t(raw))
        .i64(7, offset + std::ssize(out) - start)
        .i64(9, dataStart);
    if (indexed) {
        metadata.i64(11, start);
    }
    metadata.nested(12, statisticsOf(column_.type, indexed ? Plain{dictionary.page(), width} : values, nulls_));
    rawBytes += std::int64_t(raw);
    used_ = 0;
    nulls_ = 0;
    present_.clear();
    return Struct().i64(2, 0).nested(3, metadata);
}

Struct ColumnBuffer::element() const {
    const auto [physical, width] = layoutOf(column_.type);
    Struct element;
    element.i32(1, physical);
    if (physical == FixedByteArray) {
        element.i32(2, std::int64_t(width));
    }
    element.i32(3, optionalField).text(4, column_.name);
    // The type goes in twice: as old readers know it, and as a LogicalType.
    switch (column_.type) {
    case Text:
        return element.i32(6, Utf8).nested(10, Struct().nested(1, {}));
    case Decimal:
        element.i32(6, DecimalNumber).i32(7, column_.scale).i32(8, column_.precision);
        return element.nested(10, Struct().nested(5, Struct().i32(1, column_.scale).i32(2, column_.precision)));
    case Date:
        return element.i32(6, Days).nested(10, Struct().nested(6, {}));
    case Timestamp:
        element.i32(6, Microseconds);
        return element.nested(10, Struct().nested(8, Struct().flag(1, true).nested(2, Struct().nested(2, {}))));
    default:
        return element;
    }
}

} // namespace millrace::parquet
