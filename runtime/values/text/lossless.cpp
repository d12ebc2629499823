#include "runtime/values/text/lossless.h"

#include "runtime/values/text/forms.h"

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>

namespace millrace::text::lossless {
namespace {

/// Whether it starts with a digit, after any minus, that is no zero of padding.
bool startsPlainly(std::string_view text) {
    const size_t start = text.starts_with('-') ? 1 : 0;
    return text.size() > start && isDigit(text[start]) &&
           (text[start] != '0' || text.size() == start + 1 || !isDigit(text[start + 1]));
}

/// Whether a double has all the digits of the plain decimal that it was read from.
bool hasDigits(double value, std::string_view text, char point) {
    std::array<char, 64> buffer{};
    const size_t whole = std::min(text.find(point), text.size());
    const int decimals = std::max(int(text.size() - whole) - 1, 0);
    const auto [end, error] = std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::fixed, decimals);
    std::ranges::replace(buffer, '.', point);
    return error == std::errc() && std::string_view(buffer.begin(), end) == text;
}

bool isPlainNumber(std::string_view text, const Culture& culture) {
    return formOfNumber(withoutPadding(text), culture) != Form::Text;
}

/// The quick route for dates. It need only be right for a text that reads as a date.
bool startsWithLongDate(std::string_view text, const Culture& culture) {
    if (text.size() >= 10 && text[4] == '-' && text[7] == '-') {
        return isDigit(text[0]) && isDigit(text[5]);
    }
    if (text.size() < 8 || text.size() > 10 || !isDigit(text[0])) {
        return false;
    }
    const char separator = text[text.size() - 5];
    const DateOrder order = culture.dates().order;
    return (text[1] == separator || text[2] == separator) && isDigit(text.back()) &&
           (separator == '/' ? order != DateOrder::YearMonthDay : separator == '.' && order == DateOrder::DayMonthYear);
}

} // namespace

std::optional<double> parseNumber(std::string_view text, const Culture& culture) {
    constexpr size_t safeLength = 15;
    if (startsPlainly(text)) {
        const char point = culture.numbers().point[0];
        const fast_float::parse_options options(fast_float::chars_format::fixed, point);
        const char* end = text.data() + text.size();
        double value = 0;
        if (fast_float::from_chars_advanced(text.data(), end, value, options).ptr == end &&
            (text.size() <= safeLength || hasDigits(value, text, point))) {
            return value + 0.0; // Turns -0 into 0.
        }
    }
    return isPlainNumber(text, culture) ? text::parseNumber(text, culture) : std::nullopt;
}

std::optional<std::int64_t> parseInteger(std::string_view text, const Culture& culture) {
    const char* end = text.data() + text.size();
    std::int64_t value = 0;
    if (const auto [stop, error] = std::from_chars(text.data(), end, value); stop == end && error == std::errc()) {
        return startsPlainly(text) ? std::optional(value) : std::nullopt;
    }
    return isPlainNumber(text, culture) ? unrounded::parseInteger(text, culture) : std::nullopt;
}

std::optional<m::Int128> parseScaled(std::string_view text, const Culture& culture, int scale) {
    return isPlainNumber(text, culture) ? unrounded::parseScaled(text, culture, scale) : std::nullopt;
}

std::optional<m::Date> parseDate(std::string_view text, const Culture& culture) {
    if (text.size() <= 10 && startsWithLongDate(text, culture)) {
        return text::parseDate(text, culture);
    }
    const std::optional<Moment> moment = readCompleteMoment(text, culture);
    return moment && !moment->offsetMinutes ? moment->toDate() : std::nullopt;
}

std::optional<m::Time> parseTime(std::string_view text, const Culture& culture) {
    const bool isShort = text.size() <= 8 && text.find(':') != std::string_view::npos;
    return isShort || readCompleteMoment(text, culture) ? text::parseTime(text, culture) : std::nullopt;
}

std::optional<m::DateTime> parseDateTime(std::string_view text, const Culture& culture) {
    if (text.size() == 19 && text[13] == ':' && text[16] == ':' && isDigit(text[18]) &&
        startsWithLongDate(text.substr(0, 10), culture)) {
        return text::parseDateTime(text, culture);
    }
    const std::optional<Moment> moment = readCompleteMoment(text, culture);
    return moment && moment->date && !moment->offsetMinutes ? moment->toDateTime() : std::nullopt;
}

std::optional<m::DateTimeZone> parseDateTimeZone(std::string_view text, const Culture& culture) {
    const std::optional<Moment> moment = readCompleteMoment(text, culture);
    return moment && moment->offsetMinutes ? moment->toDateTimeZone() : std::nullopt;
}

} // namespace millrace::text::lossless
