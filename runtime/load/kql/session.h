#pragma once

#include "model/kql/lexer.h"
#include "runtime/load/accelerate/table_reader.h"
#include "runtime/load/kql/answer.h"

#include <mutex>
#include <stop_token>

namespace millrace {
class History;
}

namespace millrace::kql {

/// Queries on one KQL database. Its methods block, and any threads may call them, but they run one at a time.
class Session {
public:
    static constexpr qint64 mostRows = 500'000;

    /// Throws a Failure unless the folder is a KQL database's.
    explicit Session(const QString& database);

    /// Runs one query or command, and records a query in the history. Throws QueryError, Failure or Cancelled.
    Answer run(const QString& text, const std::stop_token& stop);

    /// The same for pieces of a script in turn, until one fails. A Failure has its line and column there.
    void run(const QString& script, const std::vector<Piece>& pieces, const std::stop_token& stop,
             const std::function<void(Answer)>& take);

    /// The columns that a query would give. It runs no command that changes anything, and records nothing.
    /// Empty if the query is at fault.
    QStringList columnsOf(const QString& text, const std::stop_token& stop);

    /// Of each shortcut, by name.
    QMap<QString, accelerate::Progress> progress(const Shortcuts& shortcuts, const std::stop_token& stop);

private:
    using Clock = accelerate::TableReader::Clock;

    Answer recorded(const QString& text, History& history, Clock::time_point askedAt, const std::stop_token& stop);
    Answer answer(const Query& query, History& history, Clock::time_point askedAt);

    QString database_;
    std::shared_ptr<Engine> engine_;
    std::mutex mutex_;
    accelerate::TableReader reader_;
};

} // namespace millrace::kql
