#pragma once

#include "runtime/query/plan/table_types.h"

#include <QStringList>

namespace millrace::engine {
class Feed;
class Statement;
} // namespace millrace::engine

namespace millrace::lookup {
struct Selection;
}

namespace millrace::m {
struct Recipe;
}

namespace millrace::remote {
class Relation;
}

/// The leaves of a plan, where its rows come from.
namespace millrace::plan {

class StatementContext;
class TextSource;
struct ParquetDecoding;

/// A test of one column, by which a scan's source may leave rows out. It may also give rows that fail it.
struct Predicate {
    enum class Test : std::uint8_t {
        AtLeast,
        Below,
        HasNoValue, ///< It is null or an error.
    };

    int column = 0;
    Test test = Test::HasNoValue;
    m::Value bound; ///< A number, or a date, which stands for the start of its day.
};

struct Rows {
    std::vector<Row> rows;
    bool listsFiles = false; ///< Then expanding what is read from each file is an append of them.
    bool isShare = false;    ///< Of such a list: it is one worker's, and others have the rest.
};

/// Rows that only M or C++ code can give.
struct Generated {
    std::function<RowCursor(Demand)> open;
    /// If set, answers `table{[key = value]}` in place of a scan.
    std::function<std::optional<m::Value>(const m::Record&)> select;

    /// If set, gives the engine the same rows faster: an ordinal, and for each column its values and one that is never
    /// read.
    std::function<std::shared_ptr<engine::Feed>(const std::shared_ptr<StatementContext>&,
                                                const std::function<QString()>& newName)>
        feed;

    /// If set, the one column holds records, and this gives their fields under other names.
    std::function<TableRef(const QStringList& fields, const QStringList& names)> expand;

    /// If set, each row of the input gives rows of its own. It is the library's function, with its later arguments.
    std::shared_ptr<const m::Recipe> expansion;

    /// If set, they are these rows of a table that is kept in memory.
    std::shared_ptr<const lookup::Selection> kept;
};

/// Rows of text fields, as a CSV file has them.
struct TextScan {
    std::shared_ptr<const TextSource> source;
};

struct ParquetScan {
    /// Where a column of the table is among those of the files, which go by position.
    struct Column {
        int values = 0;
        std::optional<int> errors;
        std::optional<int> negativeZeros; ///< True where a zero among the values stands for -0.

        /// How the engine makes M's values of those in the files. Null if they are stored as it holds them.
        std::shared_ptr<const ParquetDecoding> decoding;
        bool decodingMayFail = false;

        bool mayFail() const { return errors || decodingMayFail; }
    };

    QStringList files;
    int width = 0; ///< Of the files.
    std::vector<Column> columns;
    std::optional<int> order;          ///< A column that orders the rows, if the files do not.
    std::shared_ptr<const void> owner; ///< Keeps temporary files.
    bool alike = false;                ///< The first file's columns are known to be in all the others.
    bool hasRows = false;              ///< Known to, by a footer.
    std::vector<Predicate> predicates;
    bool isBuffer = false; ///< Its file is what Table.Buffer has stored, and no source.
};

struct DataFiles;

/// Rows that a SELECT gives, in order, as the columns p0, p1 and so on and an ascending `ordinal`.
struct EngineScan {
    std::function<QString(engine::Statement&)> select;
    std::optional<std::int64_t> rows; ///< If they are known without reading.

    /// Where a cluster finds the same rows. Null if it cannot.
    std::function<std::shared_ptr<const DataFiles>()> dataFiles;
};

/// A table, a view or a native query of a database, which also runs as many of the later steps as it can.
struct ServerScan {
    std::shared_ptr<const remote::Relation> relation;
    std::vector<Predicate> predicates;
};

} // namespace millrace::plan
