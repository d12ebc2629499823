#include "runtime/values/conversion/conversion.h"

#include "runtime/values/binary.h"
#include "runtime/values/context/context.h"
#include "runtime/values/error.h"
#include "runtime/values/text/format.h"
#include "runtime/values/text/parse.h"
#include "runtime/values/type.h"

#include <limits>

namespace millrace::m {
namespace {

using text::Culture;
using text::Digits;
using text::oleEpoch;
using text::Rounding;

constexpr int currencyScale = 4;

std::string_view viewOf(const QByteArray& bytes) {
    return {bytes.constData(), size_t(bytes.size())};
}

Error notANumber(const Value& value) {
    return dataFormatError("We couldn't convert to Number.", value);
}

Error outOfRange(const QString& type, const Value& value) {
    return expressionError("The number is out of range of " + type + " value.", value);
}

template <typename T>
T parsed(std::optional<T> (*parse)(std::string_view, const Culture&), const Value& value, const Culture& culture,
         Kind kind) {
    if (const std::optional<T> result = parse(viewOf(value.text().toUtf8()), culture)) {
        return *result;
    }
    throw unparsable(value, kind);
}

/// Before 1899 the days count backwards while the fraction still counts forwards.
double toOleDate(DateTime moment) {
    const Ticks days = moment.date().ticks() - oleEpoch.ticks();
    return double(days < 0 ? days - moment.time().ticks : days + moment.time().ticks) / double(ticksPerDay);
}

DateTime fromOleDate(const Value& value, Kind wanted) {
    constexpr double beforeYear100 = -657'435;
    constexpr double year10000 = 2'958'466;
    constexpr Ticks ticksPerMillisecond = ticksPerSecond / 1000;
    const double number = value.real();
    if (std::isnan(number) || number <= beforeYear100 || number >= year10000) {
        throw dataFormatError("We couldn't convert to " + kindName(wanted) + ".", value);
    }
    // A double of this size resolves little more than a microsecond, so finer digits would be noise.
    const double days = std::trunc(number);
    const Ticks time = std::llround(std::abs(number - days) * 86'400'000) * ticksPerMillisecond;
    return DateTime::checked(oleEpoch.ticks() + Ticks(days) * ticksPerDay + time);
}

Number toNumber(const Value& value, const Culture& culture) {
    switch (value.kind()) {
    case Kind::Number:
        return value.number();
    case Kind::Text:
        if (const auto number = text::parseNumber(viewOf(value.text().toUtf8()), culture)) {
            return *number;
        }
        throw notANumber(value);
    case Kind::Logical:
        return value.logical() ? 1.0 : 0.0;
    case Kind::Date:
    case Kind::DateTime:
        return toOleDate({value.ticks()});
    case Kind::DateTimeZone:
        return toOleDate(value.dateTimeZone().toMachineZone().local);
    case Kind::Time:
    case Kind::Duration:
        return double(value.ticks()) / double(ticksPerDay);
    default:
        throw notANumber(value);
    }
}

/// Text keeps all its digits. Empty for NaN and the infinities.
std::optional<Digits> toDigits(const Value& value, const Culture& culture) {
    if (value.is(Kind::Text)) {
        if (auto digits = text::parseDigits(viewOf(value.text().toUtf8()), culture)) {
            return digits;
        }
    }
    const Number number = toNumber(value, culture);
    return std::isfinite(number.toDouble()) ? std::optional(Digits::of(number)) : std::nullopt;
}

std::optional<std::int64_t> toScaled(const Value& value, int scale, const Culture& culture, Rounding rounding) {
    std::optional<Digits> digits = toDigits(value, culture);
    if (!digits) {
        return std::nullopt;
    }
    digits->round(scale, rounding);
    const auto scaled = digits->scaled(scale);
    return scaled && *scaled == std::int64_t(*scaled) ? std::optional(std::int64_t(*scaled)) : std::nullopt;
}

template <typename Integer>
Value toWhole(const Value& value, const Culture& culture, Rounding rounding) {
    std::optional<std::int64_t> whole = value.is(Kind::Number) ? value.number().toInteger() : std::nullopt;
    if (!whole) {
        whole = toScaled(value, 0, culture, rounding);
    }
    if (!whole || !std::in_range<Integer>(*whole)) {
        const QString article = !std::is_signed_v<Integer> ? "an unsigned" : sizeof(Integer) == 1 ? "an" : "a";
        throw outOfRange(QString("%1 %2 bit integer").arg(article).arg(8 * sizeof(Integer)), value);
    }
    return Number::integer(*whole);
}

Value toCurrency(const Value& value, const Culture& culture, Rounding rounding) {
    if (const auto scaled = toScaled(value, currencyScale, culture, rounding)) {
        return Number::decimal(*scaled, currencyScale);
    }
    throw outOfRange("a Currency", value);
}

/// .NET's decimal: 96 bits, with up to 28 digits after the point.
Value toDecimal(const Value& value, const Culture& culture) {
    constexpr int maxScale = 28;
    constexpr Int128 limit = Int128(1) << 96;
    const std::optional<Digits> digits = toDigits(value, culture);
    for (int scale = digits ? std::clamp(digits->size() - digits->point, 0, maxScale) : -1; scale >= 0; --scale) {
        if (const auto scaled = digits->scaled(scale); scaled && *scaled < limit && *scaled > -limit) {
            return Number::decimal(*scaled, scale);
        }
    }
    throw outOfRange("a Decimal", value);
}

Value toSingle(const Value& value, const Culture& culture) {
    const double number = toNumber(value, culture).toDouble();
    if (std::isfinite(number) && std::abs(number) > std::numeric_limits<float>::max()) {
        throw outOfRange("a Single", value);
    }
    return double(float(number));
}

QString toText(const Value& value, const Culture& culture) {
    switch (value.kind()) {
    case Kind::Text:
        return value.text();
    case Kind::Logical:
        return value.logical() ? "true" : "false";
    case Kind::Number:
        return text::formatNumber(value.number(), {}, culture);
    case Kind::Date:
    case Kind::Time:
    case Kind::DateTime:
    case Kind::DateTimeZone:
        return text::formatMoment(momentOf(value), {}, culture);
    case Kind::Duration:
        return text::formatDuration(value.duration());
    case Kind::Binary:
        return QString::fromLatin1(value.binary().bytes().toBase64());
    default:
        throw cannotConvert(value, Kind::Text);
    }
}

bool toLogical(const Value& value) {
    if (value.is(Kind::Text)) {
        if (const auto logical = text::parseLogical(viewOf(value.text().toUtf8()))) {
            return *logical;
        }
        throw expressionError("Could not convert to a logical.", value);
    }
    return value.is(Kind::Number) ? value.real() != 0 : value.logical();
}

/// For anything but text.
DateTime toDateTime(const Value& value, Kind wanted) {
    switch (value.kind()) {
    case Kind::Date:
    case Kind::DateTime:
        return {value.ticks()};
    case Kind::DateTimeZone:
        return value.dateTimeZone().toMachineZone().local;
    case Kind::Time:
        return {oleEpoch.ticks() + value.ticks()};
    case Kind::Number:
        return fromOleDate(value, wanted);
    default:
        throw cannotConvert(value, wanted);
    }
}

Date toDate(const Value& value, const Culture& culture) {
    if (value.is(Kind::Time)) {
        throw cannotConvert(value, Kind::Date);
    }
    return value.is(Kind::Text) ? parsed(text::parseDate, value, culture, Kind::Date)
                                : toDateTime(value, Kind::Date).date();
}

Time toTime(const Value& value, const Culture& culture) {
    switch (value.kind()) {
    case Kind::Text:
        return parsed(text::parseTime, value, culture, Kind::Time);
    case Kind::Number:
        if (value.real() >= 0 && value.real() < 1) {
            return {std::min<Ticks>(std::llround(value.real() * ticksPerDay), ticksPerDay - 1)};
        }
        throw dataFormatError("We couldn't convert to Time.", value);
    case Kind::DateTime:
    case Kind::DateTimeZone:
        return toDateTime(value, Kind::Time).time();
    default:
        return value.time();
    }
}

DateTimeZone toDateTimeZone(const Value& value, const Culture& culture) {
    if (value.is(Kind::Text)) {
        return parsed(text::parseDateTimeZone, value, culture, Kind::DateTimeZone);
    }
    return value.is(Kind::DateTimeZone) ? value.dateTimeZone()
                                        : DateTimeZone::onThisMachine(toDateTime(value, Kind::DateTimeZone));
}

Duration toDuration(const Value& value) {
    if (value.is(Kind::Text)) {
        if (const auto duration = text::parseDuration(viewOf(value.text().toUtf8()))) {
            return *duration;
        }
        throw expressionError("We couldn't parse the Duration literal.", value);
    }
    return value.is(Kind::Number) ? Duration::checked(value.real() * ticksPerDay) : value.duration();
}

Value toBinary(const Value& value) {
    if (value.is(Kind::Binary)) {
        return value;
    }
    if (!value.is(Kind::Text)) {
        throw cannotConvert(value, Kind::Binary);
    }
    const QByteArray compact = value.text().toUtf8().simplified().replace(' ', "");
    const auto decoded = QByteArray::fromBase64Encoding(compact, QByteArray::AbortOnBase64DecodingErrors);
    if (!decoded || compact.size() % 4 != 0) {
        throw dataFormatError("The text is not valid Base64.", value);
    }
    return makeBinary(*decoded);
}

} // namespace

Target targetOf(const Type& type) {
    static const QHash<QString, Target> claims = {{"Byte.Type", Target::Byte},
                                                  {"Int8.Type", Target::Int8},
                                                  {"Int16.Type", Target::Int16},
                                                  {"Int32.Type", Target::Int32},
                                                  {"Int64.Type", Target::Int64},
                                                  {"Single.Type", Target::Single},
                                                  {"Decimal.Type", Target::Decimal},
                                                  {"Currency.Type", Target::Currency},
                                                  {"Percentage.Type", Target::Percentage}};
    switch (type.kind) {
    case Kind::Any:
    case Kind::AnyNonNull:
        return Target::Any;
    case Kind::Text:
        return Target::Text;
    case Kind::Logical:
        return Target::Logical;
    case Kind::Number:
        return claims.value(type.claim, Target::Number);
    case Kind::Date:
        return Target::Date;
    case Kind::Time:
        return Target::Time;
    case Kind::DateTime:
        return Target::DateTime;
    case Kind::DateTimeZone:
        return Target::DateTimeZone;
    case Kind::Duration:
        return Target::Duration;
    case Kind::Binary:
        return Target::Binary;
    default:
        throw expressionError("We cannot convert values to type " + kindName(type.kind) + ".");
    }
}

Value convert(const Value& value, Target target, const Culture& culture, Rounding rounding) {
    const bool keepsText = target == Target::Any || target == Target::Text || target == Target::Binary;
    if (value.isNull() || (!keepsText && value.is(Kind::Text) && QStringView(value.text()).trimmed().isEmpty())) {
        return {};
    }
    switch (target) {
    case Target::Any:
        return value;
    case Target::Text:
        return toText(value, culture);
    case Target::Logical:
        return toLogical(value);
    case Target::Number:
    case Target::Percentage:
        return toNumber(value, culture).toDouble();
    case Target::Single:
        return toSingle(value, culture);
    case Target::Decimal:
        return toDecimal(value, culture);
    case Target::Currency:
        return toCurrency(value, culture, rounding);
    case Target::Byte:
        return toWhole<std::uint8_t>(value, culture, rounding);
    case Target::Int8:
        return toWhole<std::int8_t>(value, culture, rounding);
    case Target::Int16:
        return toWhole<std::int16_t>(value, culture, rounding);
    case Target::Int32:
        return toWhole<std::int32_t>(value, culture, rounding);
    case Target::Int64:
        return toWhole<std::int64_t>(value, culture, rounding);
    case Target::Date:
        return toDate(value, culture);
    case Target::Time:
        return toTime(value, culture);
    case Target::DateTime:
        return value.is(Kind::Text) ? parsed(text::parseDateTime, value, culture, Kind::DateTime)
                                    : toDateTime(value, Kind::DateTime);
    case Target::DateTimeZone:
        return toDateTimeZone(value, culture);
    case Target::Duration:
        return toDuration(value);
    default:
        return toBinary(value);
    }
}

text::Moment momentOf(const Value& value) {
    switch (value.kind()) {
    case Kind::Date:
        return {value.date()};
    case Kind::Time:
        return {std::nullopt, value.time()};
    case Kind::DateTimeZone: {
        const auto [local, offset] = value.dateTimeZone();
        return {local.date(), local.time(), offset};
    }
    default:
        return {value.dateTime().date(), value.dateTime().time()};
    }
}

Error unparsable(const Value& text, Kind wanted) {
    return dataFormatError("We couldn't parse the input provided as a " + kindName(wanted) + " value.", text);
}

const text::Culture& cultureOf(const Value& name) {
    return name.isNull() ? currentCulture() : text::Culture::named(name.text());
}

} // namespace millrace::m
