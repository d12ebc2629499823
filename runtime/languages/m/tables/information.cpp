#include "runtime/languages/m/standard.h"
#include "runtime/languages/m/tables/building.h"
#include "runtime/languages/m/tables/tables.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/list.h"

/// What a table says of itself: its columns, keys and statistics.
namespace millrace::m {
namespace {

const Function& builtin(const char* name) {
    return standardLibrary()[name].function();
}

Value hasColumns(Arguments given) {
    const auto isColumn = [&](const QString& name) { return given[0].table().names()->find(name) >= 0; };
    return std::ranges::all_of(namesOf(given[1]), isColumn);
}

Value columnsOfType(Arguments given) {
    const Table& table = given[0].table();
    const std::vector<Value> types = given[1].list().values();
    QStringList names;
    for (int i = 0; i < table.width(); ++i) {
        const Type& own = table.column(i).type.type();
        const auto admits = [&](const Value& value) {
            const Type& type = value.type();
            const bool kindFits = type.kind == own.kind || type.kind == Kind::Any || type.kind == Kind::AnyNonNull ||
                                  own.kind == Kind::Null || own.kind == Kind::None;
            return kindFits && (type.admitsNull() || !own.admitsNull());
        };
        if (std::ranges::any_of(types, admits)) {
            names << (*table.names())[i];
        }
    }
    return makeList(names);
}

Value keys(Arguments given) {
    std::vector<Lazy> all;
    for (const auto& [columns, primary] : given[0].table().schema().keys) {
        all.emplace_back(makeRecord({{"Columns", makeList(columns)}, {"Primary", Value(primary)}}));
    }
    return makeList(std::move(all));
}

Value withKeys(const Table& table, std::vector<TableKey> keys) {
    for (const TableKey& key : keys) {
        positionsOf(table, makeList(key.columns));
    }
    if (std::ranges::count(keys, true, &TableKey::primary) > 1) {
        throw expressionError("A table can have only one primary key.");
    }
    m::Schema schema = table.schema();
    schema.keys = std::move(keys);
    return plan::relabel(table, schema);
}

Value addKey(Arguments given) {
    std::vector<TableKey> all = given[0].table().schema().keys;
    all.push_back({given[1].list().texts(), given[2].logical()});
    return withKeys(given[0].table(), std::move(all));
}

Value replaceKeys(Arguments given) {
    std::vector<TableKey> all;
    for (const Value& key : given[1].list().values()) {
        all.push_back(
            {key.record().field("Columns").get().list().texts(), key.record().field("Primary").get().logical()});
    }
    return withKeys(given[0].table(), std::move(all));
}

/// Where a column of Table.Schema that follows the first five comes from.
struct Property {
    const char* name;
    Kind kind;
    const char* documentation = nullptr; ///< A field of the type's metadata. Without one, it is a facet.
};

constexpr std::array properties = {
    Property{"NumericPrecisionBase", Kind::Number},
    Property{"NumericPrecision", Kind::Number},
    Property{"NumericScale", Kind::Number},
    Property{"DateTimePrecision", Kind::Number},
    Property{"MaxLength", Kind::Number},
    Property{"IsVariableLength", Kind::Logical},
    Property{"NativeTypeName", Kind::Text},
    Property{"NativeDefaultExpression", Kind::Text},
    Property{"NativeExpression", Kind::Text},
    Property{"Description", Kind::Text, "Documentation.FieldDescription"},
    Property{"IsWritable", Kind::Logical, "Documentation.IsWritable"},
    Property{"FieldCaption", Kind::Text, "Documentation.FieldCaption"},
};

Value schemaOf(Arguments given) {
    const Table& table = given[0].table();
    const Value text = primitiveType(Kind::Text);
    QStringList names{"Name", "Position", "TypeName", "Kind", "IsNullable"};
    std::vector<m::Column> columns{
        {text}, {primitiveType(Kind::Number)}, {text}, {text}, {primitiveType(Kind::Logical)}};
    for (const Property& property : properties) {
        names << property.name;
        columns.push_back({primitiveType({property.kind, true})});
    }
    std::vector<m::Row> rows;
    for (int i = 0; i < table.width(); ++i) {
        const Value& declared = table.column(i).type;
        const Type& type = declared.type();
        const QString kind = kindName(type.kind == Kind::AnyNonNull ? Kind::Any : type.kind);
        m::Row row{(*table.names())[i], i, type.claim.isEmpty() ? QString(kind + ".Type") : type.claim, kind.toLower(),
                   type.admitsNull()};
        for (const auto& [name, propertyKind, documentation] : properties) {
            const Value source = documentation ? declared.metadata() : type.facets;
            row.emplace_back(source.isNull() ? source : source.record().valueOr(documentation ? documentation : name));
        }
        rows.push_back(std::move(row));
    }
    return plan::makeTable(m::Schema(names, columns), std::move(rows));
}

/// A statistic is null unless the column's values, nulls aside, are of one kind and that is among `kinds`.
Lazy statistic(const Value& column, const char* function, std::vector<Kind> kinds, std::int64_t least = 1) {
    return Lazy::defer([column, function, kinds = std::move(kinds), least]() -> Value {
        std::vector<Lazy> present;
        Lazy item;
        for (const ItemCursor next = column.list().open(); next(item);) {
            const Value& value = item.get();
            if (value.isNull()) {
                continue;
            }
            const bool applies = present.empty() ? std::ranges::find(kinds, value.kind()) != kinds.end()
                                                 : value.is(present[0].get().kind());
            if (!applies) {
                return {};
            }
            present.emplace_back(value);
        }
        return std::ssize(present) < least ? Value() : builtin(function)(makeList(std::move(present)));
    });
}

m::Row profileOf(const QString& name, const Value& column) {
    const std::vector averaged{Kind::Number,   Kind::Date,         Kind::Time,
                               Kind::DateTime, Kind::DateTimeZone, Kind::Duration};
    std::vector ordered = averaged;
    ordered.insert(ordered.end(), {Kind::Text, Kind::Logical});
    const Lazy count = Lazy::defer([column] { return column.list().count(); });
    return {name,
            statistic(column, "List.Min", ordered),
            statistic(column, "List.Max", ordered),
            statistic(column, "List.Average", averaged),
            statistic(column, "List.StandardDeviation", {Kind::Number}, 2),
            count,
            Lazy::defer([=] { return count.get().integer() - builtin("List.NonNullCount")(column).integer(); }),
            Lazy::defer([column] { return builtin("List.Distinct")(column).list().count(); })};
}

Value profile(Arguments given) {
    const Table& table = given[0].table();
    QStringList names{"Column", "Min", "Max", "Average", "StandardDeviation", "Count", "NullCount", "DistinctCount"};
    std::vector<std::vector<Value>> extras;
    for (const Value& extra : given[1].isNull() ? std::vector<Value>() : specificationsOf(given[1])) {
        if (extras.emplace_back(extra.list().values()).size() != 3) {
            throw expressionError("Each aggregate must be a list of the form {name, test of a type, function}.", extra);
        }
        names << extras.back()[0].text();
    }
    QStringList columns = table.names()->list();
    std::ranges::sort(columns);
    std::vector<m::Row> rows;
    for (const QString& name : columns) {
        const int position = table.position(name);
        const Value column = table.columnValues(position);
        m::Row& row = rows.emplace_back(profileOf(name, column));
        for (const std::vector<Value>& extra : extras) {
            row.push_back(Lazy::defer([extra, column, type = table.column(position).type] {
                return extra[1].function()(type).logical() ? extra[2].function()(column) : Value();
            }));
        }
    }
    return plan::makeTable(m::Schema(names), std::move(rows));
}

} // namespace

void addTableInformation(Library& library) {
    library.add("Table.ColumnNames(table as table) as list", "The names of the columns, in order.",
                [](Arguments given) { return makeList(given[0].table().names()->list()); });
    library.add("Table.ColumnCount(table as table) as number", "The number of columns.",
                [](Arguments given) { return given[0].table().width(); });
    library.add("Table.HasColumns(table as table, columns as any) as logical",
                "Whether the table has a column, or each of a list of them.", hasColumns);
    library.add("Table.ColumnsOfType(table as table, listOfTypes as list) as list",
                "The names of the columns whose declared type fits one of some types.", columnsOfType);
    library.add("Table.Keys(table as table) as list", "The declared keys, as records of Columns and Primary.", keys);
    library.add("Table.AddKey(table as table, columns as list, isPrimary as logical) as table",
                "Declares that some columns identify a row. Nothing enforces it.", addKey);
    library.add("Table.ReplaceKeys(table as table, keys as list) as table",
                "Declares these keys in place of the table's own.", replaceKeys);
    library.add("Table.Schema(table as table) as table", "A row for each column, with its name and declared type.",
                schemaOf);
    library.add("Table.Profile(table as table, optional additionalAggregates as nullable list) as table",
                "A row of statistics for each column, in order of name.", profile);
}

} // namespace millrace::m
