/// Joins pieces and texts into the wanted results, as the cheapest paths from their starts to their ends.

#include "model/m/printer.h"
#include "runtime/languages/examples/pieces.h"
#include "runtime/values/context/context.h"

#include <map>

namespace millrace::examples {
namespace {

constexpr size_t keptPaths = 8;
constexpr double joiningCost = 1.5;

/// How far into each wanted result a path has come.
using Position = std::vector<qsizetype>;

struct Path {
    QStringList parts; ///< M.
    double cost = 0;
    bool takesFromRow = false;
};

class TextSearch {
public:
    explicit TextSearch(const Problem& problem) : problem_(problem), pieces_(piecesFor(problem)) {
        std::ranges::stable_sort(pieces_, {}, &Piece::cost);
        for (const QString& wanted : problem.wanted) {
            end_.push_back(wanted.size());
        }
    }

    // Every step moves on in some result and back in none, so the positions are reached in their order.
    std::vector<Path> run() {
        constexpr int mostPositions = 3000;
        paths_[Position(end_.size())] = {{}};
        int visited = 0;
        for (auto at = paths_.begin(); at != paths_.end() && visited++ < mostPositions; ++at) {
            m::checkCancelled();
            addPieces(at->first, at->second);
            addTexts(at->first, at->second);
        }
        return paths_[end_];
    }

private:
    void extend(const std::vector<Path>& from, const Position& to, const QString& m, double cost, bool isText) {
        std::vector<Path>& best = paths_[to];
        for (const Path& path : from) {
            const double total = path.cost + cost + (path.parts.isEmpty() ? 0 : joiningCost);
            const bool followsText = isText && !path.parts.isEmpty() && path.parts.last().startsWith('"');
            if (!followsText && (best.size() < keptPaths || total < best.back().cost)) {
                best.insert(std::ranges::upper_bound(best, total, {}, &Path::cost),
                            {path.parts + QStringList(m), total, path.takesFromRow || !isText});
                best.resize(std::min(best.size(), keptPaths));
            }
        }
    }

    /// Whether a position is inside a word or a number of the first result, where a user seldom joins two things.
    bool splitsWord(const Position& at) const {
        const QString& text = problem_.wanted[0];
        const qsizetype next = at[0];
        return next > 0 && next < text.size() &&
               ((text[next - 1].isLetter() && text[next].isLower()) ||
                (text[next - 1].isDigit() && text[next].isDigit()));
    }

    void addPieces(const Position& from, const std::vector<Path>& paths) {
        for (const Piece& piece : pieces_) {
            Position to = from;
            size_t row = 0;
            for (;
                 row < to.size() &&
                 QStringView(problem_.wanted[qsizetype(row)]).sliced(from[row]).startsWith(piece.texts[qsizetype(row)]);
                 ++row) {
                to[row] += piece.texts[qsizetype(row)].size();
            }
            if (row == to.size()) {
                extend(paths, to, piece.m, piece.cost + (splitsWord(to) ? 3 : 0), false);
            }
        }
    }

    /// A word costs more if the row has it, since it was then probably taken from there.
    double costOfText(const QString& text) const {
        double cost = 0.5;
        for (qsizetype at = 0, end = 0; at < text.size(); at = std::max(end, at + 1)) {
            end = std::find_if(text.begin() + at, text.end(), [](QChar unit) { return !unit.isLetterOrNumber(); }) -
                  text.begin();
            const QString word = text.sliced(at, end - at);
            const auto hasIt = [&](const QString& cell) {
                return word.size() > 1 ? cell.contains(word, Qt::CaseInsensitive)
                                       : cell.startsWith(word) || cell.contains(' ' + word);
            };
            const bool isInRow = !word.isEmpty() && std::ranges::any_of(problem_.columns, [&](const Term& column) {
                return hasIt(shown(column.values[0]));
            });
            cost += word.isEmpty() ? 0.2 : (isInRow ? 12 : word[0].isDigit() ? 6 : 2) + (0.3 * double(word.size()));
        }
        return cost;
    }

    void addTexts(const Position& from, const std::vector<Path>& paths) {
        constexpr qsizetype longest = 60;
        const auto isShared = [&](qsizetype offset) {
            for (size_t row = 0; row < from.size(); ++row) {
                if (from[row] + offset >= end_[row] ||
                    problem_.wanted[qsizetype(row)][from[row] + offset] != problem_.wanted[0][from[0] + offset]) {
                    return false;
                }
            }
            return true;
        };
        Position to = from;
        for (qsizetype length = 1; length <= longest && isShared(length - 1); ++length) {
            std::ranges::for_each(to, [](qsizetype& offset) { ++offset; });
            const QString text = problem_.wanted[0].sliced(from[0], length);
            if (!textCosts_.contains(text)) {
                textCosts_.insert(text, costOfText(text));
            }
            extend(paths, to, syntax::quoteText(text), textCosts_[text] + (splitsWord(to) ? 3 : 0), true);
        }
    }

    const Problem& problem_;
    std::vector<Piece> pieces_;
    Position end_;
    std::map<Position, std::vector<Path>> paths_;
    QHash<QString, double> textCosts_;
};

} // namespace

void guessTexts(const Problem& problem, std::vector<Guess>& guesses) {
    constexpr double constantCost = 12;
    const auto allAre = [&](m::Kind kind) {
        return std::ranges::all_of(problem.values, [kind](const m::Value& value) { return value.is(kind); });
    };
    for (const Path& path : TextSearch(problem).run()) {
        const QString m = path.parts.join(" & ");
        // What was typed as a number or a date is likelier to be computed, and a date is converted.
        const double cost = path.cost + (path.takesFromRow ? 0 : constantCost) + (allAre(m::Kind::Text) ? 0 : 3);
        if (!m.isEmpty()) {
            guesses.push_back({allAre(m::Kind::Date) ? "Date.From(" + m + ')' : m, cost});
        }
    }
}

} // namespace millrace::examples
