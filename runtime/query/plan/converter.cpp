#include "runtime/query/plan/converter.h"

#include "runtime/values/context/context.h"
#include "runtime/values/conversion/lossless.h"
#include "runtime/values/m_text.h"
#include "runtime/values/text/parse.h"

namespace millrace::plan {
namespace {

using m::Target;

constexpr int currencyScale = 4;

bool isWhole(Target target) {
    return target >= Target::Byte && target <= Target::Int64;
}

QString describe(Target target) {
    static const std::map<Target, QString> words = {
        {Target::Text, "text"},   {Target::Logical, "true or false"},    {Target::Currency, "a currency amount"},
        {Target::Date, "a date"}, {Target::DateTime, "a date and time"}, {Target::DateTimeZone, "a date/time/zone"},
        {Target::Time, "a time"}, {Target::Duration, "a duration"}};
    return isWhole(target) ? "a whole number" : words.contains(target) ? words.at(target) : "a decimal number";
}

} // namespace

m::Value Converter::call(m::Arguments arguments) const {
    const m::Value& value = arguments[0];
    if (isLossless) {
        if (std::optional<m::Value> kept = m::convertLosslessly(value, target, culture)) {
            return std::move(*kept);
        }
        throw refusal(value);
    }
    m::Value result = m::convert(value, target, culture);
    if ((isWhole(target) || target == Target::Currency) && !hasWarned_ && wasRounded(value) &&
        !hasWarned_.exchange(true)) {
        // It names no value, so that it is the same whichever row a thread meets first.
        m::warn("Values of the column '" + column_ + "' were rounded when their type was changed to " +
                describe(target) + ". Choose Decimal number to keep them.");
    }
    return result;
}

m::Error Converter::refusal(const m::Value& value) const {
    return m::dataFormatError("The value " + m::toMText(value) + " in the column '" + column_ + "' would change as " +
                                  describe(target) +
                                  ". Choose another type, or turn Lossless off in the step to convert it anyway.",
                              value);
}

bool Converter::wasRounded(const m::Value& value) const {
    std::optional<text::Digits> digits;
    if (value.is(m::Kind::Number) && !value.number().toInteger()) {
        if (isWhole(target)) {
            return true;
        }
        // What arithmetic leaves in the last digits of a double is no part of the amount.
        constexpr int significant = 15;
        digits =
            value.number().isExact() ? text::Digits::of(value.number()) : text::Digits::of(value.real(), significant);
    } else if (value.is(m::Kind::Text) &&
               !std::ranges::all_of(value.text(), [](QChar unit) { return unit.isDigit(); })) {
        digits = text::parseDigits(value.text().toStdString(), culture);
    }
    return digits && digits->size() - digits->point > (isWhole(target) ? 0 : currencyScale);
}

} // namespace millrace::plan
