#include "runtime/languages/infer/typing.h"

#include "runtime/languages/infer/candidates.h"
#include "runtime/languages/infer/spellings.h"
#include "runtime/languages/infer/wording.h"
#include "runtime/values/conversion/conversion.h"
#include "runtime/values/text/format.h"
#include "runtime/values/text/parse.h"

#include <QRegularExpression>

#include <map>
#include <set>

namespace millrace::infer {
namespace {

using text::Culture;
using Severity = Finding::Severity;
using Setting = Finding::Setting;

/// Whether the two could make different values of the texts in a column.
bool mayDiffer(const Evidence& column, Form form, const Culture& one, const Culture& other, bool commasPartFields) {
    if (isDated(form)) {
        const std::string first = bytesOf(column.cells[0]);
        const bool yearFirst = first.find_first_not_of("0123456789") == 4;
        return !first.empty() && !yearFirst && one.dates().order != other.dates().order;
    }
    return isNumeric(form) && form != Form::Digits && one.numbers().point != other.numbers().point &&
           !(commasPartFields && other.numbers().point == ",");
}

Finding ambiguity(const Evidence& column, const Cell& cell, Form form, const Culture& chosen, const Culture& rival) {
    const auto meaning = [&](const Culture& culture) {
        const Culture& english = Culture::named("en-US");
        const m::Value value =
            m::convert(cell.value, isDated(form) ? m::Target::DateTimeZone : m::Target::Number, culture);
        return (isDated(form) ? text::formatMoment(m::momentOf(value), "d MMMM yyyy", english)
                              : value.number().toString()) +
               " (" + culture.name() + ")";
    };
    return {Severity::Doubt, Setting::Culture,
            "In " + quoted(column.column) + ", " + mention(cell) + " is read as " + meaning(chosen) +
                ", but could be " + meaning(rival) + ".",
            rival.name()};
}

/// Says why a column that looks as if it had a type has none.
std::optional<Finding> nearMiss(const Evidence& column, Form kept, const ParseRules& rules) {
    std::map<Form, size_t> counts;
    for (const Cell& cell : column.cells) {
        const Form form = formOf(cell.value, rules);
        const bool lossy = form == Form::Text && rules.findsNumbers && text::parseNumber(bytesOf(cell), *rules.culture);
        ++counts[isNumeric(form) || lossy ? Form::Number : form == Form::Date ? Form::DateTime : form];
    }
    const auto [usual, count] = *std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; });
    const Cell* misfit =
        usual < Form::Text && 2 * count >= column.cells.size() ? firstMisfit(column, usual, rules) : nullptr;
    if (!misfit) {
        return std::nullopt;
    }
    const bool lossy = usual == Form::Number &&
                       (misfit->value.is(m::Kind::Number) || text::parseNumber(bytesOf(*misfit), *rules.culture));
    return Finding{
        Severity::Note, Setting::Type,
        quoted(column.column) + (kept == Form::Text ? " stays text" : " gets no type") + ", because " +
            mention(*misfit) +
            (lossy ? " would change as a number." : " is not " + (isDated(usual) ? "a date" : describe(usual)) + ".")};
}

/// A spreadsheet that has lost a column's date format saves the days since 1900.
bool mayCountDays(const Evidence& column, Form form, const Culture& culture) {
    static const QRegularExpression dated("date|datum|day|when|time|fecha", QRegularExpression::CaseInsensitiveOption);
    constexpr double from1980 = 29'221;
    constexpr double to2060 = 58'441;
    return isNumeric(form) && column.column.contains(dated) && std::ranges::all_of(column.cells, [&](const Cell& cell) {
               const double days = cell.value.is(m::Kind::Text) ? text::parseNumber(bytesOf(cell), culture).value_or(0)
                                                                : cell.value.real();
               return days >= from1980 && days <= to2060;
           });
}

/// M takes a year of two digits for one from 1950 to 2049. Gives the first that is then too far ahead.
const Cell* inWrongCentury(const Evidence& column, const Culture& culture) {
    static const QRegularExpression birth("birth|born|dob|geburt|naissance|nacimiento",
                                          QRegularExpression::CaseInsensitiveOption);
    constexpr int foreseeable = 10;
    const int latest = text::currentYear(culture) + (column.column.contains(birth) ? 0 : foreseeable);
    const auto found = std::ranges::find_if(column.cells, [&](const Cell& cell) {
        const auto moment = hasShortYear(cell.value) ? text::readCompleteMoment(bytesOf(cell), culture) : std::nullopt;
        return moment && moment->date && moment->date->civil().year > latest;
    });
    return found == column.cells.end() ? nullptr : &*found;
}

Evidence withSubstitutions(Evidence column, const Substitutions& substitutions) {
    for (Cell& cell : column.cells) {
        cell.value = substitutions.empty() ? cell.value : m::Value(substituted(cell.value.text(), substitutions));
    }
    return column;
}

/// Gives one column its type, in the likeliest culture.
class ColumnTyper {
public:
    ColumnTyper(const std::vector<Candidate>& candidates, size_t position, const Evidence& column,
                const Substitutions& substitutions, Typing& typing)
        : candidates_(candidates), best_(candidates[0]), culture_(*best_.rules.culture), position_(position),
          column_(column), substitutions_(substitutions), typing_(typing) {}

    void run(bool commasPartFields) {
        if (column_.chosenType && takeChosenType()) {
            return;
        }
        const Form form = best_.forms[position_];
        accept(typeOf(form), form);
        if (form >= Form::Text) {
            explainText(form, commasPartFields);
            return;
        }
        if (mayCountDays(column_, form, culture_)) {
            report(Severity::Note, Setting::None,
                   quoted(column_.column) + " may hold a spreadsheet's day numbers. If so, add a further step that "
                                            "changes its type to a date.");
        }
        if (const Cell* cell = isDated(form) ? inWrongCentury(column_, culture_) : nullptr) {
            report(Severity::Doubt, Setting::Type,
                   "In " + quoted(column_.column) + ", " + mention(*cell) +
                       " is read as a date in the future, but could be a century earlier.");
        }
        compareWithRivals(form, commasPartFields);
    }

private:
    void report(Severity severity, Setting setting, const QString& text, const QString& alternative = {}) {
        typing_.findings.push_back({severity, setting, text, alternative});
    }

    void accept(const QString& type, Form form) {
        typing_.types.push_back({column_.column, type, true});
        const Substitutions made = form < Form::Text ? substitutions_ : Substitutions();
        typing_.probes.push_back({column_.column, form, &culture_, nullptr, made});
        for (const auto& [before, after] : made) {
            auto& all = typing_.replacements;
            auto same = std::ranges::find(all, std::tie(before, after), [](const sources::Replacement& each) {
                return std::tie(each.before, each.after);
            });
            (same == all.end() ? all.emplace_back(before, after) : *same).columns << column_.column;
        }
    }

    /// A type that does not fit converts as M does, since that is what was asked for.
    bool takeChosenType() {
        const Form named = formOfType(*column_.chosenType);
        const Form form = named == Form::Percentage ? Form::Number : named;
        const Cell* misfit = firstMisfit(column_, form, best_.rules);
        if (!misfit) {
            accept(*column_.chosenType, form);
            return true;
        }
        if (column_.mayWiden) {
            return false;
        }
        typing_.types.push_back({column_.column, *column_.chosenType});
        const bool mayRound = form == Form::Money && !firstMisfit(column_, Form::Number, best_.rules);
        if (form < Form::Text && form != Form::Duration && !mayRound) {
            report(Severity::Doubt, Setting::Type,
                   "In " + quoted(column_.column) + ", " + mention(*misfit) + " is not plainly " + describe(form) +
                       ". It will change, or become an error.");
        }
        return true;
    }

    void explainText(Form form, bool commasPartFields) {
        const auto converts = [&](const Candidate& each) { return each.possible[position_] < Form::Text; };
        const auto typesIt = [&](const Candidate& each) { return each.forms[position_] < Form::Text; };
        const auto other = std::ranges::find_if(candidates_, typesIt);
        const auto staysText = [&](const QString& because) {
            return quoted(column_.column) + " stays text, because " + mention(column_.cells[0]) + because;
        };
        if (const QString code = kindOfCode(column_, commasPartFields);
            !code.isEmpty() && std::ranges::any_of(candidates_, converts)) {
            report(Severity::Note, Setting::Type, staysText(" looks like " + code + "."));
        } else if (const auto miss = nearMiss(column_, form, best_.rules)) {
            typing_.findings.push_back(*miss);
        } else if (other != candidates_.end()) {
            const QString& name = other->rules.culture->name();
            report(Severity::Note, Setting::Culture,
                   staysText(" is written as in " + name + ", and other columns as in " + culture_.name() + "."), name);
        }
    }

    /// A short year that comes first is rare enough to be said even where the dates speak for it.
    void compareWithRivals(Form form, bool commasPartFields) {
        const bool yearFirst = isDated(form) && culture_.dates().order == text::DateOrder::YearMonthDay;
        std::set<int> compared;
        for (const Candidate& other : candidates_) {
            const Culture& rival = *other.rules.culture;
            const Form theirs = (yearFirst ? other.possible : other.forms)[position_];
            if ((yearFirst || other.fitsAsWellAs(best_)) && theirs < Form::Text &&
                mayDiffer(column_, form, culture_, rival, commasPartFields) &&
                compared.insert(isDated(form) ? int(rival.dates().order) : 0).second) {
                compare(unite(form, theirs), rival);
            }
        }
    }

    /// Reports the first value that the rival reads otherwise, and probes for what would settle or raise the doubt.
    void compare(Form form, const Culture& rival) {
        const auto differing = std::ranges::find_if(
            column_.cells, [&](const Cell& cell) { return !readAlike(bytesOf(cell), form, culture_, rival); });
        const bool differs = differing != column_.cells.end();
        typing_.probes.push_back({column_.column, form, &rival, differs ? nullptr : &culture_, substitutions_});
        if (differs && isDated(form) && hasShortYear(column_.cells[0].value)) {
            probeForScatter(form);
        }
        const auto doubts = [&](const Finding& each) {
            return each.severity == Severity::Doubt && each.alternative == rival.name();
        };
        if (differs && std::ranges::none_of(typing_.findings, doubts)) {
            typing_.findings.push_back(ambiguity(column_, *differing, form, culture_, rival));
        }
    }

    /// The first rows of a sorted file may all be of one week, which tells nothing of where the year is.
    void probeForScatter(Form form) {
        constexpr int years = 5 * 366;
        if (const std::optional<text::Moment> first = text::readCompleteMoment(bytesOf(column_.cells[0]), culture_)) {
            const int day = first->date.value_or(m::Date()).days;
            typing_.probes.push_back(
                {column_.column, form, &culture_, nullptr, substitutions_, std::pair(day - years, day + years)});
        }
    }

    const std::vector<Candidate>& candidates_;
    const Candidate& best_;
    const Culture& culture_;
    size_t position_;
    const Evidence& column_;
    const Substitutions& substitutions_;
    Typing& typing_;
};

} // namespace

std::vector<const Culture*> likelyCultures(const Culture& preferred) {
    std::vector<const Culture*> cultures = {&preferred};
    for (const char* name : {"en-US", "en-GB", "de-DE", "fr-FR", "de-CH", "en-IN", "ja-JP", "sv-SE"}) {
        if (const Culture* culture = &Culture::named(name); culture != &preferred) {
            cultures.push_back(culture);
        }
    }
    return cultures;
}

Typing chooseTypes(const std::vector<Evidence>& columns, const std::vector<const Culture*>& cultures, bool findsNumbers,
                   const QString& delimiter) {
    std::vector<Substitutions> substitutions;
    std::vector<Evidence> mended;
    for (const Evidence& column : columns) {
        mended.push_back(withSubstitutions(column, substitutions.emplace_back(substitutionsFor(column))));
    }
    const std::vector<Candidate> candidates = candidatesFor(mended, cultures, findsNumbers, delimiter);
    Typing typing{candidates[0].rules.culture};
    for (size_t i = 0; i < columns.size(); ++i) {
        ColumnTyper(candidates, i, mended[i], substitutions[i], typing).run(delimiter.startsWith(','));
    }
    return typing;
}

} // namespace millrace::infer
