#include "model/transforms/field.h"

namespace millrace::transforms {

using Kind = Field::Kind;

bool isOfKind(ColumnKind wanted, const QString& type) {
    const bool any = type == "any";
    const bool number = type == "number" || type.endsWith(".Type");
    const bool nested = type == "table" || type == "record" || type == "list";
    switch (wanted) {
    case ColumnKind::All:
        return true;
    case ColumnKind::Text:
        return any || type == "text";
    case ColumnKind::Number:
        return any || number;
    case ColumnKind::Ordered:
        return !nested && type != "logical" && type != "binary";
    case ColumnKind::Date:
        return any || type.startsWith("date");
    case ColumnKind::Time:
        return any || type.contains("time");
    case ColumnKind::DateTime:
        return any || type.startsWith("datetime");
    case ColumnKind::Zoned:
        return any || type == "datetimezone";
    case ColumnKind::Duration:
        return any || type == "duration";
    case ColumnKind::Table:
        return type == "table";
    case ColumnKind::Record:
        return type == "record";
    case ColumnKind::List:
        return type == "list";
    }
    return false;
}

Field Field::orBlank() && {
    optional = true;
    return std::move(*this);
}

Field Field::startingAs(QVariant value) && {
    initial = std::move(value);
    return std::move(*this);
}

Field Field::orColumn() && {
    inRow = true;
    return std::move(*this);
}

const Option* Field::option(const QVariant& value) const {
    if (kind == Kind::Flag) {
        return &options.at(value.toBool() ? 1 : 0);
    }
    const auto found = std::ranges::find(options, value.toString(), &Option::label);
    return found == options.end() ? nullptr : &*found;
}

const std::vector<Field>& Field::itemFields() const {
    static const std::vector<Field> ofList{field::of(Kind::Column, "_")};
    return kind == Kind::Rows ? fields : ofList;
}

Values initialValues(const std::vector<Field>& fields) {
    Values values;
    for (const Field& field : fields) {
        values[field.name] = field.initial;
    }
    return values;
}

QVariantList rowsFor(const QStringList& columns, Values row) {
    QVariantList rows;
    for (const QString& name : columns) {
        row["column"] = name;
        rows << row;
    }
    return rows;
}

const Field* findField(const std::vector<Field>& fields, const QString& name) {
    const auto found = std::ranges::find(fields, name, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

QString DataType::m(bool nullable) const {
    return name.endsWith(".Type") ? name : (nullable && name != "any" ? "type nullable " : "type ") + name;
}

const std::vector<DataType>& dataTypes() {
    static const std::vector<DataType> types{
        {"Text", "text", "type"},
        {"Decimal number", "number", "decimals-arrow-right"},
        {"Currency", "Currency.Type", "dollar-sign"},
        {"Whole number", "Int64.Type", "hash"},
        {"Percentage", "Percentage.Type", "percent"},
        {"Date/Time", "datetime", "calendar-clock"},
        {"Date", "date", "calendar"},
        {"Time", "time", "clock"},
        {"Date/Time/Zone", "datetimezone", "globe"},
        {"Duration", "duration", "timer"},
        {"True/False", "logical", "toggle-left"},
        {"Binary", "binary", "binary"},
        {"Any", "any", "asterisk"},
    };
    return types;
}

const DataType& dataTypeNamed(const QString& name) {
    const auto found = std::ranges::find(dataTypes(), name, &DataType::name);
    return found == dataTypes().end() ? dataTypes().back() : *found;
}

namespace field {

Field of(Kind kind, const QString& name, const QString& label) {
    const bool isList = kind == Kind::Columns || kind == Kind::Names;
    return {.kind = kind, .name = name, .label = label, .initial = isList ? QVariant(QStringList()) : QString()};
}

Field column(const QString& label) {
    return of(Kind::Column, "column", label);
}

Field columns(const QString& label) {
    return of(Kind::Columns, "columns", label);
}

Field newName(const QString& initial) {
    return of(Kind::Name, "name", "New column name").startingAs(initial);
}

Field integer(const QString& name, const QString& label, qint64 initial, qint64 minimum) {
    return {.kind = Kind::Integer, .name = name, .label = label, .initial = initial, .minimum = minimum};
}

Field literal(const QString& name, const QString& label, const QString& type) {
    return {.kind = Kind::Literal, .name = name, .label = label, .initial = QString(), .type = type};
}

Field choice(const QString& name, const QString& label, std::vector<Option> options) {
    const QString first = options.front().label;
    return {.kind = Kind::Choice, .name = name, .label = label, .initial = first, .options = std::move(options)};
}

Field flag(const QString& name, const QString& label, Pattern off, Pattern on) {
    std::vector<Option> options{{"No", std::move(off)}, {"Yes", std::move(on)}};
    return {.kind = Kind::Flag, .name = name, .label = label, .initial = false, .options = std::move(options)};
}

Field rows(const QString& name, const QString& label, std::vector<Field> fields) {
    const QVariantList one{initialValues(fields)};
    return {.kind = Kind::Rows, .name = name, .label = label, .initial = one, .fields = std::move(fields)};
}

Field culture(const QString& label) {
    return of(Kind::Culture, "culture", label).orBlank();
}

Field dataType(bool lastArgument) {
    std::vector<Option> options;
    for (const DataType& type : dataTypes()) {
        const QString m = "<<" + type.m() + '|' + type.m(true) + ">>";
        options.push_back({type.label, !lastArgument ? m : type.name == "any" ? "<<|, type any>>" : ", " + m});
    }
    return choice("type", "Data type", std::move(options)).startingAs(lastArgument ? "Any" : "Text");
}

std::vector<Field> condition() {
    const auto onText = [](const QString& label, const QString& call) {
        return Option{label, call + "($[column], $value)", ColumnKind::Text};
    };
    std::vector<Option> tests{
        {"equals", "$[column] = $value"},
        {"does not equal", "$[column] <> $value"},
        onText("begins with", "Text.StartsWith"),
        onText("does not begin with", "not Text.StartsWith"),
        onText("ends with", "Text.EndsWith"),
        onText("does not end with", "not Text.EndsWith"),
        onText("contains", "Text.Contains"),
        onText("does not contain", "not Text.Contains"),
        {"contains, in any case", "Text.Contains($[column], $value, Comparer.OrdinalIgnoreCase)", ColumnKind::Text},
        {"is greater than", "$[column] > $value", ColumnKind::Ordered},
        {"is greater than or equal to", "$[column] >= $value", ColumnKind::Ordered},
        {"is less than", "$[column] < $value", ColumnKind::Ordered},
        {"is less than or equal to", "$[column] <= $value", ColumnKind::Ordered},
        {"is in the list", "List.Contains($list, $[column])"},
        {"is not in the list", "not List.Contains($list, $[column])"},
        {"is in the year", "Date.Year($[column]) = $year", ColumnKind::Date},
        {"is in the quarter", "Date.QuarterOfYear($[column]) = $count", ColumnKind::Date},
        {"is in the month", "Date.Month($[column]) = $count", ColumnKind::Date},
        {"is in the year to date", "Date.IsInYearToDate($[column])", ColumnKind::Date},
        {"is today", "Date.IsInCurrentDay($[column])", ColumnKind::Date},
    };
    for (const QString period : {"Week", "Month", "Quarter", "Year"}) {
        tests.push_back(
            {"is in this " + period.toLower(), "Date.IsInCurrent" + period + "($[column])", ColumnKind::Date});
    }
    for (const QString side : {"Previous", "Next"}) {
        for (const QString period : {"Day", "Week", "Month", "Quarter", "Year"}) {
            tests.push_back({"is in the " + side.toLower() + ' ' + period.toLower() + 's',
                             "Date.IsIn" + side + 'N' + period + "s($[column], $count)", ColumnKind::Date});
        }
    }
    return {column(),
            choice("test", "Operator", std::move(tests)),
            literal("value", "Value").orColumn(),
            integer("year", "Value", QDate::currentDate().year(), 1),
            integer("count", "Value", 1, 1),
            of(Kind::Query, "list", "Value")};
}

std::vector<Field> fuzzyOptions() {
    return {literal("threshold", "Similarity, from 0 to 1", "number").startingAs("0.8"),
            flag("ignoresCase", "Ignore case", "false", "true").startingAs(true),
            flag("ignoresSpace", "Ignore spaces", "false", "true").startingAs(true),
            of(Kind::Query, "synonyms", "Table of synonyms, with From and To").orBlank()};
}

QString fuzzyRecord(const QString& more) {
    return "[IgnoreCase = $ignoresCase, IgnoreSpace = $ignoresSpace" + more +
           "<<, Threshold = $threshold|>><<, TransformationTable = $synonyms|>>]";
}

QString listOf(const QString& name, const QString& item) {
    const QString items = '$' + name + "*<<" + item + ";, >>";
    return "<<{" + items + "}|" + items + ">>";
}

} // namespace field
} // namespace millrace::transforms
