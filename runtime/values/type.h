#pragma once

#include "runtime/values/value.h"

#include <QStringList>

namespace millrace::m {

/// A field of a record type, a column of a table type or a parameter of a function type.
struct TypeMember {
    QString name;
    Value type;
    bool optional = false;
};

struct TableKey {
    QStringList columns;
    bool primary = false;

    bool operator==(const TableKey&) const = default;
};

/// What a type says. The types inside it are values, because they can carry metadata.
struct TypeDefinition {
    Kind kind = Kind::Any;
    bool nullable = false;
    QString claim; ///< The library's name for a narrower sort of its kind, such as "Int64.Type".

    /// Absent for the bare types `record`, `table` and `function`.
    std::optional<std::vector<TypeMember>> members;
    bool open = false;
    Value inner; ///< A list's item type or a function's result type, if it states one.
    std::vector<TableKey> keys;
    Value facets; ///< The record given to Type.ReplaceFacets, or null.
};

class Type final : public Object, public TypeDefinition {
public:
    static constexpr Kind valueKind = Kind::Type;

    explicit Type(TypeDefinition definition) : TypeDefinition(std::move(definition)) {}

    const TypeDefinition& definition() const { return *this; }
    syntax::Assertion assertion() const { return {kind, nullable}; }
    bool admitsNull() const { return nullable || kind == Kind::Any || kind == Kind::Null; }
};

Value makeType(TypeDefinition definition);
Value primitiveType(Kind kind);
Value primitiveType(syntax::Assertion assertion);
Value nullableType(const Value& type);
Value nonNullableType(const Value& type);

/// What Value.Type gives.
Value typeOf(const Value& value);

bool sameType(const Type& left, const Type& right);

} // namespace millrace::m
