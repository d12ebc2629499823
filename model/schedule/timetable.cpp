#include "model/schedule/timetable.h"

#include "model/failure.h"
#include "model/wording.h"

#include <QLocale>
#include <QRegularExpression>

namespace millrace {
namespace {

constexpr int minutesPerHour = 60;
constexpr int daysPerWeek = 7;

QString dayName(int day) {
    return QLocale::c().dayName(day, QLocale::ShortFormat);
}

template <typename Items, typename Write>
QStringList written(const Items& items, Write write) {
    QStringList texts;
    std::ranges::transform(items, std::back_inserter(texts), write);
    return texts;
}

std::set<QTime> timesOfDay(const Timetable& timetable) {
    if (timetable.everyMinutes == 0) {
        return timetable.times;
    }
    std::set<QTime> times;
    for (int minute = 0; minute < 24 * minutesPerHour; minute += timetable.everyMinutes) {
        times.emplace(minute / minutesPerHour, minute % minutesPerHour);
    }
    return times;
}

QString calendarInterval(int minutes) {
    return minutes < minutesPerHour ? QString("*:00/%1").arg(minutes)
                                    : QString("00/%1:00").arg(minutes / minutesPerHour);
}

} // namespace

std::set<QTime> Timetable::timesIn(const QString& text) {
    static const QRegularExpression separators(R"([\s,;]+)");
    std::set<QTime> times;
    for (const QString& word : text.split(separators, Qt::SkipEmptyParts)) {
        const QTime time = QTime::fromString(word, "H:mm");
        if (!time.isValid()) {
            throw Failure("“" + word + "” is not a time. Use the 24-hour clock, as in 6:30, 18:00.");
        }
        times.insert(time);
    }
    if (times.empty()) {
        throw Failure("Enter at least one time, such as 6:30.");
    }
    return times;
}

QStringList Timetable::calendar() const {
    const QString on = written(days, dayName).join(',') + ' ';
    if (everyMinutes != 0) {
        return {on + calendarInterval(everyMinutes)};
    }
    return written(times, [&](QTime time) { return on + time.toString("HH:mm"); });
}

std::optional<Timetable> Timetable::fromCalendar(const QStringList& lines) {
    if (lines.isEmpty()) {
        return std::nullopt;
    }
    Timetable timetable;
    const QStringList names = lines.front().section(' ', 0, 0).split(',');
    std::erase_if(timetable.days, [&](int day) { return !names.contains(dayName(day)); });
    for (const QString& line : lines) {
        const QString clock = line.section(' ', 1);
        const auto* interval = std::ranges::find(intervals, clock, calendarInterval);
        if (interval != intervals.end()) {
            timetable.everyMinutes = *interval;
        } else if (const QTime time = QTime::fromString(clock, "HH:mm"); time.isValid()) {
            timetable.times.insert(time);
        }
    }
    return timetable.calendar() == lines ? std::optional(timetable) : std::nullopt;
}

QStringList Timetable::cronTimes() const {
    const auto number = [](int day) { return QString::number(day); };
    const QString on = " * * " + (days.size() == daysPerWeek ? "*" : written(days, number).join(','));
    if (everyMinutes == 0) {
        return written(times, [&](QTime time) { return time.toString("m H") + on; });
    }
    return {everyMinutes < minutesPerHour ? "*/" + number(everyMinutes) + " *" + on
                                          : "0 */" + number(everyMinutes / minutesPerHour) + on};
}

QDateTime Timetable::next(const QDateTime& after) const {
    const std::set<QTime> all = timesOfDay(*this);
    for (int ahead = 0; ahead <= daysPerWeek; ++ahead) {
        const QDate date = after.date().addDays(ahead);
        const auto time = ahead == 0 ? all.upper_bound(after.time()) : all.begin();
        if (days.contains(date.dayOfWeek()) && time != all.end()) {
            return {date, *time};
        }
    }
    return {};
}

QString Timetable::inWords() const {
    QString when = "every hour";
    if (everyMinutes == 0) {
        when = "at " + listText(written(times, [](QTime time) { return time.toString("HH:mm"); }));
    } else if (everyMinutes < minutesPerHour) {
        when = QString("every %1 minutes").arg(everyMinutes);
    } else if (everyMinutes > minutesPerHour) {
        when = QString("every %1 hours").arg(everyMinutes / minutesPerHour);
    }
    if (days.size() == daysPerWeek) {
        return everyMinutes == 0 ? "daily " + when : when;
    }
    return when + " on " + (days == std::set{1, 2, 3, 4, 5} ? "weekdays" : written(days, dayName).join(", "));
}

} // namespace millrace
