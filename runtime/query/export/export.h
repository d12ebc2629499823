#pragma once

#include "runtime/query/plan/nodes.h"

#include <map>

/// Writing a table to Parquet, on all cores.
namespace millrace::plan {

struct ExportedFile {
    QString path;
    qint64 rows = 0;
    qint64 bytes = 0;

    /// By column, then by "min", "max", "null_count" or "has_nan".
    QHash<QString, QHash<QString, QString>> statistics;
};

struct StoredColumn {
    Proven proven;
    QString sql;   ///< Makes the file's value from one in that physical type, which stands in it as %1.
    QString mType; ///< As a Delta field has it.
};

/// The key of a file's metadata under which `exportInOrder` records, as JSON, the `mType` of each column that has one.
inline constexpr auto mTypesKey = "millrace.types";

/// Writes files whose names start with `prefix`, in no particular order. A cell that is an error throws a
/// Failure that names its column and row. The caller removes what was left.
std::vector<ExportedFile> exportTable(const m::Table& table, const std::vector<StoredColumn>& stored,
                                      const QString& folder, const QString& prefix);

/// Reads the table once, and writes files for each whole number in its last column, which `stored` leaves out.
std::map<int, std::vector<ExportedFile>> exportSplit(const m::Table& table, const std::vector<StoredColumn>& stored,
                                                     const QString& folder);

ExportedFile exportInOrder(const m::Table& table, const std::vector<StoredColumn>& stored, const QString& path);

/// Whether any of a row's first `width` cells is an error.
ScalarPtr hasError(int width);

Failure cellFailure(const m::Error& error, const QString& column, qint64 row);

/// Threads meet errors in any order, so a second, ordered reading finds the first. Returns if there is none.
void raiseFirstCellError(const m::Table& table);

/// Whether its columns are declared as scalars, by types that hold nothing of an evaluator.
bool hasPlainTypes(const m::Table& table);

/// A table in private files, with its order, its errors and its types. It holds nothing of any evaluator.
struct StagedTable {
    Schema schema;
    ParquetScan scan;
    qint64 rows = 0;
    qint64 bytes = 0;
    m::Stamps origin;     ///< Where its rows came from.
    m::Stamps otherReads; ///< What else was read to make them.

    TableRef open() const;

    /// Of the columns that `layout` has beside the values, the table reads only those that some file has filled.
    void addFile(const ExportedFile& file, const std::vector<ParquetScan::Column>& layout);
};

/// Empty if a file cannot hold all that the table does, as when it has nested values. A binary value may stand for a
/// file and so counts as nested, except in the columns `asBytes`.
std::optional<StagedTable> stageTable(const m::Table& table, const QString& path, const std::vector<int>& asBytes = {});

/// The same for each whole number in the last column, which the parts leave out, in one reading of the table.
std::optional<std::map<int, StagedTable>> stageSplit(const m::Table& table, const QString& folder);

} // namespace millrace::plan
