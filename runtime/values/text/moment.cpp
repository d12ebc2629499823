#include "runtime/values/text/moment.h"

#include <QVarLengthArray>

#include <array>

namespace millrace::text {
namespace {

/// Longer than any culture's longest date, and short enough that refusing a long text costs nothing.
constexpr size_t maxLength = 256;

/// Chinese, Japanese and Korean name each part of a date after its number, from the year down to the second.
constexpr std::array<std::array<std::string_view, 3>, 6> unitNames = {
    {{"年", "년"}, {"月", "월"}, {"日", "일"}, {"時", "时", "시"}, {"分", "분"}, {"秒", "초"}}};

bool isAscii(char byte) {
    return static_cast<unsigned char>(byte) < 0x80;
}

bool isAsciiLetter(char byte) {
    return byte >= 'a' && byte <= 'z';
}

/// Reads the words and numbers of a date in any order, and then decides what the numbers mean, much as .NET does.
class MomentReader {
public:
    MomentReader(std::string_view text, const Culture& culture, bool timeAlone)
        : text_(fold(QString::fromUtf8(text.data(), std::ssize(text)))), scanner_(text_), culture_(culture),
          style_(culture.dates()), expectsTime_(timeAlone) {}

    std::optional<Moment> read() {
        for (scanner_.skipSpaces(); !scanner_.atEnd(); scanner_.skipSpaces()) {
            const bool understood =
                isDigit(scanner_.peek()) ? takeNumber() : takeZone() || takeWord() || takeMark() || takeSeparator();
            if (!understood) {
                return std::nullopt;
            }
        }
        return assemble();
    }

private:
    struct Numeral {
        int value = 0;
        int size = 0;

        bool isYear() const { return size > 2; }
    };

    bool takeNumber() {
        Numeral numeral;
        numeral.size = scanner_.takeDigits(numeral.value, 8);
        if (isDigit(scanner_.peek())) {
            return false;
        }
        dangling_ = false;
        if (takeUnit(numeral)) {
            return true;
        }
        if (!hasTime_ && (expectsTime_ || (numeral.size <= 2 && timeFollows()))) {
            return takeTime(numeral);
        }
        numerals_.push_back(numeral);
        insideDate_ = scanner_.peek() == '-';
        return numerals_.size() <= 3;
    }

    bool takeUnit(Numeral numeral) {
        if (isAscii(scanner_.peek())) {
            return false;
        }
        const std::array parts = {&year_, &month_, &day_, &clock_.hour, &clock_.minute, &clock_.second};
        for (size_t unit = 0; unit < parts.size(); ++unit) {
            if (std::ranges::any_of(unitNames[unit], [&](std::string_view name) { return scanner_.take(name); })) {
                const bool repeated = *parts[unit] != 0;
                *parts[unit] = unit == 0 ? yearOf(numeral) : numeral.value;
                hasTime_ = hasTime_ || unit > 2;
                faulty_ = faulty_ || repeated || (unit <= 2 && *parts[unit] == 0);
                return true;
            }
        }
        return false;
    }

    /// Where times are written with points, a point still belongs to the date until that is complete.
    bool atTimeSeparator() const {
        const bool dateIsDone = expectsTime_ || numerals_.size() + (month_ != 0 ? 1 : 0) == 3;
        const bool point = scanner_.peek() == '.' && style_.timeSeparator == u"." && dateIsDone;
        return (scanner_.peek() == ':' || point) && isDigit(scanner_.peek(1));
    }

    bool timeFollows() const {
        Scanner ahead = scanner_;
        ahead.skipSpaces();
        const DateWord* word = wordAt(ahead);
        if (atTimeSeparator() || !word || word->halfOfDay < 0) {
            return atTimeSeparator();
        }
        // In some languages the half of the day comes before the time, and so after the last number of the date.
        ahead.advance(word->spelling.size());
        ahead.skipSpaces();
        return !isDigit(ahead.peek()) || (numerals_.empty() && month_ == 0);
    }

    bool takeTime(Numeral first) {
        hasTime_ = true;
        bool hasSeconds = first.size == 6;
        if (first.size == 4 || first.size == 6) {
            const int digits = hasSeconds ? first.value : first.value * 100;
            clock_.hour = digits / 10'000;
            clock_.minute = digits / 100 % 100;
            clock_.second = digits % 100;
        } else if (first.size <= 2) {
            clock_.hour = first.value;
            hasSeconds = takeTimePart(clock_.minute) && takeTimePart(clock_.second);
        } else {
            return false;
        }
        if (hasSeconds && isDigit(scanner_.peek(1)) && (scanner_.take('.') || scanner_.take(','))) {
            clock_.fraction = scanner_.takeFraction();
        }
        return !isDigit(scanner_.peek());
    }

    bool takeTimePart(int& part) {
        if (!atTimeSeparator()) {
            return false;
        }
        scanner_.advance();
        scanner_.takeDigits(part, 2);
        return true;
    }

    bool takeZone() {
        if (!hasTime_ || offset_) {
            return false;
        }
        Scanner ahead = scanner_;
        if ((ahead.take('z') || ahead.take("gmt")) && !isAsciiLetter(ahead.peek())) {
            scanner_ = ahead;
            offset_ = takeOffset(scanner_).value_or(0);
        } else if (!insideDate_) {
            offset_ = takeOffset(scanner_);
        }
        return offset_.has_value();
    }

    const DateWord* wordAt(const Scanner& scanner) const {
        const char first = scanner.peek();
        if (isAscii(first) && !isAsciiLetter(first)) {
            return nullptr;
        }
        for (const DateWord& word : style_.words) {
            if (word.spelling[0] == first && scanner.rest().starts_with(word.spelling) &&
                !isAsciiLetter(scanner.peek(int(word.spelling.size())))) {
                return &word;
            }
        }
        return nullptr;
    }

    bool takeWord() {
        const DateWord* word = wordAt(scanner_);
        if (!word) {
            return false;
        }
        scanner_.advance(word->spelling.size());
        dangling_ = false;
        insideDate_ = word->month != 0 && scanner_.peek() == '-';
        if (word->halfOfDay >= 0 && (word->month == 0 || hasTime_)) {
            faulty_ = faulty_ || std::exchange(clock_.halfOfDay, word->halfOfDay) >= 0;
        } else if (word->month != 0 && (month_ == 0 || monthAsWeekday_ >= 0)) {
            // Spanish "mar" is both March and Tuesday. It was the weekday if another month follows.
            weekday_ = month_ != 0 ? monthAsWeekday_ : weekday_;
            monthAsWeekday_ = month_ != 0 ? -1 : word->weekday;
            month_ = word->month;
        } else if (word->weekday >= 0) {
            faulty_ = faulty_ || std::exchange(weekday_, word->weekday) >= 0;
        } else {
            faulty_ = faulty_ || word->month != 0;
        }
        return true;
    }

    /// ISO's T between a date and its time.
    bool takeMark() {
        if (hasTime_ || numerals_.empty() || !isDigit(scanner_.peek(1)) || !scanner_.take('t')) {
            return false;
        }
        expectsTime_ = true;
        return true;
    }

    bool takeSeparator() {
        const char separator = scanner_.peek();
        const bool started = !numerals_.empty() || month_ != 0 || weekday_ >= 0 || hasTime_;
        if (!started || dangling_ || std::string_view("/-.,").find(separator) == std::string_view::npos) {
            return false;
        }
        scanner_.advance();
        insideDate_ = false;
        dangling_ = separator == '/' || separator == '-';
        if (numerals_.size() == 1 && separator_ == 0) {
            separator_ = separator;
        }
        return true;
    }

    int yearOf(Numeral numeral) const {
        return numeral.size > 4 ? 0 : numeral.isYear() ? numeral.value : expandYear(numeral.value, culture_);
    }

    std::optional<m::Date> dateOf(Numeral year, Numeral month, Numeral day) const {
        if (month.isYear() || day.isYear()) {
            return std::nullopt;
        }
        const m::CivilDate civil{yearOf(year), month.value, day.value};
        const bool iso = numerals_[0].size == 4 && separator_ == '-';
        return iso ? m::Date::from(civil) : culture_.date(civil);
    }

    Numeral thisYear() const { return {currentYear(culture_), 4}; }

    std::optional<m::Date> dateWithNamedMonth() const {
        const Numeral month{month_, 2};
        if (year_ != 0 || day_ != 0) {
            const m::CivilDate civil{year_ != 0 ? year_ : thisYear().value, month_, std::max(day_, 1)};
            return numerals_.empty() ? culture_.date(civil) : std::nullopt;
        }
        if (numerals_.size() == 1) {
            const auto date = dateOf(thisYear(), month, numerals_[0]);
            return date || numerals_[0].value <= 31 ? date : dateOf(numerals_[0], month, {1, 1});
        }
        if (numerals_.size() != 2) {
            return std::nullopt;
        }
        const Numeral first = numerals_[0];
        const Numeral second = numerals_[1];
        const bool yearFirst = first.value > 31 || first.isYear() ||
                               (style_.order == DateOrder::YearMonthDay && second.value <= 31 && !second.isYear());
        return yearFirst ? dateOf(first, month, second) : dateOf(second, month, first);
    }

    std::optional<m::Date> dateOfOneNumber() const {
        const auto [value, size] = numerals_[0];
        if (size == 8) {
            return m::Date::from({value / 10'000, value / 100 % 100, value % 100});
        }
        return size == 4 && !hasTime_ && separator_ == 0 ? m::Date::from({value, 1, 1}) : std::nullopt;
    }

    std::optional<m::Date> dateOfTwoNumbers() const {
        // Otherwise "1.5" and "3,2020" would be dates.
        if (separator_ != '/' && separator_ != '-' && !style_.dateSeparator.startsWith(separator_)) {
            return std::nullopt;
        }
        const Numeral first = numerals_[0];
        const Numeral second = numerals_[1];
        if (first.isYear() || second.isYear()) {
            return first.isYear() ? dateOf(first, second, {1, 1}) : dateOf(second, first, {1, 1});
        }
        return style_.order == DateOrder::DayMonthYear ? dateOf(thisYear(), second, first)
                                                       : dateOf(thisYear(), first, second);
    }

    std::optional<m::Date> dateOfThreeNumbers() const {
        const Numeral first = numerals_[0];
        const Numeral second = numerals_[1];
        const Numeral third = numerals_[2];
        if (first.isYear() || (style_.order == DateOrder::YearMonthDay && !third.isYear())) {
            return dateOf(first, second, third);
        }
        return style_.order == DateOrder::DayMonthYear ? dateOf(third, second, first) : dateOf(third, first, second);
    }

    std::optional<m::Date> date() const {
        if (month_ != 0 || year_ != 0 || day_ != 0) {
            return dateWithNamedMonth();
        }
        return numerals_.size() == 1   ? dateOfOneNumber()
               : numerals_.size() == 2 ? dateOfTwoNumbers()
                                       : dateOfThreeNumbers();
    }

    std::optional<Moment> assemble() const {
        const bool hasDate = !numerals_.empty() || year_ != 0 || month_ != 0 || day_ != 0;
        if (faulty_ || dangling_ || (!hasDate && !hasTime_) || (clock_.halfOfDay >= 0 && !hasTime_)) {
            return std::nullopt;
        }
        const Moment moment{hasDate ? date() : std::nullopt, hasTime_ ? clock_.time() : std::nullopt, offset_};
        const bool wrongWeekday = weekday_ >= 0 && (!moment.date || moment.date->dayOfWeek() != weekday_);
        if (hasDate != moment.date.has_value() || hasTime_ != moment.time.has_value() || wrongWeekday) {
            return std::nullopt;
        }
        return moment;
    }

    std::string text_;
    Scanner scanner_;
    const Culture& culture_;
    const DateStyle& style_;

    QVarLengthArray<Numeral, 4> numerals_; ///< Parts of the date whose meaning is still open.
    int year_ = 0;
    int month_ = 0;
    int day_ = 0;
    int weekday_ = -1;
    int monthAsWeekday_ = -1;
    Clock clock_;
    std::optional<int> offset_;
    char separator_ = 0; ///< The one after the first number.
    bool expectsTime_;
    bool hasTime_ = false;
    bool dangling_ = false;   ///< A separator waits for the part after it.
    bool insideDate_ = false; ///< The hyphen that comes next starts no offset, even after a time.
    bool faulty_ = false;
};

} // namespace

std::optional<Moment> readMoment(std::string_view text, const Culture& culture) {
    return text.size() > maxLength ? std::nullopt : MomentReader(text, culture, false).read();
}

std::optional<Moment> readTimeOfDay(std::string_view text, const Culture& culture) {
    return text.size() > maxLength ? std::nullopt : MomentReader(text, culture, true).read();
}

int expandYear(int twoDigits, const Culture& culture) {
    constexpr m::Date lastDayOf2049{748'381};
    const int latest = culture.dates().calendar.empty() ? 2049 : culture.civil(lastDayOf2049).year;
    return latest - (latest - twoDigits) % 100;
}

int currentYear(const Culture& culture) {
    return culture.civil(m::DateTimeZone::now().local.date()).year;
}

} // namespace millrace::text
