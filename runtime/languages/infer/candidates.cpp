#include "runtime/languages/infer/candidates.h"

#include "runtime/languages/infer/spellings.h"

namespace millrace::infer {
namespace {

using text::DateOrder;

Form columnForm(const Evidence& column, const ParseRules& rules) {
    Form form = Form::Blank;
    for (auto cell = column.cells.begin(); cell != column.cells.end() && form < Form::Text; ++cell) {
        form = unite(form, formOf(cell->value, rules));
    }
    const auto isText = [](const Cell& cell) { return cell.value.is(m::Kind::Text); };
    const bool mixed = !std::ranges::all_of(column.cells, isText);
    return form == Form::Text && mixed && firstMisfit(column, form, rules) ? Form::Any : form;
}

/// How far apart the dates of a column lie, in one culture's order.
struct DateSpan {
    DateSpan(const Evidence& column, const text::Culture& culture) {
        std::vector<int> all;
        for (const Cell& cell : column.cells) {
            const std::optional<text::Moment> moment = text::readCompleteMoment(bytesOf(cell), culture);
            if (const std::optional<m::Date> date = moment ? moment->date : std::nullopt) {
                all.push_back(date->days);
                boundsMonths = boundsMonths && (date->civil().day == 1 || m::Date{date->days + 1}.civil().day == 1);
            }
        }
        days = all.empty() ? 0 : std::ranges::max(all) - std::ranges::min(all);
    }

    int days = 0;
    bool boundsMonths = true; ///< Each is the first or the last day of its month.
};

/// Days that are taken for years scatter the dates over decades, and years that are taken for days hardly vary.
void dropScatteredDates(const Evidence& column, size_t position, std::vector<Candidate>& candidates) {
    constexpr int year = 366;
    std::map<DateOrder, DateSpan> spans;
    int least = std::numeric_limits<int>::max();
    for (const Candidate& candidate : candidates) {
        const text::Culture& culture = *candidate.rules.culture;
        if (isDated(candidate.forms[position])) {
            least = std::min(least, spans.try_emplace(culture.dates().order, column, culture).first->second.days);
        }
    }
    for (Candidate& candidate : candidates) {
        if (isDated(candidate.forms[position])) {
            const DateSpan& span = spans.at(candidate.rules.culture->dates().order);
            if (span.days > 4 * least + year && !span.boundsMonths) {
                candidate.forms[position] = Form::Text;
            }
        }
    }
}

/// Dates with points tell a German file from a British one, and a month's name seldom follows a short year.
bool isNative(const Evidence& column, const text::Culture& culture) {
    const std::string first = bytesOf(column.cells[0]);
    if (first.find('.') <= 2) {
        return culture.dates().dateSeparator == u".";
    }
    const bool namesMonth = std::ranges::any_of(first.substr(0, 4), [](char byte) { return byte >= 'A'; });
    return namesMonth && hasShortYear(column.cells[0].value) && culture.dates().order != DateOrder::YearMonthDay;
}

} // namespace

std::vector<Candidate> candidatesFor(const std::vector<Evidence>& columns,
                                     const std::vector<const text::Culture*>& cultures, bool findsNumbers,
                                     const QString& delimiter) {
    std::vector<Candidate> candidates;
    for (const text::Culture* culture : cultures) {
        candidates.push_back({{culture, findsNumbers}});
    }
    for (size_t i = 0; i < columns.size(); ++i) {
        const Evidence& column = columns[i];
        const bool isCode = !kindOfCode(column, delimiter.startsWith(',')).isEmpty();
        for (Candidate& candidate : candidates) {
            const Form form = candidate.possible.emplace_back(columnForm(column, candidate.rules));
            candidate.forms.push_back(isCode ? Form::Text : form);
        }
        if (!column.cells.empty() && hasShortYear(column.cells[0].value)) {
            dropScatteredDates(column, i, candidates);
        }
        const bool decimalComma = delimiter.startsWith(';') && suggestsDecimalComma(column);
        for (Candidate& candidate : candidates) {
            const Form form = candidate.forms[i];
            const text::Culture& culture = *candidate.rules.culture;
            candidate.typed += form != Form::Blank && form < Form::Text ? 1 : 0;
            candidate.native += isDated(form) && isNative(column, culture) ? 1 : 0;
            candidate.likely += decimalComma && isNumeric(form) && culture.numbers().point == "," ? 1 : 0;
        }
    }
    std::ranges::stable_sort(candidates, std::greater(),
                             [](const Candidate& each) { return std::tuple(each.typed, each.native, each.likely); });
    return candidates;
}

std::string bytesOf(const Cell& cell) {
    return cell.value.is(m::Kind::Text) ? cell.value.text().toStdString() : std::string();
}

const Cell* firstMisfit(const Evidence& column, Form form, const ParseRules& rules) {
    const auto found =
        std::ranges::find_if(column.cells, [&](const Cell& cell) { return !fits(cell.value, form, rules); });
    return found == column.cells.end() ? nullptr : &*found;
}

} // namespace millrace::infer
