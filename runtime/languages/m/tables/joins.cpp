#include "runtime/languages/m/criteria/criteria.h"
#include "runtime/languages/m/tables/building.h"
#include "runtime/languages/m/tables/tables.h"
#include "runtime/query/plan/results.h"
#include "runtime/query/tables/flat_form.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/related.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/list.h"

/// Merging tables, and expanding the nested tables that a merge makes.
namespace millrace::m {
namespace {

using plan::JoinKind;

/// The functions that turn a left and a right key into values that match exactly if `comparer` says that they do.
/// Null where the key serves as it is.
std::pair<Value, Value> keyFunctions(const Value& comparer) {
    const QString name = nameOfFunction(comparer);
    if (comparer.isNull() || name == u"Value.Equals" || name == u"Comparer.Ordinal") {
        return {};
    }
    if (name == u"Value.NullableEquals") {
        // A new function equals nothing on the right, so a null that becomes one finds no match.
        const Value unmatched = makeFunction({}, [](Arguments) { return Value(); });
        const auto key = [unmatched](Arguments value) { return value[0].isNull() ? unmatched : value[0]; };
        return {makeFunction(Signature::of({"key"}), key), {}};
    }
    const Equality equality({}, comparer);
    equality.refuseCustom();
    const Value key =
        makeFunction(Signature::of({"key"}), [equality](Arguments value) { return equality.keyOf(value[0]); });
    return {key, key};
}

/// Both tables of a join, with working columns for the keys that have comparers.
std::pair<Keyed, Keyed> keyedSides(const Table& left, const Value& leftNames, const Table& right,
                                   const Value& rightNames, const Value& comparers) {
    std::vector<plan::ScalarPtr> leftKeys = cellsAt(positionsOf(left, leftNames));
    std::vector<plan::ScalarPtr> rightKeys = cellsAt(positionsOf(right, rightNames));
    const std::vector<Value> all = comparers.isNull() ? std::vector<Value>() : comparers.list().values();
    if (!comparers.isNull() && (all.size() != leftKeys.size() || all.size() != rightKeys.size())) {
        throw expressionError("A join needs one comparer for each pair of key columns.", comparers);
    }
    for (size_t i = 0; i < all.size(); ++i) {
        const auto [ofLeft, ofRight] = keyFunctions(all[i]);
        leftKeys[i] = ofLeft.isNull() ? leftKeys[i] : plan::call(ofLeft, {leftKeys[i]});
        rightKeys[i] = ofRight.isNull() ? rightKeys[i] : plan::call(ofRight, {rightKeys[i]});
    }
    return {Keyed(left, leftKeys), Keyed(right, rightKeys)};
}

Value join(Arguments given) {
    constexpr int lastAlgorithm = 6;
    const Table& left = given[0].table();
    const Table& right = given[2].table();
    const JoinKind kind = joinKindOf(given[4], JoinKind::Inner);
    // The algorithms differ only in speed and memory, and the engine chooses its own.
    choiceOf(given[5], "JoinAlgorithm", lastAlgorithm);
    const auto [first, second] = keyedSides(left, given[1], right, given[3], given[6]);
    const m::TableRef joined = plan::join(*first.table, first.positions, *second.table, second.positions, kind);
    const auto outputOf = [&](const QString& name, int column) {
        return plan::Output{name, joined->column(column).type, plan::cell(column)};
    };
    std::vector<plan::Output> outputs;
    outputs.reserve(left.width() + right.width());
    for (int i = 0; i < left.width(); ++i) {
        outputs.push_back(outputOf((*left.names())[i], i));
    }
    const QStringList leftKeys = namesOf(given[1]);
    const QStringList rightKeys = namesOf(given[3]);
    for (int i = 0; i < right.width(); ++i) {
        const QString& name = (*right.names())[i];
        if (left.names()->find(name) < 0) {
            outputs.push_back(outputOf(name, first.table->width() + i));
        } else if (kind != JoinKind::Inner || !leftKeys.contains(name) ||
                   leftKeys.indexOf(name) != rightKeys.indexOf(name)) {
            throw expressionError(
                "A join operation cannot result in a table with duplicate column names (\"" + name + "\").", name);
        }
    }
    return plan::project(*joined, outputs);
}

Value nestedJoin(Arguments given, JoinKind kind, const Value& comparers) {
    const Table& left = given[0].table();
    const Value other = given[2].is(Kind::Function) ? given[2].function()() : given[2];
    const Table& right = other.table();
    const auto [first, second] = keyedSides(left, given[1], right, given[3], comparers);
    const bool plain = first.table->width() == left.width() && second.table->width() == right.width();
    const m::TableRef joined = plan::nestedJoin(*first.table, first.positions, *second.table, second.positions, kind,
                                                plain ? given[4].text() : unusedName(*first.table));
    if (plain) {
        return joined;
    }
    const auto ownColumns = [names = right.names()](Arguments nested) {
        return nested[0].table().selectColumns(names->list());
    };
    std::vector<plan::Output> outputs = plan::outputsOf(*joined);
    outputs.resize(left.width());
    outputs.push_back(
        {given[4].text(), right.type(),
         plan::call(makeFunction(Signature::of({"table"}), ownColumns), {plan::cell(joined->width() - 1)})});
    return plan::project(*joined, outputs);
}

/// Gives the outer row once for each row of its nested table, and once if that is empty.
class Expander {
public:
    Expander(const Table& table, int column, QStringList fields)
        : nextOuter_(table.open()), column_(column), fields_(std::move(fields)) {}

    bool operator()(m::Row& row) {
        if (!nextInner_ || !nextInner_(inner_)) {
            if (!nextOuter_(outer_)) {
                return false;
            }
            open();
        }
        row.assign(outer_.begin(), outer_.begin() + column_);
        for (const int position : positions_) {
            row.push_back(position < 0 ? Lazy() : inner_[position]);
        }
        row.insert(row.end(), outer_.begin() + column_ + 1, outer_.end());
        return true;
    }

private:
    void open() {
        nextInner_ = nullptr;
        positions_.assign(fields_.size(), -1);
        const Value& cell = outer_[column_].get();
        if (cell.isNull()) {
            return;
        }
        const Value nested =
            cell.is(Kind::List) ? tableFromRecords(m::Schema(fields_), cell, MissingField::UseNull) : cell;
        m::RowCursor rows = nested.table().open();
        if (rows(inner_)) {
            nextInner_ = std::move(rows);
            std::ranges::transform(fields_, positions_.begin(),
                                   [&](const QString& name) { return nested.table().names()->find(name); });
        }
    }

    m::RowCursor nextOuter_;
    m::RowCursor nextInner_;
    int column_;
    QStringList fields_;
    std::vector<int> positions_;
    m::Row outer_;
    m::Row inner_;
};

Value expandTableColumn(Arguments given) {
    const Table& table = given[0].table();
    const QStringList fields = given[2].list().texts();
    const QStringList names = given[3].isNull() ? fields : given[3].list().texts();
    if (names.size() != fields.size()) {
        throw expressionError("There must be as many new names as columns to expand.", given[3]);
    }
    if (m::TableRef related = plan::expandedRelated(table, given[1].text(), fields, names)) {
        return related;
    }
    const int column = table.position(given[1].text());
    const m::TableRef flat = column == table.width() - 1 ? plan::flattenedJoin(table) : nullptr;
    const std::vector<TypeMember> members =
        table.column(column).type.type().members.value_or(std::vector<TypeMember>());
    std::vector<plan::Output> outputs = plan::outputsOf(table);
    auto place = outputs.erase(outputs.begin() + column);
    for (qsizetype i = 0; i < fields.size(); ++i) {
        plan::Output output = plan::nullOutput(names[i]);
        if (const auto member = std::ranges::find(members, fields[i], &TypeMember::name); member != members.end()) {
            output.type = nullableType(member->type);
        }
        if (const int position = flat ? table.node().inputs[1]->names()->find(fields[i]) : -1; position >= 0) {
            output.value = plan::cell(column + position);
        }
        place = outputs.insert(place, output) + 1;
    }
    if (flat) {
        return plan::project(*flat, outputs);
    }
    if (const m::TableRef files = plan::combinedFiles(table, column, fields, outputs)) {
        return files;
    }
    QStringList allNames;
    std::vector<m::Column> columns;
    for (const auto& [name, type, value] : outputs) {
        const auto* copied = value->as<plan::Scalar::Cell>();
        allNames << name;
        columns.push_back({type, copied ? table.column(copied->column).proven : m::Proven()});
    }
    const m::TableRef rowWise =
        plan::makeTable(m::Schema(allNames, columns), "Expanding these tables", {&table},
                        [&table, column, fields](m::Demand) { return Expander(table, column, fields); });
    const Recipe recipe{"Table.ExpandTableColumn", {given[1], makeList(fields), makeList(names)}};
    return plan::expansionOf(plan::asExpansion(*rowWise, recipe), table, column, plan::Expanded::Tables, fields);
}

} // namespace

void addJoinFunctions(Library& library) {
    library.addValue("JoinKind.Inner", "Keeps the rows that match.", 0);
    library.addValue("JoinKind.LeftOuter", "Keeps all rows of the first table, with their matches.", 1);
    library.addValue("JoinKind.RightOuter", "Keeps all rows of the second table, with their matches.", 2);
    library.addValue("JoinKind.FullOuter", "Keeps all rows of both tables.", 3);
    library.addValue("JoinKind.LeftAnti", "Keeps the rows of the first table that have no match.", 4);
    library.addValue("JoinKind.RightAnti", "Keeps the rows of the second table that have no match.", 5);
    library.addValue("JoinKind.LeftSemi", "Keeps the rows of the first table that have a match, once each.", 6);
    library.addValue("JoinKind.RightSemi", "Keeps the rows of the second table that have a match, once each.", 7);
    library.addValue("JoinSide.Left", "The first table of a join.", 0);
    library.addValue("JoinSide.Right", "The second table of a join.", 1);
    int number = 0;
    for (const char* name :
         {"Dynamic", "PairwiseHash", "SortMerge", "LeftHash", "RightHash", "LeftIndex", "RightIndex"}) {
        library.addValue(QString("JoinAlgorithm.") + name, "A way to run a join. In Millrace, all give the same rows.",
                         number++);
    }
    library.add("Table.Join(table1 as table, key1 as any, table2 as table, key2 as any, "
                "optional joinKind as nullable number, optional joinAlgorithm as nullable number, "
                "optional keyEqualityComparers as nullable list) as table",
                "Puts the rows of two tables side by side where their keys match.", join);
    library.add(
        "Table.AddJoinColumn(table1 as table, key1 as any, table2 as any, key2 as any, newColumnName as text) as table",
        "Table.NestedJoin as a left outer join.",
        [](Arguments given) { return nestedJoin(given, JoinKind::LeftOuter, {}); });
    library.add("Table.NestedJoin(table1 as table, key1 as any, table2 as any, key2 as any, newColumnName as text, "
                "optional joinKind as nullable number, optional keyEqualityComparers as nullable list) as table",
                "Adds a column that holds, for each row, the matching rows of another table.",
                [](Arguments given) { return nestedJoin(given, joinKindOf(given[5], JoinKind::LeftOuter), given[6]); });
    library.add("Table.ExpandTableColumn(table as table, column as text, columnNames as list, "
                "optional newColumnNames as nullable list) as table",
                "Turns a column of tables into their rows and chosen columns.", expandTableColumn);
}

} // namespace millrace::m
