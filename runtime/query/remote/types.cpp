#include "runtime/query/remote/types.h"

#include "runtime/values/binary.h"
#include "runtime/values/named_types.h"
#include "runtime/values/text/code_pages.h"
#include "runtime/values/whole_text.h"

#include <QRegularExpression>

#include <fast_float/fast_float.h>

#include <charconv>

namespace millrace::remote {
namespace {

using Form = Type::Form;
using m::Kind;
using m::PhysicalType;
using m::Value;
using Parsed = std::optional<Value>;

struct Traits {
    const char* type;
    PhysicalType physical;
    Kind kind;
};

// In the order of Form.
constexpr auto traits = std::to_array<Traits>({{"Any.Type", PhysicalType::Opaque, Kind::Any},
                                               {"Any.Type", PhysicalType::Null, Kind::Null},
                                               {"Logical.Type", PhysicalType::Logical, Kind::Logical},
                                               {"Int64.Type", PhysicalType::Integer, Kind::Number},
                                               {"Single.Type", PhysicalType::Double, Kind::Number},
                                               {"Number.Type", PhysicalType::Double, Kind::Number},
                                               {"Decimal.Type", PhysicalType::Decimal, Kind::Number},
                                               {"Decimal.Type", PhysicalType::Opaque, Kind::Number},
                                               {"Text.Type", PhysicalType::Text, Kind::Text},
                                               {"Date.Type", PhysicalType::Date, Kind::Date},
                                               {"Time.Type", PhysicalType::Time, Kind::Time},
                                               {"DateTime.Type", PhysicalType::DateTime, Kind::DateTime},
                                               {"DateTimeZone.Type", PhysicalType::Opaque, Kind::DateTimeZone},
                                               {"Duration.Type", PhysicalType::Duration, Kind::Duration},
                                               {"Binary.Type", PhysicalType::Binary, Kind::Binary}});

template <typename Number>
Parsed numberOf(std::string_view text) {
    Number number = 0;
    const char* end = text.data() + text.size();
    if constexpr (std::is_integral_v<Number>) {
        const auto read = std::from_chars(text.data(), end, number);
        return read.ptr == end && read.ec == std::errc() ? Parsed(number) : std::nullopt;
    } else {
        return !text.empty() && fast_float::from_chars(text.data(), end, number).ptr == end ? Parsed(double(number))
                                                                                            : std::nullopt;
    }
}

Parsed decimalOf(std::string_view text, Type type) {
    constexpr int mostDigits = 38;
    static const m::Int128 full = m::powerOfTen(mostDigits - 1);
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    const size_t point = std::min(text.find('.'), text.size());
    while (text.size() > point + 1 && text.ends_with('0')) {
        text.remove_suffix(1);
    }
    const int written = int(std::max(text.size(), point + 1) - point - 1);
    const int scale = type.form == Form::Decimal ? type.scale : written;
    if (text.empty() || written > scale || scale > mostDigits) {
        return std::nullopt;
    }
    m::Int128 digits = 0;
    for (size_t i = 0; i < point + 1 + scale; ++i) {
        const int digit = i < text.size() ? text[i] - '0' : 0;
        if (i != point && (digit < 0 || digit > 9 || digits >= full)) {
            return std::nullopt;
        }
        digits = i == point ? digits : (digits * 10) + digit;
    }
    return m::Number::decimal(negative ? -digits : digits, scale);
}

/// Takes the parts of a date or a time off the front of a text. Once one is amiss, `isWhole` stays false.
class MomentParser {
public:
    explicit MomentParser(std::string_view text) : rest_(text) {}

    bool isWhole() const { return sound_ && rest_.empty(); }

    m::Date date() {
        const int year = number(4);
        const int month = numberAfter('-');
        const std::optional<m::Date> day = m::Date::from({year, month, numberAfter('-')});
        sound_ = sound_ && day;
        return day.value_or(m::Date());
    }

    m::Ticks time() {
        const int hour = number(2);
        const int minute = numberAfter(':');
        const int second = skip(':') ? number(2) : 0;
        sound_ = sound_ && hour < 24 && minute < 60 && second < 60;
        m::Ticks ticks = (hour * m::ticksPerHour) + (minute * m::ticksPerMinute) + (second * m::ticksPerSecond);
        if (skip('.')) {
            for (m::Ticks unit = m::ticksPerSecond / 10; startsWithDigit(); unit /= 10) {
                ticks += number(1) * unit;
            }
        }
        return ticks;
    }

    m::DateTime moment() {
        const m::Ticks day = date().ticks();
        return {day + (skip(' ') || skip('T') ? time() : 0)};
    }

    int offsetMinutes() {
        skip(' ');
        const int sign = skip('+') ? 1 : skip('-') ? -1 : 0;
        if (sign == 0) {
            skip('Z');
            return 0;
        }
        const int hours = number(2);
        return sign * ((hours * 60) + (skip(':') ? number(2) : 0));
    }

private:
    bool startsWithDigit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

    bool skip(char mark) {
        const bool found = rest_.starts_with(mark);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    int number(int digits) {
        int value = 0;
        for (; digits > 0 && startsWithDigit(); --digits) {
            value = (value * 10) + (rest_[0] - '0');
            rest_.remove_prefix(1);
        }
        sound_ = sound_ && digits == 0;
        return value;
    }

    int numberAfter(char mark) {
        sound_ = skip(mark) && sound_;
        return number(2);
    }

    std::string_view rest_;
    bool sound_ = true;
};

Parsed momentOf(std::string_view text, Form form) {
    MomentParser parser(text);
    if (form == Form::Time) {
        const m::Time time{parser.time()};
        return parser.isWhole() ? Parsed(time) : std::nullopt;
    }
    const m::DateTimeZone moment{parser.moment(), parser.offsetMinutes()};
    if (!parser.isWhole() || (form != Form::Zoned && moment.offsetMinutes != 0) ||
        (form == Form::Date && moment.local.time().ticks != 0)) {
        return std::nullopt;
    }
    return form == Form::Zoned ? Value(moment) : form == Form::Date ? Value(moment.local.date()) : Value(moment.local);
}

/// Months and years have no fixed length, so M has no such duration.
Parsed durationOf(std::string_view text) {
    static const QRegularExpression form(R"(^P(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?)?$)");
    const QRegularExpressionMatch match = form.match(text::fromUtf8(text));
    long double ticks = 0;
    int group = 0;
    for (const m::Ticks unit : {m::ticksPerDay, m::ticksPerHour, m::ticksPerMinute, m::ticksPerSecond}) {
        ticks += static_cast<long double>(match.capturedView(++group).toDouble()) * unit;
    }
    return match.hasMatch() ? Parsed(m::Duration::checked(ticks)) : std::nullopt;
}

Parsed parse(std::string_view text, Type type) {
    switch (type.form) {
    case Form::Logical:
        return text == "t" || text == "1" ? Parsed(true) : text == "f" || text == "0" ? Parsed(false) : std::nullopt;
    case Form::Integer:
        return numberOf<std::int64_t>(text);
    case Form::Single:
        return numberOf<float>(text);
    case Form::Double:
        return numberOf<double>(text);
    case Form::Decimal:
    case Form::Numeric:
        return decimalOf(text, type);
    case Form::Date:
    case Form::Time:
    case Form::DateTime:
    case Form::Zoned:
        return momentOf(text, type.form);
    case Form::Duration:
        return durationOf(text);
    case Form::Binary:
        return text.starts_with("\\x")
                   ? Parsed(m::makeBinary(QByteArray::fromHex(QByteArrayView(text.substr(2)).toByteArray())))
                   : std::nullopt;
    default:
        return text::fromUtf8(text);
    }
}

QByteArray dateText(m::Date date) {
    const auto [year, month, day] = date.civil();
    std::array<char, 40> text{};
    return {text.data(), std::snprintf(text.data(), text.size(), "%04d-%02d-%02d", year, month, day)};
}

QByteArray fractionText(int ticks) {
    return ticks == 0 ? QByteArray()
                      : '.' + QByteArray::number(ticks).rightJustified(7, '0').left(ticks % 10 == 0 ? 6 : 7);
}

QByteArray timeText(m::Time time) {
    std::array<char, 40> text{};
    const int size =
        std::snprintf(text.data(), text.size(), "%02d:%02d:%02d", time.hour(), time.minute(), time.second());
    return QByteArray(text.data(), size) + fractionText(time.fraction());
}

QByteArray momentText(m::DateTime moment) {
    return dateText(moment.date()) + ' ' + timeText(moment.time());
}

QByteArray durationText(m::Ticks ticks) {
    const QByteArray sign = ticks < 0 ? "-" : "";
    const m::Time rest{std::abs(ticks % m::ticksPerDay)};
    return 'P' + QByteArray::number(ticks / m::ticksPerDay) + "DT" + sign + QByteArray::number(rest.hour()) + 'H' +
           sign + QByteArray::number(rest.minute()) + 'M' + sign + QByteArray::number(rest.second()) +
           fractionText(rest.fraction()) + 'S';
}

} // namespace

std::optional<Type> Type::of(m::Proven proven) {
    const auto found = std::find_if(traits.rbegin(), traits.rend(),
                                    [&](const Traits& each) { return each.physical == proven.physical; });
    return proven == PhysicalType::Opaque ? std::nullopt
                                          : std::optional(Type{Form(traits.rend() - found - 1), proven.scale});
}

m::Proven Type::proven() const {
    return {traits[size_t(form)].physical, scale};
}

Kind Type::kind() const {
    return traits[size_t(form)].kind;
}

m::Column Type::column() const {
    return {m::nullableType(m::namedType(traits[size_t(form)].type)), proven()};
}

m::Schema schemaOf(const std::vector<Field>& fields) {
    QStringList names;
    std::vector<m::Column> columns;
    for (const Field& field : fields) {
        QString name = field.name;
        for (int number = 1; name.isEmpty() || names.contains(name); ++number) {
            name = (field.name.isEmpty() ? "Column" : field.name + '_') + QString::number(number);
        }
        names << name;
        columns.push_back(field.type.column());
    }
    return m::Schema(names, columns);
}

Value fromSqlText(std::string_view text, Type type) {
    if (Parsed value = parse(text, type)) {
        return std::move(*value);
    }
    const QString shown = text::fromUtf8(text);
    throw m::dataFormatError("The database has the value '" + shown + "', which this column's type, " +
                                 QString(traits[size_t(type.form)].type).section('.', 0, 0) + ", cannot hold in M.",
                             shown);
}

QByteArray toSqlText(const Value& value) {
    switch (value.kind()) {
    case Kind::Logical:
        return value.logical() ? "t" : "f";
    case Kind::Number:
        if (const auto whole = value.number().toInteger(); whole && (*whole != 0 || value.number().isExact())) {
            return QByteArray::number(qint64(*whole));
        }
        return value.real() == 0 && std::signbit(value.real()) ? "-0" : value.number().toString().toLatin1();
    case Kind::Date:
        return dateText(value.date());
    case Kind::Time:
        return timeText(value.time());
    case Kind::DateTime:
        return momentText(value.dateTime());
    case Kind::DateTimeZone: {
        const auto [local, offset] = value.dateTimeZone();
        return momentText(local) + (offset < 0 ? '-' : '+') + timeText({std::abs(offset) * m::ticksPerMinute}).left(5);
    }
    case Kind::Duration:
        return durationText(value.duration().ticks);
    case Kind::Binary:
        return "\\x" + value.binary().bytes().toHex();
    default:
        m::checkWholeText(value);
        return value.text().toUtf8();
    }
}

} // namespace millrace::remote
