#include "runtime/values/text/digits.h"

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>

namespace millrace::text {
namespace {

Digits fromScientific(const char* first, const char* last) {
    Digits result{.negative = *first == '-'};
    const char* mark = std::find(first, last, 'e');
    result.digits.assign(first + (result.negative ? 1 : 0), mark);
    std::erase(result.digits, '.');
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), last, result.point);
    ++result.point;
    result.normalise();
    return result;
}

} // namespace

bool tieGoesOutward(Rounding rounding, bool negative, bool odd) {
    switch (rounding) {
    case Rounding::Up:
        return !negative;
    case Rounding::Down:
        return negative;
    case Rounding::AwayFromZero:
        return true;
    case Rounding::TowardZero:
        return false;
    default:
        return odd;
    }
}

Digits Digits::of(const m::Number& number) {
    if (!number.isExact()) {
        std::array<char, 32> buffer{};
        const auto written =
            std::to_chars(buffer.begin(), buffer.end(), number.toDouble(), std::chars_format::scientific);
        return fromScientific(buffer.data(), written.ptr);
    }
    Digits result{.negative = number.unscaled() < 0};
    for (m::Int128 rest = number.unscaled(); rest != 0; rest /= 10) {
        result.digits += char('0' + std::abs(int(rest % 10)));
    }
    std::ranges::reverse(result.digits);
    result.point = result.size() - number.scale();
    result.normalise();
    return result;
}

Digits Digits::of(double number, int significant) {
    std::array<char, 32> buffer{};
    const auto written =
        std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific, significant - 1);
    return fromScientific(buffer.data(), written.ptr);
}

void Digits::normalise() {
    const size_t first = digits.find_first_not_of('0');
    if (first == std::string::npos) {
        *this = {};
        return;
    }
    digits.erase(digits.find_last_not_of('0') + 1);
    digits.erase(0, first);
    point -= int(first);
}

void Digits::round(int decimals, Rounding rounding) {
    const int kept = point + decimals;
    if (kept >= size()) {
        return;
    }
    const bool tie = at(kept) == '5' && kept + 1 == size();
    const bool outward = tie ? tieGoesOutward(rounding, negative, (at(kept - 1) - '0') % 2 == 1) : at(kept) >= '5';
    digits.resize(std::max(kept, 0));
    if (outward) {
        digits.erase(digits.find_last_not_of('9') + 1);
        if (digits.empty()) {
            digits.push_back('0');
            ++point;
        }
        ++digits.back();
    }
    normalise();
}

double Digits::toDouble() const {
    if (isZero()) {
        return 0;
    }
    const std::string text = digits + 'e' + std::to_string(point - size());
    double value = 0;
    fast_float::from_chars(text.data(), text.data() + text.size(), value);
    return negative ? 0 - value : value;
}

std::optional<m::Int128> Digits::scaled(int scale) const {
    const auto magnitude = m::shiftDigits(digits, point - size() + scale);
    return magnitude && negative ? -*magnitude : magnitude;
}

} // namespace millrace::text
