#include "model/transforms/families.h"

#include <span>

namespace millrace::transforms {
namespace {

using namespace field;
using Kind = Field::Kind;

/// A function of one cell. It gives two transforms: one changes the selected columns, the other adds a column.
struct CellFunction {
    QString id;
    QString title;
    QString icon;
    QString stepName;
    QString columnName;
    QString m;    ///< With `%` for the cell. A bare name is a function of the cell alone.
    QString type; ///< Of the result, or "own" for that of the column.
    std::vector<Field> fields;
};

void add(std::vector<Transform>& all, ColumnKind columnKind, const std::vector<CellFunction>& functions) {
    const bool onText = columnKind == ColumnKind::Text;
    for (const CellFunction& function : functions) {
        const bool bare = !function.m.contains('%');
        const QString stated = "<<, " + dataTypeNamed(function.type).m(true) + "|, $*>>";
        const QString type = function.type == "own" ? "<<, $type|>>" : "<<" + stated + "|>>";
        const QString addedType = function.type == "own" ? type : stated; // Without one it is a custom column.
        const auto make = [&](const QString& cell, std::vector<Field> fields, Transform transform) {
            transform.title = function.title + (function.fields.empty() ? "" : "…");
            transform.icon = function.icon;
            transform.columnKind = onText ? ColumnKind::Ordered : columnKind;
            transform.fields = function.fields;
            std::ranges::move(fields, std::back_inserter(transform.fields));
            transform.fields.push_back(flag("convert", {}, cell, "Text.From(" + cell + ')'));
            transform.derive = [](Values& values, const Sample& sample) {
                values["convert"] =
                    std::ranges::any_of(values.value("columns", values.value("column")).toStringList(),
                                        [&](const QString& name) { return sample.typeOf(name) != "text"; });
            };
            all.push_back(std::move(transform));
        };
        const auto body = [&](const QString& cell) {
            return "each " + QString(bare ? function.m + "(%)" : function.m).replace('%', onText ? "$convert" : cell);
        };
        const QString inPlace = bare ? "<<" + body("_") + '|' + function.m + ">>" : body("_");
        make("_", {columns()},
             {.id = function.id,
              .stepName = function.stepName,
              .hint = "Changes the selected columns",
              .needs = Needs::Columns,
              .m = "Table.TransformColumns($input, " + listOf("columns", "{$_, " + inPlace + type + '}') + ')'});
        make("$[column]", {column(), newName()},
             {.id = "add:" + function.id,
              .stepName = "Inserted " + function.columnName.toLower(),
              .hint = "Adds a column that is made from the selected one",
              .needs = Needs::Column,
              .m = "Table.AddColumn($input, $name, " + body("$[column]") + addedType + ')',
              .suggest = suggestName(function.columnName)});
        for (Field& field : all.back().fields) {
            field.inRow = true;
        }
    }
}

std::vector<CellFunction> textFunctions() {
    const Field count = integer("count", "Number of characters", 1);
    const Field delimiter = of(Kind::Delimiter, "delimiter", "Delimiter").startingAs(" ");
    const Field affix = of(Kind::Text, "affix", "Text to add");
    return {
        {"lower", "Lowercase", "case-lower", "Lowercased text", "Lowercased text", "Text.Lower", "text"},
        {"upper", "Uppercase", "case-upper", "Uppercased text", "Uppercased text", "Text.Upper", "text"},
        {"proper", "Capitalize each word", "case-sensitive", "Capitalized each word", "Capitalized text", "Text.Proper",
         "text"},
        {"trim", "Trim", "scissors", "Trimmed text", "Trimmed text", "Text.Trim", "text"},
        {"clean", "Clean", "eraser", "Cleaned text", "Cleaned text", "Text.Clean", "text"},
        {"prefix", "Add prefix", "arrow-left-to-line", "Added prefix", "Prefix", "$affix & %", "text", {affix}},
        {"suffix", "Add suffix", "arrow-right-to-line", "Added suffix", "Suffix", "% & $affix", "text", {affix}},
        {"length", "Length", "ruler", "Calculated text length", "Length", "Text.Length", "Int64.Type"},
        {"firstCharacters",
         "First characters",
         "text-cursor",
         "Extracted first characters",
         "First characters",
         "Text.Start(%, $count)",
         "text",
         {count}},
        {"lastCharacters",
         "Last characters",
         "text-cursor",
         "Extracted last characters",
         "Last characters",
         "Text.End(%, $count)",
         "text",
         {count}},
        {"textRange",
         "Range of characters",
         "text-cursor",
         "Extracted text range",
         "Text range",
         "Text.Middle(%, $start, $count)",
         "text",
         {integer("start", "Characters to skip", 0), count}},
        {"textBefore",
         "Text before delimiter",
         "text-cursor-input",
         "Extracted text before delimiter",
         "Text before delimiter",
         "Text.BeforeDelimiter(%, $delimiter<<|, 0>>)",
         "text",
         {delimiter}},
        {"textAfter",
         "Text after delimiter",
         "text-cursor-input",
         "Extracted text after delimiter",
         "Text after delimiter",
         "Text.AfterDelimiter(%, $delimiter<<|, 0>>)",
         "text",
         {delimiter}},
        {"textBetween",
         "Text between delimiters",
         "text-cursor-input",
         "Extracted text between delimiters",
         "Text between delimiters",
         "Text.BetweenDelimiters(%, $start, $end<<|, 0, 0>>)",
         "text",
         {of(Kind::Name, "start", "Start delimiter"), of(Kind::Name, "end", "End delimiter")}},
        {"parseJson", "JSON", "braces", "Parsed JSON", "JSON", "Json.Document", "any"},
        {"parseXml", "XML", "code", "Parsed XML", "XML", "Xml.Tables", "any"},
    };
}

std::vector<CellFunction> numberFunctions() {
    const Field operand = literal("operand", "Value", "number");
    return {
        {"add", "Add", "plus", "Added to column", "Addition", "% + $operand", "number", {operand}},
        {"subtract", "Subtract", "minus", "Subtracted from column", "Subtraction", "% - $operand", "number", {operand}},
        {"multiply", "Multiply", "x", "Multiplied column", "Multiplication", "% * $operand", "number", {operand}},
        {"divide", "Divide", "divide", "Divided column", "Division", "% / $operand", "number", {operand}},
        {"integerDivide",
         "Integer-divide",
         "divide",
         "Integer-divided column",
         "Integer-division",
         "Number.IntegerDivide(%, $operand)",
         "Int64.Type",
         {operand}},
        {"modulo", "Modulo", "percent", "Calculated modulo", "Modulo", "Number.Mod(%, $operand)", "number", {operand}},
        {"percentage",
         "Percentage",
         "percent",
         "Calculated percentage",
         "Percentage",
         "% * $operand / 100",
         "number",
         {operand}},
        {"percentOf",
         "Percent of",
         "percent",
         "Calculated percent of",
         "Percent of",
         "% / $operand * 100",
         "number",
         {operand}},
        {"round",
         "Round",
         "decimals-arrow-left",
         "Rounded off",
         "Rounding",
         "Number.Round(%, $digits)",
         "number",
         {integer("digits", "Decimal places", 0, -15)}},
        {"roundUp", "Round up", "arrow-up-to-line", "Rounded up", "Round up", "Number.RoundUp", "Int64.Type"},
        {"roundDown", "Round down", "arrow-down-to-line", "Rounded down", "Round down", "Number.RoundDown",
         "Int64.Type"},
        {"absolute", "Absolute value", "tally-2", "Calculated absolute value", "Absolute value", "Number.Abs",
         "number"},
        {"sign", "Sign", "diff", "Calculated sign", "Sign", "Number.Sign", "Int64.Type"},
        {"isEven", "Is even", "toggle-left", "Calculated is even", "Is even", "Number.IsEven", "logical"},
        {"isOdd", "Is odd", "toggle-left", "Calculated is odd", "Is odd", "Number.IsOdd", "logical"},
    };
}

std::vector<CellFunction> scientificFunctions() {
    const auto named = [](const QString& title, const QString& id, const QString& m, std::vector<Field> fields = {}) {
        return CellFunction{id,    title, "radical", "Calculated " + title.toLower(),
                            title, m,     "number",  std::move(fields)};
    };
    std::vector<CellFunction> all{
        named("Square", "square", "Number.Power(%, 2)"), named("Cube", "cube", "Number.Power(%, 3)"),
        named("Power", "power", "Number.Power(%, $operand)", {literal("operand", "Exponent", "number")})};
    for (const auto& [title, function] : {std::pair("Square root", "Sqrt"),
                                          {"Exponent", "Exp"},
                                          {"Base-10 logarithm", "Log10"},
                                          {"Natural logarithm", "Ln"},
                                          {"Factorial", "Factorial"},
                                          {"Sine", "Sin"},
                                          {"Cosine", "Cos"},
                                          {"Tangent", "Tan"},
                                          {"Arcsine", "Asin"},
                                          {"Arccosine", "Acos"},
                                          {"Arctangent", "Atan"}}) {
        all.push_back(named(title, QString("Number.") + function, QString("Number.") + function));
    }
    return all;
}

std::vector<CellFunction> durationFunctions() {
    std::vector<CellFunction> all{{"totalYears", "Total years", "timer", "Calculated total years", "Total years",
                                   "Duration.TotalDays(%) / 365", "number"}};
    for (const QString unit : {"Days", "Hours", "Minutes", "Seconds"}) {
        const QString total = "Total " + unit.toLower();
        all.push_back({"Duration." + unit, unit, "timer", "Extracted " + unit.toLower(), unit, "Duration." + unit,
                       unit == "Seconds" ? "number" : "Int64.Type"});
        all.push_back({"Duration.Total" + unit, total, "timer", "Calculated " + total.toLower(), total,
                       "Duration.Total" + unit, "number"});
    }
    return all;
}

/// Those that give a zone take its offset from UTC.
CellFunction zoning(const QString& title, const QString& stepName, const QString& function, bool takesOffset) {
    CellFunction made{function, title, "globe", stepName, "Zoned time", function, "datetimezone"};
    if (takesOffset) {
        made.m += "(%, $hours, $minutes)";
        made.fields = {integer("hours", "Hours from UTC", 0, -14),
                       integer("minutes", "Minutes, with the same sign", 0, -59)};
    }
    return made;
}

/// Its id is the function's name.
CellFunction part(const QString& title, const QString& function, const QString& type = "Int64.Type") {
    const QString verb = function.contains("Of") ? "Calculated " : "Extracted ";
    return {function,
            title,
            function.contains("Time.") && type != "date" ? "clock" : "calendar",
            verb + title.toLower(),
            title,
            function,
            type};
}

} // namespace

std::vector<Transform> cellTransforms() {
    std::vector<Transform> all;
    add(all, ColumnKind::Text, textFunctions());
    add(all, ColumnKind::Number, numberFunctions());
    add(all, ColumnKind::Number, scientificFunctions());
    add(all, ColumnKind::Duration, durationFunctions());
    add(all, ColumnKind::DateTime, {zoning("Add time zone", "Added time zone", "DateTime.AddZone", true)});
    add(all, ColumnKind::Zoned,
        {zoning("Switch time zone", "Switched time zone", "DateTimeZone.SwitchZone", true),
         zoning("To local time", "Converted to local time", "DateTimeZone.ToLocal", false),
         zoning("To UTC", "Converted to UTC", "DateTimeZone.ToUtc", false),
         {"DateTimeZone.RemoveZone", "Remove time zone", "globe", "Removed time zone", "Time without zone",
          "DateTimeZone.RemoveZone", "datetime"}});
    add(all, ColumnKind::Date,
        {{"age", "Age", "hourglass", "Calculated age", "Age", "Date.From(DateTime.LocalNow()) - Date.From(%)",
          "duration"},
         part("Days in month", "Date.DaysInMonth"),
         part("Week of month", "Date.WeekOfMonth")});
    add(all, ColumnKind::Date,
        {part("Year", "Date.Year"), part("Quarter", "Date.QuarterOfYear"), part("Month", "Date.Month"),
         part("Month name", "Date.MonthName", "text"), part("Week of year", "Date.WeekOfYear"), part("Day", "Date.Day"),
         part("Day of week", "Date.DayOfWeek"), part("Day name", "Date.DayOfWeekName", "text"),
         part("Day of year", "Date.DayOfYear")});
    add(all, ColumnKind::DateTime,
        {part("Date only", "DateTime.Date", "date"), part("Time only", "DateTime.Time", "time")});
    add(all, ColumnKind::Time,
        {part("Hour", "Time.Hour"), part("Minute", "Time.Minute"), part("Second", "Time.Second", "number")});

    // These give a value of the column's own type.
    const std::size_t first = all.size();
    add(all, ColumnKind::Time,
        {part("Start of hour", "Time.StartOfHour", "own"), part("End of hour", "Time.EndOfHour", "own")});
    for (const QString period : {"Year", "Quarter", "Month", "Week", "Day"}) {
        add(all, ColumnKind::Date,
            {part("Start of " + period.toLower(), "Date.StartOf" + period, "own"),
             part("End of " + period.toLower(), "Date.EndOf" + period, "own")});
    }
    for (Transform& transform : std::span(all).subspan(first)) {
        transform.fields.push_back(of(Kind::Formula, "type").orBlank());
        transform.derive = [](Values& values, const Sample& sample) {
            QStringList types = values.value("columns", values.value("column")).toStringList();
            std::ranges::transform(types, types.begin(), [&](const QString& name) { return sample.typeOf(name); });
            types.removeDuplicates();
            values["type"] = types.size() == 1 ? dataTypeNamed(types.front()).m(true) : QString();
        };
    }
    return all;
}

} // namespace millrace::transforms
