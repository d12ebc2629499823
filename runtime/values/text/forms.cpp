#include "runtime/values/text/forms.h"

#include "runtime/values/text/parse.h"

#include <array>
#include <utility>

namespace millrace::text {
namespace {

/// A double holds any number of so many digits. A longer whole number is an id rather than an amount.
constexpr size_t safeDigits = 15;
constexpr size_t phoneDigits = 8;
constexpr size_t moneyDecimals = 4;
constexpr size_t tickDigits = 7;

/// Cuts the digits, or what is not digits, off the front.
std::string_view takeRun(std::string_view& text, bool digits) {
    size_t size = 0;
    while (size < text.size() && isDigit(text[size]) == digits) {
        ++size;
    }
    const std::string_view run = text.substr(0, size);
    text.remove_prefix(size);
    return run;
}

bool survivesAsDouble(std::string_view text, const Culture& culture) {
    const Digits written = parseDigits(text, culture).value_or(Digits());
    const double value = written.toDouble();
    return written.isZero() || Digits::of(value).digits == written.digits ||
           Digits::of(value, written.size()).digits == written.digits;
}

/// The lengths of the numbers in a date, before its time.
struct DateShape {
    explicit DateShape(std::string_view text) {
        bool inTime = false;
        for (takeRun(text, false); !text.empty(); takeRun(text, false)) {
            const std::string_view run = takeRun(text, true);
            isTooFine = isTooFine || run.find_first_not_of('0', tickDigits) != std::string_view::npos;
            inTime = inTime || text.starts_with(':');
            if (!inTime && numbers < sizes.size()) {
                separator = numbers == 0 && !text.empty() ? text[0] : separator;
                sizes[numbers++] = run.size();
            }
        }
    }

    /// Whether it spells out its year, month and day, in an order that the culture writes.
    bool isComplete(DateOrder order, bool mayNameMonth) const {
        if (numbers < sizes.size()) {
            return numbers == 2 && mayNameMonth;
        }
        if (sizes[0] == 4) {
            return true;
        }
        // With points and a short year it may be a version, such as 1.2.10. No one puts the month first with points.
        const bool dotted = separator == '.';
        const bool padded = !dotted || sizes[0] + sizes[1] == 4;
        if (order == DateOrder::YearMonthDay) {
            return sizes[0] == 2 && sizes[2] <= 2 && (!dotted || (padded && sizes[2] == 2));
        }
        return (sizes[2] == 4 || (sizes[2] == 2 && padded)) && !(dotted && order == DateOrder::MonthDayYear);
    }

    std::array<size_t, 3> sizes = {};
    size_t numbers = 0;
    char separator = 0;
    bool isTooFine = false;
};

} // namespace

std::string_view withoutPadding(std::string_view text) {
    const auto isSpace = [](char byte) { return byte == ' ' || byte == '\t'; };
    while (!text.empty() && isSpace(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && isSpace(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

Form formOfNumber(std::string_view text, const Culture& culture) {
    const NumberStyle& style = culture.numbers();
    std::string_view rest = text;
    const std::string_view before = takeRun(rest, false);
    const std::string_view first = takeRun(rest, true);
    const bool startsAtPoint = before.ends_with(style.point);
    if (first.size() > 1 && first[0] == '0' && !startsAtPoint) {
        return Form::Text;
    }
    if (rest.empty() && !first.empty() && (before.empty() || before == "-")) {
        return first.size() <= safeDigits ? Form::Digits : Form::Text;
    }
    size_t wholeDigits = startsAtPoint ? 0 : first.size();
    size_t decimals = first.size() - wholeDigits;
    bool hasExponent = false;
    std::string_view mark = takeRun(rest, false);
    for (; !rest.empty(); mark = takeRun(rest, false)) {
        const size_t size = takeRun(rest, true).size();
        const bool groupFollows = rest.starts_with(style.group);
        if (mark == style.point) {
            decimals = size;
        } else if (mark.find_first_of("eE") != std::string_view::npos) {
            hasExponent = true;
            if (mark.size() == 1 && decimals == 0) {
                return Form::Text; // Such as the code 12E3.
            }
        } else if (!first.empty() && first[0] != '0' &&
                   std::cmp_less_equal(first.size(), groupFollows ? style.laterGroupSize : 3) &&
                   std::cmp_equal(size, groupFollows ? style.laterGroupSize : 3)) {
            wholeDigits += size;
        } else {
            return Form::Text;
        }
    }
    // The dash of "12,-" stands for no cents, and M would take it for a minus.
    const bool dashesCents = mark.starts_with(style.point) && mark.find('-') != std::string_view::npos;
    const bool isPhone = before == "+" && mark.empty() && decimals == 0 && wholeDigits >= phoneDigits;
    if (dashesCents || isPhone || (mark.starts_with(style.group) && style.group.size() == 1)) {
        return Form::Text;
    }
    if ((hasExponent || wholeDigits + decimals > safeDigits) && !survivesAsDouble(text, culture)) {
        return Form::Text;
    }
    const auto hasUnit = [&](std::string_view unit) {
        return before.find(unit) != std::string_view::npos || mark.find(unit) != std::string_view::npos;
    };
    if (hasUnit("%")) {
        return Form::Percentage;
    }
    if (first.empty() || hasExponent || wholeDigits >= safeDigits) {
        return Form::Number;
    }
    if (hasUnit(style.currency)) {
        return decimals <= moneyDecimals ? Form::Money : Form::Number;
    }
    return decimals == 0 ? Form::Whole : Form::Number;
}

std::optional<Moment> readCompleteMoment(std::string_view text, const Culture& culture) {
    std::optional<Moment> moment = readPlainMoment(text, culture);
    const auto isLetter = [](char byte) { return static_cast<unsigned char>(byte) >= 'A'; };
    const bool mayNameMonth = !moment && std::ranges::any_of(text.substr(0, text.find(':')), isLetter);
    moment = moment ? moment : readMoment(text, culture);
    if (!moment) {
        return std::nullopt;
    }
    const DateShape shape(text);
    const bool complete = moment->date ? shape.isComplete(culture.dates().order, mayNameMonth)
                                       : moment->toTime() && text.find(':') != std::string_view::npos;
    return complete && !shape.isTooFine ? moment : std::nullopt;
}

} // namespace millrace::text
