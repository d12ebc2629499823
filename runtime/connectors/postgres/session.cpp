#include "runtime/connectors/postgres/session.h"

namespace millrace::database::postgres {
namespace {

const QString readsOneSnapshot = "ISOLATION LEVEL REPEATABLE READ READ ONLY";

// Partitions can leave the first connection idle for as long as one of them takes.
const QString staysOpen = "SET LOCAL idle_in_transaction_session_timeout = 0; ";

/// TRUNCATE, and whatever else makes a table anew, leaves it empty for an older snapshot. Such a table has another file
/// than the snapshot's catalog says. A new partition is rightly empty.
QString rewrittenSql(const Connection& connection) {
    constexpr int firstWithRoots = 12;
    return "SELECT l.relation::regclass FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation "
           "WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation' AND CASE WHEN c.oid IS NOT NULL "
           "THEN c.relkind IN ('r', 'm') AND c.relfilenode NOT IN (0, pg_relation_filenode(c.oid)) "
           "ELSE pg_relation_filenode(l.relation) IS NOT NULL AND pg_get_indexdef(l.relation) IS NULL" +
           QString(connection.serverVersion() < firstWithRoots
                       ? ""
                       : " AND NOT EXISTS (SELECT FROM pg_class WHERE oid = pg_partition_root(l.relation))") +
           " END";
}

/// Each statement runs after a savepoint, so that one which fails or is dropped halfway does not end the transaction.
QString savepointSql(bool storedOrder) {
    return QString("SAVEPOINT millrace; SET LOCAL enable_indexscan = %1; SET LOCAL enable_indexonlyscan = %1; "
                   "SET LOCAL max_parallel_workers_per_gather = %2")
        .arg(storedOrder ? "off" : "DEFAULT", storedOrder ? "0" : "DEFAULT");
}

const QString undoing = "ROLLBACK TO millrace; RELEASE millrace; ";
const QString keepingLocks = "RELEASE millrace; ";

} // namespace

struct Session::Channel {
    bool isBusy() const { return !inUse.expired(); }

    /// Takes the connection from the statement that has it.
    void vacate() {
        if (const auto rows = current.lock()) {
            rows->detach();
        }
        inUse.reset();
    }

    void close() {
        connection.reset();
        permit.reset();
        ending.clear();
    }

    std::mutex joining; ///< Held while a further connection is made, which the session does not wait for.
    connections::Access::Permit permit;
    std::unique_ptr<Connection> connection;
    std::weak_ptr<BufferedRows> current;
    std::weak_ptr<void> inUse; ///< Until those rows have ended, or nobody wants them.
    QString ending;            ///< For the savepoint of the last statement.
};

std::shared_ptr<Session> Session::of(const Login& login) {
    return connections::access().stateOf<Session>(login.source);
}

Session::Session() : first_(std::make_shared<Channel>()) {}

// A cursor can outlive its evaluator, in a cycle of values.
Session::~Session() {
    others_.push_back(first_);
    for (const std::weak_ptr<Channel>& each : others_) {
        if (const auto channel = each.lock()) {
            if (const auto rows = channel->current.lock()) {
                rows->discard();
            }
            channel->close();
        }
    }
}

connections::Access::Release Session::releaseOf(const std::shared_ptr<Channel>& channel) {
    return [own = weak_from_this(), its = std::weak_ptr(channel)] {
        const auto session = own.lock();
        if (const auto open = its.lock(); session && open) {
            const std::scoped_lock lock(open->joining, session->mutex_);
            open->vacate();
            open->close();
        }
    };
}

void Session::takeSnapshot(const Login& login) {
    Channel& first = *first_;
    if (first.connection && (first.isBusy() || first.connection->recover())) {
        return;
    }
    first.close();
    auto permit = connections::access().take(login.source, releaseOf(first_));
    auto connection = std::make_unique<Connection>(login);
    QStringList taken{{}, {}};
    try {
        taken =
            connection
                ->begin(readsOneSnapshot, staysOpen + rewrittenSql(*connection) +
                                              "; SELECT quote_literal(pg_export_snapshot()), txid_current_snapshot()")
                .at(0);
    } catch (const m::Error&) {
        // Other servers speak PostgreSQL's protocol without having those functions.
        if (!connection->hasFailedStatement()) {
            throw;
        }
        connection->run("ROLLBACK");
        connection->begin(readsOneSnapshot);
    }
    if (taken[1].isEmpty() || taken[1] != state_) {
        stale_ += read_;
    }
    snapshot_ = taken[0];
    state_ = taken[1];
    first.permit = std::move(permit);
    first.connection = std::move(connection);
}

void Session::lookUp(const Login& login, const std::function<void(Connection&)>& work) {
    std::unique_lock lock(mutex_);
    if (!first_->connection) {
        const auto permit = connections::access().takeBriefly(login.source);
        Connection connection(login);
        connection.begin("READ ONLY");
        return work(connection);
    }
    lock.unlock();
    run({login}, work);
}

void Session::prepare(const Command& command) {
    {
        const std::scoped_lock lock(mutex_);
        takeSnapshot(command.login);
        if (first_->isBusy()) {
            return;
        }
    }
    run(command, [&](Connection& connection) { connection.describe(command.query); });
}

void Session::run(const Command& command, const std::function<void(Connection&)>& work) {
    const auto rows = start(command, {}, [&](Connection& connection, RawRow& /*row*/) {
        work(connection);
        return false;
    });
    BufferedRows::Position position;
    RawRow none;
    rows->next(position, none);
}

std::shared_ptr<Session::Channel> Session::join(const Command& command) {
    const auto channel = std::make_shared<Channel>();
    std::unique_lock lock(mutex_);
    takeSnapshot(command.login);
    const QString snapshot = snapshot_;
    const std::scoped_lock joining(channel->joining);
    if (mayJoin_ && !snapshot.isEmpty()) {
        channel->permit = connections::access().takeIfFree(command.login.source, releaseOf(channel));
    }
    if (!channel->permit) {
        return nullptr;
    }
    std::erase_if(others_, [](const auto& other) { return other.expired(); });
    others_.push_back(channel);
    lock.unlock();
    // A pooler may have no other connection to give, and a lock may be queued behind one that waits for the first.
    Login hurried = command.login;
    hurried.timeouts.answering = std::chrono::seconds(2);
    try {
        channel->connection = std::make_unique<Connection>(hurried);
        channel->connection->begin(readsOneSnapshot, staysOpen + "SET TRANSACTION SNAPSHOT " + snapshot);
        if (!command.query.sql.isEmpty()) {
            channel->connection->describe(command.query);
        }
    } catch (const m::Error&) {
        mayJoin_ = false;
        return nullptr;
    }
    return channel;
}

std::shared_ptr<BufferedRows> Session::start(const Command& command, std::shared_ptr<Channel> channel, Step step) {
    std::unique_lock lock(mutex_);
    if (!channel && first_->isBusy()) {
        lock.unlock();
        channel = join(command);
        lock.lock();
    }
    if (!channel || !channel->connection) {
        first_->vacate();
        takeSnapshot(command.login);
        channel = first_;
    }
    if (stale_.contains(command.table)) {
        throw Failure(
            "The query reads " + command.table + " of " + command.login.source.name +
                " again after it lost its connection, or gave it up to another query, so rows may have moved. "
                "Refresh again, or raise the connection limit.",
            m::currentSite.locate());
    }
    const bool isOurs = !command.table.isEmpty();
    channel->connection->setTimeouts(command.login.timeouts);
    const auto inUse = std::make_shared<bool>();
    // The server is waited for without the mutex. What the user's SQL has set is undone with its savepoint.
    const auto source = [channel, inUse, isOurs, step = std::move(step), storedOrder = command.storedOrder,
                         started = false](RawRow& row) mutable {
        if (!std::exchange(started, true)) {
            channel->connection->run(std::exchange(channel->ending, undoing) + savepointSql(storedOrder));
        }
        if (step(*channel->connection, row)) {
            return true;
        }
        channel->ending = isOurs ? keepingLocks : undoing;
        return false;
    };
    const auto rows = std::make_shared<BufferedRows>(source, false);
    channel->current = rows;
    channel->inUse = inUse;
    return rows;
}

std::shared_ptr<BufferedRows> Session::read(const Command& command, const std::shared_ptr<Channel>& joined) {
    std::unique_lock lock(mutex_);
    takeSnapshot(command.login);
    const bool checks = !snapshot_.isEmpty();
    if (!command.table.isEmpty()) {
        read_ << command.table;
    }
    lock.unlock();
    return start(command, joined, [command, checks, started = false](Connection& connection, RawRow& row) mutable {
        if (!std::exchange(started, true)) {
            command.table.isEmpty() ? connection.start(command.query) : connection.startCopy(command.query.sql);
        }
        if (connection.next(row)) {
            return true;
        }
        const auto rewritten = checks ? connection.run(rewrittenSql(connection)) : std::vector<QStringList>();
        if (!rewritten.empty()) {
            throw Failure("The table " + rewritten[0][0] + " of " + command.login.source.name +
                              " was emptied or made anew while the query was reading. Refresh again.",
                          m::currentSite.locate());
        }
        return false;
    });
}

} // namespace millrace::database::postgres
