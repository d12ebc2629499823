#pragma once

#include <QDateTime>
#include <QStringList>

#include <array>
#include <optional>
#include <set>

namespace millrace {

/// When a dataflow refreshes by itself, in local time. It holds only what systemd and cron can both say.
struct Timetable {
    /// Each divides an hour or a day, so that no gap is shorter than the others.
    static constexpr std::array intervals{5, 10, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720};

    int everyMinutes = 0; ///< One of `intervals`, counted from midnight. 0 means at `times`.
    std::set<QTime> times;
    std::set<int> days{1, 2, 3, 4, 5, 6, 7}; ///< Monday is 1.

    /// Reads times such as "6:30, 18:00". Throws a Failure that names what is no time.
    static std::set<QTime> timesIn(const QString& text);

    /// The values of a systemd timer's `OnCalendar`.
    QStringList calendar() const;

    /// Empty for lines that `calendar` would not have written.
    static std::optional<Timetable> fromCalendar(const QStringList& lines);

    /// The five fields that start each line of a crontab.
    QStringList cronTimes() const;

    /// Not valid if there is no day or no time.
    QDateTime next(const QDateTime& after) const;

    /// "every 15 minutes", "at 06:30 and 18:00 on weekdays".
    QString inWords() const;

    bool operator==(const Timetable&) const = default;
};

} // namespace millrace
