#include "runtime/values/text/culture.h"

#include "runtime/values/error.h"
#include "runtime/values/text/icu.h"

#include <map>
#include <mutex>

namespace millrace::text {
namespace {

DateStyle english() {
    DateStyle style;
    style.months =
        QString("January February March April May June July August September October November December").split(' ');
    style.monthsBesideDay = style.months;
    style.shortMonths = QString("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec").split(' ');
    style.weekdays = QString("Sunday Monday Tuesday Wednesday Thursday Friday Saturday").split(' ');
    style.shortWeekdays = QString("Sun Mon Tue Wed Thu Fri Sat").split(' ');
    style.halvesOfDay = QStringList{"AM", "PM"};
    return style;
}

Culture invariant() {
    DateStyle dates = english();
    dates.shortDate = "MM/dd/yyyy";
    dates.longDate = "dddd, dd MMMM yyyy";
    dates.shortTime = "HH:mm";
    dates.longTime = "HH:mm:ss";
    dates.monthAndDay = "MMMM dd";
    dates.yearAndMonth = "yyyy MMMM";
    return {"", {.currency = "¤", .percentage = "n %"}, std::move(dates)};
}

/// Collects the words of dates. Where two languages give a word different meanings, the first one added wins.
class Vocabulary {
public:
    void add(const DateWord& word) {
        std::string spelling = word.spelling;
        addExactly(spelling, word);
        if (spelling.ends_with('.')) {
            spelling.pop_back();
            addExactly(spelling, word);
        }
    }

    void addNames(const DateStyle& style) {
        for (const QStringList& names : {style.months, style.monthsBesideDay, style.shortMonths}) {
            for (int i = 0; i < names.size(); ++i) {
                add({.spelling = fold(names[i]), .month = i + 1});
            }
        }
        for (const QStringList& names : {style.weekdays, style.shortWeekdays}) {
            for (int i = 0; i < names.size(); ++i) {
                add({.spelling = fold(names[i]), .weekday = i});
            }
        }
        for (int i = 0; i < style.halvesOfDay.size(); ++i) {
            add({.spelling = fold(style.halvesOfDay[i]), .halfOfDay = i});
        }
    }

    std::vector<DateWord> longestFirst() const {
        std::vector<DateWord> sorted;
        for (const auto& [spelling, word] : words_) {
            sorted.push_back(word);
        }
        std::ranges::stable_sort(sorted, std::greater(), [](const DateWord& word) { return word.spelling.size(); });
        return sorted;
    }

private:
    void addExactly(const std::string& spelling, const DateWord& meaning) {
        if (spelling.empty()) {
            return;
        }
        DateWord& word = words_[spelling];
        word.spelling = spelling;
        word.month = word.month != 0 ? word.month : meaning.month;
        word.weekday = word.weekday >= 0 ? word.weekday : meaning.weekday;
        word.halfOfDay = word.halfOfDay >= 0 ? word.halfOfDay : meaning.halfOfDay;
    }

    std::map<std::string, DateWord> words_;
};

Culture load(const QString& name) {
    // These two never touch ICU, whose first use takes milliseconds.
    if (name.isEmpty()) {
        return invariant();
    }
    if (name.compare("en-US", Qt::CaseInsensitive) == 0) {
        return {"en-US", {}, english()};
    }
    if (std::optional<Culture> culture = cultureFromIcu(name)) {
        return std::move(*culture);
    }
    throw m::expressionError("The culture '" + name + "' is not supported. Use a name such as 'en-US'.", name);
}

} // namespace

const Culture& Culture::named(const QString& name) {
    // A custom column names the same culture in every row, on every core.
    thread_local const Culture* last = nullptr;
    if (last && last->name().compare(name, Qt::CaseInsensitive) == 0) {
        return *last;
    }
    static std::mutex mutex;
    static std::map<QString, Culture> loaded;
    const std::scoped_lock lock(mutex);
    const QString key = name.toLower();
    auto found = loaded.find(key);
    if (found == loaded.end()) {
        found = loaded.emplace(key, load(name)).first;
    }
    last = &found->second;
    return *last;
}

Culture::Culture(QString name, NumberStyle numbers, DateStyle dates)
    : name_(std::move(name)), numbers_(std::move(numbers)), dates_(std::move(dates)) {
    Vocabulary vocabulary;
    vocabulary.addNames(dates_);
    for (const DateWord& word : dates_.words) {
        vocabulary.add(word);
    }
    vocabulary.addNames(english());
    dates_.words = vocabulary.longestFirst();
}

m::CivilDate Culture::civil(m::Date date) const {
    return dates_.calendar.empty() ? date.civil() : civilInCalendar(date, dates_.calendar);
}

std::optional<m::Date> Culture::date(m::CivilDate civil) const {
    return dates_.calendar.empty() ? m::Date::from(civil) : dateInCalendar(civil, dates_.calendar);
}

std::string fold(const QString& text) {
    QString folded = text.toCaseFolded();
    folded.removeIf([](QChar unit) { return unit == u'\u200E' || unit == u'\u200F' || unit == u'\u061C'; });
    for (QChar& unit : folded) {
        if (unit.isSpace()) {
            unit = ' ';
        }
    }
    return folded.toStdString();
}

} // namespace millrace::text
