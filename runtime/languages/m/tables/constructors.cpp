#include "runtime/languages/m/tables/building.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/values/binary.h"
#include "runtime/values/list.h"

namespace millrace::m {
namespace {

int part(const Value& value, int least, int most, const char* name) {
    const std::int64_t number = value.integer();
    if (number < least || number > most) {
        throw expressionError(QString("The %1 must be from %2 to %3.").arg(name).arg(least).arg(most), value);
    }
    return int(number);
}

Date makeDate(Arguments parts) {
    const auto date =
        Date::from({part(parts[0], 1, 9999, "year"), part(parts[1], 1, 12, "month"), part(parts[2], 1, 31, "day")});
    if (!date) {
        throw expressionError("The month has no such day.", parts[2]);
    }
    return *date;
}

Ticks clockTicks(Arguments parts, int lastHour) {
    const double seconds = parts[2].real();
    if (!(seconds >= 0 && seconds < 60)) {
        throw expressionError("The second must be at least 0 and under 60.", parts[2]);
    }
    return part(parts[0], 0, lastHour, "hour") * ticksPerHour + part(parts[1], 0, 59, "minute") * ticksPerMinute +
           std::llround(seconds * ticksPerSecond);
}

Value makeTime(Arguments parts) {
    const Ticks ticks = clockTicks(parts, 24);
    if (ticks > ticksPerDay) {
        throw expressionError("A time cannot be later than 24:00.");
    }
    return Time{ticks % ticksPerDay};
}

DateTime makeDateTime(Arguments parts) {
    const Date date = makeDate(parts);
    return DateTime::checked(date.ticks() + clockTicks(parts.subspan(3), 23));
}

Value makeDateTimeZone(Arguments parts) {
    constexpr int widestOffset = 14 * 60;
    const DateTime local = makeDateTime(parts);
    const int offset = part(parts[6], -14, 14, "offset in hours") * 60 + part(parts[7], -59, 59, "offset in minutes");
    if (std::abs(offset) > widestOffset) {
        throw expressionError("The offset must be within 14 hours of UTC.");
    }
    return DateTimeZone{local, offset};
}

Value makeDuration(Arguments parts) {
    const auto ticks = [&](size_t position, Ticks unit) {
        return static_cast<long double>(parts[position].real()) * unit;
    };
    return Duration::checked(ticks(0, ticksPerDay) + ticks(1, ticksPerHour) + ticks(2, ticksPerMinute) +
                             ticks(3, ticksPerSecond));
}

Value binaryOf(Arguments arguments) {
    const Value& content = arguments[0];
    if (content.isNull() || content.is(Kind::Binary)) {
        return content;
    }
    if (content.is(Kind::Text)) {
        const auto decoded =
            QByteArray::fromBase64Encoding(content.text().toLatin1(), QByteArray::AbortOnBase64DecodingErrors);
        if (!decoded) {
            throw dataFormatError("The text is not valid Base64.", content);
        }
        return makeBinary(*decoded);
    }
    QByteArray bytes;
    for (const Value& byte : content.list().values()) {
        bytes.append(char(part(byte, 0, 255, "byte")));
    }
    return makeBinary(bytes);
}

} // namespace

void addConstructors(Library& library) {
    const QString date = "year as number, month as number, day as number";
    const QString time = "hour as number, minute as number, second as number";
    library.add("#date(" + date + ") as date", "Makes a date from its parts.", makeDate);
    library.add("#time(" + time + ") as time", "Makes a time of day from its parts.", makeTime);
    library.add("#datetime(" + date + ", " + time + ") as datetime", "Makes a datetime from its parts.", makeDateTime);
    library.add("#datetimezone(" + date + ", " + time +
                    ", offsetHours as number, offsetMinutes as number) as datetimezone",
                "Makes a datetime with an offset from UTC.", makeDateTimeZone);
    library.add("#duration(days as number, hours as number, minutes as number, seconds as number) as duration",
                "Makes a duration by adding its parts.", makeDuration);
    library.add("#binary(value as any) as any", "Makes a binary from a list of bytes or from Base64 text.", binaryOf);
    library.add("#table(columns as any, rows as any) as table", "Makes a table from its columns and a list of rows.",
                [](Arguments given) { return tableFromRows(given[1], given[0]); });
}

} // namespace millrace::m
