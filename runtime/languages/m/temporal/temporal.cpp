#include "runtime/languages/m/temporal/temporal.h"

#include "runtime/query/evaluator/arguments.h"
#include "runtime/values/conversion/conversion.h"
#include "runtime/values/text/format.h"

namespace millrace::m {
namespace {

/// The format and culture of a ToText or FromText call.
struct Style {
    QString format;
    Value culture;
};

Style styleOf(const Value& record, const QString& function) {
    const Options options(record, function, {"Format", "Culture"});
    const Value format = options["Format"];
    return {format.isNull() ? QString() : format.text(), options["Culture"]};
}

Value toText(Arguments arguments, const QString& function) {
    const Style style = arguments[1].is(Kind::Text) ? Style{arguments[1].text()} : styleOf(arguments[1], function);
    const text::Culture& culture = cultureOf(style.culture.isNull() ? arguments[2] : style.culture);
    return text::formatMoment(momentOf(arguments[0]), style.format, culture);
}

template <typename T>
Value valueOrNull(const std::optional<T>& value) {
    return value ? Value(*value) : Value();
}

/// Null if it cannot be of that kind. Whoever spells out a format has chosen to drop the parts that the kind lacks.
Value formattedAs(const text::Moment& moment, Kind kind) {
    switch (kind) {
    case Kind::Date:
        return valueOrNull(moment.date);
    case Kind::Time:
        return valueOrNull(moment.time);
    case Kind::DateTime:
        return valueOrNull(moment.toDateTime());
    default:
        return valueOrNull(moment.toDateTimeZone());
    }
}

Value fromText(Arguments arguments, Kind kind, Target target, const QString& function) {
    const Style style = arguments[1].is(Kind::Text) ? Style{{}, arguments[1]} : styleOf(arguments[1], function);
    const text::Culture& culture = cultureOf(style.culture);
    if (style.format.isEmpty() || arguments[0].text().isEmpty()) {
        return convert(arguments[0], target, culture);
    }
    const auto moment = text::readFormattedMoment(arguments[0].text(), style.format, culture);
    Value result = moment ? formattedAs(*moment, kind) : Value();
    if (result.isNull()) {
        throw unparsable(arguments[0], kind);
    }
    return result;
}

struct Family {
    Kind kind;
    Target target;
    const char* parameter;
    const char* from;
    const char* fromText;
    const char* toText;
};

void addConversions(Library& library, const Family& family) {
    const QString name = kindName(family.kind);
    const QString type = name.toLower();
    library.add(name + ".From(value as any, optional culture as nullable text) as nullable " + type, family.from,
                [family](Arguments a) { return convert(a[0], family.target, cultureOf(a[1])); },
                {.sql = family.kind == Kind::Date ? SqlForm::DateOf : SqlForm::None});
    library.add(name + ".FromText(text as nullable text, optional options as any) as nullable " + type, family.fromText,
                [family, function = QString(name + ".FromText")](Arguments a) {
                    return fromText(a, family.kind, family.target, function);
                });
    library.add(name + ".ToText(" + family.parameter + " as nullable " + type +
                    ", optional options as any, optional culture as nullable text) as nullable text",
                family.toText, [function = QString(name + ".ToText")](Arguments a) { return toText(a, function); });
}

Value durationToText(Arguments arguments) {
    if (!arguments[1].isNull()) {
        throw expressionError("Duration.ToText does not support a format.", arguments[1]);
    }
    return text::formatDuration(arguments[0].duration());
}

} // namespace

DateTime localOf(const Value& value) {
    if (value.is(Kind::DateTimeZone)) {
        return value.dateTimeZone().local;
    }
    if (!value.is(Kind::Date) && !value.is(Kind::DateTime)) {
        throw expressionError("The Date value must contain the Date component.", value);
    }
    return {value.ticks()};
}

Time timeOf(const Value& value) {
    return value.is(Kind::DateTime) || value.is(Kind::DateTimeZone) ? localOf(value).time() : value.time();
}

void addTemporalFunctions(Library& library) {
    addConversions(library, {Kind::Date, Target::Date, "date",
                             "Converts text, a day number, a datetime or a datetimezone to a date.",
                             "Reads a date as a culture writes it, or by [Format = ..., Culture = ...].",
                             "Writes a date in a culture's short form, or by [Format = ..., Culture = ...]."});
    addConversions(library, {Kind::Time, Target::Time, "time",
                             "Converts text, a fraction of a day, a datetime or a datetimezone to a time.",
                             "Reads a time as a culture writes it, or by [Format = ..., Culture = ...].",
                             "Writes a time in a culture's short form, or by [Format = ..., Culture = ...]."});
    addConversions(library, {Kind::DateTime, Target::DateTime, "dateTime",
                             "Converts text, a day number, a date, a time or a datetimezone to a local datetime.",
                             "Reads a datetime as a culture writes it, or by [Format = ..., Culture = ...].",
                             "Writes a datetime as a culture does, or by [Format = ..., Culture = ...]."});
    addConversions(library, {Kind::DateTimeZone, Target::DateTimeZone, "dateTimeZone",
                             "Converts a value to a datetimezone, in this machine's zone if it has no offset.",
                             "Reads a datetimezone as a culture writes it, or by [Format = ..., Culture = ...].",
                             "Writes a datetimezone as a culture does, or by [Format = ..., Culture = ...]."});
    library.add("Duration.From(value as any) as nullable duration", "Converts text or a number of days to a duration.",
                [](Arguments a) { return convert(a[0], Target::Duration, cultureOf({})); });
    library.add("Duration.FromText(text as nullable text) as nullable duration",
                "Reads a duration written as d.hh:mm:ss, as hh:mm or as whole days.",
                [](Arguments a) { return convert(a[0], Target::Duration, cultureOf({})); });
    library.add("Duration.ToText(duration as nullable duration, optional format as nullable text) as nullable text",
                "Writes a duration as d.hh:mm:ss.", durationToText);

    addCalendar(library);
    addClock(library);
}

} // namespace millrace::m
