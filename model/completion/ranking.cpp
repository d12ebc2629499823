#include "model/completion/ranking.h"

namespace millrace::completion {
namespace {

using Kind = Suggestion::Kind;

constexpr std::size_t mostSuggested = 200;

/// Whether a word of the name, after `from`, begins as `typed` does. A capital starts a word.
bool hasWord(const QString& name, qsizetype from, QStringView typed) {
    for (qsizetype at = from; at < name.size(); ++at) {
        if (name[at].isUpper() && QStringView(name).sliced(at).startsWith(typed, Qt::CaseInsensitive)) {
            return true;
        }
    }
    return false;
}

/// Lower is better. Empty if the name does not fit at all.
std::optional<int> fit(const QString& name, const QString& typed) {
    if (name.startsWith(typed, Qt::CaseInsensitive)) {
        return name == typed ? 0 : name.startsWith(typed) ? 1 : 2;
    }
    const qsizetype at = name.indexOf(typed, 0, Qt::CaseInsensitive);
    if (at > 0 && !name[at - 1].isLetterOrNumber() && typed.size() > 1) {
        return 3;
    }
    if (QString(name).remove('.').startsWith(typed, Qt::CaseInsensitive)) {
        return 4;
    }
    // "Table.Rows" finds Table.SelectRows.
    const qsizetype dot = typed.indexOf('.');
    const bool inFamily = dot > 0 && name.startsWith(typed.first(dot + 1), Qt::CaseInsensitive) &&
                          hasWord(name, dot, typed.sliced(dot + 1));
    return inFamily || (at > 0 && typed.size() > 2) ? std::optional(5) : std::nullopt;
}

} // namespace

void Ranking::add(Kind kind, const QString& name, const std::function<QString(const QString&)>& spell,
                  const Help& help) {
    if (const std::optional<int> rank = fit(name, typed_); rank && !taken_.contains(name)) {
        taken_.insert(name);
        ranked_.push_back({*rank, {kind, name, spell(name), help}});
    }
}

Suggestions Ranking::finish(syntax::Span replaced, Suggestions::Confidence confidence) {
    std::ranges::stable_sort(ranked_, [](const Ranked& left, const Ranked& right) {
        const Kind kind = left.item.kind;
        if (left.rank != right.rank || kind != right.item.kind) {
            return std::pair(left.rank, kind) < std::pair(right.rank, right.item.kind);
        }
        return kind >= Kind::Keyword && left.item.name < right.item.name; // The user's own stay in their order.
    });
    ranked_.resize(std::min(ranked_.size(), mostSuggested));
    Suggestions found{.replaced = replaced, .confidence = confidence};
    std::ranges::transform(ranked_, std::back_inserter(found.items), &Ranked::item);
    return found;
}

} // namespace millrace::completion
