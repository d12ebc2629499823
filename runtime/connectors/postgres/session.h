#pragma once

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/postgres/connection.h"

#include <QSet>

namespace millrace::database::postgres {

/// One statement that reads rows.
struct Command {
    Login login;
    NativeQuery query;
    QString table;            ///< The one that it reads first. Empty for the user's own SQL, sent as it is.
    bool storedOrder = false; ///< The server must read tables in their own order.
};

/// All that one query reads in one database, from one snapshot. A first connection keeps that in a read-only
/// transaction until the query ends. Statements that overlap get further connections while those can be had at once,
/// and otherwise take turns at the first, so that none waits for another. Any thread may use it.
class Session : public std::enable_shared_from_this<Session> {
public:
    /// A connection, and what it is doing.
    struct Channel;

    /// That of the current query.
    static std::shared_ptr<Session> of(const Login& login);

    Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// For questions about tables and statements. It neither takes the snapshot nor keeps a connection.
    void lookUp(const Login& login, const std::function<void(Connection&)>& work);

    /// Does all the waiting that reading may need, for the limit, a pooler or a lock.
    void prepare(const Command& command);

    /// A further connection that is ready for the command, or null.
    std::shared_ptr<Channel> join(const Command& command);

    /// On `joined`, if that is given and still open.
    std::shared_ptr<BufferedRows> read(const Command& command, const std::shared_ptr<Channel>& joined = {});

private:
    using Step = std::function<bool(Connection&, RawRow&)>;

    std::shared_ptr<BufferedRows> start(const Command& command, std::shared_ptr<Channel> channel, Step step);
    void run(const Command& command, const std::function<void(Connection&)>& work);
    void takeSnapshot(const Login& login);
    connections::Access::Release releaseOf(const std::shared_ptr<Channel>& channel);

    std::recursive_mutex mutex_; ///< Waiting for a permit can release another of the same query's connections.
    std::shared_ptr<Channel> first_;
    std::vector<std::weak_ptr<Channel>> others_;
    QString snapshot_; ///< Its name as a literal. Empty on a server that cannot share one.
    QString state_;    ///< Which transactions it sees.
    std::atomic<bool> mayJoin_ = true;
    QSet<QString> read_;
    QSet<QString> stale_; ///< Those read under a snapshot that was lost.
};

} // namespace millrace::database::postgres
