#include "runtime/database/postgres/reading.h"

#include "runtime/database/postgres/selection.h"
#include "runtime/database/postgres/session.h"
#include "runtime/m/observer.h"
#include "runtime/plan/nodes.h"
#include "runtime/plan/sql/cells.h"
#include "runtime/platform/threads.h"

#include <numeric>
#include <set>

namespace millrace::database::postgres {
namespace {

using plan::allRows;
using plan::Demand;
using plan::Storage;

/// Some columns of a selection.
struct Request {
    Request(const m::Table& table, std::vector<int> wanted, bool inOrder, Demand most)
        : selection(Selection::of(table, inOrder || most != allRows).value()), columns(std::move(wanted)),
          ordered(inOrder || most != allRows), demand(most) {}

    Request(const m::Table& table, Demand most) : Request(table, std::vector<int>(table.width()), true, most) {
        std::iota(columns.begin(), columns.end(), 0);
    }

    bool isNative() const { return selection.from.isEmpty(); }
    const Login& login() const { return selection.relation->login; }

    QString sql() const {
        if (isNative()) {
            return selection.relation->native.sql;
        }
        QStringList items;
        std::ranges::transform(columns, std::back_inserter(items),
                               [&](int column) { return selection.columns[column].sql; });
        return selection.sql(items, ordered) + (demand == allRows ? "" : " LIMIT " + QString::number(demand));
    }

    QString explained() const { return "-- On " + login().source.name + '\n' + sql(); }

    void announce() const {
        if (m::Observer* observer = m::host().observer) {
            observer->runsStatement(explained(), false);
        }
    }

    Command command() const {
        return {login(), isNative() ? selection.relation->native : NativeQuery{sql()}, selection.relation->from,
                selection.needsStoredOrder || (ordered && selection.inStoredOrder)};
    }

    /// A native query gives all of its columns, whichever are wanted.
    std::string_view textIn(const std::vector<std::string_view>& row, size_t position) const {
        if (row.size() != std::max<size_t>(isNative() ? selection.columns.size() : columns.size(), 1)) {
            throw databaseError(login().source, "Its columns changed while it was being read. Refresh again.");
        }
        return row[isNative() ? columns[position] : position];
    }

    Selection selection;
    std::vector<int> columns;
    bool ordered;
    Demand demand;
};

/// The rows of one statement.
class Reading {
public:
    explicit Reading(const Command& command, const std::shared_ptr<Session::Channel>& joined = {})
        : rows_(Session::of(command.login)->read(command, joined)) {}

    bool next() { return rows_->next(position_, row_); }

    /// They last until `next` is called again.
    const std::vector<std::string_view>& cells() const { return row_.cells; }

private:
    std::shared_ptr<BufferedRows> rows_;
    BufferedRows::Position position_;
    RawRow row_;
};

m::Value valueOf(std::string_view text, Type type) {
    return text.data() == nullptr || type.form == Type::Form::Null ? m::Value() : fromSqlText(text, type);
}

} // namespace

bool runsOnServer(const m::Table& table) {
    return table.node().readsServer && m::host().folding != m::Folding::Never && Selection::of(table, false);
}

QString serverSql(const m::Table& table) {
    return Request(table, allRows).explained();
}

plan::RowCursor openOnServer(const m::Table& table, Demand demand) {
    return [request = Request(table, demand), site = table.node().site, reading = std::shared_ptr<Reading>(),
            count = Demand(0)](plan::Row& row) mutable {
        const m::SiteScope scope(site);
        m::checkCancelled();
        if (count == 0) {
            request.announce();
            reading = std::make_shared<Reading>(request.command());
        }
        const bool more = reading && reading->next();
        row.clear();
        for (size_t i = 0; more && i < request.columns.size(); ++i) {
            const std::string_view text = request.textIn(reading->cells(), i);
            row.push_back(cellOf([&] { return valueOf(text, request.selection.columns[i].type); }));
        }
        if (++count == request.demand && more && !request.isNative()) {
            reading->next(); // Its end is checked.
        }
        if (count == request.demand || !more) {
            reading.reset(); // The cursor may live on, and others need the connection.
        }
        return more;
    };
}

std::optional<std::int64_t> countOnServer(const m::Table& table) {
    const Selection rows = Selection::of(table, false).value();
    if (rows.from.isEmpty() || rows.needsStoredOrder) {
        return std::nullopt;
    }
    Reading reading({rows.relation->login, {rows.sql({"count(*)"}, false)}, rows.relation->from});
    std::int64_t count = 0;
    while (reading.next()) {
        count = fromSqlText(reading.cells().at(0), {Type::Form::Integer}).integer();
    }
    return count;
}

struct ServerFeed::Shared {
    plan::TableRef table;
    Demand demand;
    Selection selection;
    m::Host& host = m::host();

    // For reading in ranges.
    std::atomic<bool> started = false;
    qint64 rangePages = 0;
    std::atomic<qint64> nextRange = 0;
};

/// What one thread reads.
class ServerFeed::Scan {
public:
    Scan(std::shared_ptr<Shared> shared, const std::vector<int>& wanted)
        : shared_(std::move(shared)),
          request_(*shared_->table, columnsIn(wanted), std::ranges::count(wanted, 0) > 0, shared_->demand),
          ordinal_(placeIn(wanted, 0)) {
        for (const int column : request_.columns) {
            outputs_.push_back({request_.selection.columns[column].type, placeIn(wanted, (2 * column) + 1),
                                placeIn(wanted, (2 * column) + 2)});
        }
    }

    size_t read(std::span<engine::Vector> vectors) {
        const m::HostScope host(shared_->host);
        const m::SiteScope site(shared_->table->node().site);
        for (const Output& output : outputs_) {
            if (output.errors >= 0) {
                vectors[output.errors].setAllNull();
            }
        }
        size_t rows = 0;
        for (; rows < engine::batchSize && nextRow(); ++rows) {
            for (size_t i = 0; i < outputs_.size(); ++i) {
                write(outputs_[i], request_.textIn(reading_->cells(), i), vectors, rows);
            }
            if (ordinal_ >= 0) {
                vectors[ordinal_].set(rows, nextOrdinal_++);
            }
        }
        return rows;
    }

private:
    struct Output {
        Type type;
        int values;
        int errors;
    };

    static int placeIn(const std::vector<int>& wanted, int column) {
        const auto found = std::ranges::find(wanted, column);
        return found == wanted.end() ? -1 : int(found - wanted.begin());
    }

    static std::vector<int> columnsIn(const std::vector<int>& wanted) {
        std::set<int> columns;
        for (const int column : wanted) {
            if (column > 0) {
                columns.insert((column - 1) / 2);
            }
        }
        return {columns.begin(), columns.end()};
    }

    static void write(const Output& output, std::string_view text, std::span<engine::Vector> vectors, size_t row) {
        static plan::Bridge unused; // No value is nested.
        if (output.values >= 0 && output.type.form == Type::Form::Text && text.data() != nullptr) {
            return vectors[output.values].copyBytes(row, text);
        }
        m::Value value;
        try {
            value = valueOf(text, output.type);
        } catch (const m::Error& error) {
            if (!output.type.mayFail()) {
                throw;
            }
            if (output.errors >= 0) {
                plan::writeError(vectors[output.errors], row, error);
            }
        }
        if (output.values >= 0) {
            plan::writeValue(vectors[output.values], row, output.type.proven(), value, unused);
        }
    }

    bool nextRow() {
        ended_ = ended_ || (request_.isNative() && given_++ == request_.demand); // No LIMIT can be put around it.
        while (!ended_ && !(reading_ && reading_->next())) {
            ended_ = !(shared_->rangePages > 0 ? startRange() : startWhole());
        }
        if (ended_) {
            reading_.reset();
            joined_.reset();
        }
        return !ended_;
    }

    bool startWhole() {
        if (reading_) {
            return false;
        }
        request_.announce();
        reading_.emplace(request_.command());
        return true;
    }

    /// The first thread reads on the query's own connection. Another that gets none leaves the ranges to the rest.
    bool join() {
        if (!shared_->started.exchange(true)) {
            request_.announce();
            return true;
        }
        joined_ = Session::of(request_.login())->join(request_.command());
        return joined_ != nullptr;
    }

    bool startRange() {
        constexpr int ordinalBits = 40;
        if (!reading_ && !join()) {
            return false;
        }
        const qint64 range = shared_->nextRange++;
        const qint64 from = range * shared_->rangePages;
        const qint64 pages = request_.selection.relation->pages;
        if (from > pages) {
            return false;
        }
        // The last range is open, since the table may have grown.
        Request part = request_;
        const QString bound = part.selection.address + " %1 '(%2,0)'::tid";
        part.selection.conditions << bound.arg(">=").arg(from);
        if (from + shared_->rangePages <= pages) {
            part.selection.conditions << bound.arg("<").arg(from + shared_->rangePages);
        }
        reading_.emplace(part.command(), joined_);
        nextOrdinal_ = range << ordinalBits;
        return true;
    }

    std::shared_ptr<Shared> shared_;
    Request request_;
    int ordinal_;
    std::vector<Output> outputs_;
    std::shared_ptr<Session::Channel> joined_;
    std::optional<Reading> reading_;
    qint64 nextOrdinal_ = 0;
    Demand given_ = 0;
    bool ended_ = false;
};

ServerFeed::ServerFeed(plan::TableRef table, Demand demand, const std::function<QString()>& newName)
    : shared_(new Shared{table, demand, Selection::of(*table, true).value()}) {
    constexpr qint64 rangesPerCore = 16;
    const Selection& rows = shared_->selection;
    columns = {{newName(), Storage::Integer}};
    for (const plan::Column& column : table->schema().columns) {
        columns.push_back({newName(), column.proven});
        columns.push_back({newName(), Storage::Binary});
    }
    expectedRows = std::max<qint64>(rows.relation->rows, 1000);
    parallel = m::host().readsInRanges && rows.inStoredOrder && !rows.address.isEmpty() && demand == allRows;
    shared_->rangePages = parallel ? (rows.relation->pages / (rangesPerCore * platform::coreCount())) + 1 : 0;
}

bool ServerFeed::mayFail(int column) const {
    return shared_->selection.columns[column].type.mayFail();
}

QString ServerFeed::sql() const {
    return serverSql(*shared_->table);
}

void ServerFeed::reserve() {
    const m::SiteScope site(shared_->table->node().site);
    const Command command = Request(*shared_->table, shared_->demand).command();
    Session::of(command.login)->prepare(command);
}

engine::Feed::Reader ServerFeed::open(const std::vector<int>& wanted) {
    const m::HostScope host(shared_->host);
    return [scan = std::make_shared<Scan>(shared_, wanted)](std::span<engine::Vector> vectors) {
        return scan->read(vectors);
    };
}

} // namespace millrace::database::postgres
