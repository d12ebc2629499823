#pragma once

#include "runtime/query/duckdb/row_feed.h"
#include "runtime/query/duckdb/sql_dialect.h"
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
    using Key = OrderKey;

    QString name;
    std::vector<Fragment> columns;

    /// A column with the error that reading this row raises, or empty. Such a row passes every filter, and nothing
    /// after it counts.
    QString fault;

    std::vector<Key> order;
    bool inOrder = false; ///< Whether the engine gives the rows in that order unasked.

    size_t sortedKeys = 0; ///< Just after a sort: how many of the order's keys it has added.
    QStringList groupKeys; ///< If there are any, each step works on the rows of each group apart.

    QStringList pending; ///< Columns that the next table expression adds.
    int firstPending = 0;
};

/// Whether whoever reads a relation cares for the order of its rows. If not, its `order` may be any.
enum class Order : std::uint8_t { Kept, Ignored };

/// A part of a formula that the row-wise code computes. Its Cells are the `inputs`, which lie among the `arguments`.
struct KernelCall {
    ScalarPtr body;
    std::vector<CellPlace> inputs;
    QStringList arguments;
    bool givesList = false;
    Proven result; ///< Or that of the items.
};

/// An engine other than ours that a statement is written for. Each function throws if it cannot do its part.
class OtherEngine {
public:
    virtual ~OtherEngine() = default;

    virtual const SqlDialect& dialect() const = 0;

    /// Empty for a table whose last operation is to be written as usual.
    virtual std::optional<Relation> source(const m::Table& table, Order order) = 0;

    /// As Query::kernel.
    virtual QString kernel(Relation& over, const KernelCall& call) = 0;
};

/// One statement, from writing to reading. It belongs to the evaluation that is current when it is made.
class Query {
public:
    /// For an `other` engine it is only written.
    explicit Query(OtherEngine* other = nullptr);
    Query(const Query&) = delete;
    Query& operator=(const Query&) = delete;
    ~Query();

    const SqlDialect& dialect() const { return dialect_; }
    bool isForOwnEngine() const { return other_ == nullptr; }

    /// Folds as much of the plan as can be, and feeds the rest in. In relations.cpp.
    Relation relation(const m::Table& table, Demand demand = allRows, Order order = Order::Kept);

    /// What several inputs of the node read will be computed once.
    void noteShared(const Node& node);
    bool isShared(const m::Table& table) const;

    /// Until the statement ends, that is what the node gives.
    void substitute(const Node& node, Relation relation) { substitutes_[&node] = std::move(relation); }

    /// In expressions.cpp.
    Fragment expression(Relation& over, const ScalarPtr& scalar, std::map<const Scalar*, Fragment> known = {});

    /// A column of structs: the items `v`, each a value `v` and an error `e`, and the error `e` of the list itself.
    QString listExpression(Relation& over, const ScalarPtr& list);

    /// A column of structs of the value `v` and the error `e`. For a list, it is as `listExpression` has it.
    QString kernel(Relation& over, const KernelCall& call);

    /// SQL for one value that ascends in the relation's order.
    QString ordinal(const Relation& relation) const;

    /// SQL for the row's number from 1.
    QString rowNumber(const Relation& relation) const;

    /// Makes SQL a column of the relation, and returns its name.
    QString keep(Relation& relation, const QString& sql);
    Fragment keep(Relation& relation, Fragment fragment);

    /// The relation's name, for a FROM clause.
    QString from(Relation& relation);

    /// `SELECT items FROM relation clauses`, in the relation's order if `ordered`.
    QString select(Relation& relation, const QStringList& items, bool ordered, const QString& clauses = {});

    /// Adds a table expression, and returns its name.
    QString define(const QString& select, bool computedOnce = false);

    /// A SELECT that may use the table expressions, as a whole statement.
    QString complete(const QString& select) const;

    /// The statements that servers run for it, each followed by a blank line.
    QString serverSql() const;

    QString newName() { return "c" + QString::number(++lastName_); }
    QString addKernel(engine::Kernel kernel, Proven result, const QStringList& arguments, bool givesList = false);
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
    Relation written(const m::Table& table, Demand demand, Order order);
    Relation sharedRelation(const m::Table& table, Order order);

    template <typename Call>
    auto insideEngine(Call call);

    OtherEngine* other_;
    const SqlDialect& dialect_;
    m::Host& host_ = m::host();
    std::shared_ptr<StatementContext> context_ = std::make_shared<StatementContext>();
    std::vector<std::shared_ptr<RowFeed>> rowFeeds_;
    std::vector<std::shared_ptr<ServerFeed>> serverFeeds_;
    StatementTrace trace_;
    engine::Statement statement_;
    std::map<const Node*, Relation> substitutes_;
    std::set<const Node*> sharedNodes_;
    std::map<std::pair<const Node*, Order>, Relation> shared_;
    QStringList tables_;
    int lastName_ = 0;
    int windows_ = 0;
};

/// SQL for the first of several errors, or empty if there are none.
QString firstError(QStringList errors);

/// The start of a window's clauses, for the relation's groups and these keys. It may be empty.
QString partitionBy(const Relation& relation, const QStringList& keys = {});

} // namespace millrace::plan
