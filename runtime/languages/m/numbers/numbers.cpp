#include "runtime/languages/m/numbers/numbers.h"

#include "runtime/query/evaluator/arguments.h"
#include "runtime/values/conversion/conversion.h"
#include "runtime/values/text/format.h"

namespace millrace::m {
namespace {

using text::Rounding;

void addRoundingModes(Library& library) {
    library.addValue("RoundingMode.Up", "A tie goes to the greater neighbour.", int(Rounding::Up));
    library.addValue("RoundingMode.Down", "A tie goes to the lesser neighbour.", int(Rounding::Down));
    library.addValue("RoundingMode.AwayFromZero", "A tie goes to the neighbour further from zero.",
                     int(Rounding::AwayFromZero));
    library.addValue("RoundingMode.TowardZero", "A tie goes to the neighbour nearer to zero.",
                     int(Rounding::TowardZero));
    library.addValue("RoundingMode.ToEven", "A tie goes to the even neighbour. This is the default.",
                     int(Rounding::ToEven));
}

void addConversions(Library& library) {
    const auto addPlain = [&](const QString& name, Target target, const char* description, FunctionTraits traits = {}) {
        library.add(
            name + "(value as any, optional culture as nullable text) as nullable number", description,
            [target](Arguments a) { return convert(a[0], target, cultureOf(a[1])); }, traits);
    };
    addPlain("Double.From", Target::Number, "Converts a value to a 64-bit floating-point number.",
             {.result = ResultType::Double});
    addPlain("Single.From", Target::Single, "Converts a value to the nearest 32-bit floating-point number.");
    addPlain("Decimal.From", Target::Decimal, "Converts a value to an exact decimal of up to 28 digits.");
    addPlain("Percentage.From", Target::Percentage, "Converts a value to a number, reading \"5%\" as 0.05.");

    const auto addRounded = [&](const QString& name, Target target, const char* description) {
        library.add(
            name + "(value as any, optional culture as nullable text, optional roundingMode as nullable number) "
                   "as nullable number",
            description, [target](Arguments a) { return convert(a[0], target, cultureOf(a[1]), roundingOf(a[2])); },
            {.result = target == Target::Currency ? ResultType::Currency : ResultType::Integer});
    };
    addRounded("Byte.From", Target::Byte, "Converts a value to a whole number from 0 to 255.");
    addRounded("Int8.From", Target::Int8, "Converts a value to a whole number from -128 to 127.");
    addRounded("Int16.From", Target::Int16, "Converts a value to a whole number that fits in 16 bits.");
    addRounded("Int32.From", Target::Int32, "Converts a value to a whole number that fits in 32 bits.");
    addRounded("Int64.From", Target::Int64, "Converts a value to a whole number that fits in 64 bits.");
    addRounded("Currency.From", Target::Currency, "Converts a value to an exact amount with four decimals.");
}

} // namespace

text::Rounding roundingOf(const Value& mode) {
    return Rounding(choiceOf(mode, "RoundingMode", int(Rounding::ToEven), int(Rounding::ToEven)));
}

void addNumberFunctions(Library& library) {
    library.add("Number.From(value as any, optional culture as nullable text) as nullable number",
                "Converts text, a logical, a date, a time or a duration to a number. Dates count days from 1899-12-30.",
                [](Arguments a) {
                    const text::Culture& culture = cultureOf(a[1]);
                    return a[0].is(Kind::Number) ? a[0] : convert(a[0], Target::Number, culture);
                },
                {.result = ResultType::SameIfDouble});
    library.add("Number.FromText(text as nullable text, optional culture as nullable text) as nullable number",
                "Reads a number as a culture writes it.",
                [](Arguments a) { return convert(a[0], Target::Number, cultureOf(a[1])); });
    library.add("Number.ToText(number as nullable number, optional format as nullable text, "
                "optional culture as nullable text) as nullable text",
                "Writes a number in a .NET format such as \"N2\" or \"#,##0.00\".", [](Arguments a) -> Value {
                    return text::formatNumber(a[0].number(), a[1].isNull() ? QString() : a[1].text(), cultureOf(a[2]));
                });

    library.add("Logical.From(value as any) as nullable logical",
                "Converts text or a number to a logical. Every number but 0 is true.",
                [](Arguments a) { return convert(a[0], Target::Logical, cultureOf({})); });
    library.add("Logical.FromText(text as nullable text) as nullable logical",
                "Reads \"true\" or \"false\", in any case.",
                [](Arguments a) { return convert(a[0], Target::Logical, cultureOf({})); });
    library.add("Logical.ToText(logicalValue as nullable logical) as nullable text", "Writes \"true\" or \"false\".",
                [](Arguments a) { return convert(a[0], Target::Text, cultureOf({})); });

    addRoundingModes(library);
    addConversions(library);
    addArithmetic(library);
}

} // namespace millrace::m
