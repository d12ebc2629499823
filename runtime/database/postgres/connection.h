#pragma once

#include "model/connections/credential.h"
#include "runtime/connections/access.h"
#include "runtime/database/database.h"

struct pg_conn;
struct pg_result;

namespace millrace::database::postgres {

struct Login {
    DataSource source;
    Server server;
    QString database;
    Patience patience;
};

/// The cells of one row as text. A null has no data.
using Texts = std::vector<std::string_view>;

/// A column of a result, and PostgreSQL's number for its type.
struct Described {
    Field field;
    unsigned typeId = 0;
};

/// One connection, for one thread at a time. Waiting ends when the evaluation is asked to stop or the server has been
/// silent for too long. What fails raises an error.
class Connection {
public:
    /// Without a `place` it takes one. Unless it `writes`, its transactions are read-only.
    explicit Connection(const Login& login, connections::Access::Place place = {}, bool writes = false);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    int serverVersion() const;
    bool storesUtf8() const;

    /// All rows of the last statement. Without parameters there may be several.
    std::vector<QStringList> run(const QString& sql, const std::vector<m::Value>& parameters = {});

    /// Runs nothing.
    std::vector<Described> describe(const NativeQuery& query);

    /// After either of these, `next` gives the rows. They last until its next call.
    void startCopy(const QString& select);
    void start(const NativeQuery& query);
    bool next(Texts& row);

    /// Runs a COPY FROM STDIN. `more` gives lines, and nothing at the end.
    void copyIn(const QString& sql, const std::function<QByteArray()>& more);

private:
    using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

    void connect();
    void await(bool orWritten, std::chrono::milliseconds patience);
    void receive();
    void sent(int status);
    void send(const QString& sql, const std::vector<m::Value>& parameters, bool alone);
    Result result();
    Result lastResult();
    bool nextCopied(Texts& row);
    [[noreturn]] void fail() const;

    Login login_;
    connections::Access::Place place_;
    std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
    bool copies_ = false;
    Result row_;
    std::unique_ptr<char, void (*)(void*)> line_;
};

/// Adds a cell to a line of COPY's text format.
void appendEscaped(QByteArray& line, const QByteArray& cell);

} // namespace millrace::database::postgres
