#include "runtime/query/duckdb/query.h"

#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/duckdb/kernels.h"
#include "runtime/query/duckdb/server_feed.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/whole_text.h"

#include <QRegularExpression>
#include <QScopeGuard>

namespace millrace::plan {

Query::Query(OtherEngine* other)
    : other_(other), dialect_(other != nullptr ? other->dialect() : duckDb()), statement_(host_.engine, host_.stop) {}

// Engine threads that wait for their turn have to be let go before the statement can end.
Query::~Query() {
    context_->turn.abandon();
}

QString Query::keep(Relation& relation, const QString& sql) {
    static const QRegularExpression generatedName(R"(\bc(\d+)\b)");
    for (const auto& match : generatedName.globalMatch(sql)) {
        if (match.capturedLength() == sql.size()) {
            return sql;
        }
        if (!relation.pending.isEmpty() && match.capturedView(1).toInt() >= relation.firstPending) {
            from(relation);
        }
    }
    QString name = newName();
    relation.firstPending = relation.pending.isEmpty() ? lastName_ : relation.firstPending;
    relation.pending << sql + " AS " + name;
    return name;
}

Fragment Query::keep(Relation& relation, Fragment fragment) {
    fragment.value = keep(relation, fragment.value);
    if (!fragment.errors.isEmpty()) {
        fragment.errors = {keep(relation, firstError(fragment.errors))};
    }
    return fragment;
}

QString Query::from(Relation& relation) {
    if (!relation.pending.isEmpty()) {
        relation.name =
            define("SELECT *, " + std::exchange(relation.pending, {}).join(", ") + " FROM " + relation.name);
    }
    return relation.name;
}

QString Query::select(Relation& relation, const QStringList& items, bool ordered, const QString& clauses) {
    QStringList parts = {"SELECT " + items.join(", "), "FROM " + from(relation), clauses};
    if (ordered && !(relation.inOrder && dialect_.abilities().keepsOrder)) {
        parts << orderBy(relation.order);
    }
    parts.removeAll(QString());
    return parts.join(' ');
}

QString Query::define(const QString& select, bool computedOnce) {
    QString name = "t" + QString::number(tables_.size() + 1);
    tables_ << name + (computedOnce && dialect_.abilities().materializes ? " AS MATERIALIZED (" : " AS (") + select +
                   ")";
    return name;
}

QString Query::complete(const QString& select) const {
    return tables_.isEmpty() ? select : "WITH " + tables_.join(",\n") + "\n" + select;
}

QString Query::serverSql() const {
    QString all;
    for (const auto& feed : serverFeeds_) {
        all += feed->sql() + ";\n\n";
    }
    return all;
}

QString Query::addKernel(engine::Kernel kernel, Proven result, const QStringList& arguments, bool givesList) {
    return statement_.add(trace_.timed(std::move(kernel)), result, arguments, givesList);
}

QString Query::kernel(Relation& over, const KernelCall& call) {
    if (other_ != nullptr) {
        return other_->kernel(over, call);
    }

    return keep(over, addKernel((call.givesList ? makeListKernel : makeKernel)(call.body, call.inputs, context_),
                                call.result, call.arguments, call.givesList));
}

QString Query::addFeed(const std::shared_ptr<engine::Feed>& feed) {
    const auto rows = std::dynamic_pointer_cast<RowFeed>(feed);
    if (rows) {
        rowFeeds_.push_back(rows);
    } else if (auto served = std::dynamic_pointer_cast<ServerFeed>(feed)) {
        serverFeeds_.push_back(std::move(served));
    }
    return statement_.add(trace_.timed(feed, rows != nullptr));
}

QString Query::counting(const QString& value) {
    if (!trace_.followsSteps()) {
        return value;
    }
    const auto count = [trace = m::currentTrace(), total = std::make_shared<std::atomic<qint64>>()](
                           std::span<const engine::Vector> /*arguments*/, size_t rows, engine::Vector values,
                           engine::Vector errors) {
        values.setAllNull();
        errors.setAllNull();
        trace->noteProgress(*total += qint64(rows));
    };
    return "CASE WHEN " + statement_.add(count, PhysicalType::Logical, {value}) + ".v THEN NULL ELSE " + value + " END";
}

template <typename Call>
auto Query::insideEngine(Call call) {
    context_->turn.give();
    const auto leave = qScopeGuard([this] { context_->turn.takeBack(); });
    const m::Trace::Scope inside = trace_.enterEngine();
    return call();
}

void Query::start(const QString& sql, qint64 bulkBytes) {
    constexpr qint64 heavyBytes = qint64(4) << 20;
    if (!sql.isValidUtf16()) {
        throw m::HalfSurrogatePair();
    }
    for (const auto& feed : serverFeeds_) {
        feed->reserve();
    }
    for (const auto& feed : rowFeeds_) {
        feed->prime();
    }
    const bool heavy = bulkBytes >= heavyBytes;
    if (host_.observer) {
        host_.observer->runsStatement(sql, heavy);
    }
    const auto turn = heavy ? takeEngineTurn(host_) : nullptr;
    insideEngine([&] { statement_.start(sql, trace_.wantsProfile()); });
}

engine::Batch Query::fetch() {
    return insideEngine([&] { return statement_.fetch(); });
}

QString firstError(QStringList errors) {
    errors.removeAll(QString());
    errors.removeDuplicates();
    return errors.size() < 2 ? errors.value(0) : "coalesce(" + errors.join(", ") + ")";
}

QString Query::ordinal(const Relation& relation) const {
    const bool isOneKey = relation.order.size() == 1 && !relation.order[0].descending;
    return isOneKey ? relation.order[0].column : dialect_.ordinal(relation.order);
}

QString partitionBy(const Relation& relation, const QStringList& keys) {
    const QStringList all = relation.groupKeys + keys;
    return all.isEmpty() ? QString() : "PARTITION BY " + all.join(", ") + ' ';
}

QString Query::rowNumber(const Relation& relation) const {
    const bool isInOrder = relation.inOrder && dialect_.abilities().keepsOrder;
    return "row_number() OVER (" + (isInOrder ? QString() : partitionBy(relation) + orderBy(relation.order)) + ")";
}

} // namespace millrace::plan
