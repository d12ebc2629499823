#include "runtime/values/formats/plain_text.h"

#include "runtime/values/binary.h"
#include "runtime/values/list.h"
#include "runtime/values/row_errors.h"
#include "runtime/values/table.h"
#include "runtime/values/whole_text.h"

namespace millrace::m {
namespace {

QString dateText(Date date) {
    const auto [year, month, day] = date.civil();
    return QString::asprintf("%04d-%02d-%02d", year, month, day);
}

QString timeText(Time time) {
    const QString fraction = time.fraction() == 0 ? "" : Number::decimal(time.fraction(), 7).toString().mid(1);
    return QString::asprintf("%02d:%02d:%02d", time.hour(), time.minute(), time.second()) + fraction;
}

QString durationText(Duration duration) {
    const Int128 ticks = duration.ticks < 0 ? -Int128(duration.ticks) : duration.ticks;
    const auto part = [](Int128 count, int scale, char unit) {
        return count == 0 ? QString() : Number::decimal(count, scale).toString() + unit;
    };
    const QString clock = part(ticks / ticksPerHour % 24, 0, 'H') + part(ticks / ticksPerMinute % 60, 0, 'M') +
                          part(ticks % ticksPerMinute, 7, 'S');
    if (ticks == 0) {
        return "PT0S";
    }
    return (duration.ticks < 0 ? "-P" : "P") + part(ticks / ticksPerDay, 0, 'D') + (clock.isEmpty() ? "" : "T" + clock);
}

} // namespace

QString toPlainText(const Value& value) {
    switch (value.kind()) {
    case Kind::Null:
        return {};
    case Kind::Logical:
        return value.logical() ? "true" : "false";
    case Kind::Number:
        return value.number().toString();
    case Kind::Time:
        return timeText(value.time());
    case Kind::Date:
        return dateText(value.date());
    case Kind::DateTime:
        return dateText(value.dateTime().date()) + 'T' + timeText(value.dateTime().time());
    case Kind::DateTimeZone: {
        const auto [local, offset] = value.dateTimeZone();
        return toPlainText(local) +
               QString::asprintf("%c%02d:%02d", offset < 0 ? '-' : '+', std::abs(offset) / 60, std::abs(offset) % 60);
    }
    case Kind::Duration:
        return durationText(value.duration());
    case Kind::Text:
        return value.text();
    case Kind::Binary:
        return QString::fromLatin1(value.binary().bytes().toBase64());
    default:
        return '[' + kindName(value.kind()) + ']';
    }
}

QString csvLine(const std::vector<Lazy>& cells, const QString& delimiter) {
    const auto special = [&](QChar c) { return c == '"' || c == '\n' || c == '\r' || delimiter.contains(c); };
    QStringList fields;
    fields.reserve(std::ssize(cells));
    for (const Lazy& cell : cells) {
        QString text = toPlainText(cell.get());
        const bool quoted =
            (text.isEmpty() && !cell.get().isNull()) || std::ranges::any_of(std::as_const(text), special);
        fields << (quoted ? '"' + text.replace("\"", "\"\"") + '"' : text);
    }
    return fields.join(delimiter) + '\n';
}

void writeCsv(const Value& value, const std::function<void(const QByteArray&)>& write) {
    const auto line = [&](const std::vector<Lazy>& cells) {
        std::ranges::for_each(cells, m::checkWholeText, &Lazy::get);
        write(csvLine(cells, ",").toUtf8());
    };
    const auto header = [&](const Names& names) { line({names.list().begin(), names.list().end()}); };
    if (value.is(Kind::Table)) {
        header(*value.table().names());
        m::Row row;
        for (const m::RowCursor next = value.table().open(); next(row);) {
            try {
                line(row);
            } catch (const Error& error) {
                throw inFileOf(error, value.table(), row);
            }
        }
    } else if (value.is(Kind::Record)) {
        header(*value.record().names());
        line(value.record().fields());
    } else if (value.is(Kind::List)) {
        Lazy item;
        for (const ItemCursor next = value.list().open(); next(item);) {
            line({item});
        }
    } else {
        line({value});
    }
}

} // namespace millrace::m
