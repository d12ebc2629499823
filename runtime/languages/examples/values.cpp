/// Arithmetic on the columns, and the parts of dates.

#include "runtime/languages/examples/terms.h"
#include "runtime/values/context/context.h"

#include <cmath>

namespace millrace::examples {
namespace {

using m::Kind;
using m::Value;

/// A formula of numbers, with its value in each example.
struct Sum {
    QString m;
    double cost = 0;
    std::vector<double> values;
    bool isSimple = true; ///< It needs no parentheses as a factor.

    QString factor() const { return isSimple ? m : '(' + m + ')'; }
};

bool isNear(double left, double right) {
    return std::abs(left - right) <= 1e-11 * std::max({1.0, std::abs(left), std::abs(right)});
}

/// Without the noise of having been worked out from two others.
QString constantText(double number) {
    return shown(Value(QString::number(number, 'g', 10).toDouble()));
}

/// That of its digits. A number that needs many is more likely an accident.
double costOf(double constant) {
    QString digits = QString::number(std::abs(constant), 'e', 9).section('e', 0, 0).remove('.');
    while (digits.endsWith('0')) {
        digits.chop(1);
    }
    return 4 + double(digits.size());
}

class ArithmeticSearch {
public:
    ArithmeticSearch(const Problem& problem, std::vector<Guess>& guesses) : problem_(problem), guesses_(guesses) {
        for (qsizetype row = 0; row < problem.examples(); ++row) {
            wanted_.push_back(problem.values[row].real());
            const QString& text = problem.wanted[row];
            places_ = std::max(places_, text.contains('.') ? int(text.section('.', 1).size()) : 0);
        }
    }

    void addInput(const Term& term) {
        Sum sum{term.m, term.cost};
        for (qsizetype row = 0; row < problem_.examples() && term.values[row].is(Kind::Number); ++row) {
            sum.values.push_back(term.values[row].real());
        }
        if (sum.values.size() == wanted_.size()) {
            inputs_.push_back(sum);
        }
    }

    void run() {
        constexpr size_t mostInThrees = 12;
        for (const Sum& first : inputs_) {
            tryOne(first);
            tryConstants(first);
            for (const Sum& second : inputs_) {
                if (&first != &second) {
                    tryTwo(first, second, inputs_.size() <= mostInThrees);
                }
            }
        }
    }

private:
    template <typename Compute>
    Sum made(const QString& m, double cost, Compute compute, bool isSimple = true) const {
        Sum sum{m, cost, {}, isSimple};
        for (size_t row = 0; row < wanted_.size(); ++row) {
            sum.values.push_back(compute(row));
        }
        return sum;
    }

    Sum combined(const Sum& left, char op, const Sum& right) const {
        const bool adds = op == '+' || op == '-';
        const QString m = (adds ? left.m : left.factor()) + ' ' + op + ' ' + right.factor();
        const auto compute = [&](size_t row) {
            const double x = left.values[row];
            const double y = right.values[row];
            return op == '+' ? x + y : op == '-' ? x - y : op == '*' ? x * y : x / y;
        };
        return made(m, left.cost + right.cost + (op == '*' ? 1.9 : 2), compute, !adds);
    }

    Sum constant(double number) const {
        return made(constantText(number), costOf(number), [&](size_t) { return constantText(number).toDouble(); });
    }

    bool take(const Sum& sum) {
        const bool fits = std::ranges::equal(sum.values, wanted_, isNear);
        if (fits) {
            guesses_.push_back({sum.m, sum.cost});
        }
        return fits;
    }

    template <typename Function>
    void tryCall(const QString& pattern, const Sum& sum, double cost, Function function) {
        take(made(pattern.arg(sum.m), sum.cost + cost, [&](size_t row) { return function(sum.values[row]); }));
    }

    /// As it is, or rounded to as many places as the examples have.
    void tryRounded(const Sum& sum) {
        if (!take(sum)) {
            const double scale = std::pow(10, places_);
            tryCall("Number.Round(%1, " + QString::number(places_) + ", RoundingMode.AwayFromZero)", sum, 3,
                    [scale](double x) { return std::round(x * scale) / scale; });
        }
    }

    void tryOne(const Sum& x) {
        tryRounded(x);
        tryCall("Number.Abs(%1)", x, 3, [](double value) { return std::abs(value); });
        tryCall("-%1", x, 3.5, std::negate());
        tryCall("Number.RoundDown(%1)", x, 3.5, [](double value) { return std::floor(value); });
        tryCall("Number.RoundUp(%1)", x, 3.5, [](double value) { return std::ceil(value); });
        tryCall("Number.Power(%1, 2)", x, 5, [](double value) { return value * value; });
        tryCall("Number.Power(%1, 3)", x, 6, [](double value) { return value * value * value; });
        tryCall("Number.Sqrt(%1)", x, 5, [](double value) { return std::sqrt(value); });
        tryCall("Number.Sign(%1)", x, 7, [](double value) { return value > 0 ? 1 : value < 0 ? -1 : 0; });
        for (const int unit : {2, 5, 7, 10, 12, 50, 60, 100, 500, 1000}) {
            const QString by = QString::number(unit);
            tryCall("Number.Mod(%1, " + by + ')', x, 9, [unit](double value) { return std::fmod(value, unit); });
            tryCall("Number.IntegerDivide(%1, " + by + ')', x, 8.5,
                    [unit](double value) { return std::trunc(value / unit); });
            if (unit % 5 == 0) {
                tryCall("Number.Round(%1 / " + by + ", 0, RoundingMode.AwayFromZero) * " + by, x, 6,
                        [unit](double value) { return std::round(value / unit) * unit; });
                tryCall("Number.RoundDown(%1 / " + by + ") * " + by, x, 6.5,
                        [unit](double value) { return std::floor(value / unit) * unit; });
                tryCall("Number.RoundUp(%1 / " + by + ") * " + by, x, 6.5,
                        [unit](double value) { return std::ceil(value / unit) * unit; });
            }
        }
    }

    void tryConstants(const Sum& x) {
        const size_t row =
            std::ranges::max_element(x.values, {}, [](double value) { return std::abs(value); }) - x.values.begin();
        const double factor = wanted_[row] / x.values[row];
        if (std::isnormal(factor) && factor != 1) {
            take(costOf(1 / factor) <= costOf(factor) && std::abs(factor) < 1 ? combined(x, '/', constant(1 / factor))
                                                                              : combined(x, '*', constant(factor)));
            for (const int digits : {2, 3}) {
                tryRounded(combined(x, '*', constant(QString::number(factor, 'g', digits).toDouble())));
            }
        }
        const auto shifted = [&](const Sum& sum) {
            const double shift = wanted_[0] - sum.values[0];
            return isNear(shift, 0) ? sum : combined(sum, shift < 0 ? '-' : '+', constant(std::abs(shift)));
        };
        take(shifted(x));
        const size_t other = row == 0 ? wanted_.size() - 1 : 0;
        if (const double slope = (wanted_[row] - wanted_[other]) / (x.values[row] - x.values[other]);
            std::isnormal(slope)) {
            take(shifted(combined(x, '*', constant(slope))));
        }
    }

    void tryTwo(const Sum& x, const Sum& y, bool triesThree) {
        m::checkCancelled();
        const Sum one = made("1", 1, [](size_t) { return 1; });
        const Sum hundred = made("100", 1.5, [](size_t) { return 100; });
        const Sum gain = combined(combined(x, '-', y), '/', y);
        const Sum margin = combined(combined(x, '-', y), '/', x);
        std::vector<Sum> pairs{combined(x, '-', y), combined(x, '/', y), combined(x, '*', combined(one, '-', y)),
                               combined(x, '*', combined(one, '+', y))};
        if (&x < &y) {
            pairs.insert(pairs.end(), {combined(x, '+', y), combined(x, '*', y)});
            for (const bool most : {false, true}) {
                take(made(QString("List.%1({%2, %3})").arg(most ? "Max" : "Min", x.m, y.m), x.cost + y.cost + 4,
                          [&](size_t row) {
                              return most ? std::max(x.values[row], y.values[row])
                                          : std::min(x.values[row], y.values[row]);
                          }));
            }
            tryRounded(combined(combined(x, '+', y), '/', made("2", 1, [](size_t) { return 2; })));
        }
        for (const Sum& share : {gain, margin, combined(x, '/', y), combined(x, '*', y)}) {
            tryRounded(share);
            tryRounded(combined(share, share.m.contains('/') ? '*' : '/', hundred));
        }
        for (const Sum& pair : pairs) {
            tryRounded(pair);
            for (const Sum& z : inputs_) {
                if (triesThree && &z != &x && &z != &y) {
                    std::ranges::for_each(std::string_view("+-*/"), [&](char op) { take(combined(pair, op, z)); });
                    take(combined(pair, '*', combined(one, '-', z)));
                    take(combined(pair, '*', combined(one, '+', z)));
                }
            }
        }
    }

    const Problem& problem_;
    std::vector<Guess>& guesses_;
    std::vector<double> wanted_;
    int places_ = 0;
    std::vector<Sum> inputs_;
};

Term difference(const Term& later, const Term& earlier) {
    std::vector<Value> values(later.values.size());
    for (size_t row = 0; row < values.size(); ++row) {
        if (!later.values[row].isNull() && !earlier.values[row].isNull()) {
            values[row] = m::Duration{later.values[row].ticks() - earlier.values[row].ticks()};
        }
    }
    return termOf(later.m + " - " + earlier.m, later.cost + earlier.cost + 1, values);
}

/// A date that lies some days, months or years from another.
void addShifts(const Problem& problem, const Term& date, std::vector<Term>& terms) {
    if (date.values[0].kind() != problem.values[0].kind()) {
        return;
    }
    const qint64 days = (problem.values[0].ticks() - date.values[0].ticks()) / m::ticksPerDay;
    const qint64 months = qRound64(double(days) / 30.44);
    terms.push_back(called(date, "Date.AddDays", 7, {days}));
    terms.push_back(months % 12 == 0 ? called(date, "Date.AddYears", 6, {months / 12})
                                     : called(date, "Date.AddMonths", 6.5, {months}));
}

} // namespace

void guessValues(const Problem& problem, std::vector<Guess>& guesses) {
    const Kind wanted = problem.values[0].kind();
    std::vector<Term> terms = problem.columns;
    for (const Term& column : problem.columns) {
        std::ranges::move(partsOf(column), std::back_inserter(terms));
        if (column.kind == Kind::Text && (wanted == Kind::Date || wanted == Kind::DateTime)) {
            terms.push_back(called(column, wanted == Kind::Date ? "Date.From" : "DateTime.From", 3));
            terms.push_back(called(column, wanted == Kind::Date ? "Date.From" : "DateTime.From", 4, {"en-GB"}));
        } else if (column.kind == Kind::Number && wanted == Kind::Date) {
            terms.push_back(called(column, "Date.From", 3));
            terms.push_back(called(called(column, "Text.From", 1), "Date.From", 3));
        } else if (column.kind == Kind::Date || column.kind == Kind::DateTime) {
            addShifts(problem, column, terms);
        }
        const bool isMoment = column.kind >= Kind::Time && column.kind < Kind::Duration;
        for (const Term* other : isMoment ? problem.columnsOf(column.kind) : std::vector<const Term*>()) {
            if (other != &column) {
                const Term between = terms.emplace_back(difference(column, *other));
                std::ranges::move(partsOf(between), std::back_inserter(terms));
            }
        }
    }
    for (const Term& term : terms) {
        if (problem.isSolvedBy(term)) {
            guesses.push_back({term.m, term.cost});
        }
    }
    if (std::ranges::all_of(problem.values, [](const Value& value) { return value.is(Kind::Number); })) {
        ArithmeticSearch search(problem, guesses);
        std::ranges::for_each(problem.columnsOf(Kind::Number), [&](const Term* column) { search.addInput(*column); });
        search.run();
    }
}

} // namespace millrace::examples
