#pragma once

#include "runtime/connectors/parquet/thrift.h"

#include <initializer_list>
#include <optional>
#include <stdexcept>

namespace millrace::parquet {

/// Bytes that are not what Parquet has in their place. `what()` is a sentence, without the name of the file.
class Damaged : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// One struct in Thrift's compact protocol, as a view of its bytes. Each function throws Damaged.
/// A field that is absent, or of another type, gives an empty value.
class StructView {
public:
    StructView() = default;

    /// Of the struct that `bytes` start with.
    explicit StructView(std::string_view bytes);

    /// How many bytes it takes.
    size_t size() const { return size_; }

    bool has(int id) const { return find(id) != nullptr; }
    bool flag(int id) const { return find(id) != nullptr && find(id)->type == Struct::Type::True; }
    std::optional<std::int64_t> number(int id) const;
    std::optional<std::string_view> text(int id) const;
    StructView nested(int id) const;
    std::vector<std::int64_t> numbers(int id) const;
    std::vector<StructView> structs(int id) const;

    /// Its other fields, after those of `copy`.
    Struct without(std::initializer_list<int> ids, Struct copy = {}) const;

private:
    struct Field {
        int id = 0;
        Struct::Type type = Struct::Type::False;
        std::string_view value;
    };

    const Field* find(int id) const;
    std::optional<std::string_view> valueOf(int id, Struct::Type type) const;

    std::vector<Field> fields_;
    size_t size_ = 0;
};

} // namespace millrace::parquet
