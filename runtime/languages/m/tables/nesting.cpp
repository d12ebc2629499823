#include "runtime/languages/m/tables/building.h"
#include "runtime/languages/m/tables/tables.h"
#include "runtime/query/plan/field_of.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/query/plan/results.h"
#include "runtime/query/tables/flat_form.h"
#include "runtime/query/tables/related.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/context.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/operators.h"

#include <atomic>

/// Turning one column into several columns or rows, and several columns into one.
namespace millrace::m {
namespace {

using plan::Output;

Value replaceColumn(const Table& table, int position, const std::vector<Output>& replacements) {
    std::vector<Output> outputs = plan::outputsOf(table);
    outputs.insert(outputs.erase(outputs.begin() + position), replacements.begin(), replacements.end());
    return plan::project(table, outputs);
}

QStringList splitNames(const Table& table, int position, const Value& splitter, const Value& namesOrCount) {
    if (namesOrCount.is(Kind::List)) {
        return namesOrCount.list().texts();
    }
    std::int64_t count = 1;
    if (!namesOrCount.isNull()) {
        count = countOf(namesOrCount);
    } else if (const auto first = plan::readRows(table, 1); !first.empty() && !first[0][position].error()) {
        count = splitter.function()(first[0][position].get()).list().count();
    }
    QStringList names = m::Schema::numbered(count).names->list();
    for (qsizetype i = 0; i < names.size(); ++i) {
        names[i] = (*table.names())[position] + '.' + QString::number(i + 1);
    }
    return names;
}

/// Says which column has more pieces than there are columns for. Threads share it.
class ExtraPieces {
public:
    ExtraPieces(QString column, const Spread& spread)
        : column_(std::move(column)), width_(spread.width), refuses_(spread.extra == Spread::Extra::Error) {}

    void check(const List& pieces) {
        if (!pieces.at(width_) || (!refuses_ && hasWarned_.exchange(true))) {
            return;
        }
        const QString what =
            QString("a value of '%1' has %2 pieces, and the split makes %3. Raise its number of columns.")
                .arg(column_, QString::number(pieces.count()), QString::number(width_));
        if (refuses_) {
            throw dataFormatError("There were more columns in the result than expected: " + what,
                                  makeRecord({{"Count", Value(pieces.count())}}));
        }
        warn("Pieces were dropped: " + what);
    }

private:
    QString column_;
    int width_;
    bool refuses_;
    std::atomic<bool> hasWarned_ = false;
};

Value pieceReader(const Spread& spread, int column, bool isText, const std::shared_ptr<ExtraPieces>& extra) {
    const Signature signature{{{"parts"}}, isText ? syntax::Assertion{Kind::Text, true} : syntax::Assertion()};
    const auto read = [spread, column, extra](Arguments whole) -> Value {
        if (extra) {
            extra->check(whole[0].list());
        }
        return spread.part(whole[0].list(), column).get();
    };
    const bool scalars = spread.filler.isScalar() && spread.extra != Spread::Extra::List;
    return scalars ? makePureFunction(signature, read) : makeFunction(signature, read);
}

const FunctionMaker pieceReaderMaker("piece of a split", [](Arguments with) {
    const Spread spread{int(with[0].integer()), with[1], Spread::Extra(with[2].integer())};
    return pieceReader(spread, int(with[3].integer()), with[4].logical(),
                       with[5].isNull() ? nullptr : std::make_shared<ExtraPieces>(with[5].text(), spread));
});

Value splitColumn(Arguments given) {
    const Table& table = given[0].table();
    const int position = table.position(given[1].text());
    const Value& splitter = given[2];
    const QStringList names = splitNames(table, position, splitter, given[3]);
    const Spread spread{int(names.size()), given[4], Spread::extraOf(given[5], Spread::Extra::Ignore)};
    const bool texts = plan::splitsIntoTexts(splitter) && spread.filler.conformsTo({Kind::Text, true});
    // Whoever says what is to become of them needs no warning.
    const auto extra = given[5].isNull() || spread.extra == Spread::Extra::Error
                           ? std::make_shared<ExtraPieces>(given[1].text(), spread)
                           : nullptr;

    const auto partsOf = [&](const plan::ScalarPtr& list) {
        std::vector<Output> parts;
        for (int column = 0; column < spread.width; ++column) {
            const bool isText = texts && (spread.extra != Spread::Extra::List || column < spread.width - 1);
            const Value reader = withRecipe(pieceReader(spread, column, isText, extra),
                                            {pieceReaderMaker.name(),
                                             {std::int64_t(spread.width), spread.filler, std::int64_t(spread.extra),
                                              std::int64_t(column), isText, extra ? given[1] : Value()}});
            parts.push_back(
                {names[column], primitiveType(reader.function().signature().result), plan::call(reader, {list})});
        }
        return parts;
    };

    // The engine holds no lists, so there each column splits the text anew. That pays only for a few columns.
    constexpr int mostFolded = 32;
    const plan::ScalarPtr split = plan::call(splitter, {plan::cell(position)});
    if (spread.width <= mostFolded) {
        if (Value direct = replaceColumn(table, position, partsOf(split)); direct.table().node().folds()) {
            return direct;
        }
    }
    const Value lists = replaceColumn(table, position, {{given[1].text(), primitiveType(Kind::Any), split}});
    return replaceColumn(lists.table(), position, partsOf(plan::cell(position)));
}

/// The new column takes the place of the last source that is named, or goes at the end if there is none.
Value mergeColumns(const Table& table, const std::vector<int>& sources, const Output& merged) {
    std::vector<Output> outputs;
    for (int i = 0; i < table.width(); ++i) {
        if (std::ranges::find(sources, i) == sources.end()) {
            outputs.push_back({(*table.names())[i], table.column(i).type, plan::cell(i)});
        } else if (i == sources.back()) {
            outputs.push_back(merged);
        }
    }
    if (sources.empty()) {
        outputs.push_back(merged);
    }
    return plan::project(table, outputs);
}

Value combineColumns(Arguments given) {
    const std::vector<int> sources = positionsOf(given[0].table(), given[1]);
    const plan::ScalarPtr combined = plan::call(given[2], {plan::makeScalar(plan::Scalar::ListOf{}, cellsAt(sources))});
    return mergeColumns(given[0].table(), sources, {given[3].text(), resultType({}, given[2]), combined});
}

Value combineColumnsToRecord(Arguments given) {
    const Table& table = given[0].table();
    const Options options(given[3], "Table.CombineColumnsToRecord", {"DisplayNameColumn", "TypeName"});
    const std::vector<int> sources = positionsOf(table, given[2]);
    const Ref<const Names> names = make<Names>(given[2].list().texts());
    std::vector<TypeMember> members;
    members.reserve(sources.size());
    for (const int source : sources) {
        members.push_back({(*table.names())[source], table.column(source).type});
    }
    Value type = makeType({.kind = Kind::Record, .members = members});
    if (!options["DisplayNameColumn"].isNull()) {
        table.position(options["DisplayNameColumn"].text());
    }
    // The options are for whoever loads the column, and so travel with its type.
    type = given[3].isNull() ? type : type.withMetadata(given[3]);
    const auto gather = [names, sources](Arguments row) -> Value {
        std::vector<Lazy> fields;
        fields.reserve(sources.size());
        for (const int source : sources) {
            fields.push_back(row[0].record().fields()[source]);
        }
        return make<Record>(names, std::move(fields));
    };
    return mergeColumns(table, sources,
                        {given[1].text(), type, plan::each(makeFunction(Signature::of({"row"}), gather))});
}

Value expandRecordColumn(Arguments given) {
    const Table& table = given[0].table();
    const QStringList fields = given[2].list().texts();
    const QStringList names = given[3].isNull() ? fields : given[3].list().texts();
    if (names.size() != fields.size()) {
        throw expressionError("There must be as many new names as fields.", given[3]);
    }
    if (m::TableRef related = plan::expandedRelated(table, given[1].text(), fields, names)) {
        return related;
    }
    const int position = table.position(given[1].text());
    const auto* generated = table.node().as<plan::Generated>();
    if (m::TableRef own = generated && generated->expand ? generated->expand(fields, names) : nullptr) {
        return own;
    }
    const std::vector<TypeMember> members =
        table.column(position).type.type().members.value_or(std::vector<TypeMember>());
    std::vector<Output> expanded;
    for (qsizetype i = 0; i < fields.size(); ++i) {
        const Value read =
            make<plan::FieldOf>(fields[i], plan::FieldOf::Form::Expanded, plan::isComputedInFlatForm(table, position));
        const auto member = std::ranges::find(members, fields[i], &TypeMember::name);
        expanded.push_back({names[i], member == members.end() ? primitiveType(Kind::Any) : nullableType(member->type),
                            plan::call(read, {plan::cell(position)})});
    }
    return plan::expansionOf(&replaceColumn(table, position, expanded).table(), table, position,
                             plan::Expanded::Records, fields);
}

Value itemType(const Type& type) {
    if (type.kind == Kind::Table && type.members) {
        return makeType({.kind = Kind::Record, .nullable = true, .members = type.members});
    }
    return type.kind == Kind::List && !type.inner.isNull() ? nullableType(type.inner) : primitiveType(Kind::Any);
}

// A row whose list is empty or null stays, with a null.
Value expandListColumn(Arguments given) {
    const Table& table = given[0].table();
    const int position = table.position(given[1].text());
    m::Schema schema(table.names()->list(), table.schema().columns);
    schema.columns[position] = {itemType(table.column(position).type.type())};
    const auto step = [position, outer = m::Row(), items = ItemCursor()](const m::RowCursor& next,
                                                                         m::Row& row) mutable {
        Lazy item;
        if (!items || !items(item)) {
            if (!next(outer)) {
                return false;
            }
            const Value& nested = outer[position].get();
            const Value list = nested.is(Kind::Table) ? listOfRecords(nested.table()) : nested;
            items = list.isNull() ? nullptr : list.list().open();
            if (!items || !items(item)) {
                items = nullptr;
                item = Lazy();
            }
        }
        row = outer;
        row[position] = std::move(item);
        return true;
    };
    const QString name = "Table.ExpandListColumn";
    return plan::expansionOf(plan::asExpansion(*streamedFrom(table, schema, name, step), {name, {given[1]}}), table,
                             position, plan::Expanded::Lists);
}

Value aggregateTableColumn(Arguments given) {
    const m::TableRef nested = plan::withRelatedTables(given[0].table(), given[1].text());
    const Table& table = *nested;
    const int position = table.position(given[1].text());
    std::vector<Output> aggregates;
    for (const Value& specification : specificationsOf(given[2])) {
        const std::vector<Value> parts = specification.list().values();
        if (parts.size() != 3) {
            throw expressionError("Each aggregation must be a list of the form {column, function, new name}.",
                                  specification);
        }
        const auto aggregate = [column = parts[0].text(), function = parts[1]](Arguments cell) {
            return function.function()(cell[0].isNull() ? makeList(QStringList())
                                                        : accessField(cell[0], column, false));
        };
        aggregates.push_back({parts[2].text(), resultType({}, parts[1]),
                              plan::call(makeFunction(Signature::of({"table"}), aggregate), {plan::cell(position)})});
    }
    return replaceColumn(table, position, aggregates);
}

} // namespace

void addTableNesting(Library& library) {
    library.add("Table.SplitColumn(table as table, sourceColumn as text, splitter as function, "
                "optional columnNamesOrNumber as any, optional default as any, optional extraColumns as any) as table",
                "Turns a column into one for each part that a splitter finds.", splitColumn);
    library.add(
        "Table.CombineColumns(table as table, sourceColumns as list, combiner as function, column as text) as table",
        "Turns some columns into one, by passing each row's list of them to a combiner.", combineColumns);
    library.add("Table.CombineColumnsToRecord(table as table, newColumnName as text, sourceColumns as list, "
                "optional options as nullable record) as table",
                "Turns some columns into one column of records.", combineColumnsToRecord);
    library.add("Table.ExpandRecordColumn(table as table, column as text, fieldNames as list, "
                "optional newColumnNames as nullable list) as table",
                "Turns a column of records into a column for each chosen field.", expandRecordColumn);
    library.add("Table.ExpandListColumn(table as table, column as text) as table",
                "Repeats each row for every item of the list that it has in a column.", expandListColumn);
    library.add("Table.AggregateTableColumn(table as table, column as text, aggregations as list) as table",
                "Turns a column of tables into aggregates of their columns.", aggregateTableColumn);
}

} // namespace millrace::m
