#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/duckdb/parquet_scan.h"
#include "runtime/query/duckdb/query.h"
#include "runtime/query/duckdb/server_feed.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/query/plan/step_trace.h"
#include "runtime/query/plan/text_source.h"
#include "runtime/query/remote/reading.h"

/// The folded form of each operation. Order is carried as columns, and costs nothing until something sorts by it.
namespace millrace::plan {
namespace {

void collectAggregates(const ScalarPtr& scalar, std::vector<ScalarPtr>& found) {
    const auto* sql = scalar->as<Scalar::Sql>();
    if (scalar->as<Scalar::Aggregate>() || (sql && sql->reads == Scalar::Sql::Reads::Group)) {
        found.push_back(scalar);
    }
    for (const ScalarPtr& operand : scalar->operands) {
        collectAggregates(operand, found);
    }
}

class RelationWriter {
public:
    RelationWriter(Query& query, const m::Table& table, Demand demand)
        : query_(query), table_(table), demand_(demand) {}

    Relation feed() const {
        const auto rows = std::make_shared<RowFeed>(&table_, demand_, query_.context(), namer());
        Relation fed = scanOf(rows);
        const auto* held = table_.node().as<Rows>();
        fed.fault = held ? QString() : rows->columns[1].name;
        for (int i = 0; i < table_.width(); ++i) {
            const auto& [name, type] = rows->columns[(2 * i) + 2];
            const auto isValue = [i](const Row& row) { return row[i].isSettled() && !row[i].error(); };
            const bool sound = held && type != PhysicalType::Opaque && std::ranges::all_of(held->rows, isValue);
            fed.columns.push_back({name, type, sound ? QStringList() : QStringList(rows->columns[(2 * i) + 3].name)});
        }
        return fed;
    }

    Relation operator()(const Rows&) const { return feed(); }

    Relation operator()(const Generated& generated) const {
        return generated.feed ? unorderedScanOf(generated.feed(query_.context(), namer()), [](int) { return false; })
                              : feed();
    }

    Relation operator()(const ServerScan&) const { return fromServer(); }

    Relation fromServer() const {
        const m::StepScope reading(m::currentStep().readingSource());
        if (m::Trace* trace = m::currentStep().isInCall() ? nullptr : m::stepTrace()) {
            noteFoldedSteps(*trace, table_.node(), true);
        }
        const auto rows = std::make_shared<ServerFeed>(&table_, demand_, query_.context(), namer());
        return unorderedScanOf(rows, [&](int column) { return rows->mayFail(column); });
    }

    Relation operator()(const TextScan& scan) const {
        const std::shared_ptr<TextFeed> reader = scan.source->feed(namer());
        Relation read = scanOf(reader);
        for (int field = 0; field < table_.width(); ++field) {
            read.columns.push_back({reader->columns[field + 1].name, PhysicalType::Text, {}, reader, field});
        }
        return read;
    }

    Relation operator()(const ParquetScan& scan) const {
        if (m::Trace* trace = m::currentStep().isSet() ? m::stepTrace() : nullptr) {
            for (const QString& file : scan.files) {
                trace->noteFile(file, table_.node().bulkBytes / scan.files.size());
            }
        }
        Relation read;
        QStringList items;
        for (int i = 0; i < table_.width(); ++i) {
            const QString error = errorsSql(scan.columns[i]);
            read.columns.push_back({add(items, valuesSql(scan.columns[i])), table_.column(i).proven,
                                    error.isEmpty() ? QStringList() : QStringList(add(items, error))});
        }
        read.inOrder = !scan.order;
        if (read.inOrder && scan.files.size() > 1) {
            read.order.push_back({add(items, "file_index")});
        }
        read.order.push_back({add(items, read.inOrder ? "file_row_number" : columnAlias(*scan.order))});
        read.name = query_.define("SELECT " + items.join(", ") + " FROM " + rowsSql(scan, table_.schema()));
        return read;
    }

    Relation operator()(const EngineScan& scan) const {
        QStringList items;
        Relation read{.order = {{add(items, "ordinal")}}, .inOrder = true};
        for (int i = 0; i < table_.width(); ++i) {
            read.columns.push_back({add(items, columnAlias(i)), table_.column(i).proven});
        }
        read.name = query_.define("SELECT " + items.join(", ") + " FROM (" + scan.select(query_.statement()) + ")");
        return read;
    }

    Relation operator()(const Project& project) const {
        std::vector<const Node*> steps;
        const m::Table* below = &table_;
        for (; below->node().folds() && below->node().as<Project>(); below = below->node().inputs[0].get()) {
            steps.insert(steps.begin(), &below->node());
        }
        if (below->node().folds() && below->node().as<Append>()) {
            return appended(*below, steps);
        }
        Relation result = input();
        result.columns = computed(result, project.columns);
        return result;
    }

    Relation operator()(const Filter& filter) const {
        Relation result = input();
        const Fragment condition = query_.expression(result, filter.condition.folded);
        addFault(result, condition.errors);
        restrict(result, "WHERE " + orFaulted(result, condition.value));
        return result;
    }

    Relation operator()(const Sort& sort) const {
        Relation result = input();
        std::vector<Fragment> values;
        for (const Sort::Key& key : sort.keys) {
            values.push_back(query_.keep(result, query_.expression(result, key.value.folded)));
        }
        addFault(result, errorsOf(values));
        // Row-wise, a sort raises the first error in the old order before it gives any row.
        std::vector<Relation::Key> order = faultsFirst(result);
        for (size_t i = 0; i < values.size(); ++i) {
            for (const QString& key : sortKeys(values[i].value, values[i].type)) {
                const QString sound =
                    result.fault.isEmpty() ? key : "CASE WHEN " + result.fault + " IS NULL THEN " + key + " END";
                order.push_back({query_.keep(result, sound), sort.keys[i].descending});
            }
        }
        result.order.insert(result.order.begin(), order.begin(), order.end());
        result.inOrder = false;
        return result;
    }

    Relation operator()(const Slice& slice) const {
        Relation result = input();
        const bool faultMayHide = !result.fault.isEmpty() && slice.skip > 0 && slice.take > 0;
        const std::int64_t offset = faultMayHide ? 0 : slice.skip;
        const QString limit = slice.take == allRows ? "ALL" : QString::number(slice.skip - offset + slice.take);
        if (slice.take != allRows || offset > 0) {
            result.name = query_.define(query_.select(result, {"*"}, true) + " LIMIT " + limit + " OFFSET " +
                                        QString::number(offset));
        }
        if (faultMayHide) {
            restrict(result, "WHERE " + orFaulted(result, query_.keep(result, rowNumber(result)) + " > " +
                                                              QString::number(slice.skip)));
        }
        return result;
    }

    Relation operator()(const Distinct& distinct) const {
        Relation result = input();
        const std::vector<Fragment> keys = chosen(result, distinct.keys);
        addFault(result, errorsOf(keys));
        QStringList by;
        for (const Fragment& key : keys) {
            by << asKey(key.value, key.type);
        }
        const QString partition = by.isEmpty() ? "" : "PARTITION BY " + by.join(", ") + " ";
        restrict(result, "QUALIFY " + orFaulted(result, "row_number() OVER (" + partition + orderBy(result) + ") = 1"));
        result.inOrder = false;
        return result;
    }

    Relation operator()(const Group& group) const {
        Relation rows = input();
        const std::vector<Fragment> keys = chosen(rows, group.keys);
        addFault(rows, errorsOf(keys));
        QStringList by = valuesOf(keys) + (rows.fault.isEmpty() ? QStringList() : QStringList(rows.fault));
        by.removeDuplicates();

        QStringList items = by;
        std::vector<ScalarPtr> aggregates;
        for (const Formula& formula : group.aggregates) {
            collectAggregates(formula.folded, aggregates);
        }
        std::map<const Scalar*, Fragment> known;
        std::map<const Scalar*, QString> upperMiddles;
        for (const ScalarPtr& shared : aggregates) {
            const Scalar* aggregate = shared.get();
            if (aggregate->as<Scalar::Sql>()) {
                known[aggregate] = {add(items, query_.expression(rows, shared).value), aggregate->proven};
                continue;
            }
            const Fragment of = operandOf(*aggregate, rows);
            const Scalar::Aggregate function = *aggregate->as<Scalar::Aggregate>();
            if (function == Scalar::Aggregate::Median && of.type != PhysicalType::Double) {
                const auto [lower, upper] = middleValues(of.value);
                known[aggregate] = {add(items, lower), of.type};
                upperMiddles[aggregate] = add(items, upper);
            } else {
                known[aggregate] = {add(items, aggregateSql(function, of.value, of.type)), aggregate->proven};
            }
            if (const QString error = firstError(of.errors); !error.isEmpty()) {
                known[aggregate].errors << add(items, "arg_min(" + error + ", " + ordinal(rows) + ") FILTER (" + error +
                                                          " IS NOT NULL)");
            }
        }
        const QStringList order =
            group.sorted ? valuesOf(keys) : QStringList(add(items, by.isEmpty() ? "0" : "min(" + ordinal(rows) + ")"));
        std::vector<Fragment> firstKeys;
        for (const Fragment& key : keys) {
            const bool hasTwoZeros = key.type == PhysicalType::Double && !group.sorted;
            firstKeys.push_back({hasTwoZeros ? add(items, firstKey(key.value, rows)) : key.value, key.type});
        }
        const QString whole = group.totals ? "GROUP BY ()" : "GROUP BY () HAVING count(*) > 0";
        Relation result{
            query_.define(query_.select(rows, items, false, by.isEmpty() ? whole : "GROUP BY " + by.join(", ")))};
        result.fault = rows.fault;
        result.order = faultsFirst(result);
        for (const QString& column : order) {
            result.order.push_back({column});
        }
        for (const auto& [median, upper] : upperMiddles) {
            known[median] = medianOf(result, known[median], upper);
        }
        const std::vector<Fragment> values = computed(result, group.aggregates, known);
        result.columns = firstKeys;
        result.columns.insert(result.columns.end(), values.begin(), values.end());
        return result;
    }

    Relation operator()(const Join& join) const {
        Relation left = input(0);
        Relation right = input(1);
        const std::vector<Fragment> leftKeys = chosen(left, join.leftKeys);
        const std::vector<Fragment> rightKeys = chosen(right, join.rightKeys);
        addFault(left, errorsOf(leftKeys));
        addFault(right, errorsOf(rightKeys));
        QStringList conditions;
        for (size_t i = 0; i < leftKeys.size(); ++i) {
            const auto side = [alike = leftKeys[i].type == rightKeys[i].type](const Fragment& key) {
                return alike ? key.value : asDouble(key.value, key.type);
            };
            conditions << side(leftKeys[i]) + " IS NOT DISTINCT FROM " + side(rightKeys[i]);
        }
        const QString hasLeft = query_.keep(left, "true");
        const QString hasRight = query_.keep(right, "true");
        const QString rightOrdinal = right.fault.isEmpty() ? "" : query_.keep(right, ordinal(right));

        // A faulted row is kept even where the kind of join would drop it.
        const bool outerLeft = join.keepsLoneLeft() || !left.fault.isEmpty();
        const bool outerRight = join.keepsLoneRight() || !right.fault.isEmpty();
        const QString kind = outerLeft ? (outerRight ? " FULL" : " LEFT") : outerRight ? " RIGHT" : "";
        const QString leftName = query_.from(left);
        Relation result{query_.define("SELECT * FROM " + leftName + kind + " JOIN " + query_.from(right) + " ON " +
                                      (conditions.isEmpty() ? "true" : conditions.join(" AND ")))};
        addFault(result, {right.fault, left.fault});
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
        if (!right.fault.isEmpty()) {
            result.order.push_back({query_.keep(result, right.fault + " IS NULL")});
            result.order.push_back(
                {query_.keep(result, "CASE WHEN " + right.fault + " IS NOT NULL THEN " + rightOrdinal + " END")});
        }
        result.order.push_back({hasLeft, true});
        for (const Relation* side : {&left, &right}) {
            result.order.insert(result.order.end(), side->order.begin(), side->order.end());
            result.columns.insert(result.columns.end(), side->columns.begin(), side->columns.end());
        }
        return result;
    }

    Relation operator()(const Append&) const { return appended(table_, {}); }

    Relation operator()(const FillDown& fill) const {
        Relation result = input();
        const QString above = " IGNORE NULLS) OVER (" + orderBy(result) + " ROWS UNBOUNDED PRECEDING)";
        for (const int position : fill.columns) {
            Fragment& column = result.columns[position];
            if (column.errors.isEmpty()) {
                column = {query_.keep(result, "last_value(" + column.value + above), column.type};
                continue;
            }
            const QString cell = QString("CASE WHEN %1 IS NOT NULL OR %2 IS NOT NULL THEN {'v': %1, 'e': %2} END")
                                     .arg(column.value, firstError(column.errors));
            const QString last = query_.keep(result, "last_value(" + cell + above);
            column = {last + ".v", column.type, {last + ".e"}};
        }
        for (const int position : fill.columns) {
            result.columns[position] = query_.keep(result, result.columns[position]);
        }
        result.inOrder = false;
        return result;
    }

    Relation operator()(const Unpivot& unpivot) const {
        Relation result = input();
        const Proven type = table_.column(table_.width() - 1).proven;
        QStringList names;
        QStringList values;
        QStringList errors;
        for (const int position : unpivot.melted) {
            const Fragment melted =
                query_.expression(result, recast(cell(position, result.columns[position].type), type));
            names << engine::quoteText((*table_.node().inputs[0]->names())[position]);
            values << melted.value;
            errors << (melted.errors.isEmpty() ? nullOf(PhysicalType::Binary) : firstError(melted.errors));
        }
        QStringList items = {"*"};
        const auto unnested = [&](const QStringList& list) { return add(items, "unnest([" + list.join(", ") + "])"); };
        result.columns = chosen(result, unpivot.kept);
        result.columns.push_back({unnested(names), PhysicalType::Text});
        result.columns.push_back({unnested(values), type, {unnested(errors)}});
        result.order.push_back({add(items, QString("unnest(range(%1))").arg(names.size()))});
        result.name = query_.define(query_.select(result, items, false));
        const Fragment& melted = result.columns.back();
        restrict(result,
                 "WHERE " + orFaulted(result, melted.value + " IS NOT NULL OR " + melted.errors[0] + " IS NOT NULL"));
        return result;
    }

    Relation operator()(const Index& index) const {
        Relation result = input();
        const Proven type = table_.column(table_.width() - 1).proven;
        const QString number = query_.keep(result, rowNumber(result));
        const QString value =
            literal(index.first, type).value() + " + (" + number + " - 1) * " + literal(index.step, type).value();
        result.columns.push_back({query_.keep(result, value), type});
        result.order = {{number}};
        return result;
    }

private:
    std::function<QString()> namer() const {
        return [this] { return query_.newName(); };
    }

    Relation input(size_t position = 0) const {
        return query_.relation(*table_.node().inputs[position], inputDemand(table_.node(), demand_));
    }

    /// The steps that follow an append run on each of its inputs, where a CSV reader can still convert its own fields.
    Relation appended(const m::Table& append, const std::vector<const Node*>& steps) const {
        const std::vector<TableRef>& inputs = append.node().inputs;
        std::vector<Relation> parts;
        for (size_t i = 0; i < inputs.size(); ++i) {
            Relation& part = parts.emplace_back(query_.relation(*inputs[i], demand_));
            std::vector<Fragment> aligned;
            for (int column = 0; column < append.width(); ++column) {
                const int position = inputs[i]->names()->find((*append.names())[column]);
                const ScalarPtr value = position < 0 ? constant({}) : cell(position, part.columns[position].type);
                aligned.push_back(query_.expression(part, recast(value, append.column(column).proven)));
            }
            part.columns = aligned;
            for (const Node* step : steps) {
                const m::StepScope running(stepFor(*step));
                part.columns = computed(part, step->as<Project>()->columns);
            }
        }
        std::vector<QStringList> items(parts.size());
        const auto addColumn = [&](const std::function<QString(const Relation&)>& sql) {
            const bool needed = std::ranges::any_of(parts, [&](const Relation& part) { return !sql(part).isEmpty(); });
            QString name = needed ? query_.newName() : QString();
            for (size_t i = 0; i < parts.size() && needed; ++i) {
                const QString own = sql(parts[i]);
                items[i] << (own.isEmpty() ? nullOf(PhysicalType::Binary) : own) + " AS " + name;
            }
            return name;
        };
        Relation result;
        for (int column = 0; column < table_.width(); ++column) {
            Fragment& joined = result.columns.emplace_back(
                addColumn([&](const Relation& part) { return part.columns[column].value; }));
            joined.type = table_.column(column).proven;
            joined.errors << addColumn([&](const Relation& part) { return firstError(part.columns[column].errors); });
            joined.errors.removeAll(QString());
        }
        result.fault = addColumn([](const Relation& part) { return part.fault; });
        result.order = {{addColumn([&](const Relation& part) { return QString::number(&part - parts.data()); })},
                        {addColumn([](const Relation& part) {
                            return "create_sort_key(" + ordinal(part) + ", 'ASC NULLS FIRST')";
                        })}};
        QStringList selects;
        for (size_t i = 0; i < parts.size(); ++i) {
            selects << query_.select(parts[i], items[i], false);
        }
        result.name = query_.define(selects.join(" UNION ALL "));
        return result;
    }

    /// Several operands become one value.
    Fragment operandOf(const Scalar& aggregate, Relation& rows) const {
        std::vector<Fragment> cells;
        std::ranges::transform(aggregate.operands, std::back_inserter(cells),
                               [&](const ScalarPtr& operand) { return query_.expression(rows, operand); });
        return cells.size() == 1 ? cells[0] : Fragment{"row(" + valuesOf(cells).join(", ") + ")", {}, errorsOf(cells)};
    }

    /// 0 and -0 are one group, whose key is that of its first row.
    static QString firstKey(const QString& key, const Relation& rows) {
        return QString("coalesce(arg_min(%1, CASE WHEN %1 = 0 THEN %2 END), %1)").arg(key, ordinal(rows));
    }

    /// The row-wise code finishes a median of exact numbers, since only it can give either form of number.
    Fragment medianOf(Relation& groups, const Fragment& lower, const QString& upper) const {
        const ScalarPtr first = cell(0, lower.type);
        const ScalarPtr second = cell(1, lower.type);
        const ScalarPtr both = makeScalar(Scalar::ListOf{}, {first, second});
        return query_.expression(groups, call((*m::host().library)["List.Median"], {both}),
                                 {{first.get(), lower}, {second.get(), {upper, lower.type}}});
    }

    Relation scanOf(const std::shared_ptr<engine::Feed>& feed) const {
        return {.name = query_.addFeed(feed), .order = {{feed->columns[0].name}}, .inOrder = true};
    }

    /// Of a feed that keeps its order only if its ordinal is read. After that come each column's values and errors.
    Relation unorderedScanOf(const std::shared_ptr<engine::Feed>& feed, const std::function<bool(int)>& mayFail) const {
        Relation fed = scanOf(feed);
        fed.inOrder = false;
        for (int i = 0; i < table_.width(); ++i) {
            const auto& [name, type] = feed->columns[(2 * i) + 1];
            fed.columns.push_back(
                {name, type, mayFail(i) ? QStringList(feed->columns[(2 * i) + 2].name) : QStringList()});
        }
        return fed;
    }

    /// Adds SQL to a select list, and returns its name there.
    QString add(QStringList& items, const QString& sql) const {
        QString name = query_.newName();
        items << sql + " AS " + name;
        return name;
    }

    std::vector<Fragment> computed(Relation& over, const std::vector<Formula>& formulas,
                                   const std::map<const Scalar*, Fragment>& known = {}) const {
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

    static std::vector<Fragment> chosen(const Relation& relation, const std::vector<int>& positions) {
        std::vector<Fragment> columns;
        std::ranges::transform(positions, std::back_inserter(columns),
                               [&](int position) { return relation.columns[position]; });
        return columns;
    }

    static QStringList valuesOf(const std::vector<Fragment>& columns) {
        QStringList values;
        std::ranges::transform(columns, std::back_inserter(values), &Fragment::value);
        return values;
    }

    static QStringList errorsOf(const std::vector<Fragment>& columns) {
        QStringList errors;
        for (const Fragment& column : columns) {
            errors << column.errors;
        }
        return errors;
    }

    void addFault(Relation& relation, const QStringList& errors) const {
        const QString first = firstError(QStringList(relation.fault) + errors);
        relation.fault = first.isEmpty() ? first : query_.keep(relation, first);
    }

    static QString orFaulted(const Relation& relation, const QString& condition) {
        return relation.fault.isEmpty() ? condition : condition + " OR " + relation.fault + " IS NOT NULL";
    }

    std::vector<Relation::Key> faultsFirst(Relation& relation) const {
        if (relation.fault.isEmpty()) {
            return {};
        }
        return {{query_.keep(relation, relation.fault + " IS NULL")}};
    }

    void restrict(Relation& relation, const QString& clause) const {
        relation.name = query_.define(query_.select(relation, {"*"}, false, clause));
    }

    Query& query_;
    const m::Table& table_;
    Demand demand_;
};

} // namespace

Relation Query::relation(const m::Table& table, Demand demand) {
    m::checkStack();
    const m::SiteScope site(table.node().site);
    const m::StepScope step(stepFor(table.node()));
    m::noteRead(table.node().reads);
    trace_.notePlan(table, demand);
    const RelationWriter writer(*this, table, demand);
    if (remote::runsOnServer(table)) {
        return writer.fromServer();
    }
    const bool folds = table.node().folds() && (host_.folding != m::Folding::Never || table.node().needsEngine());
    return folds ? std::visit(writer, table.node().operation) : writer.feed();
}

} // namespace millrace::plan
