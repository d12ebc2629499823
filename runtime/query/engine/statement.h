#pragma once

#include "model/failure.h"
#include "runtime/query/engine/engine.h"
#include "runtime/query/engine/vector.h"
#include "runtime/values/context/context.h"
#include "runtime/values/physical_type.h"

#include <QStringList>

#include <span>

namespace millrace::engine {

/// Rows that Millrace gives to the engine.
class Feed {
public:
    struct Column {
        QString name;
        m::Proven type;
    };

    /// Fills the vectors and returns how many rows they hold, or 0 at the end.
    using Reader = std::function<size_t(std::span<Vector>)>;

    virtual ~Feed() = default;

    /// Called once for each thread that reads, with the positions of the columns that the statement needs.
    virtual Reader open(const std::vector<int>& wanted) = 0;

    /// The one that has the fields below. A feed that wraps another gives that.
    virtual const Feed& description() const { return *this; }

    std::vector<Column> columns;
    qint64 expectedRows = 0;
    bool parallel = false;
};

/// Computes a batch of values, and of encoded errors beside them. Several threads may be in it at once.
using Kernel = std::function<void(std::span<const Vector> arguments, size_t rows, Vector values, Vector errors)>;

/// A failure of the engine itself, such as a damaged file or a full disk.
class Error : public Failure {
public:
    using Failure::Failure;
};

/// A part of a statement's profile.
struct Operator {
    QString type;
    QString name;
    QString details;
    double busyMs = 0; ///< Summed over the threads that ran it.
    qint64 rows = 0;
    std::vector<Operator> children;
};

struct Batch {
    std::vector<Vector> columns;
    size_t rows = 0;
};

/// One SQL statement on a connection of its own. What a feed or a kernel throws comes out of `start` or `fetch`.
class Statement {
public:
    explicit Statement(std::shared_ptr<Engine> engine, std::stop_token stop = m::stopToken());
    Statement(const Statement&) = delete;
    Statement& operator=(const Statement&) = delete;
    ~Statement();

    /// Returns SQL for a FROM clause. The feed's columns may still change until `start`.
    QString add(std::shared_ptr<Feed> feed);

    /// Returns SQL for a struct of the value, `v`, and the error, `e`. With `givesList`, the value is a list of such
    /// structs.
    QString add(Kernel kernel, m::Proven result, const QStringList& arguments, bool givesList = false);

    /// Runs until the first rows are ready.
    void start(const QString& sql, bool profiled = false);

    /// Empty unless it was profiled, and all of its rows have been fetched.
    std::optional<Operator> profile() const;

    /// A batch of no rows marks the end. Each lasts until the next call.
    Batch fetch();

    /// Starts a statement whose columns are all VARCHAR, and returns its rows. NULL is a null string.
    std::vector<QStringList> readTexts(const QString& sql);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Closes a database that was attached under this name. If the engine cannot, it stays open until the engine ends.
void detach(const std::shared_ptr<Engine>& engine, const QString& name);

QString sqlType(m::Proven type);
QString quoteText(const QString& text);
QString quoteBytes(const QByteArray& bytes);
QString quoteName(const QString& name);

/// A list of files for a reader, which would otherwise take their names as patterns. Only a reader of Parquet can take
/// remote ones.
QString quoteFiles(const QStringList& files);

} // namespace millrace::engine
