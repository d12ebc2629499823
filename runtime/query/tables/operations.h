#pragma once

#include "runtime/query/plan/scalar.h"

/// Makes tables from tables. Each of these reads no rows, and gives a plan that runs row-wise or folded.
namespace millrace::plan {

enum class JoinKind : std::uint8_t;

/// What the M asks of one table again and again is answered from an index.
enum class Asked : std::uint8_t { ByMillrace, ByM };

/// A column of a result, and how to compute it.
struct Output {
    QString name;
    m::Value type;
    ScalarPtr value;
};

/// The table's columns as they are, to edit and pass to `project`.
std::vector<Output> outputsOf(const m::Table& table);
Output nullOutput(const QString& name);

TableRef project(const m::Table& table, const std::vector<Output>& outputs);

/// With one more column, for Millrace's own use, under a name that the table does not have.
TableRef withLastColumn(const m::Table& table, const ScalarPtr& value);
TableRef withoutLastColumn(const m::Table& table);
QString unusedName(const m::Table& table);

/// The same rows under other names, declared types or keys. What is proven stays.
TableRef relabel(const m::Table& table, Schema schema);

/// A row whose condition is null is dropped.
TableRef filter(const m::Table& table, const ScalarPtr& condition, Asked asked = Asked::ByMillrace);

struct SortKey {
    ScalarPtr value;
    bool descending = false;
};
TableRef sort(const m::Table& table, const std::vector<SortKey>& keys);

/// Sorts, and adds the rank of each row.
TableRef rank(const m::Table& table, const std::vector<SortKey>& keys, const QString& name, const m::Value& type,
              bool dense);

TableRef slice(const m::Table& table, std::int64_t skip, Demand take = allRows, Asked asked = Asked::ByMillrace);
TableRef distinct(const m::Table& table, const std::vector<int>& keys);

/// Each aggregate's value is an expression over the group. If `sorted` by its keys, it must run folded.
TableRef group(const m::Table& table, const std::vector<int>& keys, const std::vector<Output>& aggregates,
               bool sorted = false);

/// One row of aggregates, even for a table without rows. It must run folded.
TableRef totals(const m::Table& table, const std::vector<Output>& aggregates);

/// The columns of both sides, numbered, for a `project` to choose from and name.
TableRef join(const m::Table& left, const std::vector<int>& leftKeys, const m::Table& right,
              const std::vector<int>& rightKeys, JoinKind kind);

TableRef nestedJoin(const m::Table& left, const std::vector<int>& leftKeys, const m::Table& right,
                    const std::vector<int>& rightKeys, JoinKind kind, const QString& column);

/// A join with one row for each key of the other table. Null unless the types of the keys are proven, and match.
TableRef joinedWithKeys(const m::Table& kept, const std::vector<int>& keptKeys, const m::Table& other,
                        const std::vector<int>& otherKeys, JoinKind kind);

/// Empty if the engine can tell rows apart by these columns.
QString whyNotKeys(const m::Table& table, const std::vector<int>& keys);

/// If `table` is a nested join, the flat join that expanding its last column gives. Otherwise null.
TableRef flattenedJoin(const m::Table& table);

/// Whether it is a list of files, or is made of one alone.
bool comesFromListing(const m::Table& table);

/// If the rows of `table` are files, and its `column` holds a table read from each, what expanding that column into
/// `outputs` gives, as an append. Otherwise null. The outputs that are no Cell take the nested columns `fields`.
TableRef combinedFiles(const m::Table& table, int column, const QStringList& fields,
                       const std::vector<Output>& outputs);

/// As `each`. If the rows of `table` are files, an error says which of them it comes from.
ScalarPtr eachOf(const m::Table& table, const m::Value& function);

/// Keeps the files whose tables, in these columns, can be read to their ends, and tells the observer of the others.
TableRef withoutBadFiles(const m::Table& table, const QStringList& columns);

/// The columns, numbered, and after them the row's number from 1.
TableRef withRowNumber(const m::Table& table);

TableRef reverse(const m::Table& table);
TableRef fillDown(const m::Table& table, const std::vector<int>& columns);
TableRef unpivot(const m::Table& table, const std::vector<int>& melted, const QString& attribute, const QString& value);

TableRef append(const std::vector<TableRef>& tables);
TableRef addIndex(const m::Table& table, const QString& name, const m::Value& type, m::Number first, m::Number step);

} // namespace millrace::plan
