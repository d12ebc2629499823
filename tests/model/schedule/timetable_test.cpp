#include "model/schedule/timetable.h"

#include "tests/model/failure_of.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QTest>

namespace millrace::test {
namespace {

const Timetable weekdays{.times = {{6, 30}, {18, 0}}, .days = {1, 2, 3, 4, 5}};

QString nextText(const Timetable& timetable, const QString& after) {
    return timetable.next(QDateTime::fromString(after, Qt::ISODate)).toString("ddd dd HH:mm");
}

class TimetableTest : public QObject {
    Q_OBJECT

private slots:
    void speaksToSystemdCronAndPeople() {
        QCOMPARE(weekdays.calendar(), QStringList({"Mon,Tue,Wed,Thu,Fri 06:30", "Mon,Tue,Wed,Thu,Fri 18:00"}));
        QCOMPARE(weekdays.cronTimes(), QStringList({"30 6 * * 1,2,3,4,5", "0 18 * * 1,2,3,4,5"}));
        QCOMPARE(weekdays.inWords(), "at 06:30 and 18:00 on weekdays");

        const Timetable sundays{.everyMinutes = 120, .days = {7}};
        QCOMPARE(sundays.calendar(), QStringList{"Sun 00/2:00"});
        QCOMPARE(sundays.cronTimes(), QStringList{"0 */2 * * 7"});
        QCOMPARE(sundays.inWords(), "every 2 hours on Sun");
        QCOMPARE(Timetable{.everyMinutes = 15}.cronTimes(), QStringList{"*/15 * * * *"});
    }

    void findsTheNextTime() {
        QCOMPARE(nextText(weekdays, "2026-01-02T06:29:59"), "Fri 02 06:30");
        QCOMPARE(nextText(weekdays, "2026-01-02T06:30:00"), "Fri 02 18:00");
        QCOMPARE(nextText(weekdays, "2026-01-02T18:00:01"), "Mon 05 06:30");
        QCOMPARE(nextText({.everyMinutes = 20}, "2026-01-02T23:45:00"), "Sat 03 00:00");
        QCOMPARE(nextText({.times = {{1, 0}}, .days = {5}}, "2026-01-02T02:00:00"), "Fri 09 01:00");
    }

    void readsTimesAsPeopleTypeThem() {
        QCOMPARE(Timetable::timesIn(" 18:00;6:30,  06:30 "), weekdays.times);
        QVERIFY(failureOf([] { Timetable::timesIn("6:30, 24:00"); }).contains("“24:00” is not a time"));
        QVERIFY(failureOf([] { Timetable::timesIn("6:30 pm"); }).contains("24-hour"));
        QVERIFY(failureOf([] { Timetable::timesIn(" , "); }).contains("at least one"));
    }

    void readsBackWhatItWrote() {
        QRandomGenerator random(1);
        for (int round = 0; round < 200; ++round) {
            Timetable timetable;
            const int kept = random.bounded(1, 8);
            std::erase_if(timetable.days, [&](int day) { return day != kept && random.bounded(2) == 0; });
            if (round % 2 == 0) {
                timetable.everyMinutes = Timetable::intervals.at(random.bounded(int(Timetable::intervals.size())));
            } else {
                timetable.times = {{random.bounded(24), random.bounded(60)}, {random.bounded(24), 0}};
            }
            QCOMPARE(Timetable::fromCalendar(timetable.calendar()), timetable);
        }
    }

    void doesNotGuessAtOtherCalendars() {
        for (const QString text : {"weekly", "Mon..Fri 06:00", "Mon *:00/7", "Mon 06:00|Tue 07:00", "*-*-01 06:00"}) {
            QVERIFY2(!Timetable::fromCalendar(text.split('|')), qPrintable(text));
        }
    }
};

const bool registered = registerSuite<TimetableTest>();

} // namespace
} // namespace millrace::test

#include "timetable_test.moc"
