#include "runtime/load/kql/session.h"

#include "model/kql/parser.h"
#include "runtime/languages/kql/columns.h"
#include "runtime/languages/m/queries.h"
#include "runtime/languages/m/standard.h"
#include "runtime/load/history/history.h"
#include "runtime/load/kql/database.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/tables/rows.h"

#include <QElapsedTimer>
#include <QRegularExpression>

namespace millrace::kql {
namespace {

/// KQL has no row-wise form.
m::Host hostFor(const std::shared_ptr<Engine>& engine, const std::stop_token& stop) {
    m::Host host = m::standaloneHost(engine, stop);
    host.folding = m::Folding::Always;
    return host;
}

const Operator* renderOf(const Query& query) {
    const auto* last = query.block.result->as<Operator>();
    return last && last->name == "render" ? last : nullptr;
}

m::TableRef planOf(const Query& query, Database& database) {
    Compiler compiler(database);
    const Operator* render = renderOf(query);
    return compiler.tabular(render ? *render->input : *query.block.result, compiler.declare(query.block.lets, {}))
        .table;
}

/// The limit stays out of the statement, where it would turn a sort into a far slower search for the top rows.
std::vector<m::Row> rowsOf(const m::Table& table, m::Demand most) {
    std::vector<m::Row> rows;
    m::Row row;
    for (const m::RowCursor next = table.open(); std::ssize(rows) < most && next(row);) {
        rows.push_back(std::exchange(row, {}));
    }
    return rows;
}

bool changesSomething(const Query& query) {
    const Operator* first = query.block.result->as<Operator>();
    while (query.isCommand && first->input) {
        first = first->input->as<Operator>();
    }
    return query.isCommand && !first->name.startsWith(".show");
}

/// As opposed to an error that the query's own values cause, such as an overflow.
bool mayBeDamage(const engine::Error& error) {
    return !error.message().contains(
        QRegularExpression("^(Out of Range|Conversion|Invalid Input|Out of Memory) Error"));
}

} // namespace

Session::Session(const QString& database)
    : database_(requireKqlDatabase(database)), engine_(std::make_shared<Engine>()), reader_(engine_) {}

Answer Session::run(const QString& text, const std::stop_token& stop) {
    History history(QFileInfo(database_).absolutePath());
    return recorded(text, history, Clock::now(), stop);
}

void Session::run(const QString& script, const std::vector<Piece>& pieces, const std::stop_token& stop,
                  const std::function<void(Answer)>& take) {
    History history(QFileInfo(database_).absolutePath());
    const Clock::time_point askedAt = Clock::now();
    for (const Piece& piece : pieces) {
        try {
            take(recorded(piece.text, history, askedAt, stop));
        } catch (const Failure& failure) {
            const auto* error = dynamic_cast<const QueryError*>(&failure);
            throw Failure(failure.toString(), locate(script, piece.begin + (error ? error->at : 0)));
        }
    }
}

Answer Session::recorded(const QString& text, History& history, Clock::time_point askedAt,
                         const std::stop_token& stop) {
    constexpr qsizetype longestRecorded = 65'536;
    QueryRecord record{QFileInfo(database_).completeBaseName(), text.left(longestRecorded), presentMoment(), 0,
                       "Completed"};
    QElapsedTimer timer;
    timer.start();
    const std::scoped_lock lock(mutex_);
    m::Host host = hostFor(engine_, stop);
    const m::ContextScope scope(host);
    std::optional<Query> query;
    Answer result;
    std::exception_ptr failure;
    try {
        query = parse(text);
        result = m::failOnError([&] { return answer(*query, history, askedAt); });
    } catch (const std::exception& error) {
        failure = std::current_exception();
        record.state = stop.stop_requested() ? "Cancelled" : "Failed";
        record.failureReason = QString::fromUtf8(error.what());
    }
    result.duration = record.duration = timer.nsecsElapsed() / 100;
    record.rows = std::ssize(result.rows);
    // As in Kusto, a command is no query. Else `.show queries` would find itself.
    if (query ? !query->isCommand : !text.startsWith('.')) {
        history.addQuery(record);
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
    return result;
}

Answer Session::answer(const Query& query, History& history, Clock::time_point askedAt) {
    const Operator* render = renderOf(query);
    const bool draws = render && at(*query.block.result, [&] { return Chart::isAskedBy(*render); });
    const auto attempt = [&](bool usesCaches) {
        reader_.begin(usesCaches, askedAt);
        Database database(database_, reader_, history);
        const m::TableRef table = planOf(query, database);
        Answer result{table->names()->list()};
        std::ranges::transform(table->schema().columns, std::back_inserter(result.types), typeOf);
        result.rows = rowsOf(*table, query.truncates ? mostRows + 1 : m::allRows);
        result.scanned = reader_.counts();
        return result;
    };
    Answer result;
    try {
        result = attempt(true);
    } catch (const engine::Error& error) {
        if (!reader_.hasReadCache() || !mayBeDamage(error)) {
            throw;
        }
        // If the files themselves answer, the fault was the cache's.
        result = attempt(false);
        reader_.dropSuspects();
    }
    if (query.truncates && std::ssize(result.rows) > mostRows) {
        throw Failure("The result has more than 500,000 rows. Narrow it with where, summarize or take, or begin the "
                      "query with 'set notruncation;'.");
    }
    if (draws) {
        result.chart = at(*query.block.result, [&] { return Chart::of(*render, result.chartColumns()); });
    }
    return result;
}

QStringList Session::columnsOf(const QString& text, const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    m::Host host = hostFor(engine_, stop);
    const m::ContextScope scope(host);
    try {
        if (const Query query = parse(text); !changesSomething(query)) {
            History history(QFileInfo(database_).absolutePath());
            reader_.begin(true);
            Database database(database_, reader_, history);
            return planOf(query, database)->names()->list();
        }
    } catch (const Failure&) {
        return {};
    }
    return {};
}

QMap<QString, accelerate::Progress> Session::progress(const Shortcuts& shortcuts, const std::stop_token& stop) {
    const std::scoped_lock lock(mutex_);
    m::Host host = hostFor(engine_, stop);
    const m::ContextScope scope(host);
    QMap<QString, accelerate::Progress> all;
    for (const Shortcut& shortcut : shortcuts.all()) {
        all[shortcut.name] = reader_.progressOf(shortcuts, shortcut);
    }
    return all;
}

} // namespace millrace::kql
