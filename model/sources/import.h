#pragma once

#include "model/sources/recipe.h"

namespace millrace::sources {

/// Entered data has no file: its cells are in the M.
enum class Format : std::uint8_t { Text, Excel, Parquet, Json, JsonLines, Entered };

/// Where in a workbook or a JSON document the rows are.
struct Part {
    enum class Kind : std::uint8_t { Sheet, Table, DefinedName, Records, Record, Values };

    Kind kind = Kind::Sheet;
    QStringList path; ///< A workbook's item, or the fields that lead down from the top of a document.

    bool operator==(const Part&) const = default;
};

/// As the Kind column of Excel.Workbook has them, in the order of Part::Kind.
inline const QStringList workbookKinds = {"Sheet", "Table", "DefinedName"};

struct ColumnType {
    QString column;
    QString type; ///< As M spells it, without the word `type`: "text", "Int64.Type".

    bool operator==(const ColumnType&) const = default;
};

/// The types that a column can be given.
inline const QStringList columnTypes = {"text",    "Int64.Type", "number",       "Currency.Type", "Percentage.Type",
                                        "date",    "datetime",   "datetimezone", "time",          "duration",
                                        "logical", "any"};

/// Every choice that goes into reading a file, or a folder of files, as a typed table.
struct Import {
    Format format = Format::Text;
    QString path;
    std::optional<QString> extension; ///< Set if `path` is a folder, whose files that end so are combined.
    QString origin;                   ///< If set, M for the content or the listing, of which `path` is a copy.

    QString delimiter = ",";
    int encoding = 65001;
    Part part;
    std::vector<QStringList> cells; ///< Of entered data, the names first.

    int headerRow = 0; ///< From 1; the rows above it are dropped. 0 for none.
    bool trimsNames = false;
    QStringList emptyColumns; ///< These are dropped.
    QStringList blanks;       ///< A row that holds only nulls and these texts is dropped. None keeps every row.
    std::vector<ColumnType> types;
    QString culture; ///< Of the types. Empty for the dataflow's.

    /// The other formats name their columns themselves.
    bool mayHaveHeader() const {
        return format == Format::Text || (format == Format::Excel && part.kind != Part::Kind::Table);
    }

    bool operator==(const Import&) const = default;
};

/// The column of a combined folder that names each row's file.
inline const QString fileNameColumn = "Source.Name";

Recipe recipeOf(const Import& import);

/// The steps that list the files of a folder.
Recipe listingOf(const Import& import);

/// The settings of the longest recipe that `steps` start with. Empty if they start with no source of ours.
std::optional<Import> readImport(const std::vector<Step>& steps);

/// Whether that step is one of an import's that no other form can show, such as its source.
bool opensImport(const std::vector<Step>& steps, const QString& step);

/// A name for the query, from that of the sheet, the file or the folder.
QString queryNameFor(const Import& import);

/// A path as M should have it: relative if it is inside the workspace, so that the workspace can be moved.
QString portablePath(const QString& path, const QString& workspace);

} // namespace millrace::sources
