/// Ranges of a number, and conditions that tell the examples with different results apart.

#include "model/m/printer.h"
#include "runtime/languages/examples/terms.h"
#include "runtime/values/m_text.h"

#include <QRegularExpression>

#include <cmath>
#include <numeric>

namespace millrace::examples {
namespace {

using m::Kind;
using m::Value;
using syntax::quoteText;

/// Results such as "30-39" and "1000 to 1500", whose ends follow from a width.
void guessRanges(const Problem& problem, std::vector<Guess>& guesses) {
    static const QRegularExpression range(R"(^(\D*)(\d+(?:\.\d+)?)(\D+)(\d+(?:\.\d+)?)(\D*)$)");
    const QRegularExpressionMatch match = range.match(problem.wanted[0]);
    const double low = match.captured(2).toDouble();
    const double span = match.captured(4).toDouble() - low;
    for (const Term* column : span > 0 ? problem.columnsOf(Kind::Number) : std::vector<const Term*>()) {
        for (const double width : {span, span + 1}) {
            const double offset = std::fmod(low, width);
            const QString by = shown(width);
            const QString start =
                offset == 0 ? QString("Number.RoundDown(%1 / %2) * %2").arg(column->m, by)
                            : QString("Number.RoundDown((%1 - %3) / %2) * %2 + %3").arg(column->m, by, shown(offset));
            QStringList parts{quoteText(match.captured(1)), "Text.From(low)", quoteText(match.captured(3)),
                              "Text.From(low + " + shown(span) + ')', quoteText(match.captured(5))};
            parts.removeAll("\"\"");
            guesses.push_back(
                {"let low = " + start + " in " + parts.join(" & "), column->cost + (offset == 0 ? 6 : 10)});
        }
    }
}

/// The roundest number above `low` and up to `high`.
double roundestBetween(double low, double high) {
    if (low < 0 && high >= 0) {
        return 0;
    }
    if (low == high || !std::isfinite(low) || !std::isfinite(high)) {
        return high;
    }
    for (int power = int(std::ceil(std::log10(std::max(std::abs(low), std::abs(high))))); power > -12; --power) {
        for (const double unit : {std::pow(10, power), std::pow(10, power) / 2}) {
            const double middle = std::round((low + high) / 2 / unit) * unit;
            for (const double number : {middle, middle + unit, middle - unit}) {
                if (number > low && number <= high) {
                    return number;
                }
            }
        }
    }
    return high;
}

class ConditionSearch {
public:
    ConditionSearch(const Problem& problem, std::vector<Guess>& guesses)
        : problem_(problem), guesses_(guesses), labels_(problem.wanted) {
        labels_.removeDuplicates();
    }

    void run() {
        for (const Term& column : problem_.columns) {
            tryFallbacks(column);
            if (labels_.size() < 2) {
                continue;
            }
            tryTest(column.m + " = null", column.cost + 9, [&](qsizetype row) { return column.values[row].isNull(); });
            tryValues(column);
            if (std::any_of(column.values.begin(), column.values.begin() + problem_.examples(),
                            std::mem_fn(&Value::isNull))) {
                continue;
            }
            if (column.kind == Kind::Number || column.kind == Kind::Date) {
                tryBands(column);
                tryComparisons(column);
            }
            if (column.kind == Kind::Date || column.kind == Kind::DateTime) {
                const Term day = called(column, "Date.DayOfWeek", 0, {1});
                tryTest("Date.DayOfWeek(" + column.m + ", Day.Monday) >= 5", 11.5,
                        [&](qsizetype row) { return day.values[row].real() >= 5; });
            } else if (column.kind == Kind::Number) {
                tryTest("Number.IsEven(" + column.m + ')', 15,
                        [&](qsizetype row) { return std::fmod(column.values[row].real(), 2) == 0; });
            } else if (column.kind == Kind::Text) {
                tryWords(column);
            }
        }
    }

private:
    /// Results that are not all of one kind are all texts.
    QString resultOf(qsizetype row) const {
        const Value& value = problem_.values[row];
        const auto isAlike = [&](const Value& other) { return other.isNull() || other.kind() == value.kind(); };
        return value.isNull() || std::ranges::all_of(problem_.values, isAlike) ? m::toMText(value)
                                                                               : quoteText(problem_.wanted[row]);
    }

    void tryFallbacks(const Term& column) {
        const auto first = std::find_if(column.values.begin(), column.values.begin() + problem_.examples(),
                                        std::mem_fn(&Value::isNull));
        if (first - column.values.begin() < problem_.examples()) {
            guesses_.push_back({column.m + " ?? " + resultOf(first - column.values.begin()), column.cost + 9});
            for (const Term* other : problem_.columnsOf(column.kind)) {
                guesses_.push_back({column.m + " ?? " + other->m, column.cost + other->cost + 1});
            }
        }
    }

    void tryTest(const QString& test, double cost, const std::function<bool(qsizetype)>& holds) {
        std::array<qsizetype, 2> example{-1, -1};
        for (qsizetype row = 0; row < problem_.examples(); ++row) {
            qsizetype& first = example.at(holds(row) ? 1 : 0);
            first = first < 0 ? row : first;
            if (problem_.wanted[first] != problem_.wanted[row]) {
                return;
            }
        }
        const QString then = resultOf(example[1]);
        const QString otherwise = resultOf(example[0]);
        guesses_.push_back(
            {then == "true" && otherwise == "false" ? test : "if " + test + " then " + then + " else " + otherwise,
             cost});
    }

    /// A column of few different values may have a result for each.
    void tryValues(const Term& column) {
        QStringList all;
        std::ranges::transform(column.values, std::back_inserter(all), m::toMText);
        const double repeats = double(QStringList(all).removeDuplicates()) / double(all.size());
        QString m;
        QStringList seen;
        for (qsizetype row = 0; row < problem_.examples(); ++row) {
            tryTest(column.kind == Kind::Logical && all[row] == "true" ? column.m : column.m + " = " + all[row],
                    problem_.examples() > 2 || column.kind == Kind::Logical ? 13 : 18,
                    [&](qsizetype other) { return all[other] == all[row]; });
            if (!seen.contains(all[row])) {
                seen << all[row];
                m += "if " + column.m + " = " + all[row] + " then " + resultOf(row) + " else ";
            }
        }
        guesses_.push_back({m + "null", repeats > 0.2 ? (column.kind == Kind::Text ? 12.0 : 16.0) : 30.0});
    }

    void tryBands(const Term& column) {
        const auto placeOf = [&](qsizetype row) {
            return column.kind == Kind::Number ? column.values[row].real() : double(column.values[row].ticks());
        };
        std::vector<qsizetype> order(problem_.examples());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(), placeOf);
        QString m;
        qsizetype bands = 1;
        for (size_t at = 1; at < order.size(); ++at) {
            if (const qsizetype row = order[at - 1]; problem_.wanted[row] != problem_.wanted[order[at]]) {
                const QString least = column.kind == Kind::Number
                                          ? shown(roundestBetween(placeOf(order[at]), placeOf(row)))
                                          : m::toMText(column.values[row]);
                m += "if " + column.m + " >= " + least + " then " + resultOf(row) + " else ";
                ++bands;
            }
        }
        if (bands == labels_.size()) {
            m += resultOf(order.back());
            guesses_.push_back({m.endsWith(" then true else false") ? m.section(" then ", 0, 0).mid(3) : m,
                                column.cost + (column.kind == Kind::Number ? 11 : 13)});
        }
    }

    void tryComparisons(const Term& column) {
        const auto placeOf = [](const Value& value) {
            return value.is(Kind::Number) ? value.real() : value.isNull() ? NAN : double(value.ticks());
        };
        for (const Term* other : problem_.columnsOf(column.kind)) {
            if (other != &column) {
                const auto compared = [&](qsizetype row) {
                    return placeOf(column.values[row]) <=> placeOf(other->values[row]);
                };
                // The later column is more often the one that is judged.
                tryTest(column.m + " > " + other->m, other < &column ? 11 : 11.2,
                        [&](qsizetype row) { return compared(row) > 0; });
                tryTest(column.m + " = " + other->m, 11.4, [&](qsizetype row) { return compared(row) == 0; });
            }
        }
    }

    /// A word that several rows have is likelier to be the sign than one that a single row has.
    void tryWords(const Term& column) {
        static const QRegularExpression token(R"(\p{L}+|\p{N}+|[^\p{L}\p{N}\s])");
        QStringList words;
        for (qsizetype row = 0; row < problem_.examples(); ++row) {
            for (const QRegularExpressionMatch& match : token.globalMatch(column.values[row].text())) {
                words << match.captured();
            }
        }
        words.removeDuplicates();
        for (const QString& word : words) {
            const auto has = [&](const Value& value) {
                return !value.isNull() && value.text().contains(word, Qt::CaseInsensitive);
            };
            const double cost = 14 -
                                (3 * double(std::ranges::count_if(column.values, has)) / double(column.values.size())) +
                                (word.size() < 4 && word[0].isLetter() ? 1 : 0);
            tryTest("Text.Contains(" + column.m + ", " + quoteText(word) + ", Comparer.OrdinalIgnoreCase)", cost,
                    [&](qsizetype row) { return has(column.values[row]); });
            tryTest("Text.StartsWith(" + column.m + ", " + quoteText(word) + ')', cost + 0.5,
                    [&](qsizetype row) { return column.values[row].text().startsWith(word); });
        }
    }

    const Problem& problem_;
    std::vector<Guess>& guesses_;
    QStringList labels_;
};

} // namespace

void guessChoices(const Problem& problem, std::vector<Guess>& guesses) {
    guessRanges(problem, guesses);
    ConditionSearch(problem, guesses).run();
}

} // namespace millrace::examples
