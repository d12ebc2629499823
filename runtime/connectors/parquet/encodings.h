#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

/// Parquet's encodings of values.
namespace millrace::parquet {

/// Values in the plain encoding: each of `width` bytes, or after its length if that is 0.
struct Plain {
    /// Readable past the end of the bytes, so that short values go a word at a time.
    static constexpr size_t padding = 16;

    std::string_view bytes;
    size_t width = 0;

    /// Calls `visit` with each value, without its length, for as long as it returns true.
    template <typename Visit>
    bool all(Visit visit) const {
        for (const char *at = bytes.data(), *end = at + bytes.size(); at != end;) {
            auto size = std::uint32_t(width);
            if (width == 0) {
                std::memcpy(&size, at, sizeof(size));
                at += sizeof(size);
            }
            if (!visit(std::string_view(at, size))) {
                return false;
            }
            at += size;
        }
        return true;
    }
};

/// The distinct values of a column, and which of them each value is. One instance serves column after column.
class Dictionary {
public:
    /// False if so many of the `count` values differ that a dictionary would not pay.
    bool build(const Plain& values, size_t count);

    size_t size() const { return distinct_.size(); }
    const std::string& page() const { return page_; }

    /// Appends the positions, as a data page holds them.
    void putPositions(std::string& out) const;

private:
    struct Slot {
        std::uint64_t key = 0;
        std::uint32_t number = 0; ///< From 1, so that 0 is a free slot.
    };

    std::vector<Slot> slots_;
    std::vector<std::string_view> distinct_;
    std::vector<std::uint32_t> positions_;
    std::string page_;
};

/// Appends a byte for every eight of the flags, which are each 0 or 1.
void putBits(std::string& out, std::string_view flags);

/// Appends the definition levels of a data page: which rows hold a value.
void putLevels(std::string& out, std::string_view present);

} // namespace millrace::parquet
