#include "runtime/values/named_types.h"

#include "runtime/values/type.h"

namespace millrace::m {
namespace {

std::vector<NamedType> makeNamedTypes() {
    std::vector<NamedType> types;
    for (int kind = 0; kind <= int(Kind::Type); ++kind) {
        if (Kind(kind) != Kind::AnyNonNull) {
            types.push_back(
                {kindName(Kind(kind)) + ".Type", "The primitive type of that name.", primitiveType(Kind(kind))});
        }
    }
    const auto claim = [&](const char* name, Kind kind, const char* description) {
        types.push_back({name, description, makeType({.kind = kind, .claim = name})});
    };
    claim("Byte.Type", Kind::Number, "Whole numbers from 0 to 255.");
    claim("Int8.Type", Kind::Number, "Signed whole numbers of 8 bits.");
    claim("Int16.Type", Kind::Number, "Signed whole numbers of 16 bits.");
    claim("Int32.Type", Kind::Number, "Signed whole numbers of 32 bits.");
    claim("Int64.Type", Kind::Number, "Signed whole numbers of 64 bits.");
    claim("Single.Type", Kind::Number, "Floating-point numbers of single precision.");
    claim("Double.Type", Kind::Number, "Floating-point numbers of double precision.");
    claim("Decimal.Type", Kind::Number, "Exact decimal numbers.");
    claim("Currency.Type", Kind::Number, "Exact numbers with four decimal places.");
    claim("Percentage.Type", Kind::Number, "Numbers that are shown as percentages.");
    claim("Character.Type", Kind::Text, "Text of one character.");
    claim("Guid.Type", Kind::Text, "Text that holds a GUID.");
    claim("Password.Type", Kind::Text, "Text that is a secret.");
    claim("Uri.Type", Kind::Text, "Text that holds a URI.");
    for (const NamedType& each : types) {
        each.type.type().makePermanent();
    }
    return types;
}

} // namespace

const std::vector<NamedType>& namedTypes() {
    // Never destroyed, since threads may still be using them while the program ends.
    static const auto* const types = new std::vector<NamedType>(makeNamedTypes());
    return *types;
}

const Value& namedType(const QString& name) {
    const auto found = std::ranges::find(namedTypes(), name, &NamedType::name);
    if (found == namedTypes().end()) {
        throw std::logic_error(name.toStdString() + " names no type");
    }
    return found->type;
}

} // namespace millrace::m
