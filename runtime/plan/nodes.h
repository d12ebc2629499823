#pragma once

#include "runtime/m/readings.h"
#include "runtime/plan/formula/formula.h"

/// The operations that a plan is made of. Their row-wise forms, in row_operators.cpp, define what they mean.
namespace millrace::csv {
struct Source;
}

namespace millrace::database::postgres {
struct Relation;
}

namespace millrace::engine {
class Feed;
class Statement;
} // namespace millrace::engine

namespace millrace::plan {

class Bridge;

struct Rows {
    std::vector<Row> rows;
    bool listsFiles = false; ///< Then expanding what is read from each file is an append of them.
};

/// Rows that only M or C++ code can give.
struct Generated {
    std::function<RowCursor(Demand)> open;
    /// If set, answers `table{[key = value]}` in place of a scan.
    std::function<std::optional<m::Value>(const m::Record&)> select;

    /// If set, gives the engine the same rows faster: an ordinal, and for each column its values and one that is never
    /// read.
    std::function<std::shared_ptr<engine::Feed>(const std::shared_ptr<Bridge>&,
                                                const std::function<QString()>& newName)>
        feed;

    /// If set, the one column holds records, and this gives their fields under other names.
    std::function<TableRef(const QStringList& fields, const QStringList& names)> expand;
};

struct CsvScan {
    std::shared_ptr<const csv::Source> source;
};

/// The columns of the files go by position, as p0, p1 and so on.
struct ParquetScan {
    struct Read {
        QString value; ///< SQL.
        QString error;
    };

    QStringList files;
    int width = 0;
    std::vector<Read> columns;
    QString order;                     ///< A column that orders the rows, if the files do not.
    std::shared_ptr<const void> owner; ///< Keeps temporary files.
    bool alike = false;                ///< The first file's columns are known to be in all the others.
    bool hasRows = false;              ///< Known to, by a footer.
    QString where;                     ///< SQL on the files' own columns, by which the engine skips row groups.
};

/// Rows that a SELECT gives, in order, as the columns p0, p1 and so on and an ascending `ordinal`.
struct EngineScan {
    std::function<QString(engine::Statement&)> select;
    std::optional<std::int64_t> rows; ///< If they are known without reading.
};

/// A table, a view or a native query of a PostgreSQL server, which also runs as many of the later steps as it can.
struct ServerScan {
    std::shared_ptr<const database::postgres::Relation> relation;
    QStringList conditions; ///< SQL on the relation's own columns, which narrows it to a partition.
};

struct Project {
    std::vector<Formula> columns;
};

struct Filter {
    Formula condition;
};

/// Stable.
struct Sort {
    struct Key {
        Formula value;
        bool descending = false;
    };
    std::vector<Key> keys;
};

struct Slice {
    std::int64_t skip = 0;
    Demand take = allRows;
};

/// Keeps the first row of each key.
struct Distinct {
    std::vector<int> keys;
};

/// Gives the keys and then the aggregates, for each group in order of first appearance.
struct Group {
    std::vector<int> keys;
    std::vector<Formula> aggregates;
    bool totals = false; ///< Without keys, it then gives a row even for no rows. Only in folded form.
    bool sorted = false; ///< The groups come in the order of their keys, which is far cheaper. Only in folded form.
};

enum class JoinKind : std::uint8_t {
    Inner,
    LeftOuter,
    RightOuter,
    FullOuter,
    LeftAnti,
    RightAnti,
    LeftSemi,
    RightSemi
};

/// Gives the left columns and then the right ones, or one column of tables if `nested`. Rows come in the left order,
/// then the right; right rows that stand alone come last.
struct Join {
    std::vector<int> leftKeys;
    std::vector<int> rightKeys;
    JoinKind kind = JoinKind::Inner;
    bool nested = false;

    bool keepsPairs() const { return kind <= JoinKind::FullOuter; }
    bool keepsLoneLeft() const {
        return kind == JoinKind::LeftOuter || kind == JoinKind::FullOuter || kind == JoinKind::LeftAnti;
    }
    bool keepsLoneRight() const {
        return kind == JoinKind::RightOuter || kind == JoinKind::FullOuter || kind == JoinKind::RightAnti;
    }
};

/// Columns match by name.
struct Append {};

/// Adds a last column that counts the rows.
struct Index {
    m::Number first;
    m::Number step;
};

/// Gives a null cell the last one above it that is not null. An error counts as such.
struct FillDown {
    std::vector<int> columns;
};

/// Gives the kept columns, a melted column's name and its cell, for each of those cells that is not null.
struct Unpivot {
    std::vector<int> kept;
    std::vector<int> melted;
};

struct Node {
    using Operation = std::variant<Rows, Generated, CsvScan, ParquetScan, EngineScan, ServerScan, Project, Filter, Sort,
                                   Slice, Distinct, Group, Join, Append, Index, FillDown, Unpivot>;

    Operation operation;
    std::vector<TableRef> inputs;
    QString whyNot;       ///< Why this operation does not fold. Its inputs may, and so may what follows.
    qint64 bulkBytes = 0; ///< The size of the files beneath it.
    m::Stamps origin;     ///< What it stands for itself, if the host keeps readings.
    m::Stamps reads;      ///< That, and the origins beneath it.
    int depth = 0;        ///< The longest chain of folding operations that ends here.
    m::Site site;
    bool readsServer = false; ///< All of its rows come from ServerScans.

    bool folds() const { return whyNot.isEmpty(); }
    bool needsEngine() const { return as<ParquetScan>() || as<EngineScan>(); }

    template <typename T>
    const T* as() const {
        return std::get_if<T>(&operation);
    }
};

/// Completes the node from its inputs.
TableRef makeTable(Schema schema, Node node);

} // namespace millrace::plan
