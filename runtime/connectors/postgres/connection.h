#pragma once

#include "model/connections/credential.h"
#include "runtime/connectors/database/buffered_rows.h"
#include "runtime/connectors/database/database.h"

struct pg_conn;
struct pg_result;

namespace millrace::database::postgres {

struct Login {
    DataSource source;
    Server server;
    QString database;
    Timeouts timeouts;
};

/// A column of a result, and PostgreSQL's numbers for its type.
struct Described {
    Field field;
    unsigned typeId = 0;
    int modifier = -1;
};

/// One connection, for one thread at a time. Waiting ends when the evaluation is asked to stop or the server has been
/// silent for too long. What fails raises an error.
class Connection {
public:
    /// The caller holds a permit within the source's limit for it.
    explicit Connection(Login login);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    int serverVersion() const;
    bool storesUtf8() const;

    void setTimeouts(Timeouts timeouts) { login_.timeouts = timeouts; }

    /// Starts a transaction of that `mode`, and runs `sql` in it. Every setting is made for the transaction alone,
    /// since a pooler hands the session on to other clients.
    std::vector<QStringList> begin(const QString& mode, const QString& sql = {});

    bool hasFailedStatement() const;

    /// Ends a statement that nobody reads any more. False if the transaction, or the connection, is gone.
    bool recover();

    /// All rows of the last statement. Without parameters there may be several.
    std::vector<QStringList> run(const QString& sql, const std::vector<m::Value>& parameters = {});

    /// Runs nothing.
    std::vector<Described> describe(const NativeQuery& query);

    /// After either of these, `next` adds the cells of a row, as text.
    void startCopy(const QString& select);
    void start(const NativeQuery& query);
    bool next(RawRow& row);

    /// Runs a COPY FROM STDIN. `more` gives lines, and nothing at the end.
    void copyIn(const QString& sql, const std::function<QByteArray()>& more);

private:
    using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

    void connect();
    void cancel(std::chrono::milliseconds timeout) const;
    bool discardResults(std::chrono::milliseconds timeout);
    void await(bool orWritten, std::chrono::milliseconds timeout);
    void receive();
    void sent(int status);
    void send(const QString& sql, const std::vector<m::Value>& parameters, bool alone);
    Result result();
    Result lastResult();
    bool nextCopied(RawRow& row);
    [[noreturn]] void fail() const;

    Login login_;
    std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
    bool copies_ = false;
};

} // namespace millrace::database::postgres
