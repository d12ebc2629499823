#include "runtime/connectors/sqlite/session.h"

#include "runtime/values/error.h"

#include <map>

namespace millrace::database::sqlite {

std::shared_ptr<Session> Session::of(const DataSource& source) {
    return connections::access().stateOf<Session>(source);
}

// A cursor can outlive its evaluator, in a cycle of values.
Session::~Session() {
    for (const std::weak_ptr<BufferedRows>& each : results_) {
        if (const auto rows = each.lock()) {
            rows->discard();
        }
    }
}

std::shared_ptr<sqlite3> Session::connection(const DataSource& source, const QString& path) {
    const std::scoped_lock lock(mutex_);
    return transaction_ ? connection_ : connect(source, path, false);
}

void Session::prepare(const DataSource& source, const QString& path, const remote::Select& select) {
    const std::scoped_lock lock(mutex_);
    begin(source, path);
    hasRead_ = hasRead_ || !select.checks.empty();
    check(source, select.checks);
}

void Session::begin(const DataSource& source, const QString& path) {
    constexpr qint64 largestCopied = qint64(16) << 20;
    if (isCopy_ || transaction_) {
        return;
    }
    auto permit = connections::access().take(source, [own = weak_from_this()] {
        if (const auto session = own.lock()) {
            session->release();
        }
    });
    connection_ = connection_ ? connection_ : connect(source, path, false);

    // SQLite stays in a transaction for as long as any statement has rows left.
    Statement held(source, connection_, "SELECT count(*) FROM sqlite_schema");
    held.step();
    Statement facts(
        source, connection_,
        "SELECT data_version, page_count * page_size FROM pragma_data_version, pragma_page_count, pragma_page_size");
    facts.step();
    if (hasRead_ && facts.text(0) != version_) {
        throw Failure("The query reads " + source.name +
                          " again after the file has changed, so rows may have moved. "
                          "Enable staging for the query that reads it, or refresh again.",
                      m::currentSite.locate());
    }
    version_ = facts.text(0);
    if (facts.text(1).toLongLong() <= largestCopied) {
        connection_ = copyInMemory(source, connection_.get());
        isCopy_ = true;
    } else {
        transaction_ = std::move(held);
        permit_ = std::move(permit);
    }
}

std::shared_ptr<BufferedRows> Session::read(const DataSource& source, const QString& path,
                                            const remote::Select& select) {
    const std::scoped_lock lock(mutex_);
    prepare(source, path, select);
    hasRead_ = true;
    Statement statement(source, connection_, select.sql, Statement::Author::Folding);
    auto rows = std::make_shared<BufferedRows>([statement](RawRow& row) mutable { return statement.read(row); }, false);
    std::erase_if(results_, [](const auto& each) { return each.expired(); });
    results_.push_back(rows);
    return rows;
}

void Session::check(const DataSource& source, const std::vector<remote::TypeCheck>& checks) {
    std::map<QString, QStringList> conditions;
    for (const remote::TypeCheck& each : checks) {
        if (std::ranges::count(passed_, each) == 0) {
            conditions[each.table] << each.isMisfit;
        }
    }
    for (const auto& [table, misfits] : conditions) {
        const QString sql = "SELECT 1 FROM " + table + " WHERE " + misfits.join(" OR ") + " LIMIT 1";
        if (Statement(source, connection_, sql, Statement::Author::Folding).step()) {
            m::Error::Fields fields =
                databaseError(source, table + " has a value that is not of its column's type.").fields();
            fields.code = remote::refusalCode;
            throw m::Error(fields);
        }
    }
    std::ranges::copy_if(checks, std::back_inserter(passed_),
                         [this](const remote::TypeCheck& each) { return std::ranges::count(passed_, each) == 0; });
}

void Session::release() {
    const std::scoped_lock lock(mutex_);
    for (const std::weak_ptr<BufferedRows>& each : std::exchange(results_, {})) {
        if (const auto rows = each.lock()) {
            rows->detach();
        }
    }
    transaction_.reset();
    permit_.reset();
}

} // namespace millrace::database::sqlite
