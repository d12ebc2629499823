#include "runtime/languages/m/standard.h"
#include "runtime/languages/m/tables/building.h"
#include "runtime/languages/m/tables/tables.h"
#include "runtime/query/export/buffer.h"
#include "runtime/query/tables/cluster_reader.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/list.h"

/// Making tables from other values, and other values from tables.
namespace millrace::m {
namespace {

enum class BufferMode : std::uint8_t { Eager = 1, Delayed };

Value fromRecords(Arguments given) {
    const MissingField missing = missingFieldOf(given[2]);
    if (missing == MissingField::Ignore) {
        throw expressionError("Table.FromRecords cannot use MissingField.Ignore, since each row needs every column.");
    }
    if (!given[1].isNull()) {
        return tableFromRecords(m::Schema::from(given[1]), given[0], missing);
    }
    const std::optional<Lazy> first = given[0].list().at(0);
    return tableFromRecords(m::Schema(first ? first->get().record().names()->list() : QStringList()), given[0],
                            missing);
}

m::Row splitNow(const Value& splitter, const Spread& spread, const Lazy& item) {
    try {
        const Value parts = splitter.function()(item.get());
        m::Row row;
        row.reserve(spread.width);
        for (int column = 0; column < spread.width; ++column) {
            row.push_back(spread.part(parts.list(), column));
        }
        return row;
    } catch (const Error& error) {
        return failedRow(spread.width, error);
    }
}

m::Row splitLater(const Value& splitter, const Spread& spread, const Lazy& item) {
    const Lazy parts = Lazy::defer([splitter, item] { return splitter.function()(item.get()); });
    m::Row row;
    row.reserve(spread.width);
    for (int column = 0; column < spread.width; ++column) {
        row.push_back(
            Lazy::defer([parts, spread, column]() -> Value { return spread.part(parts.get().list(), column).get(); }));
    }
    return row;
}

/// The first item decides. If it is an error, one column shows that.
std::int64_t splitWidth(const List& list, const Value& splitter) {
    const std::optional<Lazy> first = list.at(0);
    if (!first) {
        return 0;
    }
    return first->error() ? 1 : splitter.function()(first->get()).list().count();
}

Value fromList(Arguments given) {
    const Value splitter =
        given[1].isNull() ? standardLibrary()["Splitter.SplitTextByDelimiter"].function()(",") : given[1];
    const m::Schema schema =
        given[2].isNull() ? m::Schema::numbered(splitWidth(given[0].list(), splitter)) : m::Schema::from(given[2]);
    const Spread spread{schema.size(), given[3], Spread::extraOf(given[4], Spread::Extra::Error)};
    return tableFromList(schema, given[0], "Table.FromList", [splitter, spread](const Lazy& item) {
        // Splitting at once runs no M of the user's, and lets the types of the columns be proven.
        const bool harmless = item.isSettled() && splitter.function().isPure();
        return harmless ? splitNow(splitter, spread, item) : splitLater(splitter, spread, item);
    });
}

/// Reads lists side by side, and pads the shorter ones with nulls.
m::RowCursor zipped(const std::vector<Value>& lists) {
    std::vector<ItemCursor> cursors;
    std::ranges::transform(lists, std::back_inserter(cursors), [](const Value& list) { return list.list().open(); });
    return [cursors = std::move(cursors)](m::Row& row) mutable {
        row.assign(cursors.size(), Lazy());
        bool any = false;
        for (size_t i = 0; i < cursors.size(); ++i) {
            if (cursors[i] && cursors[i](row[i])) {
                any = true;
            } else {
                cursors[i] = nullptr;
                row[i] = Lazy();
            }
        }
        return any;
    };
}

Value tableFromColumns(const Value& columnLists, const Value& columns) {
    constexpr std::int64_t mostKept = 100'000;
    const std::vector<Value> lists = columnLists.list().values();
    const m::Schema schema = columns.isNull() ? m::Schema::numbered(std::ssize(lists)) : m::Schema::from(columns);
    if (schema.size() != std::ssize(lists)) {
        throw expressionError(QString("There are %1 lists of values, but the table has %2 columns.")
                                  .arg(lists.size())
                                  .arg(schema.size()));
    }
    const auto atHand = [](const Value& list) { return list.list().isIndexed() && list.list().count() <= mostKept; };
    if (!std::ranges::all_of(lists, atHand)) {
        const bool ends = std::ranges::all_of(lists, [](const Value& list) { return list.list().isFinite(); });
        return plan::makeSource(schema, "Table.FromColumns", !ends, [lists](m::Demand) { return zipped(lists); });
    }
    std::vector<m::Row> rows;
    const m::RowCursor next = zipped(lists);
    for (m::Row row; next(row);) {
        rows.push_back(std::exchange(row, {}));
    }
    return plan::makeTable(schema, std::move(rows));
}

Value fromValue(Arguments given) {
    const Value& value = given[0];
    const Value name = Options(given[1], "Table.FromValue", {"DefaultColumnName"})["DefaultColumnName"];
    if (value.is(Kind::Table)) {
        return value;
    }
    if (value.is(Kind::Record)) {
        return standardLibrary()["Record.ToTable"].function()(value);
    }
    return tableFromList(m::Schema(QStringList(name.isNull() ? "Value" : name.text())),
                         value.is(Kind::List) ? value : makeList(std::vector<Lazy>{value}), "Table.FromValue",
                         [](const Lazy& item) { return m::Row{item}; });
}

Value toRows(const Table& table) {
    return listOfRows(table, [](m::Row row) { return makeList(std::move(row)); });
}

Value toColumns(Arguments given) {
    std::vector<Lazy> columns;
    columns.reserve(given[0].table().width());
    for (int i = 0; i < given[0].table().width(); ++i) {
        columns.emplace_back(given[0].table().columnValues(i));
    }
    return makeList(std::move(columns));
}

Value toList(Arguments given) {
    const Value combiner =
        given[1].isNull() ? standardLibrary()["Combiner.CombineTextByDelimiter"].function()(",") : given[1];
    return listOfRows(given[0].table(), [combiner](m::Row row) {
        return Lazy::defer([combiner, cells = makeList(std::move(row))] { return combiner.function()(cells); });
    });
}

Value transformRows(Arguments given) {
    return listOfRows(given[0].table(), [&table = given[0].table(), transform = given[1]](m::Row row) {
        return Lazy::defer(
            [transform, record = table.recordOf(std::move(row))] { return transform.function()(record); });
    });
}

/// A cell that fails keeps its error.
Value buffered(const Table& table) {
    // A cluster computes the same rows each time. Counting them raises the error that reading them would.
    if (plan::clusterReaderFor(table) != nullptr) {
        plan::countRows(table);
        return m::TableRef(&table);
    }
    if (const m::TableRef stored = plan::bufferedInFile(table)) {
        return stored;
    }
    std::vector<m::Row> rows;
    const m::RowCursor next = table.open();
    for (m::Row row; next(row);) {
        for (Lazy& cell : row) {
            if (!cell.error()) {
                cell = Value(cell.get());
            }
        }
        rows.push_back(std::exchange(row, {}));
    }
    return plan::makeTable(table.schema(), std::move(rows));
}

Value buffer(Arguments given) {
    const Table& table = given[0].table();
    const Value mode = Options(given[1], "Table.Buffer", {"BufferMode"})["BufferMode"];
    if (mode.isNull() || mode.integer() == int(BufferMode::Eager)) {
        return buffered(table);
    }
    if (mode.integer() != int(BufferMode::Delayed)) {
        throw expressionError("The value is not a valid BufferMode.", mode);
    }
    const Lazy rows = Lazy::defer([source = given[0]] { return buffered(source.table()); });
    return plan::makeTable(table.schema(), "Table.Buffer", {&table},
                           [rows](m::Demand demand) { return rows.get().table().open(demand); });
}

Value stopFolding(Arguments given) {
    const Table& table = given[0].table();
    return plan::makeTable(table.schema(), "Table.StopFolding", {&table},
                           [&table](m::Demand demand) { return table.open(demand); });
}

} // namespace

void addTableConversions(Library& library) {
    library.addValue("BufferMode.Eager", "Reads everything into memory at once.", int(BufferMode::Eager));
    library.addValue("BufferMode.Delayed", "Reads everything into memory when the first part of it is needed.",
                     int(BufferMode::Delayed));
    library.add("Table.FromRows(rows as list, optional columns as any) as table", "Makes a table from a list of rows.",
                [](Arguments given) { return tableFromRows(given[0], given[1]); });
    library.add("Table.FromRecords(records as list, optional columns as any, "
                "optional missingField as nullable number) as table",
                "Makes a table with a row for each record. The first one names the columns, unless they are given.",
                fromRecords);
    library.add("Table.FromList(list as list, optional splitter as nullable function, optional columns as any, "
                "optional default as any, optional extraValues as nullable number) as table",
                "Makes a row of each item by splitting it, at commas unless a splitter is given.", fromList);
    library.add("Table.FromColumns(lists as list, optional columns as any) as table",
                "Makes a table from a list for each column, padding the short ones with nulls.",
                [](Arguments given) { return tableFromColumns(given[0], given[1]); });
    library.add("Table.FromValue(value as any, optional options as nullable record) as table",
                "Makes a table of any value: a row for each item of a list or field of a record, or else one cell.",
                fromValue);
    library.add("Table.ToRows(table as table) as list", "Each row as a list of its cells.",
                [](Arguments given) { return toRows(given[0].table()); });
    library.add("Table.ToRecords(table as table) as list", "Each row as a record.",
                [](Arguments given) { return listOfRecords(given[0].table()); });
    library.add("Table.ToColumns(table as table) as list", "Each column as a list of its cells.", toColumns);
    library.add("Table.ToList(table as table, optional combiner as nullable function) as list",
                "Joins the cells of each row into one item, with commas unless a combiner is given.", toList);
    library.add(
        "Table.Column(table as table, column as text) as list", "The cells of one column.",
        [](Arguments given) { return given[0].table().columnValues(given[0].table().position(given[1].text())); },
        {.sql = SqlForm::Column});
    library.add("Table.TransformRows(table as table, transform as function) as list",
                "Lists what a function gives for each row.", transformRows);
    library.add("Table.Transpose(table as table, optional columns as any) as table",
                "Swaps rows and columns. The old names of the columns are lost.",
                [](Arguments given) { return tableFromColumns(toRows(given[0].table()), given[1]); });
    library.add("Table.Buffer(table as table, optional options as nullable record) as table",
                "Reads a table into memory, so that later steps do not compute it again.", buffer);
    library.add("Table.StopFolding(table as table) as table",
                "Keeps later steps from running in the same statement as earlier ones.", stopFolding);
}

} // namespace millrace::m
