#include "runtime/query/lookup/history.h"

#include "runtime/query/evaluator/code_cache.h"
#include "runtime/query/evaluator/collector.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/lookup/kept_list.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/values/context/context.h"
#include "runtime/values/context/speculation.h"
#include "runtime/values/list.h"

#include <map>

namespace millrace::lookup {

using plan::Scalar;
using plan::ScalarPtr;

namespace {

/// So many searches cost about as much as keeping the rows. The engine searches a file far quicker than we read it.
constexpr int searchesBeforeKeeping = 4;
constexpr int searchesBeforeKeepingFiles = 16;

constexpr std::int64_t firstRowsKept = 16'384;
constexpr std::int64_t mostRowsReadAhead = 1'000'000;
constexpr std::int64_t mostCellsKept = 200'000'000;

/// Reads more of a source each time that the searches have doubled, until it has what they need.
class Keeper {
public:
    struct Source {
        std::function<m::RowCursor(m::Demand)> open;
        int width = 1;
        bool isFinite = false;
        bool isServer = false;
    };

    bool has(std::int64_t needed) const { return kept_ && (kept_->rows().isWhole || kept_->size() >= needed); }
    const Selection& rows() const { return *kept_; }

    /// Counts a search that needs so many rows, and says whether they are there.
    bool provide(const Source& source, std::int64_t needed, int patience) {
        ++searches_;
        if (!has(needed) && searches_ >= std::max<std::int64_t>(patience, nextTry_)) {
            const bool readsAll = source.isFinite && (needed == m::allRows || kept_);
            const std::int64_t most = readsAll ? mostCellsKept / std::max(source.width, 1) : limit(source, needed);
            if (most > tried_) {
                read(source, most, !source.isFinite || needed != m::allRows);
            }
            nextTry_ = has(needed) ? 0 : 2 * searches_;
        }
        return has(needed);
    }

    /// If `quietly`, it gives up where reading on would make a request or the like, which M might never have.
    void read(const Source& source, std::int64_t most, bool quietly) {
        try {
            std::optional<m::QuietSpeculation> ahead;
            if (quietly) {
                ahead.emplace();
            }
            const m::Speculation early;
            const m::Demand demand = most < mostRowsReadAhead || source.isServer ? most : m::allRows;
            const m::RowCursor next = [&, cursor = m::RowCursor()](m::Row& row) mutable {
                if (!cursor) {
                    cursor = source.open(demand);
                }
                return cursor(row);
            };
            kept_ = Selection::all(KeptRows::read(next, source.width, most));
            tried_ = most;
        } catch (const m::Speculation::TooEarly&) { // It is tried again later.
        }
    }

private:
    std::int64_t limit(const Source& source, std::int64_t needed) const {
        constexpr std::int64_t serverRowsForAQuery = 500;
        const std::int64_t ahead =
            source.isServer ? serverRowsForAQuery * searches_ : std::max(firstRowsKept, 8 * tried_);
        return std::max(std::min(ahead, mostRowsReadAhead), needed < mostCellsKept / 8 ? 2 * needed : 0);
    }

    std::optional<Selection> kept_;
    std::int64_t searches_ = 0;
    std::int64_t nextTry_ = 0;
    std::int64_t tried_ = 0;
};

/// The conditions that one place in the M has searched by. Its cells from `width` on are the constants that differ.
struct Pattern {
    bool matches(const Scalar& own, const Scalar& actual, m::Row& given) const {
        const auto* read = own.as<Scalar::Cell>();
        if (read != nullptr && read->column >= width) {
            given.push_back(actual.as<Scalar::Constant>() ? actual.as<Scalar::Constant>()->value : m::Lazy());
            return actual.as<Scalar::Constant>() != nullptr;
        }
        const auto same = [&](const ScalarPtr& first, const ScalarPtr& second) {
            return matches(*first, *second, given);
        };
        return isSameOperation(own, actual) && std::ranges::equal(own.operands, actual.operands, same);
    }

    /// Null if the two differ in more than constants.
    ScalarPtr widened(const ScalarPtr& own, const Scalar& actual, int& given) const {
        const auto* read = own->as<Scalar::Cell>();
        const bool isSame = isSameOperation(*own, actual);
        if (actual.as<Scalar::Constant>() && !isSame &&
            (own->as<Scalar::Constant>() || (read && read->column >= width))) {
            return plan::cell(width + given++);
        }
        if (!isSame || own->operands.empty()) {
            return isSame ? own : nullptr;
        }
        std::vector<ScalarPtr> operands;
        for (size_t i = 0; i < own->operands.size(); ++i) {
            if (!operands.emplace_back(widened(own->operands[i], *actual.operands[i], given))) {
                return nullptr;
            }
        }
        const m::SiteScope site(own->site);
        return makeScalar(own->node, std::move(operands));
    }

    ScalarPtr condition;
    int width = 0;
    std::shared_ptr<const Search> search;
};

class ListHistory final : public m::SearchHistory {
public:
    Keeper keeper;
    std::atomic<bool> isWhole = false; ///< Then nothing here changes any more.
    m::Value list;
};

ListHistory& historyOf(const m::List& list) {
    if (list.history.load() == nullptr) {
        list.history = new ListHistory;
    }
    return static_cast<ListHistory&>(*list.history);
}

Keeper::Source sourceOf(const m::List& list) {
    const auto open = [&list](m::Demand demand) -> m::RowCursor {
        if (const m::Table* column = list.column()) {
            return column->open(demand);
        }
        return [next = list.open()](m::Row& row) {
            row.resize(1);
            return next(row[0]);
        };
    };
    // A range costs no memory as it is, however long.
    constexpr std::int64_t longest = 20'000'000;
    return {open, 1, list.isFinite() && (!list.isIndexed() || list.count() <= longest),
            list.column() != nullptr && list.column()->node().readsServer};
}

int patienceFor(const plan::Node& node) {
    constexpr qint64 largeBytes = qint64(1) << 20;
    return node.bulkBytes >= largeBytes || node.readsServer ? searchesBeforeKeepingFiles : searchesBeforeKeeping;
}

} // namespace

class TableHistory final : public m::ValueCache {
public:
    struct Place {
        int searches = 0;
        std::vector<Pattern> patterns;
    };

    /// A condition may read the table that it searches.
    void clear() override { places.clear(); }

    std::map<std::pair<const void*, int>, Place> places;
    Keeper keeper;
    std::map<std::vector<int>, Search> keys;
    std::map<std::tuple<const void*, const void*, RowId, RowId>, m::TableRef> tables;
    bool isShared = false;
};

namespace {

TableHistory& historyOf(const plan::Node& node) {
    if (!node.history) {
        node.history.reset(new TableHistory);
        if (const m::CodeCache* code = m::host().code) {
            code->collector().watch(node.history);
        }
    }
    return *node.history;
}

Keeper::Source sourceOf(const m::Table& table) {
    return {[&table](m::Demand demand) { return table.open(demand); }, table.width(), !table.node().isUnbounded,
            table.node().readsServer};
}

/// That of the M which is being evaluated. Null for a table that there is no point in keeping.
TableHistory::Place* placeFor(const m::Table& table) {
    const plan::Node& node = table.node();
    const auto* stored = node.as<plan::Rows>();
    const auto* generated = node.as<plan::Generated>();
    if (!m::reusesWork() || node.isOfGroup || (stored && stored->rows.size() <= fewRows) ||
        (generated && (generated->select || (generated->kept && generated->kept->size() <= fewRows)))) {
        return nullptr;
    }
    TableHistory::Place& place = historyOf(node).places[{m::currentSite.document, m::currentSite.offset}];
    ++place.searches;
    return &place;
}

const Selection* provide(const m::Table& table, const TableHistory::Place* place, std::int64_t needed) {
    if (place == nullptr || place->searches < patienceFor(table.node())) {
        return nullptr;
    }
    Keeper& keeper = table.node().history->keeper;
    if (!keeper.has(needed) && !keeper.provide(sourceOf(table), needed, 0)) {
        return nullptr;
    }
    m::noteRead(table.node().reads);
    return &keeper.rows();
}

Pattern* patternFor(TableHistory::Place& place, const ScalarPtr& condition, int width, m::Row& given) {
    constexpr size_t mostPatterns = 8;
    for (Pattern& pattern : place.patterns) {
        given.clear();
        if (pattern.matches(*pattern.condition, *condition, given)) {
            return &pattern;
        }
        int count = 0;
        if (ScalarPtr wider = pattern.widened(pattern.condition, *condition, count)) {
            pattern = {std::move(wider), width};
            given.clear();
            return pattern.matches(*pattern.condition, *condition, given) ? &pattern : nullptr;
        }
    }
    if (place.patterns.size() < mostPatterns) {
        place.patterns.push_back({condition, width});
    }
    return nullptr;
}

} // namespace

std::optional<Selection> rowsWhere(const m::Table& table, const ScalarPtr& condition) {
    TableHistory::Place* place = placeFor(table);
    m::Row given;
    // Most tables are searched once, and a pattern could keep such a table until the evaluation ends.
    const bool repeats = place != nullptr && place->searches > 1;
    Pattern* pattern = repeats ? patternFor(*place, condition, table.width(), given) : nullptr;
    if (pattern == nullptr) {
        return std::nullopt;
    }
    // Reading the rows runs M, which may search from this place too.
    const ScalarPtr own = pattern->condition;
    std::shared_ptr<const Search> search = pattern->search;
    const Selection* all = provide(table, place, m::allRows);
    if (all == nullptr) {
        return std::nullopt;
    }
    if (!search) {
        search = std::make_shared<const Search>(own, all->sequence->sharedRows());
        if (const auto same = std::ranges::find(place->patterns, own, &Pattern::condition);
            same != place->patterns.end()) {
            same->search = search;
        }
    }
    return search->find(given);
}

std::optional<Selection> rowsWithKey(const m::Table& table, const std::vector<int>& columns,
                                     std::span<const m::Lazy> key) {
    const Selection* all = columns.empty() ? nullptr : provide(table, placeFor(table), m::allRows);
    if (all == nullptr) {
        return std::nullopt;
    }
    std::map<std::vector<int>, Search>& keys = table.node().history->keys;
    auto search = keys.find(columns);
    if (search == keys.end()) {
        search =
            keys.try_emplace(columns, Search::matchingKey(columns, table.width()), all->sequence->sharedRows()).first;
    }
    return search->second.find(key);
}

std::optional<Selection> rowsAt(const m::Table& table, std::int64_t skip, m::Demand take) {
    const Selection* all = provide(table, placeFor(table), take > m::allRows - skip ? m::allRows : skip + take);
    return all != nullptr ? std::optional(all->slice(skip, take)) : std::nullopt;
}

m::TableRef sameTableFor(const m::Table& source, const Selection& rows, const std::function<m::TableRef()>& make) {
    constexpr size_t mostTables = 16'384;
    // A sequence that only these rows have cannot come again.
    if (rows.size() <= fewRows || rows.sequence.use_count() == 1) {
        return make();
    }
    auto& tables = historyOf(source.node()).tables;
    const std::tuple key(source.names().get(), rows.sequence.get(), rows.first, rows.last);
    if (const auto known = tables.find(key); known != tables.end()) {
        return known->second;
    }
    return tables.size() < mostTables ? tables[key] = make() : make();
}

void share(const m::Table& table) {
    TableHistory& history = historyOf(table.node());
    if (!history.keeper.has(m::allRows)) {
        const bool isUnbounded = table.node().isUnbounded;
        history.keeper.read(sourceOf(table),
                            isUnbounded ? mostRowsReadAhead : mostCellsKept / std::max(table.width(), 1), isUnbounded);
    }
    history.isShared = history.keeper.has(m::allRows);
}

const Selection* sharedRows(const m::Table& table) {
    const TableHistory* history = table.node().history.get();
    return history != nullptr && history->isShared ? &history->keeper.rows() : nullptr;
}

std::optional<m::Value> searchedList(const m::Value& list, std::int64_t needed) {
    const m::List& items = list.list();
    const auto* known = static_cast<const ListHistory*>(items.history.load(std::memory_order_acquire));
    if (known != nullptr && known->isWhole.load(std::memory_order_acquire)) {
        return known->list;
    }
    if ((!m::reusesWork() && known == nullptr) || (items.isIndexed() && items.count() <= fewRows) || isKeptList(list)) {
        return std::nullopt;
    }
    m::needEvaluator();
    ListHistory& history = historyOf(items);
    const int patience = items.column() != nullptr ? patienceFor(items.column()->node()) : searchesBeforeKeeping;
    if (!history.isWhole && !history.keeper.provide(sourceOf(items), needed, patience)) {
        return std::nullopt;
    }
    const m::Value kept = history.isWhole ? history.list : listOf(history.keeper.rows(), 0);
    if (!history.isWhole && history.keeper.has(m::allRows)) {
        history.list = kept;
        history.isWhole = true;
    }
    return kept;
}

std::optional<m::Value> derivedFromSearched(const m::Value& list, const m::Value& key,
                                            const std::function<m::Value(const m::Value&)>& make) {
    const std::optional<m::Value> kept = !m::reusesWork() ? std::nullopt : isKeptList(list) ? list : searchedList(list);
    return kept ? derivedFrom(*kept, key, make) : std::nullopt;
}

void expectSearches(const m::List& list) {
    historyOf(list);
}

Selection keepList(const m::Value& list) {
    Keeper& keeper = historyOf(list.list()).keeper;
    if (!keeper.has(m::allRows)) {
        keeper.read(sourceOf(list.list()), noRow, false);
    }
    if (!keeper.has(m::allRows)) {
        throw m::expressionError("A cyclic reference was encountered during evaluation.");
    }
    return keeper.rows();
}

} // namespace millrace::lookup
