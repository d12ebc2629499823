#include "runtime/languages/m/values/values.h"

#include "runtime/languages/m/numbers/precision.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/tables/operations.h"
#include "runtime/values/conversion/conversion.h"
#include "runtime/values/operators/comparison.h"
#include "runtime/values/operators/operators.h"
#include "runtime/values/text/parse.h"

/// The Value family.
namespace millrace::m {
namespace {

using Op = syntax::BinaryOperator;

bool areNumbers(Arguments given) {
    return given[0].is(Kind::Number) && given[1].is(Kind::Number);
}

Builtin::Body arithmetic(Op op) {
    return [op](Arguments given) -> Value {
        const Precision precision = precisionOf(given[2]);
        return areNumbers(given) ? calculate(op, given[0].number(), given[1].number(), precision)
                                 : apply(op, given[0], given[1]);
    };
}

/// Without a precision, numbers compare as they do under the operators.
Value comparand(const Value& value, const Value& precision) {
    const Precision chosen = precisionOf(precision);
    return value.is(Kind::Number) && !precision.isNull() ? inPrecision(value.number(), chosen) : value;
}

Value equals(Arguments given) {
    return equal(comparand(given[0], given[2]), comparand(given[1], given[2]));
}

Value fromText(Arguments given) {
    const text::Culture& culture = cultureOf(given[1]);
    if (given[0].isNull() || given[0].text().isEmpty()) {
        return {};
    }
    const std::string spelling = given[0].text().toStdString();
    if (const auto logical = text::parseLogical(spelling); logical && !text::parseNumber(spelling, culture)) {
        return *logical;
    }
    if (const auto number = text::parseNumber(spelling, culture)) {
        const auto whole =
            std::abs(*number) < Number::exactLimit ? std::nullopt : text::parseInteger(spelling, culture);
        return whole ? Value(*whole) : Value(*number);
    }
    if (const auto moment = text::parseDateTime(spelling, culture)) {
        return *moment;
    }
    if (const auto duration = text::parseDuration(spelling)) {
        return *duration;
    }
    return given[0];
}

Value removeMetadata(Arguments given) {
    Fields kept;
    if (!given[1].isNull()) {
        const QStringList unwanted = namesOf(given[1]);
        const Value metadata = given[0].metadata();
        for (const QString& name : metadata.record().names()->list()) {
            if (!unwanted.contains(name)) {
                kept.emplace_back(name, metadata.record().field(name));
            }
        }
    }
    return given[0].withMetadata(makeRecord(kept));
}

Value replaceMetadata(Arguments given) {
    return given[0].withMetadata(assertType(given[1], {Kind::Record}));
}

bool isAbstract(const Type& type) {
    switch (type.kind) {
    case Kind::Any:
    case Kind::AnyNonNull:
    case Kind::None:
        return true;
    case Kind::Record:
        return type.nullable || !type.members || type.open || std::ranges::any_of(*type.members, &TypeMember::optional);
    case Kind::Table:
    case Kind::Function:
        return type.nullable || !type.members;
    default:
        return type.nullable;
    }
}

void checkCount(size_t ofValue, size_t ofType, const char* what, const Value& type) {
    if (ofValue != ofType) {
        throw expressionError(
            QString("The number of %1 is %2 in the value, but %3 in the type.").arg(what).arg(ofValue).arg(ofType),
            type);
    }
}

/// The value under the type's names, without its annotations.
Value reshaped(const Value& value, const Value& type) {
    const std::vector<TypeMember>& members = *type.type().members;
    if (value.is(Kind::Table)) {
        checkCount(value.table().width(), members.size(), "columns", type);
        return plan::relabel(value.table(), m::Schema::from(type));
    }
    if (value.is(Kind::Function)) {
        const Signature& signature = value.function().signature();
        checkCount(signature.parameters.size(), members.size(), "parameters", type);
        checkCount(signature.required(), std::ranges::count(members, false, &TypeMember::optional),
                   "required parameters", type);
        return value;
    }
    checkCount(value.record().size(), members.size(), "fields", type);
    QStringList names;
    for (const TypeMember& member : members) {
        names << member.name;
    }
    return make<Record>(make<Names>(names), value.record().fields());
}

void addOperators(Library& library) {
    const QString operands = "(value1 as any, value2 as any, optional precision as nullable number) as ";
    library.addValue("Precision.Double", "Works in binary floating point, as the operators do.",
                     int(Precision::Double));
    library.addValue("Precision.Decimal", "Works in decimals of 28 digits.", int(Precision::Decimal));
    library.add("Value.Add" + operands + "any", "The operator + in a chosen precision.", arithmetic(Op::Add));
    library.add("Value.Subtract" + operands + "any", "The operator - in a chosen precision.", arithmetic(Op::Subtract));
    library.add("Value.Multiply" + operands + "any", "The operator * in a chosen precision.", arithmetic(Op::Multiply));
    library.add("Value.Divide" + operands + "any", "The operator / in a chosen precision.", arithmetic(Op::Divide));
    library.add("Value.Equals" + operands + "logical", "The operator = in a chosen precision.", equals);
    library.add("Value.NullableEquals" + operands + "nullable logical", "As Value.Equals, but null if either side is.",
                [](Arguments given) { return given[1].isNull() ? Value() : equals(given); });
    library.add("Value.Compare" + operands + "number",
                "-1 if the first value sorts before the second, 1 if after, else 0.",
                [](Arguments given) { return order(comparand(given[0], given[2]), comparand(given[1], given[2])); });
}

} // namespace

Value replaceType(const Value& value, const Value& type) {
    if (isAbstract(type.type())) {
        throw expressionError("A value cannot be given an abstract or nullable type.", type);
    }
    assertType(value, type.type().assertion());
    const Value result = type.type().members ? reshaped(value, type) : value;
    return result.withMetadata(value.metadata()).withAscribedType(type);
}

void addValueFunctions(Library& library) {
    addRecordFunctions(library);
    addTypeFunctions(library);
    addEvaluationFunctions(library);
    addOperators(library);
    library.add("Value.Type(value as any) as type", "The type of a value.",
                [](Arguments given) { return typeOf(given[0]); });
    library.add("Value.ReplaceType(value as any, #\"type\" as type) as any",
                "Declares a value to be of a type with the same shape. Its contents are not checked.",
                [](Arguments given) { return replaceType(given[0], given[1]); });
    library.add("Value.Is(value as any, #\"type\" as type) as logical",
                "The operator `is`, for a type that is computed.",
                [](Arguments given) { return given[0].conformsTo(given[1].type().assertion()); });
    library.add("Value.As(value as any, #\"type\" as type) as any", "The operator `as`, for a type that is computed.",
                [](Arguments given) { return assertType(given[0], given[1].type().assertion()); });
    library.add("Value.Metadata(value as any) as any", "The record that `meta` has attached to a value.",
                [](Arguments given) { return given[0].metadata(); });
    library.add("Value.ReplaceMetadata(value as any, metaValue as any) as any",
                "Attaches a record to a value in place of its metadata.", replaceMetadata);
    library.add("Value.RemoveMetadata(value as any, optional metaValue as any) as any",
                "Drops all of a value's metadata, or the fields named.", removeMetadata);
    library.add("Value.FromText(text as any, optional culture as nullable text) as any",
                "Reads text as a logical, number, datetime or duration if it spells one.", fromText);
    library.add("Value.Optimize(value as any) as any", "The value itself. Millrace plans each query without this hint.",
                [](Arguments given) { return given[0]; });
}

} // namespace millrace::m
