#pragma once

#include "runtime/query/duckdb/row_feed.h"

#include "runtime/query/duckdb/statement_trace.h"
#include <map>

namespace millrace::plan {

class ServerFeed;
class TextFeed;

/// SQL for a cell. Where one of its errors is not NULL, the first such is the cell, and the value means nothing.
struct Fragment {
    QString value;
    Proven type;
    QStringList errors;

    /// Set for a field that comes straight from a reader of text, which can then convert it too.
    std::shared_ptr<TextFeed> reader;
    int field = 0;
};

/// A table expression of the statement being written. Columns only accumulate, under generated names, and the engine
/// drops those that nothing reads.
struct Relation {
    struct Key {
        QString column;
        bool descending = false; ///< Nulls come first ascending and last descending.
    };

    QString name;
    std::vector<Fragment> columns;

    /// A column with the error that reading this row raises, or empty. Such a row passes every filter, and nothing
    /// after it counts.
    QString fault;

    std::vector<Key> order;
    bool inOrder = false; ///< Whether the engine gives the rows in that order unasked.

    QStringList pending; ///< Columns that the next table expression adds.
    int firstPending = 0;
};

/// One statement, from writing to reading. It belongs to the evaluation that is current when it is made.
class Query {
public:
    Query();
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    ~Query();

    /// Folds as much of the plan as can be, and feeds the rest in. In relations.cpp.
    Relation relation(const m::Table& table, Demand demand = allRows);

    /// In expressions.cpp.
    Fragment expression(Relation& over, const ScalarPtr& scalar, std::map<const Scalar*, Fragment> known = {});

    /// Makes SQL a column of the relation, and returns its name.
    QString keep(Relation& relation, const QString& sql);
    Fragment keep(Relation& relation, Fragment fragment);

    /// The relation's name, for a FROM clause.
    QString from(Relation& relation);

    /// `SELECT items FROM relation clauses`, in the relation's order if `ordered`.
    QString select(Relation& relation, const QStringList& items, bool ordered, const QString& clauses = {});

    /// Adds a table expression, and returns its name.
    QString define(const QString& select);

    /// A SELECT that may use the table expressions, as a whole statement.
    QString complete(const QString& select) const;

    /// The statements that servers run for it, each followed by a blank line.
    QString serverSql() const;

    QString newName() { return "c" + QString::number(++lastName_); }
    QString addKernel(engine::Kernel kernel, Proven result, const QStringList& arguments);
    QString addFeed(const std::shared_ptr<engine::Feed>& feed);
    engine::Statement& statement() { return statement_; }
    const std::shared_ptr<StatementContext>& context() const { return context_; }

    /// `bulkBytes` decides whether it waits for a turn in the engine.
    void start(const QString& sql, qint64 bulkBytes);
    engine::Batch fetch();

    void noteJoin(const Node& node, WrittenJoin join) { trace_.noteJoin(node, join); }

    /// Once all has been fetched. `rows` are those of the plan.
    void finish(qint64 rows) { trace_.finish(statement_.profile(), rows); }

    /// SQL for the same value, which counts the rows that pass for the timeline.
    QString counting(const QString& value);

private:
    template <typename Call>
    auto insideEngine(Call call);

    m::Host& host_ = m::host();
    std::shared_ptr<StatementContext> context_ = std::make_shared<StatementContext>();
    std::vector<std::shared_ptr<RowFeed>> rowFeeds_;
    std::vector<std::shared_ptr<ServerFeed>> serverFeeds_;
    StatementTrace trace_;
    engine::Statement statement_;
    QStringList tables_;
    int lastName_ = 0;
};

/// SQL for the first of several errors, or empty if there are none.
QString firstError(QStringList errors);

QString orderBy(const Relation& relation);

/// SQL for one value that ascends in the relation's order.
QString ordinal(const Relation& relation);

/// SQL for the row's number from 1.
QString rowNumber(const Relation& relation);

} // namespace millrace::plan
