#pragma once

#include "runtime/query/duckdb/parts.h"
#include "runtime/query/duckdb/query.h"

namespace millrace::plan {

/// The folded form of each operation. Order is carried as columns, and costs nothing until something sorts by it.
class RelationWriter {
public:
    RelationWriter(Query& query, const m::Table& table, Demand demand, Order order)
        : query_(query), table_(table), demand_(demand), order_(order) {}

    // In scan_relations.cpp.
    Relation feed() const;
    Relation fromServer() const;
    Relation operator()(const Rows&) const { return feed(); }
    Relation operator()(const ServerScan&) const { return fromServer(); }
    Relation operator()(const Generated& generated) const;
    Relation operator()(const TextScan& scan) const;
    Relation operator()(const ParquetScan& scan) const;
    Relation operator()(const EngineScan& scan) const;

    // In group_relations.cpp.
    Relation operator()(const Group& group) const;
    Relation operator()(const EachGroup& each) const;

    Relation operator()(const Project& project) const;
    Relation operator()(const Filter& filter) const;
    Relation operator()(const Sort& sort) const;
    Relation operator()(const Rank& rank) const;
    Relation operator()(const Slice& slice) const;
    Relation operator()(const Distinct& distinct) const;
    Relation operator()(const Join& join) const;
    Relation operator()(const Append& append) const;
    Relation operator()(const FillDown& fill) const;
    Relation operator()(const Unpivot& unpivot) const;
    Relation operator()(const Unnest& unnest) const;
    Relation operator()(const Index& index) const;

private:
    std::function<QString()> namer() const;
    Relation scanOf(const std::shared_ptr<engine::Feed>& feed) const;
    Relation unorderedScanOf(const std::shared_ptr<engine::Feed>& feed, const std::function<bool(int)>& mayFail) const;

    Relation scanOf(std::vector<Part> parts) const;

    Fragment aggregated(const Scalar& aggregate, Relation& rows, QStringList& items, QString& upperMiddle) const;
    Fragment pickedCell(const Scalar& aggregate, Relation& rows, QStringList& items) const;
    Fragment medianOf(Relation& groups, const Fragment& lower, const QString& upper) const;

    Relation input(Order order = Order::Kept, size_t position = 0) const;
    Relation appended(const m::Table& append, const std::vector<const Node*>& steps) const;

    /// Adds SQL to a select list, and returns its name there.
    QString add(QStringList& items, const QString& sql) const;
    std::vector<Fragment> computed(Relation& over, const std::vector<Formula>& formulas,
                                   const std::map<const Scalar*, Fragment>& known = {}) const;

    /// The cell as bytes that compare as M does, unless its type is proven and it need not match another.
    Fragment comparable(Relation& over, const Fragment& key, bool always = false) const;
    void addFault(Relation& relation, const QStringList& errors) const;
    std::vector<Relation::Key> faultsFirst(Relation& relation) const;
    void restrict(Relation& relation, const QString& clause) const;

    /// Keeps the rows in which a window function passes a test, such as `= 1`, and with `keepsFaults` those that have a
    /// fault.
    void restrictByWindow(Relation& relation, const QString& window, const QString& test, bool keepsFaults) const;

    /// Gives the relation a row for each position of these lists, and returns the names of their items.
    QStringList spread(Relation& relation, const QStringList& lists) const;

    std::vector<Relation::Key> keptSortKeys(Relation& relation, const Fragment& value, bool descending,
                                            const QString& fault = {}) const;
    QString firstErrorIn(const QString& error, const Relation& rows) const;
    QString withError(const Fragment& cell) const;

    static std::vector<Fragment> chosen(const Relation& relation, const std::vector<int>& positions);
    static QStringList valuesOf(const std::vector<Fragment>& columns);
    static QStringList errorsOf(const std::vector<Fragment>& columns);

    Query& query_;
    const SqlDialect& dialect_ = query_.dialect();
    const m::Table& table_;
    Demand demand_;
    Order order_;
};

} // namespace millrace::plan
