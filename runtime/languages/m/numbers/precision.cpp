#include "runtime/languages/m/numbers/precision.h"

#include "runtime/query/evaluator/arguments.h"

#include <array>
#include <charconv>
#include <cmath>

namespace millrace::m {
namespace {

using Op = syntax::BinaryOperator;

constexpr int maxScale = 28;
constexpr Int128 maxUnscaled = (Int128(1) << 96) - 1;

/// A result is worked out to this many digits, which leaves several to round by and one more in an Int128.
constexpr int workingDigits = 36;

Int128 magnitude(Int128 value) {
    return value < 0 ? -value : value;
}

/// With ties to even.
Int128 dropDigits(Int128 value, int count) {
    if (count == 0) {
        return value;
    }
    const Int128 unit = powerOfTen(count);
    const Int128 kept = value / unit;
    const Int128 rest = magnitude(value % unit);
    const bool away = rest > unit / 2 || (rest == unit / 2 && kept % 2 != 0);
    return away ? kept + (value < 0 ? -1 : 1) : kept;
}

/// The decimal nearest to `unscaled / 10^scale`.
Number nearestDecimal(Int128 unscaled, int scale) {
    for (; scale < 0 && magnitude(unscaled) <= maxUnscaled; ++scale) {
        unscaled *= 10;
    }
    for (int dropped = std::max(0, scale - maxScale); dropped <= scale; ++dropped) {
        const Int128 rounded = dropDigits(unscaled, dropped);
        if (magnitude(rounded) <= maxUnscaled) {
            return Number::decimal(rounded, scale - dropped);
        }
    }
    return unscaled < 0 ? -HUGE_VAL : HUGE_VAL;
}

/// `inexact` says that digits were left off, so that what looks like a tie is not one.
Number signedResult(const Number& left, const Number& right, Int128 digits, int scale, bool inexact) {
    if (inexact) {
        digits = digits * 10 + 1;
        ++scale;
    }
    return nearestDecimal((left.unscaled() < 0) == (right.unscaled() < 0) ? digits : -digits, scale);
}

Number decimalOf(double value) {
    constexpr int fractionDigits = 14;
    constexpr double negligible = 1e-30;
    if (!std::isfinite(value)) {
        return value;
    }
    if (std::abs(value) < negligible) {
        return Number::decimal(0, 0);
    }
    std::array<char, 32> buffer{};
    const char* end =
        std::to_chars(buffer.begin(), buffer.end(), std::abs(value), std::chars_format::scientific, fractionDigits).ptr;
    const char* mark = std::find(buffer.cbegin(), end, 'e');
    int exponent = 0;
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
    buffer[1] = buffer[0];
    std::int64_t digits = 0;
    std::from_chars(buffer.cbegin() + 1, mark, digits);
    int scale = fractionDigits - exponent;
    for (; digits % 10 == 0; digits /= 10) {
        --scale;
    }
    return nearestDecimal(value < 0 ? -digits : digits, scale);
}

std::optional<Int128> atScale(const Number& number, int scale) {
    if (scale <= number.scale()) {
        return dropDigits(number.unscaled(), number.scale() - scale);
    }
    const int added = scale - number.scale();
    const bool fits = magnitude(number.unscaled()) < powerOfTen(workingDigits - added);
    return fits ? std::optional(number.unscaled() * powerOfTen(added)) : std::nullopt;
}

Number add(const Number& left, const Number& right) {
    for (int scale = std::max(left.scale(), right.scale());; --scale) {
        const auto first = atScale(left, scale);
        const auto second = atScale(right, scale);
        if (first && second) {
            return nearestDecimal(*first + *second, scale);
        }
    }
}

// The product can have 58 digits, so it is made from halves of 15 digits, as a high part and a low one of 30.
Number multiply(const Number& left, const Number& right) {
    constexpr int halfDigits = 15;
    const Int128 half = powerOfTen(halfDigits);
    const Int128 x = magnitude(left.unscaled());
    const Int128 y = magnitude(right.unscaled());
    const Int128 middle = (x / half) * (y % half) + (x % half) * (y / half);
    Int128 low = (x % half) * (y % half) + (middle % half) * half;
    Int128 high = (x / half) * (y / half) + middle / half + low / (half * half);
    low %= half * half;
    int lowDigits = 2 * halfDigits;
    for (; lowDigits > 0 && high < powerOfTen(workingDigits - 1); --lowDigits) {
        high = high * 10 + low / powerOfTen(lowDigits - 1);
        low %= powerOfTen(lowDigits - 1);
    }
    return signedResult(left, right, high, left.scale() + right.scale() - lowDigits, low != 0);
}

Number divide(const Number& left, const Number& right) {
    const Int128 divisor = magnitude(right.unscaled());
    Int128 quotient = magnitude(left.unscaled()) / divisor;
    Int128 rest = magnitude(left.unscaled()) % divisor;
    int scale = left.scale() - right.scale();
    for (; rest != 0 && scale <= maxScale && quotient < powerOfTen(workingDigits - 1); ++scale) {
        quotient = quotient * 10 + rest * 10 / divisor;
        rest = rest * 10 % divisor;
    }
    return signedResult(left, right, quotient, scale, rest != 0);
}

double inDoubles(Op op, double x, double y) {
    return op == Op::Add ? x + y : op == Op::Subtract ? x - y : op == Op::Multiply ? x * y : x / y;
}

} // namespace

Precision precisionOf(const Value& value) {
    return Precision(choiceOf(value, "Precision", int(Precision::Decimal)));
}

Number inPrecision(const Number& number, Precision precision) {
    if (precision == Precision::Double) {
        return number.toDouble();
    }
    return number.isExact() ? nearestDecimal(number.unscaled(), number.scale()) : decimalOf(number.toDouble());
}

Number calculate(Op op, const Number& left, const Number& right, Precision precision) {
    if (precision == Precision::Double) {
        return inDoubles(op, left.toDouble(), right.toDouble());
    }
    const Number x = inPrecision(left, precision);
    const Number y = inPrecision(right, precision);
    if (!x.isExact() || !y.isExact() || (op == Op::Divide && y.unscaled() == 0)) {
        return inDoubles(op, x.toDouble(), y.toDouble());
    }
    switch (op) {
    case Op::Add:
        return add(x, y);
    case Op::Subtract:
        return add(x, Number::decimal(-y.unscaled(), y.scale()));
    case Op::Multiply:
        return multiply(x, y);
    default:
        return divide(x, y);
    }
}

} // namespace millrace::m
