#pragma once

#include "model/dataflow/dataflow.h"
#include "model/transforms/nesting.h"
#include "runtime/load/fastcopy/verdict.h"

#include <QDateTime>
#include <QHash>
#include <QSet>

#include <limits>
#include <memory>
#include <stop_token>

namespace millrace {

class Engine;
class KeptPreviews;

namespace connections {
class Downloads;
}

namespace m {
struct Host;
}

/// The error that a cell holds.
struct CellError {
    QString reason;
    QString message;
    QString detail;
    Location cause;
};

/// A value made ready for display. It holds nothing of the evaluator, so it may cross threads.
struct PreviewCell {
    enum class Kind : std::uint8_t { Null, Error, Logical, Number, Temporal, Text, Structured };

    Kind kind = Kind::Null;
    QString text;    ///< For an error its reason and message; for a structured value a word such as "Table".
    QString literal; ///< M that gives this value. Empty for an error or a structured value.
    std::shared_ptr<const CellError> error;
};

/// What a column holds, over some or all of its rows.
struct ColumnProfile {
    struct Frequency {
        PreviewCell value;
        qint64 count = 0;
    };

    struct Statistic {
        QString name;
        PreviewCell value;
    };

    qint64 rows = 0;
    qint64 errors = 0;
    qint64 empty = 0;                  ///< Null, or text of no characters.
    qint64 distinct = 0;               ///< Null counts as a value. Errors and structured values do not.
    qint64 unique = 0;                 ///< The values that occur once.
    std::vector<Statistic> statistics; ///< Those that suit the values, such as their minimum.
    std::vector<Frequency> commonest;  ///< The commonest first, then in order of appearance.

    qint64 valid() const { return rows - errors - empty; }
};

struct PreviewColumn {
    enum class Nested : std::uint8_t { None, Table, Record, List };

    QString name;
    QString type;                 ///< The declared type as M spells it, without `nullable`: "text", "Int64.Type".
    Nested nested = Nested::None; ///< What expanding it would open, by its cells or else its type.
    ColumnProfile profile;        ///< Of the preview's rows, up to `profiledRows` of them.
};

inline constexpr int profiledRows = 1000;

/// The first rows of a table. A list shows as one column, a record as names and values, anything else as one cell.
struct Preview {
    enum class Shape : std::uint8_t { Table, List, Record, Scalar };

    Shape shape = Shape::Table;
    std::vector<PreviewColumn> columns;
    std::vector<std::vector<PreviewCell>> rows;
    bool hasMore = false;
    QStringList warnings; ///< What a refresh would say of the rows that were read.
    QDateTime readAt;     ///< Set if it was kept from earlier.
};

/// How a step's table differs from the one that it works on.
struct StepChanges {
    QString summary;
    Preview detail; ///< The cells that were altered, or else the rows that were removed and added.
    QStringList addedColumns;
    QHash<QString, QSet<int>> alteredRows; ///< By column, among the first rows.
};

/// A step of a query. An empty `step` means the query's result.
struct QueryStep {
    Dataflow dataflow;
    QString query;
    QString step;
};

/// A Delta table of a store.
struct TableFolder {
    QString folder;
    std::optional<qint64> version; ///< Empty for the newest.
};

/// A SELECT over the tables of the store in a folder.
struct StoreQuery {
    QString store;
    QString sql;
};

using PreviewSubject = std::variant<QueryStep, TableFolder, StoreQuery>;

/// How one step runs.
struct StepExplanation {
    enum class Mode : std::uint8_t { Folds, RowWise, NotATable, Fails };

    QString step;
    Mode mode = Mode::Folds;
    QString reason; ///< Why it does not fold, or the error.
    QString sql;    ///< The statement that gives this step's rows, if it folds.
    fastcopy::Verdict fastCopy;
    qint64 sourceBytes = 0;           ///< Of the CSV and Parquet files that it reads.
    QString note;                     ///< What is done so that work is not repeated, such as indexing another table.
    std::optional<qint64> serverRows; ///< Estimated, of the server's table that it reads.

    /// For a table of a query that is to run on a cluster: why the cluster cannot make it, or empty text if it can.
    std::optional<QString> whyNotOnCluster;
};

/// Evaluates queries for display, on an engine of its own. Its methods block, and any threads may call them at once.
/// They throw Failure, or Cancelled soon after `stop` is requested.
class Previewer {
public:
    /// If it `asksFirst`, a dataflow reaches only the servers that the user has approved for it.
    explicit Previewer(bool asksFirst = false);

    /// With `mostCells`, a wide table gives fewer rows.
    Preview preview(const PreviewSubject& subject, int rows, const std::stop_token& stop,
                    int mostCells = std::numeric_limits<int>::max()) const;

    /// The contents of one cell of that preview, such as a nested table.
    Preview previewCell(const PreviewSubject& subject, int row, int column, int rows,
                        const std::stop_token& stop) const;

    /// Reads every row of one column of that preview.
    ColumnProfile profile(const PreviewSubject& subject, int column, const std::stop_token& stop) const;

    /// What a column of tables or records holds, in up to `rows` rows.
    transforms::Nesting nesting(const PreviewSubject& subject, const QString& column, qint64 rows,
                                const std::stop_token& stop) const;

    /// The names in those of a query's `steps` that are tables or records. It reads no more than they depend on.
    QStringList columnNames(const Dataflow& dataflow, const QString& query, const QStringList& steps,
                            const std::stop_token& stop) const;

    /// `cluster` is as `refresh --cluster` takes it.
    std::vector<StepExplanation> explain(const Dataflow& dataflow, const QString& query, const std::stop_token& stop,
                                         const QString& cluster = {}) const;

    /// Compares the first 100,000 rows of the step's input, or fewer of a wide table, with what the step makes of them.
    StepChanges changes(const QueryStep& subject, const std::stop_token& stop) const;

    /// See `writeLocalCopy`.
    QString copyTo(const QString& folder, const QueryStep& subject, const std::stop_token& stop) const;

    /// Previews are kept, and share what they have fetched from the web, until this is called.
    void forget() const;

    /// For evaluating on the terms of a preview.
    m::Host hostFor(const Dataflow& dataflow, const std::stop_token& stop) const;

    const std::shared_ptr<Engine>& engine() const { return engine_; }

private:
    std::shared_ptr<Engine> engine_;
    std::shared_ptr<connections::Downloads> downloads_;
    std::shared_ptr<KeptPreviews> kept_;
    bool asksFirst_;
};

} // namespace millrace
