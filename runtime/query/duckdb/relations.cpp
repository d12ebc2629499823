#include "runtime/query/duckdb/cells.h"
#include "runtime/query/duckdb/relation_writer.h"
#include "runtime/query/duckdb/sql_dialect.h"
#include "runtime/query/duckdb/untyped_keys.h"
#include "runtime/query/lookup/history.h"
#include "runtime/query/plan/step_trace.h"
#include "runtime/query/remote/reading.h"
#include "runtime/query/rowwise/row_operators.h"

namespace millrace::plan {
namespace {

bool needsWindow(const Node& node) {
    return node.as<Distinct>() || node.as<Rank>() || node.as<Index>() || node.as<FillDown>() ||
           (node.as<Slice>() && node.isOfGroup);
}

QString orFaulted(const Relation& relation, const QString& condition) {
    return relation.fault.isEmpty() ? condition : condition + " OR " + relation.fault + " IS NOT NULL";
}

} // namespace

Relation RelationWriter::operator()(const Project& project) const {
    std::vector<const Node*> steps;
    const m::Table* below = &table_;
    const auto foldsHere = [&] { return below->node().folds() && (below == &table_ || !query_.isShared(*below)); };
    for (; foldsHere() && below->node().as<Project>(); below = below->node().inputs[0].get()) {
        steps.insert(steps.begin(), &below->node());
    }
    if (query_.isForOwnEngine() && foldsHere() && below->node().as<Append>() &&
        smallTextPartsOf(below->schema(), below->node().inputs).empty()) {
        query_.noteShared(below->node());
        return appended(*below, steps);
    }
    Relation result = input(order_);
    result.columns = computed(result, project.columns);
    return result;
}

Relation RelationWriter::operator()(const Filter& filter) const {
    Relation result = input(order_);
    const Fragment condition = query_.expression(result, filter.condition.folded);
    addFault(result, condition.errors);
    restrict(result, "WHERE " + orFaulted(result, condition.value));
    return result;
}

Relation RelationWriter::operator()(const Sort& sort) const {
    Relation result = input();
    std::vector<Fragment> values;
    for (const Sort::Key& key : sort.keys) {
        values.push_back(query_.keep(result, query_.expression(result, key.value.folded)));
    }
    addFault(result, errorsOf(values));
    // Row-wise, a sort raises the first error in the old order before it gives any row.
    std::vector<Relation::Key> order = faultsFirst(result);
    for (size_t i = 0; i < values.size(); ++i) {
        std::ranges::copy(keptSortKeys(result, comparable(result, values[i]), sort.keys[i].descending, result.fault),
                          std::back_inserter(order));
    }
    result.order.insert(result.order.begin(), order.begin(), order.end());
    result.sortedKeys = order.size();
    result.inOrder = false;
    return result;
}

Relation RelationWriter::operator()(const Rank& rank) const {
    Relation result = (*this)(rank.sort);
    Relation ranked{.order = result.order, .groupKeys = result.groupKeys};
    ranked.order.resize(result.sortedKeys);
    const QString number =
        (rank.dense ? "dense_rank() OVER (" : "rank() OVER (") + partitionBy(ranked) + orderBy(ranked.order) + ")";
    result.columns.push_back({query_.keep(result, number), PhysicalType::Integer});
    return result;
}

Relation RelationWriter::operator()(const Slice& slice) const {
    Relation result = input();
    if (!result.groupKeys.isEmpty()) {
        const QString number = query_.rowNumber(result);
        if (slice.take != allRows) {
            restrictByWindow(result, number, "<= " + QString::number(slice.skip + slice.take), false);
        }
        if (slice.skip > 0) {
            restrictByWindow(result, number, "> " + QString::number(slice.skip), true);
        }
        return result;
    }
    const bool faultMayHide = !result.fault.isEmpty() && slice.skip > 0 && slice.take > 0;
    const std::int64_t offset = faultMayHide ? 0 : slice.skip;
    const Demand take = slice.take == allRows ? allRows : slice.skip - offset + slice.take;
    if (slice.take != allRows || offset > 0) {
        result.name = query_.define(query_.select(result, {"*"}, true) + ' ' + dialect_.limit(take, offset));
    }
    if (faultMayHide) {
        restrict(result, "WHERE " + orFaulted(result, query_.keep(result, query_.rowNumber(result)) + " > " +
                                                          QString::number(slice.skip)));
    }
    return result;
}

Relation RelationWriter::operator()(const Distinct& distinct) const {
    Relation result = input();
    const std::vector<Fragment> keys = chosen(result, distinct.keys);
    addFault(result, errorsOf(keys));
    QStringList by;
    for (const Fragment& key : keys) {
        by << asKey(comparable(result, key).value, key.type);
    }
    const QString partition = partitionBy(result, by);
    restrictByWindow(result, "row_number() OVER (" + partition + orderBy(result.order) + ")", "= 1", true);
    result.inOrder = false;
    return result;
}

Relation RelationWriter::operator()(const Join& join) const {
    Relation left = input(order_, 0);
    Relation right = input(order_, 1);
    const std::vector<Fragment> leftKeys = chosen(left, join.leftKeys);
    const std::vector<Fragment> rightKeys = chosen(right, join.rightKeys);
    addFault(left, errorsOf(leftKeys));
    addFault(right, errorsOf(rightKeys));
    QStringList conditions;
    for (size_t i = 0; i < leftKeys.size(); ++i) {
        const Proven first = leftKeys[i].type;
        const Proven second = rightKeys[i].type;
        const bool inDoubles = first != second && matchAsDoubles(first, second);
        const auto side = [&](Relation& rows, const Fragment& key) {
            return inDoubles ? dialect_.asDouble(key.value, key.type) : comparable(rows, key, first != second).value;
        };
        const QString leftKey = side(left, leftKeys[i]);
        conditions << leftKey + " IS NOT DISTINCT FROM " + side(right, rightKeys[i]);
    }
    const QString hasLeft = query_.keep(left, "true");
    const QString hasRight = query_.keep(right, "true");
    const bool rightFailsFirst = !right.fault.isEmpty() && !join.faultsInPlace;
    const QString rightOrdinal = !rightFailsFirst ? "" : query_.keep(right, query_.ordinal(right));

    // A faulted row is kept even where the kind of join would drop it.
    const bool outerLeft = join.keepsLoneLeft() || !left.fault.isEmpty();
    const bool outerRight = join.keepsLoneRight() || rightFailsFirst;
    const QString kind = outerLeft ? (outerRight ? " FULL" : " LEFT") : outerRight ? " RIGHT" : "";
    const QString leftName = query_.from(left);
    Relation result{query_.define("SELECT * FROM " + leftName + kind + " JOIN " + query_.from(right) + " ON " +
                                  (conditions.isEmpty() ? "true" : conditions.join(" AND ")))};
    addFault(result, rightFailsFirst ? QStringList{right.fault, left.fault} : QStringList{left.fault, right.fault});
    QStringList wanted;
    if (!join.keepsPairs()) {
        wanted << (join.keepsLoneLeft() ? hasRight : hasLeft) + " IS NULL";
    }
    if (outerLeft && !join.keepsLoneLeft()) {
        wanted << hasRight;
    }
    if (outerRight && !join.keepsLoneRight()) {
        wanted << hasLeft;
    }
    query_.noteJoin(table_.node(), {outerLeft, outerRight, !wanted.isEmpty()});
    if (!wanted.isEmpty()) {
        restrict(result, "WHERE " + orFaulted(result, wanted.join(" AND ")));
    }

    // Row-wise, the right side is read whole first.
    if (rightFailsFirst) {
        result.order.push_back({query_.keep(result, right.fault + " IS NULL")});
        result.order.push_back(
            {query_.keep(result, "CASE WHEN " + right.fault + " IS NOT NULL THEN " + rightOrdinal + " END")});
    }
    std::ranges::copy(keptSortKeys(result, {hasLeft, PhysicalType::Logical}, true), std::back_inserter(result.order));
    for (const Relation* side : {&left, &right}) {
        result.order.insert(result.order.end(), side->order.begin(), side->order.end());
        result.columns.insert(result.columns.end(), side->columns.begin(), side->columns.end());
    }
    return result;
}

Relation RelationWriter::operator()(const Append& /*append*/) const {
    std::vector<Part> parts =
        query_.isForOwnEngine() ? smallTextPartsOf(table_.schema(), table_.node().inputs) : std::vector<Part>();
    return parts.empty() ? appended(table_, {}) : scanOf(std::move(parts));
}

Relation RelationWriter::operator()(const FillDown& fill) const {
    Relation result = input();
    const QString above = " OVER (" + partitionBy(result) + orderBy(result.order) + " ROWS UNBOUNDED PRECEDING)";
    for (const int position : fill.columns) {
        Fragment& column = result.columns[position];
        if (column.errors.isEmpty()) {
            column = {query_.keep(result, dialect_.lastKnown(column.value) + above), column.type};
            continue;
        }
        const QString cell = "CASE WHEN " + column.value + " IS NOT NULL OR " + firstError(column.errors) +
                             " IS NOT NULL THEN " + withError(column) + " END";
        const QString last = query_.keep(result, dialect_.lastKnown(cell) + above);
        column = {last + ".v", column.type, {last + ".e"}};
    }
    for (const int position : fill.columns) {
        result.columns[position] = query_.keep(result, result.columns[position]);
    }
    result.inOrder = false;
    return result;
}

Relation RelationWriter::operator()(const Unpivot& unpivot) const {
    Relation result = input();
    const Proven type = table_.column(table_.width() - 1).proven;
    QStringList names;
    QStringList values;
    QStringList errors;
    for (const int position : unpivot.melted) {
        const Fragment melted = query_.expression(result, recast(cell(position, result.columns[position].type), type));
        names << dialect_.text((*table_.node().inputs[0]->names())[position]);
        values << melted.value;
        errors << (melted.errors.isEmpty() ? dialect_.nullOf(PhysicalType::Binary) : firstError(melted.errors));
    }
    const QStringList items = spread(result, {dialect_.list(names), dialect_.list(values), dialect_.list(errors),
                                              dialect_.positionsOf(dialect_.list(names))});
    result.columns = chosen(result, unpivot.kept);
    result.columns.push_back({items[0], PhysicalType::Text});
    result.columns.push_back({items[1], type, {items[2]}});
    result.order.push_back({items[3]});
    const Fragment& melted = result.columns.back();
    restrict(result,
             "WHERE " + orFaulted(result, melted.value + " IS NOT NULL OR " + melted.errors[0] + " IS NOT NULL"));
    return result;
}

Relation RelationWriter::operator()(const Unnest& unnest) const {
    Relation result = input(order_);
    // A list that SQL gives has no errors, and if it is empty it gives no row.
    const bool isPlain = unnest.list->as<Scalar::Sql>() != nullptr;
    QString list = isPlain ? query_.keep(result, query_.expression(result, unnest.list).value)
                           : query_.listExpression(result, unnest.list);
    if (!isPlain) {
        addFault(result, {list + ".e"});
        list += ".v";
    }
    const QStringList items =
        spread(result, order_ == Order::Kept ? QStringList{list, dialect_.positionsOf(list)} : QStringList(list));
    const QString& item = items[0];
    if (order_ == Order::Kept) {
        result.order.push_back({items[1]});
    }
    const Proven type = table_.column(table_.width() - 1).proven;
    result.columns.push_back(isPlain ? Fragment{item, type} : query_.keep(result, {item + ".v", type, {item + ".e"}}));
    return result;
}

Relation RelationWriter::operator()(const Index& index) const {
    Relation result = input();
    const Proven type = table_.column(table_.width() - 1).proven;
    const QString number = query_.keep(result, query_.rowNumber(result));
    const QString value = dialect_.literal(index.first, type).value() + " + (" + number + " - 1) * " +
                          dialect_.literal(index.step, type).value();
    result.columns.push_back({query_.keep(result, value), type});
    result.order = {{number}};
    return result;
}

Relation RelationWriter::input(Order order, size_t position) const {
    return query_.relation(*table_.node().inputs[position], inputDemand(table_.node(), demand_), order);
}

Fragment RelationWriter::comparable(Relation& over, const Fragment& key, bool always) const {
    if (key.type != PhysicalType::Opaque && !always) {
        return key;
    }
    const ScalarPtr value = cell(0, key.type);
    const Fragment bytes =
        query_.expression(over, call(keyBytesFunction(), {value}), {{value.get(), {key.value, key.type}}});
    return {query_.keep(over, bytes.value), bytes.type};
}

/// The steps that follow an append run on each of its inputs, where a CSV reader can still convert its own fields.
Relation RelationWriter::appended(const m::Table& append, const std::vector<const Node*>& steps) const {
    const std::vector<TableRef>& inputs = append.node().inputs;
    std::vector<Relation> parts;
    for (size_t i = 0; i < inputs.size(); ++i) {
        Relation& part = parts.emplace_back(query_.relation(*inputs[i], demand_, order_));
        std::vector<Fragment> aligned;
        for (int column = 0; column < append.width(); ++column) {
            const int position = inputs[i]->names()->find((*append.names())[column]);
            const ScalarPtr value = position < 0 ? constant({}) : cell(position, part.columns[position].type);
            aligned.push_back(query_.expression(part, recast(value, append.column(column).proven)));
        }
        part.columns = aligned;
        if (const QString file = fileOfPart(*inputs[i]); !file.isEmpty() && !part.fault.isEmpty()) {
            part.fault = query_.keep(part, part.fault + " || " + dialect_.bytes(fileEnding(file)));
        }
        for (const Node* step : steps) {
            const m::StepScope running(stepFor(*step));
            part.columns = computed(part, step->as<Project>()->columns);
        }
    }
    std::vector<QStringList> items(parts.size());
    const QString noError = dialect_.nullOf(PhysicalType::Binary);
    const auto addColumn = [&](const std::function<QString(const Relation&)>& sql, const QString& otherwise) {
        const bool needed = std::ranges::any_of(parts, [&](const Relation& part) { return !sql(part).isEmpty(); });
        QString name = needed ? query_.newName() : QString();
        for (size_t i = 0; i < parts.size() && needed; ++i) {
            const QString own = sql(parts[i]);
            items[i] << (own.isEmpty() ? otherwise : own) + " AS " + name;
        }
        return name;
    };
    Relation result;
    for (int column = 0; column < table_.width(); ++column) {
        Fragment& joined = result.columns.emplace_back(
            addColumn([&](const Relation& part) { return part.columns[column].value; }, {}));
        joined.type = table_.column(column).proven;
        joined.errors << addColumn([&](const Relation& part) { return firstError(part.columns[column].errors); },
                                   noError);
        joined.errors.removeAll(QString());
    }
    result.fault = addColumn([](const Relation& part) { return part.fault; }, noError);
    result.order = {{addColumn([&](const Relation& part) { return QString::number(&part - parts.data()); }, {})}};
    // Without one type for all ordinals, only the parts that count their rows as a scan does can share a column.
    const auto shared = [this](const Relation& part) {
        const QString uniform = dialect_.uniformOrdinal(query_.ordinal(part));
        return uniform.isEmpty() && part.inOrder && part.order.size() == 1 ? part.order[0].column : uniform;
    };
    const auto addOrder = [&](const std::function<QString(const Relation&)>& sql) {
        if (const QString name = addColumn(sql, "NULL"); !name.isEmpty()) {
            result.order.push_back({name});
        }
    };
    addOrder(shared);
    for (const Relation& own : parts) {
        if (shared(own).isEmpty()) {
            addOrder([&](const Relation& part) { return &part == &own ? query_.ordinal(part) : QString(); });
        }
    }

    QStringList selects;
    for (size_t i = 0; i < parts.size(); ++i) {
        selects << query_.select(parts[i], items[i], false);
    }
    result.name = query_.define(selects.join(" UNION ALL "));
    return result;
}

QString RelationWriter::add(QStringList& items, const QString& sql) const {
    QString name = query_.newName();
    items << sql + " AS " + name;
    return name;
}

std::vector<Fragment> RelationWriter::computed(Relation& over, const std::vector<Formula>& formulas,
                                               const std::map<const Scalar*, Fragment>& known) const {
    std::vector<Fragment> columns;
    columns.reserve(formulas.size());
    for (const Formula& formula : formulas) {
        columns.push_back(query_.expression(over, formula.folded, known));
    }
    for (Fragment& column : columns) {
        column = query_.keep(over, column);
    }
    return columns;
}

std::vector<Fragment> RelationWriter::chosen(const Relation& relation, const std::vector<int>& positions) {
    std::vector<Fragment> columns;
    std::ranges::transform(positions, std::back_inserter(columns),
                           [&](int position) { return relation.columns[position]; });
    return columns;
}

QStringList RelationWriter::valuesOf(const std::vector<Fragment>& columns) {
    QStringList values;
    std::ranges::transform(columns, std::back_inserter(values), &Fragment::value);
    return values;
}

QStringList RelationWriter::errorsOf(const std::vector<Fragment>& columns) {
    QStringList errors;
    for (const Fragment& column : columns) {
        errors << column.errors;
    }
    return errors;
}

void RelationWriter::addFault(Relation& relation, const QStringList& errors) const {
    const QString first = firstError(QStringList(relation.fault) + errors);
    relation.fault = first.isEmpty() ? first : query_.keep(relation, first);
}

std::vector<Relation::Key> RelationWriter::faultsFirst(Relation& relation) const {
    if (relation.fault.isEmpty()) {
        return {};
    }
    return {{query_.keep(relation, relation.fault + " IS NULL")}};
}

void RelationWriter::restrict(Relation& relation, const QString& clause) const {
    relation.name = query_.define(query_.select(relation, {"*"}, false, clause));
}

void RelationWriter::restrictByWindow(Relation& relation, const QString& window, const QString& test,
                                      bool keepsFaults) const {
    const bool qualifies = dialect_.abilities().qualifies;
    const QString condition = (qualifies ? window : query_.keep(relation, window)) + ' ' + test;
    restrict(relation,
             (qualifies ? "QUALIFY " : "WHERE ") + (keepsFaults ? orFaulted(relation, condition) : condition));
}

QStringList RelationWriter::spread(Relation& relation, const QStringList& lists) const {
    QStringList names;
    std::generate_n(std::back_inserter(names), lists.size(), [this] { return query_.newName(); });
    relation.name = query_.define(query_.select(relation, {"*", dialect_.unnested(lists, names)}, false));
    return names;
}

/// They are null in a row that has a `fault`.
std::vector<Relation::Key> RelationWriter::keptSortKeys(Relation& relation, const Fragment& value, bool descending,
                                                        const QString& fault) const {
    std::vector<Relation::Key> keys = dialect_.sortKeys(value.value, value.type, descending);
    for (Relation::Key& key : keys) {
        key.column = query_.keep(
            relation, fault.isEmpty() ? key.column : "CASE WHEN " + fault + " IS NULL THEN " + key.column + " END");
    }
    return keys;
}

void Query::noteShared(const Node& node) {
    for (const TableRef& each : node.shared) {
        sharedNodes_.insert(&each->node());
    }
}

bool Query::isShared(const m::Table& table) const {
    return sharedNodes_.contains(&table.node()) || lookup::sharedRows(table) != nullptr;
}

Relation Query::written(const m::Table& table, Demand demand, Order order) {
    const Node& node = table.node();
    const RelationWriter writer(*this, table, demand, order);
    if (other_ != nullptr) {
        noteShared(node);
        std::optional<Relation> read = other_->source(table, order);
        return read ? *std::move(read) : std::visit(writer, node.operation);
    }
    trace_.notePlan(table, demand);
    if (lookup::sharedRows(table) != nullptr) {
        return writer.feed();
    }
    if (remote::runsOnServer(table)) {
        return writer.fromServer();
    }
    if (!node.folds() || (host_.folding == m::Folding::Never && !node.needsEngine())) {
        return writer.feed();
    }
    noteShared(node);
    Relation rows = std::visit(writer, node.operation);
    // The engine's optimizer takes twice as long for each filtered window in a chain, so a long one is cut in parts.
    constexpr int windowsInOnePart = 8;
    if (needsWindow(node) && ++windows_ % windowsInOnePart == 0) {
        rows.name = define(select(rows, {"*"}, false), true);
        rows.inOrder = false;
        trace_.noteKeptRows();
    }
    return rows;
}

// It is computed once, and each reader has its columns under names of its own.
Relation Query::sharedRelation(const m::Table& table, Order order) {
    const auto eachName = [](Relation& relation, const std::function<void(QString&)>& change) {
        for (Fragment& column : relation.columns) {
            column = {column.value, column.type,
                      column.errors.isEmpty() ? QStringList() : QStringList(firstError(column.errors))};
            change(column.value);
            std::ranges::for_each(column.errors, change);
        }
        if (!relation.fault.isEmpty()) {
            change(relation.fault);
        }
        change(relation.order[0].column);
    };
    const auto renamed = [&](Relation relation, bool computedOnce) {
        QStringList items;
        eachName(relation, [&](QString& sql) {
            const QString name = newName();
            items << std::exchange(sql, name) + " AS " + name;
        });
        relation.name = define(select(relation, items, false), computedOnce);
        return relation;
    };
    if (!shared_.contains({&table.node(), order})) {
        Relation rows = written(table, allRows, order);
        const bool isOneKey = rows.order.size() == 1 && !rows.order[0].descending;
        rows.order = {{order == Order::Ignored ? "0" : isOneKey ? rows.order[0].column : keep(rows, rowNumber(rows))}};
        rows.inOrder = false;
        shared_[{&table.node(), order}] = renamed(rows, true);
    }
    return renamed(shared_[{&table.node(), order}], false);
}

Relation Query::relation(const m::Table& table, Demand demand, Order order) {
    m::checkStack();
    if (const auto known = substitutes_.find(&table.node()); known != substitutes_.end()) {
        return known->second;
    }
    const m::SiteScope site(table.node().site);
    const m::StepScope step(stepFor(table.node()));
    m::noteRead(table.node().reads);
    return sharedNodes_.contains(&table.node()) ? sharedRelation(table, order) : written(table, demand, order);
}

} // namespace millrace::plan
