#include "runtime/languages/examples/examples.h"

#include "model/m/parser.h"
#include "model/m/printer.h"
#include "model/transforms/literals.h"
#include "runtime/languages/examples/terms.h"
#include "runtime/languages/m/standard.h"
#include "runtime/query/evaluator/evaluator.h"
#include "runtime/values/list.h"
#include "runtime/values/record.h"
#include "runtime/values/text/culture.h"

namespace millrace::examples {
namespace {

using m::Kind;
using m::Value;

m::Host hostFor(const Request& request, const std::stop_token& stop) {
    m::Host host = m::standaloneHost({}, stop);
    host.culture = &text::Culture::named(request.culture);
    return host;
}

QString typeOf(const std::vector<Value>& values, const QString& formula) {
    const Kind kind = termOf({}, 0, values).kind;
    static const QStringList whole{"Date.", "Time.Hour", "Time.Minute", "Text.Length", "Duration.Days"};
    const bool isWhole = kind == Kind::Number &&
                         std::ranges::any_of(whole, [&](const QString& start) { return formula.startsWith(start); });
    return isWhole ? "Int64.Type" : kind == Kind::Null ? "any" : syntax::spelling(kind);
}

/// The searches work on a few rows with code of their own. What they find is then evaluated as M, on all rows.
class Solver {
public:
    Solver(const Request& request, const std::stop_token& stop)
        : request_(request), evaluator_(syntax::parse("#shared"), hostFor(request, stop)),
          library_(evaluator_.evaluate()) {
        QStringList records;
        for (const QStringList& row : request.rows) {
            QStringList fields;
            for (qsizetype column = 0; column < row.size(); ++column) {
                fields << syntax::quoteFieldName(request.columns[column]) + " = " +
                              (row[column].isEmpty() ? "null" : row[column]);
            }
            records << '[' + fields.join(", ") + ']';
        }
        rows_ = evaluate('{' + records.join(", ") + '}').list().values();
    }

    std::vector<Candidate> run() {
        constexpr size_t mostCandidates = 5;
        constexpr int mostEvaluated = 40;
        constexpr double reach = 4; // In cost, from the best.
        std::vector<std::pair<double, Candidate>> fitting;
        int evaluated = 0;
        for (const Guess& guess : guesses()) {
            if (evaluated >= mostEvaluated || (!fitting.empty() && guess.cost > fitting.front().first + reach)) {
                break;
            }
            if (std::optional<Candidate> candidate = checked(guess.m)) {
                ++evaluated;
                const double failing =
                    double(std::ranges::count(candidate->results, std::optional<QString>())) / double(rows_.size());
                const double cost = guess.cost + (8 * failing);
                fitting.emplace(std::ranges::upper_bound(fitting, cost, {}, &std::pair<double, Candidate>::first), cost,
                                std::move(*candidate));
            }
        }
        std::vector<Candidate> candidates;
        for (auto& [cost, candidate] : fitting) {
            if (candidates.size() < mostCandidates && cost <= fitting.front().first + reach &&
                std::ranges::count(candidates, candidate.results, &Candidate::results) == 0) {
                candidates.push_back(std::move(candidate));
            }
        }
        return candidates;
    }

private:
    Value evaluate(const QString& text) { return evaluator_.evaluateText(text, library_); }

    Problem problem() {
        constexpr qsizetype mostOthers = 12;
        QList<int> order = request_.results.keys();
        const auto stride = std::max<int>(1, int(std::ssize(rows_) / mostOthers));
        for (int row = 0; row < std::ssize(rows_); row += stride) {
            if (!order.contains(row)) {
                order << row;
            }
        }
        Problem made{.wanted = request_.results.values()};
        for (const QString& typed : made.wanted) {
            made.values.push_back(evaluate(transforms::literalFor(typed, "any")));
        }
        for (const QString& name : request_.columns) {
            std::vector<Value> values;
            std::ranges::transform(order, std::back_inserter(values),
                                   [&](int row) { return rows_[row].record().field(name).get(); });
            made.columns.push_back(termOf('[' + syntax::quoteFieldName(name) + ']', 1, values));
        }
        return made;
    }

    std::vector<Guess> guesses() {
        const Problem given = problem();
        wanted_ = given.values;
        std::vector<Guess> all;
        guessValues(given, all);
        guessChoices(given, all);
        // A null is what a formula of texts gives for a null, so it says nothing of that formula.
        Problem texts = given;
        for (qsizetype row = given.examples(); row-- > 0;) {
            if (given.values[row].isNull()) {
                texts.wanted.removeAt(row);
                texts.values.erase(texts.values.begin() + row);
                std::ranges::for_each(texts.columns,
                                      [row](Term& column) { column.values.erase(column.values.begin() + row); });
            }
        }
        if (texts.examples() > 0) {
            guessTexts(texts, all);
        }
        std::ranges::stable_sort(all, {}, &Guess::cost);
        return all;
    }

    /// Empty unless it gives every typed result.
    std::optional<Candidate> checked(const QString& formula) {
        const Value function = evaluate("each " + formula);
        const auto resultFor = [&](const Value& row) {
            return m::Lazy::defer([&] { return function.function()(row); });
        };
        auto wanted = wanted_.begin();
        for (const auto [row, typed] : request_.results.asKeyValueRange()) {
            const m::Lazy result = resultFor(rows_[row]);
            if (result.error() || shown(result.get()) != (result.get().is(Kind::Text) ? typed : shown(*wanted))) {
                return std::nullopt;
            }
            ++wanted;
        }
        Candidate candidate{formula};
        std::vector<Value> values;
        for (const Value& row : rows_) {
            const m::Lazy result = resultFor(row);
            values.push_back(result.error() ? Value() : result.get());
            candidate.results.push_back(result.error() ? std::nullopt : std::optional(shown(result.get())));
        }
        candidate.type = typeOf(values, formula);
        return candidate;
    }

    const Request& request_;
    m::Evaluator evaluator_;
    Value library_;
    std::vector<Value> rows_;
    std::vector<Value> wanted_;
};

} // namespace

std::vector<Candidate> findFormulas(const Request& request, const std::stop_token& stop) {
    return request.results.isEmpty() ? std::vector<Candidate>() : Solver(request, stop).run();
}

} // namespace millrace::examples
