#include "model/transforms/families.h"

#include <QRegularExpression>

namespace millrace::transforms {
namespace {

using namespace field;
using Kind = Field::Kind;

/// The commonest delimiter of the column's first rows.
QString likelyDelimiter(const QStringList& texts) {
    const QStringList candidates{",", ";", "|", "\t", ":", "-", "/", "_", " "};
    return *std::ranges::max_element(candidates, {}, [&](const QString& candidate) {
        return std::ranges::count_if(texts, [&](const QString& text) { return text.contains(candidate); });
    });
}

/// Whether there are quotes, and all of them stand around pieces. Heeding any other would drop it, as an inch mark.
bool quotesPieces(const QStringList& texts, const QString& delimiter) {
    const QRegularExpression quotedPiece(
        QString(R"re((?:^|%1) *"(?:[^"]++|"")*+" *(?=%1|$))re").arg(QRegularExpression::escape(delimiter)));
    const QStringList quoted = texts.filter("\"");
    return !quoted.isEmpty() &&
           std::ranges::none_of(quoted, [&](QString text) { return text.remove(quotedPiece).contains('"'); });
}

/// How many columns the first rows need.
qsizetype pieces(const Values& values, const QStringList& texts) {
    if (values.contains("positions")) {
        return values["positions"].toList().size();
    }
    const QString delimiter = values["delimiter"].toString();
    const qint64 count = std::max<qint64>(1, values["count"].toLongLong());
    qsizetype most = 2;
    for (const QString& text : texts) {
        if (values["at"] == "Each occurrence" && !delimiter.isEmpty()) {
            most = std::max(most, text.count(delimiter) + 1);
        } else if (values["at"] == "Repeatedly") {
            most = std::max<qsizetype>(most, (text.size() + count - 1) / count);
        }
    }
    return most;
}

void suggestSplit(Values& values, const Sample& sample) {
    const QString name = values["column"].toString();
    const QStringList texts = sample.texts(name);
    if (values.contains("delimiter") && values["delimiter"].toString().isEmpty()) {
        values["delimiter"] = likelyDelimiter(texts);
    }
    if (values.contains("quotes")) {
        values["quotes"] = quotesPieces(texts, values["delimiter"].toString());
    }
    QStringList names;
    const qsizetype wanted =
        std::clamp<qsizetype>(sample.mostPieces, std::min(pieces(values, texts), mostNames), mostNames);
    for (int number = 1; names.size() < wanted; ++number) {
        if (const QString next = name + '.' + QString::number(number); !sample.types.contains(next)) {
            names << next;
        }
    }
    values["names"] = names;
}

Transform split(const QString& id, const QString& by, const QString& icon, const QString& splitter,
                std::vector<Field> fields) {
    const QString input = inputAsText;
    const QString intoColumns = "Table.SplitColumn(" + input + ", $column, " + splitter + ", $names$extra)";
    const QString intoRows =
        "Table.ExpandListColumn(Table.TransformColumns(" + input + ", {{$column, " + splitter +
        "<<, let itemType = (type nullable text) meta [Serialized.Text = true] in type {itemType}|, $*|>>}}), $column)";
    fields.insert(fields.begin(), column());
    fields.insert(fields.end(), {choice("into", "Split into", {{"Columns", intoColumns}, {"Rows", intoRows}}),
                                 of(Kind::Names, "names", "Number of columns"),
                                 choice("extra", "If a row has more pieces",
                                        {{"Give an error", ", null, ExtraValues.Error"},
                                         {"Drop the rest", "<<, null, ExtraValues.Ignore|>>"}}),
                                 convertedColumns(), culture()});
    return {.id = id,
            .title = "Split by " + by + "…",
            .icon = icon,
            .stepName = "Split column by " + by,
            .hint = "Cut a column's text into several columns or rows",
            .needs = Needs::Column,
            .columnKind = ColumnKind::Ordered,
            .fields = std::move(fields),
            .m = "$into",
            .suggest = suggestSplit,
            .derive = convertToText("column"),
            .probe = "List.Max(Table.Column(Table.RemoveRowsWithErrors(Table.TransformColumns(Table.SelectColumns(" +
                     input + ", {$column}), {$column, each List.Count(" + splitter + "(_))})), $column), 0)"};
}

} // namespace

std::vector<Transform> splitTransforms() {
    const Field separator = of(Kind::Delimiter, "separator", "Separator").orBlank().startingAs(" ");
    const QString digits = R"({"0".."9"})";
    const QString nonDigits = "(c) => not List.Contains(" + digits + ", c)";
    return {
        split("splitByDelimiter", "delimiter", "split", "$at",
              {of(Kind::Delimiter, "delimiter", "Delimiter"),
               choice("at", "Split at",
                      {{"Each occurrence", "Splitter.SplitTextByDelimiter($delimiter<<, $quotes|>>)"},
                       {"The left-most", "Splitter.SplitTextByEachDelimiter({$delimiter}<<, $quotes<<, false|>>|>>)"},
                       {"The right-most", "Splitter.SplitTextByEachDelimiter({$delimiter}, $quotes, true)"}}),
               flag("quotes", "Do not split inside quotes", "QuoteStyle.None", "QuoteStyle.Csv")}),
        split("splitByLength", "length", "ruler", "$at",
              {integer("count", "Number of characters", 1, 1),
               choice("at", "Split",
                      {{"Once, from the left", "Splitter.SplitTextByPositions({0, $count}, false)"},
                       {"Once, from the right", "Splitter.SplitTextByPositions({0, $count}, true)"},
                       {"Repeatedly", "Splitter.SplitTextByRepeatedLengths($count)"}})}),
        split("splitByPositions", "positions", "between-vertical-end",
              "Splitter.SplitTextByPositions({$positions*<<$position;, >>})",
              {rows("positions", "Where each piece starts, from 0", {integer("position", "Position", 0)})
                   .startingAs(QVariantList{Values{{"position", 0}}, Values{{"position", 1}}})}),
        split("splitByTransition", "digit or case", "binary", "Splitter.SplitTextByCharacterTransition($at)",
              {choice("at", "Split between",
                      {{"A digit and a non-digit", digits + ", " + nonDigits},
                       {"A non-digit and a digit", nonDigits + ", " + digits},
                       {"Lowercase and uppercase", R"({"a".."z"}, {"A".."Z"})"},
                       {"Uppercase and lowercase", R"({"A".."Z"}, {"a".."z"})"}})}),
        {.id = "mergeColumns",
         .title = "Merge columns…",
         .icon = "merge",
         .stepName = "Merged columns",
         .hint = "Join the selected columns into one, in the order of selection",
         .needs = Needs::SeveralColumns,
         .columnKind = ColumnKind::Ordered,
         .fields = {separator, newName(), columns(), convertedColumns(), culture()},
         .m = "Table.CombineColumns(" + QString(inputAsText) +
              ", $columns, Combiner.CombineTextByDelimiter($separator, QuoteStyle.None), $name)",
         .suggest = suggestName("Merged"),
         .derive = convertToText("columns")},
        {.id = "addMergedColumn",
         .title = "Merge columns…",
         .icon = "merge",
         .stepName = "Inserted merged column",
         .hint = "Add a column that joins the selected ones",
         .needs = Needs::SeveralColumns,
         .columnKind = ColumnKind::Ordered,
         .fields = {separator, newName(), columns(), flag("convert", {}, "$[_]", "Text.From($[_])")},
         .m = "Table.AddColumn($input, $name, each Text.Combine({$columns*<<$convert;, >>}, $separator)<<, type text|, "
              "type "
              "nullable text|>>)",
         .suggest = suggestName("Merged"),
         .derive =
             [](Values& values, const Sample& sample) {
                 values["convert"] = std::ranges::any_of(values["columns"].toStringList(), [&](const QString& name) {
                     return sample.typeOf(name) != "text";
                 });
             }},
    };
}

} // namespace millrace::transforms
