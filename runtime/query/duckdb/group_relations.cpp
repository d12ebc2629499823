#include "runtime/query/duckdb/relation_writer.h"
#include "runtime/query/duckdb/sql_dialect.h"
#include "runtime/query/evaluator/library.h"

namespace millrace::plan {
namespace {

using Aggregate = Scalar::Aggregate;

void collectAggregates(const ScalarPtr& scalar, std::vector<ScalarPtr>& found) {
    const auto* sql = scalar->as<Scalar::Sql>();
    const bool isOne = scalar->as<Aggregate>() || (sql && sql->reads == Scalar::Sql::Reads::Group);
    if (isOne && std::ranges::count(found, scalar) == 0) {
        found.push_back(scalar);
    }
    for (const ScalarPtr& operand : scalar->operands) {
        collectAggregates(operand, found);
    }
}

} // namespace

QString RelationWriter::firstErrorIn(const QString& error, const Relation& rows) const {
    return dialect_.pickKnown(error, query_.ordinal(rows), false) + " FILTER (WHERE " + error + " IS NOT NULL)";
}

QString RelationWriter::withError(const Fragment& cell) const {
    return dialect_.cell(cell.value,
                         cell.errors.isEmpty() ? dialect_.nullOf(PhysicalType::Binary) : firstError(cell.errors));
}

/// The row-wise code finishes a median of exact numbers, since only it can give either form of number.
Fragment RelationWriter::medianOf(Relation& groups, const Fragment& lower, const QString& upper) const {
    const ScalarPtr first = cell(0, lower.type);
    const ScalarPtr second = cell(1, lower.type);
    const ScalarPtr both = makeScalar(Scalar::ListOf{}, {first, second});
    return query_.expression(groups, call((*m::host().library)["List.Median"], {both}),
                             {{first.get(), lower}, {second.get(), {upper, lower.type}}});
}

/// The cell of one row of the group.
Fragment RelationWriter::pickedCell(const Scalar& aggregate, Relation& rows, QStringList& items) const {
    const Aggregate which = *aggregate.as<Aggregate>();
    const Fragment cell = query_.expression(rows, aggregate.operands[0]);
    Relation sorted{.order = rows.order};
    Fragment result{{}, cell.type};
    if (which >= Aggregate::AtLeast) {
        const Fragment key = query_.expression(rows, aggregate.operands[1]);
        const std::vector<Relation::Key> keys = dialect_.sortKeys(key.value, key.type, which == Aggregate::AtGreatest);
        sorted.order.insert(sorted.order.begin(), keys.begin(), keys.end());
        if (!key.errors.isEmpty()) {
            result.errors << add(items, firstErrorIn(firstError(key.errors), rows));
        }
    }
    const auto picked = [&](const QString& column) {
        return add(items, dialect_.pick(column, query_.ordinal(sorted), which == Aggregate::Last));
    };
    result.value = picked(cell.value);
    if (!cell.errors.isEmpty()) {
        result.errors << picked(firstError(cell.errors));
    }
    return result;
}

/// Of a median of exact numbers it gives the lower middle value, and sets the other.
Fragment RelationWriter::aggregated(const Scalar& aggregate, Relation& rows, QStringList& items,
                                    QString& upperMiddle) const {
    const Aggregate function = *aggregate.as<Aggregate>();
    if (function >= Aggregate::First && function <= Aggregate::AtGreatest) {
        return pickedCell(aggregate, rows, items);
    }
    std::vector<Fragment> cells;
    std::ranges::transform(aggregate.operands, std::back_inserter(cells),
                           [&](const ScalarPtr& operand) { return query_.expression(rows, operand); });
    if (function == Aggregate::Items) {
        return {add(items, dialect_.orderedList(withError(cells[0]), rows.order))};
    }
    const Fragment of = cells.size() == 1 ? cells[0] : Fragment{dialect_.row(valuesOf(cells)), {}, errorsOf(cells)};
    Fragment result{{}, aggregate.proven};
    if (function == Aggregate::Median && of.type != PhysicalType::Double) {
        const auto [lower, upper] = dialect_.middleValues(of.value);
        result = {add(items, lower), of.type};
        upperMiddle = add(items, upper);
    } else {
        result.value = add(items, dialect_.aggregate(function, of.value, of.type));
    }
    if (const QString error = firstError(of.errors); !error.isEmpty()) {
        result.errors << add(items, firstErrorIn(error, rows));
    }
    return result;
}

Relation RelationWriter::operator()(const Group& group) const {
    Relation rows = input();
    const std::vector<Fragment> keys = chosen(rows, group.keys);
    addFault(rows, errorsOf(keys));
    QStringList values;
    std::ranges::transform(keys, std::back_inserter(values),
                           [&](const Fragment& key) { return comparable(rows, key).value; });
    QStringList by = values + (rows.fault.isEmpty() ? QStringList() : QStringList(rows.fault));
    by.removeDuplicates();

    QStringList items = by;
    std::vector<ScalarPtr> aggregates;
    for (const Formula& formula : group.aggregates) {
        collectAggregates(formula.folded, aggregates);
    }
    std::map<const Scalar*, Fragment> known;
    std::map<const Scalar*, QString> upperMiddles;
    for (const ScalarPtr& aggregate : aggregates) {
        known[aggregate.get()] = aggregate->as<Scalar::Sql>()
                                     ? Fragment{add(items, query_.expression(rows, aggregate).value), aggregate->proven}
                                     : aggregated(*aggregate, rows, items, upperMiddles[aggregate.get()]);
    }
    const QStringList order =
        group.sorted ? values : QStringList(add(items, by.isEmpty() ? "0" : "min(" + query_.ordinal(rows) + ")"));
    // 0 and -0 are one group, whose key is that of its first row.
    const auto firstKey = [&](const QString& key) {
        return "coalesce(" +
               dialect_.pickKnown(key, "CASE WHEN " + key + " = 0 THEN " + query_.ordinal(rows) + " END", false) +
               ", " + key + ")";
    };
    std::vector<Fragment> firstKeys;
    for (const Fragment& key : keys) {
        const bool hasTwoZeros = key.type == PhysicalType::Double && !group.sorted;
        firstKeys.push_back({hasTwoZeros ? add(items, firstKey(key.value))
                             : key.type == PhysicalType::Opaque
                                 ? add(items, dialect_.pick(key.value, query_.ordinal(rows), false))
                                 : key.value,
                             key.type});
    }

    const QString whole = QString(dialect_.abilities().groupsByNothing ? "GROUP BY ()" : "") +
                          (group.totals ? "" : " HAVING count(*) > 0");
    Relation result{
        query_.define(query_.select(rows, items, false, by.isEmpty() ? whole : "GROUP BY " + by.join(", ")))};
    result.fault = rows.fault;
    result.order = faultsFirst(result);
    for (const QString& column : order) {
        result.order.push_back({column});
    }
    for (const auto& [median, upper] : upperMiddles) {
        if (!upper.isEmpty()) {
            known[median] = medianOf(result, known[median], upper);
        }
    }
    const std::vector<Fragment> results = computed(result, group.aggregates, known);
    result.columns = firstKeys;
    result.columns.insert(result.columns.end(), results.begin(), results.end());
    return result;
}

// The rows that a fault has ended are a group of their own, which comes first.
Relation RelationWriter::operator()(const EachGroup& each) const {
    Relation rows = input();
    std::vector<Fragment> keys = chosen(rows, each.keys);
    addFault(rows, errorsOf(keys));
    for (const Fragment& key : keys) {
        rows.groupKeys << asKey(comparable(rows, key).value, key.type);
    }
    rows.groupKeys << (rows.fault.isEmpty() ? QStringList() : QStringList(rows.fault));
    rows.inOrder = false;

    std::vector<Relation::Key> order = faultsFirst(rows);
    if (order_ == Order::Kept) {
        // Not `min`, for which the engine would read its input twice. A feed can be read only once.
        order.push_back({query_.keep(rows, "first_value(" + query_.ordinal(rows) + ") OVER (" + partitionBy(rows) +
                                               orderBy(rows.order) + ")")});
    }
    for (Fragment& key : keys) {
        const bool hasForms = key.type == PhysicalType::Double || key.type == PhysicalType::Opaque;
        key = {hasForms ? query_.keep(rows, "first_value(" + key.value + ") OVER (" + partitionBy(rows) +
                                                orderBy(rows.order) + ")")
                        : key.value,
               key.type};
    }
    query_.substitute(*each.group->leaf, rows);
    Relation result = query_.relation(*each.steps);
    result.groupKeys.clear();
    if (each.givesRecords && result.fault != rows.fault) {
        for (Fragment& column : result.columns) {
            column.errors.prepend(result.fault);
            column.reader = nullptr;
        }
        result.fault = rows.fault;
    }
    result.order.insert(result.order.begin(), order.begin(), order.end());
    result.columns.insert(result.columns.begin(), keys.begin(), keys.end());
    return result;
}

} // namespace millrace::plan
