#pragma once

#include "runtime/values/number.h"

#include <string>

namespace millrace::text {

/// Which way a tie goes. The values are those of M's RoundingMode.
enum class Rounding : std::uint8_t { Up, Down, AwayFromZero, TowardZero, ToEven };

/// Whether a number that lies halfway moves away from zero. `odd` is about the neighbour that is nearer to zero.
bool tieGoesOutward(Rounding rounding, bool negative, bool odd);

/// A finite number in decimal: `0.digits * 10^point`. No zero leads or ends the digits, so zero has none.
struct Digits {
    bool negative = false;
    std::string digits;
    int point = 0;

    /// All of an exact number, or the fewest that tell a double from its neighbours.
    static Digits of(const m::Number& number);
    static Digits of(double number, int significant);

    bool isZero() const { return digits.empty(); }
    int size() const { return int(digits.size()); }

    /// Counted from the first digit. Zero on either side of them.
    char at(int position) const { return position >= 0 && position < size() ? digits[position] : '0'; }

    /// Drops zeros from both ends.
    void normalise();

    /// Keeps that many digits after the point. A negative count rounds to tens, hundreds and so on.
    void round(int decimals, Rounding rounding);

    /// Infinite if it is too large.
    double toDouble() const;

    /// The number times `10^scale`, rounded with ties to even. Empty beyond 38 digits.
    std::optional<m::Int128> scaled(int scale) const;
};

} // namespace millrace::text
