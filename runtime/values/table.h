#pragma once

#include "runtime/values/physical_type.h"
#include "runtime/values/record.h"
#include "runtime/values/type.h"

#include <functional>
#include <limits>

namespace millrace::plan {
struct Node;
}

namespace millrace::m {

struct Column {
    Value type = primitiveType(Kind::Any); ///< As declared, which enforces nothing.
    Proven proven;
};

struct Schema {
    Ref<const Names> names;
    std::vector<Column> columns;
    std::vector<TableKey> keys;

    /// Raises an error for a name that occurs twice. Without `columns`, each is of type any.
    explicit Schema(QStringList columnNames = {}, std::vector<Column> columnTypes = {});

    /// From a table type, a list of names or a count of columns, as `#table` takes them.
    static Schema from(const Value& description);

    /// Column1, Column2 and so on.
    static Schema numbered(std::int64_t count);

    /// The same declared types, with nothing proven.
    Schema unproven() const;
    int size() const { return int(columns.size()); }
};

using Row = std::vector<Lazy>;

/// Puts the next row in its argument, or returns false at the end. After that or an exception it is not called again.
using RowCursor = std::function<bool(Row&)>;

/// The most rows that a reader will ask for.
using Demand = std::int64_t;
inline constexpr Demand allRows = std::numeric_limits<Demand>::max();

class Table;
using TableRef = Ref<const Table>;

/// An M table: a schema, and a plan that gives its rows each time that they are read. Values never look into the plan.
class Table : public Object {
public:
    static constexpr Kind valueKind = Kind::Table;

    const Schema& schema() const { return schema_; }
    const Ref<const Names>& names() const { return schema_.names; }
    const Column& column(int position) const { return schema_.columns[position]; }
    int width() const { return schema_.size(); }
    Value type() const;

    /// Raises an error that names the column if there is none.
    int position(const QString& name) const;

    Value recordOf(Row row) const { return make<Record>(names(), std::move(row)); }

    /// Folds as much of the plan as pays. The cursor keeps the table alive.
    virtual RowCursor open(Demand demand = allRows) const = 0;

    /// `table{position}` and `table{[key = value]}`. Empty if there is no such row; an error if several have the key.
    virtual std::optional<Value> findRow(const Value& selector) const = 0;

    /// `table[column]`
    virtual Value columnValues(int position) const = 0;

    /// `table[[a], [b]]`
    virtual TableRef selectColumns(const QStringList& names, bool nullIfMissing = false) const = 0;

    /// `table & other`
    virtual TableRef followedBy(const Table& other) const = 0;

    /// Tells it that it is the value of a step, by StepMark::offset, so that its rows are counted as that step's.
    virtual void noteValueOf(int step) const = 0;

    const plan::Node& node() const { return *node_; }
    const std::shared_ptr<const plan::Node>& sharedNode() const { return node_; }

    /// A table like this one, of a plan that is taken as it stands.
    virtual TableRef withPlan(Schema schema, std::shared_ptr<const plan::Node> node) const = 0;

protected:
    Table(Schema schema, std::shared_ptr<const plan::Node> node);

private:
    Schema schema_;
    std::shared_ptr<const plan::Node> node_;
};

Error missingColumn(const QString& name);

} // namespace millrace::m
