#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace millrace::parquet {

inline void putVarint(std::string& out, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        out += char(value | 0x80);
    }
    out += char(value);
}

/// One struct in Thrift's compact protocol, in which Parquet writes its headers.
class Struct {
public:
    enum class Type : std::uint8_t { True = 1, False, I8, I16, I32, I64, Double, Binary, List, Set, Map, Struct, Uuid };

    Struct& i32(int id, std::int64_t value) { return number(id, Type::I32, value); }
    Struct& i64(int id, std::int64_t value) { return number(id, Type::I64, value); }
    Struct& flag(int id, bool value) { return field(id, value ? Type::True : Type::False); }

    Struct& text(int id, std::string_view value) {
        field(id, Type::Binary).putText(value);
        return *this;
    }

    Struct& nested(int id, const Struct& value) {
        field(id, Type::Struct).fields_ += value.bytes();
        return *this;
    }

    Struct& numbers(int id, const std::vector<int>& items) {
        list(id, Type::I32, items.size());
        for (const int item : items) {
            putNumber(item);
        }
        return *this;
    }

    Struct& texts(int id, const std::vector<std::string>& items) {
        list(id, Type::Binary, items.size());
        for (const std::string& item : items) {
            putText(item);
        }
        return *this;
    }

    Struct& structs(int id, const std::vector<Struct>& items) {
        list(id, Type::Struct, items.size());
        for (const Struct& item : items) {
            fields_ += item.bytes();
        }
        return *this;
    }

    /// A field whose value is encoded already.
    Struct& encoded(int id, Type type, std::string_view value) {
        field(id, type).fields_ += value;
        return *this;
    }

    std::string bytes() const { return fields_ + '\0'; }

private:
    Struct& field(int id, Type type) {
        constexpr int longestStep = 15;
        if (id > lastId_ && id - lastId_ <= longestStep) {
            fields_ += char((id - lastId_) << 4 | int(type));
        } else {
            fields_ += char(type);
            putNumber(id);
        }
        lastId_ = id;
        return *this;
    }

    Struct& number(int id, Type type, std::int64_t value) {
        field(id, type).putNumber(value);
        return *this;
    }

    void list(int id, Type type, size_t size) {
        constexpr size_t longForm = 15;
        field(id, Type::List).fields_ += char(std::min(size, longForm) << 4 | size_t(type));
        if (size >= longForm) {
            putVarint(fields_, size);
        }
    }

    void putNumber(std::int64_t value) { putVarint(fields_, std::uint64_t(value) << 1 ^ std::uint64_t(value >> 63)); }

    void putText(std::string_view value) {
        putVarint(fields_, value.size());
        fields_ += value;
    }

    std::string fields_;
    int lastId_ = 0;
};

} // namespace millrace::parquet
