#include "runtime/values/conversion/lossless.h"

#include "runtime/values/record.h"
#include "runtime/values/text/lossless.h"

namespace millrace::m {
namespace {

template <typename T>
std::optional<Value> valueOf(const std::optional<T>& parsed) {
    return parsed ? std::optional(Value(*parsed)) : std::nullopt;
}

std::optional<Value> fromText(const Value& value, Target target, const text::Culture& culture) {
    constexpr int currencyScale = 4;
    const QByteArray bytes = value.text().toUtf8();
    const std::string_view text(bytes.constData(), bytes.size());
    const auto convertIf = [&](bool keeps) {
        return keeps ? std::optional(convert(value, target, culture)) : std::nullopt;
    };
    switch (target) {
    case Target::Number:
    case Target::Percentage:
        return valueOf(text::lossless::parseNumber(text, culture));
    case Target::Int64:
        return valueOf(text::lossless::parseInteger(text, culture));
    case Target::Byte:
    case Target::Int8:
    case Target::Int16:
    case Target::Int32:
        return convertIf(text::lossless::parseInteger(text, culture).has_value());
    case Target::Currency:
        return convertIf(text::lossless::parseScaled(text, culture, currencyScale).has_value());
    case Target::Single:
    case Target::Decimal: {
        const std::optional<double> number = text::lossless::parseNumber(text, culture);
        return number ? convertLosslessly(*number, target, culture) : std::nullopt;
    }
    case Target::Date:
        return valueOf(text::lossless::parseDate(text, culture));
    case Target::Time:
        return valueOf(text::lossless::parseTime(text, culture));
    case Target::DateTime:
        return valueOf(text::lossless::parseDateTime(text, culture));
    case Target::DateTimeZone:
        return valueOf(text::lossless::parseDateTimeZone(text, culture));
    default:
        return convertIf(true);
    }
}

bool haveSameDigits(const Number& one, const Number& other) {
    const double real = one.toDouble();
    if (std::isnan(real) || real != other.toDouble()) {
        return std::isnan(real);
    }
    if (one.fitsDouble() && other.fitsDouble()) {
        return true;
    }
    return text::Digits::of(one).digits == text::Digits::of(other).digits;
}

/// For a value that is not text.
bool isKept(const Value& value, const Value& result) {
    const auto isDay = [](const Value& each) { return each.is(Kind::Date) || each.is(Kind::DateTime); };
    if (value.is(Kind::Number) && result.is(Kind::Number)) {
        return haveSameDigits(value.number(), result.number());
    }
    if (isDay(value) && isDay(result)) {
        return value.ticks() == result.ticks();
    }
    if (result.is(Kind::Text) && (value.is(Kind::DateTime) || value.is(Kind::DateTimeZone) || value.is(Kind::Time))) {
        return value.ticks() % ticksPerSecond == 0;
    }
    return result.is(Kind::Text) || result.kind() == value.kind();
}

} // namespace

bool isMarkedLossless(const Value& argument) {
    const Value mark = argument.isAnnotated() ? argument.metadata().record().valueOr("Lossless") : Value();
    return mark.is(Kind::Logical) && mark.logical();
}

std::optional<Value> convertLosslessly(const Value& value, Target target, const text::Culture& culture) {
    if (std::optional<Value> read = value.is(Kind::Text) ? fromText(value, target, culture) : std::nullopt) {
        return read;
    }
    const Value result = convert(value, target, culture);
    return result.isNull() || (!value.is(Kind::Text) && isKept(value, result)) ? std::optional(result) : std::nullopt;
}

} // namespace millrace::m
