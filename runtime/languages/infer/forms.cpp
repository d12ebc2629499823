#include "runtime/languages/infer/forms.h"

#include "runtime/values/text/parse.h"

#include <array>

namespace millrace::infer {
namespace {

struct Naming {
    const char* type;
    const char* words;
};

constexpr std::array<Naming, size_t(Form::Any) + 1> namings = {{{"text", "blank"},
                                                                {"Int64.Type", "a whole number"},
                                                                {"Int64.Type", "a whole number"},
                                                                {"Currency.Type", "an amount of money"},
                                                                {"Percentage.Type", "a percentage"},
                                                                {"number", "a number"},
                                                                {"logical", "true or false"},
                                                                {"date", "a date"},
                                                                {"datetime", "a date and time"},
                                                                {"datetimezone", "a date and time with an offset"},
                                                                {"time", "a time"},
                                                                {"duration", "a duration"},
                                                                {"text", "text"},
                                                                {"any", "a value"}}};

Form momentForm(std::string_view text, const text::Culture& culture) {
    const std::optional<text::Moment> moment = text::readCompleteMoment(text, culture);
    if (!moment || !moment->date) {
        return moment ? Form::Time : Form::Text;
    }
    return moment->offsetMinutes ? Form::DateTimeZone : moment->time ? Form::DateTime : Form::Date;
}

} // namespace

Form formOf(std::string_view text, const ParseRules& rules) {
    text = text::withoutPadding(text);
    if (text.empty()) {
        return Form::Blank;
    }
    if (rules.findsNumbers) {
        if (text::parseLogical(text)) {
            return Form::Logical;
        }
        const Form form = text::formOfNumber(text, *rules.culture);
        if (form != Form::Text && text::parseNumber(text, *rules.culture)) {
            return form;
        }
    } else if (text == "NaN" || text == "Infinity" || text == "-Infinity") {
        return Form::Number; // JSON can hold these only as texts.
    }
    return momentForm(text, *rules.culture);
}

Form formOf(const m::Value& value, const ParseRules& rules) {
    switch (value.kind()) {
    case m::Kind::Null:
        return Form::Blank;
    case m::Kind::Text:
        return formOf(std::string_view(value.text().toStdString()), rules);
    case m::Kind::Logical:
        return Form::Logical;
    case m::Kind::Number:
        if (std::abs(value.real()) >= m::Number::exactLimit) {
            return value.number().isExact() ? Form::Text : Form::Number;
        }
        return value.number().toInteger() ? Form::Digits : Form::Number;
    case m::Kind::Date:
        return Form::Date;
    case m::Kind::DateTime:
        return Form::DateTime;
    case m::Kind::Time:
        return Form::Time;
    case m::Kind::Duration:
        return Form::Duration;
    default:
        return Form::Any;
    }
}

Form unite(Form left, Form right) {
    const auto [low, high] = std::minmax(left, right);
    if (low == high || low == Form::Blank || high == Form::Any || (low == Form::Date && high == Form::DateTime)) {
        return high;
    }
    if (isNumeric(high)) {
        return low <= Form::Whole && high <= Form::Money ? high : Form::Number;
    }
    return Form::Text;
}

bool fits(std::string_view text, Form form, const ParseRules& rules) {
    // Trying a date as a number first would double the time of a pass.
    const bool quick = isDated(form) && unite(form, momentForm(text, *rules.culture)) == form;
    return quick || unite(form, formOf(text, rules)) == form;
}

bool fits(const m::Value& value, Form form, const ParseRules& rules) {
    const Form own = formOf(value, rules);
    // Only a whole number is the same as text in every culture.
    const bool losesKind = form == Form::Text && !value.is(m::Kind::Text) && own > Form::Digits && own != Form::Text;
    return unite(form, own) == form && !losesKind;
}

bool readAlike(std::string_view text, Form form, const text::Culture& one, const text::Culture& other) {
    const auto read = [&](const text::Culture& culture) -> std::optional<double> {
        if (isNumeric(form)) {
            return text::parseNumber(text, culture);
        }
        const auto moment = text::parseDateTimeZone(text, culture);
        return moment ? std::optional<double>(moment->local.date().days) : std::nullopt;
    };
    const std::optional<double> first = read(one);
    return first == read(other) || (first && std::isnan(*first));
}

bool isNumeric(Form form) {
    return form >= Form::Digits && form <= Form::Number;
}

bool isDated(Form form) {
    return form >= Form::Date && form <= Form::DateTimeZone;
}

QString typeOf(Form form) {
    return namings[size_t(form)].type;
}

Form formOfType(const QString& type) {
    const auto found = std::find_if(namings.rbegin(), namings.rend(), [&](Naming each) { return type == each.type; });
    return found == namings.rend() ? Form::Any : Form(namings.rend() - found - 1);
}

QString describe(Form form) {
    return namings[size_t(form)].words;
}

} // namespace millrace::infer
