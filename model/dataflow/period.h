#pragma once

#include <QDate>

#include <optional>

namespace millrace {

/// A stretch of the calendar. Weeks are those of ISO 8601, from Monday.
enum class Period : std::uint8_t { Day, Week, Month, Quarter, Year };

/// "month".
QString toString(Period period);
std::optional<Period> periodFromString(const QString& word);

/// Periods are numbered in order and without gaps, and never below 0.
int periodNumber(Period period, QDate day);
QDate firstDay(Period period, int number);

/// "2024-03-05", "2024-W10", "2024-03", "2024-Q1", "2024".
QString periodLabel(Period period, int number);

/// No earlier than the year 1.
QDate periodsBefore(QDate day, Period period, int count);

} // namespace millrace
