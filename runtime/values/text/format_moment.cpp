#include "runtime/values/error.h"
#include "runtime/values/text/format.h"

namespace millrace::text {
namespace {

constexpr int fractionDigits = 7;

/// A run of one pattern letter, or literal text if `letter` is zero.
struct Field {
    char letter = 0;
    int size = 0;
    QString literal;
};

m::Error invalidFormat(const QString& format) {
    return m::expressionError("'" + format + "' is not a valid format for a date or time.", format);
}

/// Reads the literal that the quote before `position` opens.
QString quotedLiteral(const QString& pattern, qsizetype& position) {
    const QChar quote = pattern[position - 1];
    QString literal;
    while (position < pattern.size() && pattern[position] != quote) {
        position += pattern[position] == '\\' && position + 1 < pattern.size() ? 1 : 0;
        literal += pattern[position++];
    }
    if (position++ == pattern.size()) {
        throw invalidFormat(pattern);
    }
    return literal;
}

std::vector<Field> fieldsOf(const QString& pattern, const DateStyle& style) {
    std::vector<Field> fields;
    const auto addLiteral = [&](const QString& literal) {
        if (fields.empty() || fields.back().letter != 0) {
            fields.emplace_back();
        }
        fields.back().literal += literal;
    };
    for (qsizetype position = 0; position < pattern.size();) {
        const QChar first = pattern[position++];
        if (QStringView(u"dfFghHKmMstyz").contains(first)) {
            Field field{first.toLatin1(), 1};
            for (; position < pattern.size() && pattern[position] == first; ++position) {
                ++field.size;
            }
            if (first.toLower() == 'f' && field.size > fractionDigits) {
                throw invalidFormat(pattern);
            }
            fields.push_back(field);
        } else if (first == '\'' || first == '"') {
            addLiteral(quotedLiteral(pattern, position));
        } else if ((first == '\\' || first == '%') && position == pattern.size()) {
            throw invalidFormat(pattern);
        } else if (first == '\\') {
            addLiteral(pattern[position++]);
        } else if (first != '%') {
            addLiteral(first == '/' ? style.dateSeparator : first == ':' ? style.timeSeparator : QString(first));
        }
    }
    return fields;
}

/// A format with its standard letter spelt out.
struct Layout {
    QString pattern;
    bool invariant = false;
    bool universal = false; ///< It writes the time in UTC.
};

Layout layoutOf(const QString& format, const DateStyle& style) {
    if (format.size() != 1) {
        return {format};
    }
    switch (format[0].toLatin1()) {
    case 'd':
        return {style.shortDate};
    case 'D':
        return {style.longDate};
    case 'f':
        return {style.longDate + " " + style.shortTime};
    case 'F':
        return {style.longDate + " " + style.longTime};
    case 'g':
        return {style.shortDate + " " + style.shortTime};
    case 'G':
        return {style.shortDate + " " + style.longTime};
    case 'm':
    case 'M':
        return {style.monthAndDay};
    case 'o':
    case 'O':
        return {"yyyy-MM-ddTHH:mm:ss.fffffffK", true};
    case 'r':
    case 'R':
        return {"ddd, dd MMM yyyy HH:mm:ss 'GMT'", true, true};
    case 's':
        return {"yyyy-MM-ddTHH:mm:ss", true};
    case 't':
        return {style.shortTime};
    case 'T':
        return {style.longTime};
    case 'u':
        return {"yyyy-MM-dd HH:mm:ssZ", true, true};
    case 'y':
    case 'Y':
        return {style.yearAndMonth};
    default:
        throw invalidFormat(format);
    }
}

QString defaultPattern(const Moment& moment, const DateStyle& style) {
    if (!moment.date || !moment.time) {
        return moment.date ? style.shortDate : style.shortTime;
    }
    return style.shortDate + " " + style.longTime + (moment.offsetMinutes ? " zzz" : "");
}

QString padded(std::int64_t value, int size) {
    return QString::number(value).rightJustified(size, '0');
}

QString offsetText(int minutes, int size) {
    const QString hours = (minutes < 0 ? "-" : "+") + padded(std::abs(minutes) / 60, std::min(size, 2));
    return size > 2 ? hours + ":" + padded(std::abs(minutes) % 60, 2) : hours;
}

class Writer {
public:
    Writer(m::DateTime local, std::optional<int> offset, const Culture& culture)
        : local_(local), civil_(culture.civil(local.date())), offset_(offset), style_(culture.dates()) {}

    QString write(const std::vector<Field>& fields) {
        hasDay_ =
            std::ranges::any_of(fields, [](const Field& field) { return field.letter == 'd' && field.size <= 2; });
        QString text;
        for (const Field& field : fields) {
            const QString part = textOf(field);
            if (field.letter == 'F' && part.isEmpty() && text.endsWith('.')) {
                text.chop(1);
            }
            text += part;
        }
        return text;
    }

private:
    QString textOf(const Field& field) const {
        const m::Time time = local_.time();
        const int size = field.size;
        const int width = std::min(size, 2);
        switch (field.letter) {
        case 'y':
            return padded(size <= 2 ? civil_.year % 100 : civil_.year, size);
        case 'M':
            return size <= 2 ? padded(civil_.month, size) : monthNames(size)[civil_.month - 1];
        case 'd':
            return size <= 2 ? padded(civil_.day, size)
                             : (size == 3 ? style_.shortWeekdays : style_.weekdays)[local_.date().dayOfWeek()];
        case 'g':
            return style_.era;
        case 'h':
            return padded((time.hour() + 11) % 12 + 1, width);
        case 'H':
            return padded(time.hour(), width);
        case 'm':
            return padded(time.minute(), width);
        case 's':
            return padded(time.second(), width);
        case 'f':
        case 'F':
            return fraction(size, field.letter == 'F');
        case 't':
            return style_.halvesOfDay[time.hour() / 12].left(size == 1 ? 1 : -1);
        case 'z':
            return offsetText(offset_ ? *offset_ : m::DateTimeZone::onThisMachine(local_).offsetMinutes, size);
        case 'K':
            return offset_ ? offsetText(*offset_, 3) : QString();
        default:
            return field.literal;
        }
    }

    const QStringList& monthNames(int size) const {
        return size == 3 ? style_.shortMonths : hasDay_ ? style_.monthsBesideDay : style_.months;
    }

    QString fraction(int size, bool trimmed) const {
        QString digits = padded(local_.time().fraction(), fractionDigits).left(size);
        while (trimmed && digits.endsWith('0')) {
            digits.chop(1);
        }
        return digits;
    }

    m::DateTime local_;
    m::CivilDate civil_;
    std::optional<int> offset_;
    const DateStyle& style_;
    bool hasDay_ = false;
};

class Reader {
public:
    Reader(const QString& text, const Culture& culture) : text_(fold(text)), scanner_(text_), culture_(culture) {}

    std::optional<Moment> read(const std::vector<Field>& fields) {
        for (size_t i = 0; i < fields.size(); ++i) {
            const bool beforeFraction = i + 1 < fields.size() && fields[i + 1].letter == 'F';
            if (!(fields[i].letter != 0 ? take(fields[i]) : takeLiteral(fields[i].literal, beforeFraction))) {
                return std::nullopt;
            }
        }
        Moment moment{std::nullopt, clock_.time(), offset_};
        if (!scanner_.atEnd() || !moment.time) {
            return std::nullopt;
        }
        if (year_ || month_ || day_) {
            moment.date = culture_.date({year_ ? *year_ : currentYear(culture_), month_.value_or(1), day_.value_or(1)});
            if (!moment.date || (weekday_ >= 0 && day_ && moment.date->dayOfWeek() != weekday_)) {
                return std::nullopt;
            }
        }
        return moment;
    }

private:
    bool takeLiteral(const QString& literal, bool beforeFraction) {
        // A fraction that may be absent takes its point with it.
        const std::string folded = fold(literal);
        return folded.empty() || scanner_.take(folded) ||
               (beforeFraction && folded.ends_with('.') &&
                (folded.size() == 1 || scanner_.take(folded.substr(0, folded.size() - 1))));
    }

    bool takeNumber(int& value, int size) { return scanner_.takeDigits(value, 2) >= std::min(size, 2); }

    const DateWord* takeWord(bool (*fits)(const DateWord&)) {
        for (const DateWord& word : culture_.dates().words) {
            if (fits(word) && scanner_.take(word.spelling)) {
                return &word;
            }
        }
        return nullptr;
    }

    bool takeYear(int size) {
        int year = 0;
        const int found = scanner_.takeDigits(year, size <= 2 ? 2 : std::clamp(size, 4, 9));
        year_ = size <= 2 ? expandYear(year, culture_) : year;
        return found >= size;
    }

    bool takeMonthName(int size) {
        const DateStyle& style = culture_.dates();
        const QStringList names = size == 3 ? style.shortMonths : style.months + style.monthsBesideDay;
        size_t longest = 0;
        for (int i = 0; i < names.size(); ++i) {
            const std::string name = fold(names[i]);
            if (name.size() > longest && scanner_.rest().starts_with(name)) {
                longest = name.size();
                month_ = i % 12 + 1;
            }
        }
        scanner_.advance(longest);
        return longest > 0;
    }

    bool takeWeekday() {
        const DateWord* word = takeWord([](const DateWord& candidate) { return candidate.weekday >= 0; });
        weekday_ = word ? word->weekday : -1;
        return word != nullptr;
    }

    bool takeHalfOfDay(int size) {
        const QStringList& halves = culture_.dates().halvesOfDay;
        for (int half = 0; half < halves.size(); ++half) {
            if (scanner_.take(fold(halves[half].left(size == 1 ? 1 : -1)))) {
                clock_.halfOfDay = half;
                return true;
            }
        }
        return halves[0].isEmpty();
    }

    bool takeFraction(int size, bool required) {
        int digits = 0;
        const int found = scanner_.takeDigits(digits, size);
        clock_.fraction = digits * m::Ticks(m::powerOfTen(fractionDigits - found));
        return found == size || !required;
    }

    bool take(const Field& field) {
        const int size = field.size;
        switch (field.letter) {
        case 'y':
            return takeYear(size);
        case 'M':
            return size <= 2 ? takeNumber(month_.emplace(), size) : takeMonthName(size);
        case 'd':
            return size <= 2 ? takeNumber(day_.emplace(), size) : takeWeekday();
        case 'g':
            return scanner_.take(fold(culture_.dates().era));
        case 'h':
            clock_.halfOfDay = std::max(clock_.halfOfDay, 0);
            return takeNumber(clock_.hour, size) && clock_.hour <= 12;
        case 'H':
            return takeNumber(clock_.hour, size);
        case 'm':
            return takeNumber(clock_.minute, size);
        case 's':
            return takeNumber(clock_.second, size);
        case 'f':
        case 'F':
            return takeFraction(size, field.letter == 'f');
        case 't':
            return takeHalfOfDay(size);
        default:
            offset_ = scanner_.take('z') ? 0 : takeOffset(scanner_);
            return offset_ || field.letter == 'K';
        }
    }

    std::string text_;
    Scanner scanner_;
    const Culture& culture_;
    std::optional<int> year_;
    std::optional<int> month_;
    std::optional<int> day_;
    int weekday_ = -1;
    Clock clock_;
    std::optional<int> offset_;
};

} // namespace

QString formatMoment(const Moment& moment, const QString& format, const Culture& culture) {
    const Layout layout =
        layoutOf(format.isEmpty() ? defaultPattern(moment, culture.dates()) : format, culture.dates());
    const Culture& used = layout.invariant ? Culture::named("") : culture;
    m::Ticks ticks = moment.date.value_or(oleEpoch).ticks() + moment.time.value_or(m::Time()).ticks;
    if (layout.universal) {
        ticks -= moment.offsetMinutes.value_or(0) * m::ticksPerMinute;
    }
    return Writer(m::DateTime::checked(ticks), moment.offsetMinutes, used)
        .write(fieldsOf(layout.pattern, used.dates()));
}

std::optional<Moment> readFormattedMoment(const QString& text, const QString& format, const Culture& culture) {
    const Layout layout = layoutOf(format, culture.dates());
    const Culture& used = layout.invariant ? Culture::named("") : culture;
    std::optional<Moment> moment = Reader(text, used).read(fieldsOf(layout.pattern, used.dates()));
    if (moment && layout.universal) {
        moment->offsetMinutes = 0;
    }
    return moment;
}

QString formatDuration(m::Duration duration) {
    const std::int64_t days = std::abs(duration.ticks / m::ticksPerDay);
    const m::Time time{std::abs(duration.ticks % m::ticksPerDay)};
    QString text = duration.ticks < 0 ? "-" : "";
    if (days != 0) {
        text += QString::number(days) + ".";
    }
    text += padded(time.hour(), 2) + ":" + padded(time.minute(), 2) + ":" + padded(time.second(), 2);
    return time.fraction() == 0 ? text : text + "." + padded(time.fraction(), fractionDigits);
}

} // namespace millrace::text
