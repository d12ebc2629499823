#pragma once

#include "runtime/values/temporal.h"

#include <string_view>

namespace millrace::text {

inline bool isDigit(char byte) {
    return byte >= '0' && byte <= '9';
}

/// Reads UTF-8 from left to right. A method that does not find what it looks for consumes nothing.
class Scanner {
public:
    explicit Scanner(std::string_view text) : next_(text.data()), end_(text.data() + text.size()) {}

    bool atEnd() const { return next_ == end_; }
    std::string_view rest() const { return {next_, end_}; }

    /// Zero past the end.
    char peek(int ahead = 0) const { return end_ - next_ > ahead ? next_[ahead] : '\0'; }
    void advance(size_t bytes = 1) { next_ += bytes; }

    bool take(char byte) {
        const bool found = next_ != end_ && *next_ == byte;
        next_ += found ? 1 : 0;
        return found;
    }

    bool take(std::string_view text) {
        const bool found = !text.empty() && rest().starts_with(text);
        next_ += found ? text.size() : 0;
        return found;
    }

    /// One space of any sort, those that do not break included.
    bool takeSpace() {
        const char byte = peek();
        if (byte == ' ' || (byte >= '\t' && byte <= '\r')) {
            advance();
            return true;
        }
        return take("\u00A0") || take("\u202F");
    }

    void skipSpaces() {
        while (takeSpace()) {
        }
    }

    /// Reads up to `most` digits, no more than nine, and gives how many there were.
    int takeDigits(int& value, int most) {
        int count = 0;
        value = 0;
        for (; count < most && next_ != end_ && isDigit(*next_); ++count) {
            value = value * 10 + (*next_++ - '0');
        }
        return count;
    }

    /// Reads the digits after the point of a second, rounded to a tick.
    m::Ticks takeFraction() {
        m::Ticks ticks = 0;
        for (m::Ticks unit = m::ticksPerSecond / 10; unit > 0 && isDigit(peek()); unit /= 10) {
            ticks += unit * (*next_++ - '0');
        }
        ticks += isDigit(peek()) && peek() >= '5' ? 1 : 0;
        while (isDigit(peek())) {
            advance();
        }
        return ticks;
    }

private:
    const char* next_;
    const char* end_;
};

} // namespace millrace::text
