#include "runtime/database/postgres/reading.h"

#include "runtime/database/postgres/selection.h"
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

    void start(Connection& connection) const {
        if (selection.needsStoredOrder || (ordered && selection.inStoredOrder)) {
            connection.run(
                "SET enable_indexscan = off; SET enable_indexonlyscan = off; SET max_parallel_workers_per_gather = 0");
        }
        isNative() ? connection.start(selection.relation->native) : connection.startCopy(sql());
    }

    /// A native query gives all of its columns, whichever are wanted.
    std::string_view textIn(const Texts& row, size_t position) const {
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
    return [request = Request(table, demand), site = table.node().site, connection = std::shared_ptr<Connection>(),
            texts = Texts(), count = Demand(0)](plan::Row& row) mutable {
        const m::SiteScope scope(site);
        m::checkCancelled();
        if (count == 0) {
            request.announce();
            connection = std::make_shared<Connection>(request.login());
            request.start(*connection);
        }
        const bool more = connection && connection->next(texts);
        row.clear();
        for (size_t i = 0; more && i < request.columns.size(); ++i) {
            const std::string_view text = request.textIn(texts, i);
            row.push_back(cellOf([&] { return valueOf(text, request.selection.columns[i].type); }));
        }
        if (++count == request.demand || !more) {
            connection.reset(); // The cursor may live on, and others wait for the connection.
        }
        return more;
    };
}

std::optional<std::int64_t> countOnServer(const m::Table& table) {
    const Selection rows = Selection::of(table, false).value();
    if (rows.from.isEmpty() || rows.needsStoredOrder) {
        return std::nullopt;
    }
    return Connection(rows.relation->login).run(rows.sql({"count(*)"}, false)).at(0).at(0).toLongLong();
}

struct ServerFeed::Shared {
    plan::TableRef table;
    Demand demand;
    Selection selection;
    m::Host& host = m::host();
    connections::Access::Place place;

    // For reading in ranges. The first connection's transaction keeps the snapshot that the others share.
    std::mutex mutex;
    std::shared_ptr<Connection> first;
    QString snapshot;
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
                write(outputs_[i], request_.textIn(texts_, i), vectors, rows);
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
        while (!ended_ && !(connection_ && connection_->next(texts_))) {
            ended_ = !(shared_->rangePages > 0 ? startRange() : startWhole());
        }
        if (ended_) {
            connection_.reset();
        }
        return !ended_;
    }

    bool startWhole() {
        if (connection_) {
            return false;
        }
        request_.announce();
        connection_ = std::make_shared<Connection>(request_.login(), shared_->place);
        request_.start(*connection_);
        return true;
    }

    /// A thread that finds the connection limit reached leaves the ranges to the others.
    bool joinSnapshot() {
        const QString begin = "BEGIN ISOLATION LEVEL REPEATABLE READ; ";
        std::unique_lock lock(shared_->mutex);
        if (!shared_->first) {
            request_.announce();
            connection_ = std::make_shared<Connection>(request_.login(), shared_->place);
            shared_->snapshot = connection_->run(begin + "SELECT quote_literal(pg_export_snapshot())").at(0).at(0);
            shared_->first = connection_;
            return true;
        }
        lock.unlock();
        if (connections::Access::Place place = connections::access().takeIfFree(request_.login().source)) {
            connection_ = std::make_shared<Connection>(request_.login(), std::move(place));
            connection_->run(begin + "SET TRANSACTION SNAPSHOT " + shared_->snapshot);
        }
        return connection_ != nullptr;
    }

    bool startRange() {
        constexpr int ordinalBits = 40;
        if (!connection_ && !joinSnapshot()) {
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
        part.start(*connection_);
        nextOrdinal_ = range << ordinalBits;
        return true;
    }

    std::shared_ptr<Shared> shared_;
    Request request_;
    int ordinal_;
    std::vector<Output> outputs_;
    std::shared_ptr<Connection> connection_;
    Texts texts_;
    qint64 nextOrdinal_ = 0;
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
    shared_->place = connections::access().takeForReading(shared_->selection.relation->login.source);
}

engine::Feed::Reader ServerFeed::open(const std::vector<int>& wanted) {
    const m::HostScope host(shared_->host);
    return [scan = std::make_shared<Scan>(shared_, wanted)](std::span<engine::Vector> vectors) {
        return scan->read(vectors);
    };
}

} // namespace millrace::database::postgres
