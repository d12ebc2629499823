#include "model/sources/import.h"

#include "model/m/printer.h"

#include <QDir>

namespace millrace::sources {
namespace {

using syntax::quoteText;

/// A step that calls a function on the step before it.
RecipeStep call(const QString& name, const QString& function, const QString& arguments) {
    return {name, [=](const QString& input) { return function + "(" + input + ", " + arguments + ")"; }};
}

QString originOf(const Import& import, const QString& function) {
    return import.origin.isEmpty() ? function + "(" + quoteText(import.path) + ")" : import.origin;
}

QString delimiterText(const QString& delimiter) {
    // A space after the delimiter is only a habit, so a row without it must still be split.
    const bool spaced = delimiter.size() == 2 && delimiter[1] == ' ' && delimiter[0] != ' ';
    return spaced ? listText({delimiter, delimiter.left(1)}) : quoteText(delimiter);
}

QString enteredText(const std::vector<QStringList>& cells) {
    QStringList rows;
    std::transform(cells.begin() + 1, cells.end(), std::back_inserter(rows), listText);
    const QString body = rows.isEmpty() ? QString() : "\n    " + rows.join(",\n    ") + "\n  ";
    return "#table(" + listText(cells[0]) + ", {" + body + "})";
}

Recipe jsonSteps(const QString& document, const Part& part) {
    Recipe recipe = {sourceStep(document)};
    QString fields;
    for (const QString& field : part.path) {
        fields += "[" + syntax::quoteFieldName(field) + "]";
    }
    if (!fields.isEmpty()) {
        recipe.push_back(navigationStep(fields));
    }
    // The names come from all records, so that a field which the first one lacks is not lost.
    const QString pattern = part.kind == Part::Kind::Records
                                ? "Table.FromRecords(%1, List.Distinct(List.Combine(List.Transform(%1, "
                                  "Record.FieldNames))), MissingField.UseNull)"
                            : part.kind == Part::Kind::Record ? "Table.FromRecords({%1})"
                                                              : "Table.FromColumns({%1}, {\"Value\"})";
    recipe.push_back({"Converted to table", [pattern](const QString& input) { return pattern.arg(input); }});
    return recipe;
}

/// From the bytes to a table of whatever they hold.
Recipe openingSteps(const Import& import, const QString& content) {
    const QString encoding = QString::number(import.encoding);
    switch (import.format) {
    case Format::Text:
        return {sourceStep("Csv.Document(" + content + ", [Delimiter = " + delimiterText(import.delimiter) +
                           ", Encoding = " + encoding + ", QuoteStyle = QuoteStyle.Csv])")};
    case Format::Excel:
        return {sourceStep("Excel.Workbook(" + content + ", null, true)"),
                navigationStep("{[Item = " + quoteText(import.part.path.value(0)) +
                               ", Kind = " + quoteText(workbookKinds.value(int(import.part.kind))) + "]}[Data]")};
    case Format::Parquet:
        return {sourceStep("Parquet.Document(" + content + ")")};
    case Format::Json:
        return jsonSteps("Json.Document(" + content + ", " + encoding + ")", import.part);
    case Format::JsonLines:
        return jsonSteps("List.Transform(List.Select(Lines.FromBinary(" + content + ", null, null, " + encoding +
                             "), each Text.Trim(_) <> \"\"), Json.Document)",
                         import.part);
    default:
        return {sourceStep(enteredText(import.cells))};
    }
}

Recipe fileSteps(const Import& import, const QString& content) {
    Recipe recipe = openingSteps(import, content);
    if (import.headerRow > 1) {
        recipe.push_back(call("Removed top rows", "Table.Skip", QString::number(import.headerRow - 1)));
    }
    if (import.headerRow > 0) {
        recipe.push_back(call("Promoted headers", "Table.PromoteHeaders", "[PromoteAllScalars = true]"));
    }
    if (import.trimsNames) {
        recipe.push_back(call("Trimmed column names", "Table.TransformColumnNames", "Text.Trim"));
    }
    if (!import.emptyColumns.isEmpty()) {
        recipe.push_back(call("Removed empty columns", "Table.RemoveColumns",
                              listText(import.emptyColumns) + ", MissingField.Ignore"));
    }
    if (!import.blanks.isEmpty()) {
        recipe.push_back(call("Removed blank rows", "Table.SelectRows",
                              "each not List.IsEmpty(List.RemoveMatchingItems(Record.FieldValues(_), " +
                                  listText(import.blanks).chopped(1) + ", null}))"));
    }
    return recipe;
}

Recipe folderSteps(const Import& import) {
    // The names come from all files, so that a column which the first one lacks is not lost.
    const auto expand = [](const QString& input) {
        return QString("Table.ExpandTableColumn(%1, \"Data\", Table.ColumnNames(Table.Combine(%1[Data])))").arg(input);
    };
    Recipe recipe = listingOf(import);
    recipe.insert(
        recipe.end(),
        {call("Read each file", "Table.AddColumn", "\"Data\", each " + letText(fileSteps(import, "[Content]"), "  ")),
         call("Removed empty files", "Table.SelectRows", "each not Table.IsEmpty([Data])"),
         call("Removed other columns", "Table.SelectColumns", listText({"Name", "Data"})),
         call("Renamed columns", "Table.RenameColumns", "{" + listText({"Name", fileNameColumn}) + "}"),
         {"Combined files", expand}});
    return recipe;
}

RecipeStep typeStep(const Import& import) {
    QStringList pairs;
    for (const auto& [column, type] : import.types) {
        pairs << "{" + quoteText(column) + (type.endsWith(".Type") ? ", " : ", type ") + type + "}";
    }
    const QString culture = import.culture.isEmpty() ? QString() : ", " + quoteText(import.culture);
    return call("Changed column type", "Table.TransformColumnTypes", "{" + pairs.join(", ") + "}" + culture);
}

} // namespace

Recipe listingOf(const Import& import) {
    // Office keeps a lock file, whose name starts with ~$, beside each file that is open.
    return {sourceStep(originOf(import, "Folder.Files")),
            call("Filtered files", "Table.SelectRows",
                 "each Text.Lower([Extension]) = " + quoteText(import.extension.value_or(QString())) +
                     " and not [Attributes][Hidden] and not Text.StartsWith([Name], \"~$\")")};
}

Recipe recipeOf(const Import& import) {
    Recipe recipe = import.extension ? folderSteps(import) : fileSteps(import, originOf(import, "File.Contents"));
    if (!import.types.empty()) {
        recipe.push_back(typeStep(import));
    }
    return recipe;
}

QString queryNameFor(const Import& import) {
    const QFileInfo place(import.path);
    const QString name = import.extension                 ? place.fileName()
                         : import.format == Format::Excel ? import.part.path.value(0)
                                                          : place.completeBaseName();
    return name.isEmpty() || name == "." ? "Table" : name;
}

QString portablePath(const QString& path, const QString& workspace) {
    const QDir home(workspace);
    const QString absolute = QDir::cleanPath(home.absoluteFilePath(path));
    const QString relative = home.relativeFilePath(absolute);
    return relative == ".." || relative.startsWith("../") ? absolute : relative;
}

} // namespace millrace::sources
