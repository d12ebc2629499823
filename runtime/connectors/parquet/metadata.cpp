#include "runtime/connectors/parquet/metadata.h"

#include "runtime/platform/storage.h"

#include <QtEndian>

/// The numbers of fields and enumerations are those of parquet.thrift.
namespace millrace::parquet {
namespace {

using enum Leaf::Physical;

constexpr std::string_view magic = "PAR1";
constexpr qint64 trailerSize = 8;
constexpr int convertedDecimal = 5;
constexpr int convertedMicroseconds = 10;
constexpr int repeatedField = 2;
constexpr int byteStreamSplit = 9;

const char* const damagedFooter = "Its footer is damaged.";

QString nameOf(const StructView& element) {
    return QString::fromUtf8(QByteArrayView(element.text(4).value_or("")));
}

bool isLeaf(const StructView& element) {
    return element.number(5).value_or(0) <= 0;
}

Leaf leafOf(const StructView& element) {
    Leaf leaf{element, Leaf::Physical(element.number(1).value_or(0))};
    if (element.number(6) == convertedDecimal) {
        leaf.scale = int(element.number(7).value_or(0));
        leaf.precision = int(element.number(8).value_or(0));
    }
    return leaf;
}

/// `chunk` is a ColumnMetaData.
void addChunk(Leaf& leaf, const StructView& chunk) {
    leaf.splitsBytes = leaf.splitsBytes || std::ranges::count(chunk.numbers(2), byteStreamSplit) > 0;
    const qint64 data = chunk.number(9).value_or(0);
    const qint64 dictionary = chunk.number(11).value_or(0);
    const bool startsWithDictionary = dictionary >= std::ssize(magic) && (dictionary < data || data == 0);
    leaf.chunks.emplace_back(startsWithDictionary ? dictionary : data, chunk.number(7).value_or(0));

    // The older fields are in the right order only for whole numbers.
    const StructView statistics = chunk.nested(12);
    const bool isOlder = !statistics.has(6) && (leaf.physical == Int32 || leaf.physical == Int64);
    const auto least = statistics.text(isOlder ? 2 : 6);
    const auto greatest = statistics.text(isOlder ? 1 : 5);
    if (leaf.bounds && least && greatest) {
        leaf.bounds->emplace_back(*least, *greatest);
    } else if (statistics.number(3).value_or(0) != chunk.number(5)) {
        leaf.bounds.reset();
    }
}

StructView localTimestampOf(const Leaf& leaf) {
    const StructView timestamp = leaf.element.nested(10).nested(8);
    return timestamp.flag(1) ? StructView() : timestamp;
}

template <typename T>
std::optional<std::pair<long double, long double>> rangeOf(const std::vector<Leaf::Bounds>& bounds) {
    std::pair all(HUGE_VALL, -HUGE_VALL);
    for (const auto& [first, last] : bounds) {
        if (first.size() != sizeof(T) || last.size() != sizeof(T)) {
            return std::nullopt;
        }
        const long double least = qFromUnaligned<T>(first.data());
        const long double greatest = qFromUnaligned<T>(last.data());
        if (std::isnan(least) || std::isnan(greatest)) {
            return std::nullopt;
        }
        all = {std::min(all.first, least), std::max(all.second, greatest)};
    }
    return all;
}

} // namespace

std::optional<std::pair<long double, long double>> Leaf::range() const {
    switch (bounds ? physical : Boolean) {
    case Int32:
        return rangeOf<qint32>(*bounds);
    case Int64:
        return rangeOf<qint64>(*bounds);
    case Float:
        return rangeOf<float>(*bounds);
    case Double:
        return rangeOf<double>(*bounds);
    default:
        return std::nullopt;
    }
}

Metadata::Metadata(const QString& path) {
    const std::unique_ptr<QIODevice> opened = platform::storageOf(path).open(path);
    QIODevice& file = *opened;
    const QByteArray trailer =
        file.size() >= trailerSize && file.seek(file.size() - trailerSize) ? file.read(trailerSize) : QByteArray();
    const char* const encrypted = "It has encrypted columns, which are not supported.";
    if (trailer.size() != trailerSize || !trailer.endsWith(QByteArrayView(magic))) {
        throw Damaged(trailer.endsWith("PARE") ? encrypted : "It is of another format, or its end is missing.");
    }
    const qint64 size = qFromLittleEndian<quint32>(trailer.constData());
    offset_ = file.size() - trailerSize - size;
    if (offset_ < std::ssize(magic) || !file.seek(offset_)) {
        throw Damaged(damagedFooter);
    }
    bytes_ = file.read(size);
    footer_ = StructView({bytes_.constData(), size_t(bytes_.size())});
    if (footer_.has(8)) {
        throw Damaged(encrypted);
    }
    readSchema();
    readRowGroups();
}

void Metadata::readSchema() {
    const std::vector<StructView> elements = footer_.structs(2);
    qint64 inner = 0;
    for (size_t i = 1; i < elements.size(); ++i) {
        if (inner == 0) {
            columns_.push_back({nameOf(elements[i])});
        } else {
            columns_.back().innerNames << nameOf(elements[i]);
            --inner;
        }
        if (isLeaf(elements[i])) {
            columns_.back().leaves.push_back(leafOf(elements[i]));
        } else {
            inner += std::min<qint64>(elements[i].number(5).value(), std::ssize(elements));
        }
    }
    if (inner != 0 || elements.empty() || elements[0].number(5).value_or(0) != std::ssize(columns_)) {
        throw Damaged(damagedFooter);
    }
}

void Metadata::readRowGroups() {
    for (const StructView& group : footer_.structs(4)) {
        const qint64 rows = group.number(3).value_or(-1);
        if (rows < 0 || __builtin_add_overflow(rows_, rows, &rows_)) {
            throw Damaged(damagedFooter);
        }
        const std::vector<StructView> chunks = group.structs(1);
        size_t next = 0;
        for (Column& column : columns_) {
            for (Leaf& leaf : column.leaves) {
                const StructView chunk = next < chunks.size() ? chunks[next++].nested(3) : StructView();
                // The engine goes by the row group's count alone.
                const bool isFlat = column.innerNames.isEmpty() && leaf.element.number(3) != repeatedField;
                if (!chunk.has(5) || chunk.number(1) != leaf.element.number(1) || (isFlat && chunk.number(5) != rows)) {
                    throw Damaged(damagedFooter);
                }
                addChunk(leaf, chunk);
            }
        }
    }
    // Some writers leave the file's own count at 0.
    if (footer_.number(3).value_or(0) > rows_) {
        throw Damaged(damagedFooter);
    }
}

QByteArray Metadata::valueOf(std::string_view key) const {
    for (const StructView& pair : footer_.structs(5)) {
        if (pair.text(1) == key) {
            return QByteArrayView(pair.text(2).value_or("")).toByteArray();
        }
    }
    return {};
}

void Metadata::rewrite(const QString& path, const std::function<Struct(const Leaf&)>& describe) const {
    std::vector<Struct> leaves;
    for (const Column& column : columns_) {
        std::ranges::transform(column.leaves, std::back_inserter(leaves), describe);
    }
    std::vector<Struct> schema;
    auto leaf = leaves.begin();
    for (const StructView& element : footer_.structs(2)) {
        schema.push_back(!schema.empty() && isLeaf(element) ? *leaf++ : element.without({}));
    }
    // Some readers need the schema before the row groups.
    const Struct start = Struct().i32(1, footer_.number(1).value_or(1)).structs(2, schema);
    std::string footer = footer_.without({1, 2, 5}, start).bytes();
    const auto size = qToLittleEndian(quint32(footer.size()));
    footer.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(magic);
    platform::storageOf(path).replaceEnd(path, offset_, footer);
}

void declareTimestampsUtc(const QString& path) {
    const Metadata metadata(path);
    const auto isLocal = [](const Leaf& leaf) { return localTimestampOf(leaf).nested(2).has(2); };
    const auto hasLocal = [&](const Metadata::Column& column) { return std::ranges::any_of(column.leaves, isLocal); };
    if (std::ranges::none_of(metadata.columns(), hasLocal)) {
        return;
    }
    metadata.rewrite(path, [&](const Leaf& leaf) {
        const Struct utc = Struct().nested(8, Struct().flag(1, true).nested(2, Struct().nested(2, {})));
        return isLocal(leaf) ? leaf.element.without({6, 10}).i32(6, convertedMicroseconds).nested(10, utc)
                             : leaf.element.without({});
    });
}

Struct withPrecision(const Leaf& leaf, int precision) {
    return precision == 0 ? leaf.element.without({6, 7, 8, 10}) : leaf.element.without({8, 10}).i32(8, precision);
}

} // namespace millrace::parquet
