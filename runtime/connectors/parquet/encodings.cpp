#include "runtime/connectors/parquet/encodings.h"

#include "runtime/connectors/parquet/thrift.h"

#include <bit>

namespace millrace::parquet {
namespace {

static_assert(std::endian::native == std::endian::little, "Parquet is little-endian, and values are copied as bytes");

constexpr size_t word = sizeof(std::uint64_t);

/// A packed run holds whole groups of eight values.
size_t groupsOf(size_t count) {
    return (count + 7) / 8;
}

template <typename T>
void putPacked(std::string& out, std::span<const T> values, int bits) {
    const size_t start = out.size();
    const size_t size = groupsOf(values.size()) * bits;
    out.resize(start + size + word);
    char* at = out.data() + start;
    std::uint64_t pending = 0;
    int filled = 0;
    for (const T value : values) {
        pending |= std::uint64_t(value) << filled;
        filled += bits;
        if (filled >= 32) {
            std::memcpy(at, &pending, 4);
            at += 4;
            pending >>= 32;
            filled -= 32;
        }
    }
    std::memcpy(at, &pending, 4);
    out.resize(start + size);
}

void putLength(std::string& out, size_t length) {
    const auto narrow = std::uint32_t(length);
    out.append(reinterpret_cast<const char*>(&narrow), sizeof(narrow));
}

/// A value that fits a word is its own key. Any other has a hash that no such key can equal.
std::uint64_t keyOf(std::string_view value, bool fits) {
    if (!fits) {
        return std::hash<std::string_view>()(value) | std::uint64_t(0xFF) << 56;
    }
    std::uint64_t key = 0;
    std::memcpy(&key, value.data(), word);
    return value.size() == word ? key : (key & ((std::uint64_t(1) << 8 * value.size()) - 1)) | value.size() << 56;
}

} // namespace

bool Dictionary::build(const Plain& values, size_t count) {
    constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
    const size_t most = std::max<size_t>(count / 8, 1);
    slots_.assign(std::bit_ceil(2 * most), {});
    distinct_.clear();
    positions_.resize(count);
    const size_t mask = slots_.size() - 1;
    const int shift = std::countl_zero(mask);
    const size_t longestFit = values.width == 0 ? word - 1 : word;
    std::uint32_t* position = positions_.data();
    const bool pays = values.all([&, table = slots_.data()](std::string_view value) {
        const bool fits = value.size() <= longestFit;
        const std::uint64_t key = keyOf(value, fits);
        size_t place = (key ^ key >> 32) * goldenRatio >> shift;
        while (table[place].number != 0 &&
               (table[place].key != key || (!fits && distinct_[table[place].number - 1] != value))) {
            place = (place + 1) & mask;
        }
        if (table[place].number == 0) {
            if (distinct_.size() == most) {
                return false;
            }
            distinct_.push_back(value);
            table[place] = {key, std::uint32_t(distinct_.size())};
        }
        *position++ = table[place].number - 1;
        return true;
    });
    if (!pays || count == 0) {
        return false;
    }
    page_.clear();
    for (const std::string_view value : distinct_) {
        if (values.width == 0) {
            putLength(page_, value.size());
        }
        page_ += value;
    }
    return true;
}

void Dictionary::putPositions(std::string& out) const {
    const int bits = std::max(1, int(std::bit_width(size() - 1)));
    out += char(bits);
    putVarint(out, groupsOf(positions_.size()) << 1 | 1);
    putPacked(out, std::span(positions_), bits);
}

void putBits(std::string& out, std::string_view flags) {
    putPacked(out, std::span(flags), 1);
}

void putLevels(std::string& out, std::string_view present) {
    std::string runs;
    if (present.find('\0') == std::string_view::npos) {
        putVarint(runs, present.size() << 1);
        runs += '\1';
    } else {
        putVarint(runs, groupsOf(present.size()) << 1 | 1);
        putBits(runs, present);
    }
    putLength(out, runs.size());
    out += runs;
}

} // namespace millrace::parquet
