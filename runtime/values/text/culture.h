#pragma once

#include "runtime/values/temporal.h"

#include <QStringList>

#include <string>
#include <vector>

namespace millrace::text {

/// How a culture writes numbers, in UTF-8. The defaults are those of en-US.
struct NumberStyle {
    std::string point = ".";
    std::string group = ",";
    int laterGroupSize = 3; ///< The group next to the point always has three digits.
    std::string currency = "$";
    int currencyDigits = 2;

    /// In these, `n` stands for the number and `$` for the currency's symbol.
    QString positiveCurrency = "$n";
    QString negativeCurrency = "($n)";
    QString percentage = "n%";
};

enum class DateOrder : std::uint8_t { MonthDayYear, DayMonthYear, YearMonthDay };

/// A word that can occur in a date. One that means nothing, such as Spanish "de", is skipped.
struct DateWord {
    std::string spelling; ///< As `fold` gives it.
    int month = 0;
    int weekday = -1;
    int halfOfDay = -1; ///< 0 before noon and 1 after.
};

/// How a culture writes dates and times. The patterns are .NET's custom formats, and the defaults those of en-US.
struct DateStyle {
    QString shortDate = "M/d/yyyy";
    QString longDate = "dddd, MMMM d, yyyy";
    QString shortTime = "h:mm tt";
    QString longTime = "h:mm:ss tt";
    QString monthAndDay = "MMMM d";
    QString yearAndMonth = "MMMM yyyy";
    QString dateSeparator = "/";
    QString timeSeparator = ":";
    DateOrder order = DateOrder::MonthDayYear;
    int firstDayOfWeek = 0; ///< Sunday is 0.

    QStringList months;
    QStringList monthsBesideDay; ///< Many languages inflect the name there.
    QStringList shortMonths;
    QStringList weekdays;
    QStringList shortWeekdays;
    QStringList halvesOfDay;
    QString era = "A.D.";

    std::string calendar; ///< An ICU locale that names it, or empty for the Gregorian.

    /// Longest first. English is understood in every culture.
    std::vector<DateWord> words;
};

/// How one culture writes numbers and dates. Immutable, so threads share it.
class Culture {
public:
    /// Lives as long as the program. "" is the invariant culture. Raises an M error for a name that is no culture.
    static const Culture& named(const QString& name);

    Culture(QString name, NumberStyle numbers, DateStyle dates);

    const QString& name() const { return name_; }
    const NumberStyle& numbers() const { return numbers_; }
    const DateStyle& dates() const { return dates_; }

    /// Between a day and its name in the culture's calendar. Empty if there is no such day.
    m::CivilDate civil(m::Date date) const;
    std::optional<m::Date> date(m::CivilDate civil) const;

private:
    QString name_;
    NumberStyle numbers_;
    DateStyle dates_;
};

/// The form in which dates are matched: UTF-8 in one case, with plain spaces and without direction marks.
std::string fold(const QString& text);

} // namespace millrace::text
