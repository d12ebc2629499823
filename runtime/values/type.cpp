#include "runtime/values/type.h"

#include "runtime/values/function.h"
#include "runtime/values/record.h"
#include "runtime/values/table.h"

#include <array>

namespace millrace::m {
namespace {

Value withNullability(const Value& type, bool nullable) {
    TypeDefinition definition = type.type().definition();
    definition.nullable = nullable;
    const Value changed = makeType(std::move(definition));
    return type.isAnnotated() ? changed.withMetadata(type.metadata()) : changed;
}

Value functionType(const Signature& signature) {
    std::vector<TypeMember> parameters;
    parameters.reserve(signature.parameters.size());
    for (const auto& [name, type, optional] : signature.parameters) {
        parameters.push_back({name, primitiveType({type.primitive, type.nullable || optional}), optional});
    }
    return makeType({.kind = Kind::Function, .members = parameters, .inner = primitiveType(signature.result)});
}

} // namespace

Value makeType(TypeDefinition definition) {
    return make<Type>(std::move(definition));
}

Value primitiveType(Kind kind) {
    static const auto types = [] {
        std::array<Value, size_t(Kind::Type) + 1> all;
        for (size_t i = 0; i < all.size(); ++i) {
            all[i] = makeType({.kind = Kind(i)});
        }
        return all;
    }();
    return types.at(size_t(kind));
}

Value primitiveType(syntax::Assertion assertion) {
    const Value type = primitiveType(assertion.primitive);
    return assertion.nullable ? nullableType(type) : type;
}

Value nullableType(const Value& type) {
    switch (type.type().kind) {
    case Kind::AnyNonNull:
        return primitiveType(Kind::Any);
    case Kind::None:
        return primitiveType(Kind::Null);
    default:
        return type.type().admitsNull() ? type : withNullability(type, true);
    }
}

Value nonNullableType(const Value& type) {
    switch (type.type().kind) {
    case Kind::Any:
        return primitiveType(Kind::AnyNonNull);
    case Kind::Null:
        return primitiveType(Kind::None);
    default:
        return type.type().nullable ? withNullability(type, false) : type;
    }
}

Value typeOf(const Value& value) {
    if (value.is(Kind::Table)) {
        const Value ascribed = value.ascribedType();
        const Value type = value.table().type();
        return ascribed.isNull() ? type : type.withMetadata(ascribed.metadata());
    }
    if (Value ascribed = value.ascribedType(); !ascribed.isNull()) {
        return ascribed;
    }
    if (value.is(Kind::Function)) {
        return functionType(value.function().signature());
    }
    if (value.is(Kind::Record)) {
        std::vector<TypeMember> fields;
        for (const QString& name : value.record().names()->list()) {
            fields.push_back({name, primitiveType(Kind::Any)});
        }
        return makeType({.kind = Kind::Record, .members = fields});
    }
    return primitiveType(value.kind());
}

bool sameType(const Type& left, const Type& right) {
    checkStack();
    const auto inner = [](const Type& type) { return type.inner.isNull() ? primitiveType(Kind::Any) : type.inner; };
    const auto sameMember = [](const TypeMember& first, const TypeMember& second) {
        return first.name == second.name && first.optional == second.optional &&
               sameType(first.type.type(), second.type.type());
    };
    if (left.assertion() != right.assertion() || left.claim != right.claim || left.keys != right.keys ||
        left.open != right.open || left.members.has_value() != right.members.has_value()) {
        return false;
    }
    if (left.members && !std::ranges::equal(*left.members, *right.members, sameMember)) {
        return false;
    }
    return (left.inner.isNull() && right.inner.isNull()) || sameType(inner(left).type(), inner(right).type());
}

} // namespace millrace::m
