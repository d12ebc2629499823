#pragma once

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/sqlite/connection.h"
#include "runtime/query/remote/relation.h"

namespace millrace::database::sqlite {

/// All that one query reads in the tables of one file, as they were when it first read. A small file is copied into
/// memory, so that it keeps no writer waiting. A large one stays in a read transaction until the query ends, or needs
/// the file or its connection for something else. Any thread may use it.
class Session : public std::enable_shared_from_this<Session> {
public:
    /// That of the current query.
    static std::shared_ptr<Session> of(const DataSource& source);

    Session() = default;
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// For the file as it is now. A second connection could wait for a writer that waits for the first, so this is
    /// the first while that is in a transaction.
    std::shared_ptr<sqlite3> connection(const DataSource& source, const QString& path);

    /// Does all the waiting that reading may need, and the statement's checks. They cannot be left to `read`, which the
    /// engine never comes to under a filter that it knows to keep nothing.
    void prepare(const DataSource& source, const QString& path, const remote::Select& select);

    std::shared_ptr<BufferedRows> read(const DataSource& source, const QString& path, const remote::Select& select);

private:
    void begin(const DataSource& source, const QString& path);
    void check(const DataSource& source, const std::vector<remote::TypeCheck>& checks);
    void release();

    std::recursive_mutex mutex_; ///< Waiting for a permit can call `release`.
    std::shared_ptr<sqlite3> connection_;
    bool isCopy_ = false;
    connections::Access::Permit permit_; ///< Held during the transaction.
    std::optional<Statement> transaction_;
    QString version_; ///< SQLite's count of what others have committed.
    bool hasRead_ = false;
    std::vector<std::weak_ptr<BufferedRows>> results_;
    std::vector<remote::TypeCheck> passed_;
};

} // namespace millrace::database::sqlite
