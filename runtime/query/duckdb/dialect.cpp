#include "runtime/query/duckdb/dialect.h"

#include "runtime/query/duckdb/functions.h"
#include "runtime/query/engine/statement.h"

#include <QDate>

namespace millrace::plan {
namespace {

using enum PhysicalType;

constexpr m::Ticks unixEpoch = m::unixEpochDay * m::ticksPerDay;

class DuckDbDialect final : public SqlDialect {
public:
    QString cast(const QString& value, Proven type) const override { return value + "::" + engine::sqlType(type); }
    QString text(const QString& value) const override { return engine::quoteText(value); }
    QString bytes(const QByteArray& value) const override { return engine::quoteBytes(value); }

    QString asDouble(const QString& value, Proven type) const override {
        return type == Double ? value : type.physical == Decimal ? "m_double(" + value + ")" : value + "::DOUBLE";
    }

    QString textOrder(const QString& value) const override { return "m_ordinal(" + value + ")"; }
    QString quotient(const QString& dividend, const QString& divisor) const override {
        return "(" + dividend + " / " + divisor + ")";
    }
    QString daysBetween() const override { return "({0} - {1})"; }
    Pattern function(m::SqlForm form, const std::vector<ScalarPtr>& operands) const override {
        return functionPattern(form, operands);
    }

    std::vector<OrderKey> sortKeys(const QString& value, Proven type, bool descending) const override {
        if (type == Double) {
            return {{"(NOT isnan(" + value + "))", descending}, {asKey(value, type), descending}};
        }
        return {{type == Text ? textOrder(value) : value, descending}};
    }

    QString ordinal(const std::vector<OrderKey>& order) const override {
        QStringList keys;
        for (const auto& [column, descending] : order) {
            keys << column << (descending ? "'DESC NULLS LAST'" : "'ASC NULLS FIRST'");
        }
        return "create_sort_key(" + keys.join(", ") + ")";
    }

    QString uniformOrdinal(const QString& value) const override { return ordinal({{value}}); }

    QString pick(const QString& value, const QString& by, bool greatest) const override {
        return (greatest ? "arg_max_null(" : "arg_min_null(") + value + ", " + by + ")";
    }
    QString pickKnown(const QString& value, const QString& by, bool greatest) const override {
        return (greatest ? "arg_max(" : "arg_min(") + value + ", " + by + ")";
    }
    QString exactSum(const QString& value, Proven /*type*/) const override { return "sum(" + value + ")"; }
    QString orderedList(const QString& value, const std::vector<OrderKey>& order) const override {
        return "list(" + value + ' ' + orderBy(order) + ")";
    }

    std::pair<QString, QString> middleValues(const QString& value) const override {
        const QString both = "quantile_disc(" + value + ", [0.5, 0.500000000001])";
        return {both + "[1]", "CASE WHEN count(" + value + ") % 2 = 0 THEN " + both + "[2] END"};
    }

    QString lastKnown(const QString& value) const override { return "last_value(" + value + " IGNORE NULLS)"; }
    QString cell(const QString& value, const QString& error) const override {
        return "{'v': " + value + ", 'e': " + error + "}";
    }
    QString row(const QStringList& values) const override { return "row(" + values.join(", ") + ")"; }
    QString list(const QStringList& items) const override { return "[" + items.join(", ") + "]"; }
    QString positionsOf(const QString& items) const override { return "range(len(" + items + "))"; }

    QString unnested(const QStringList& lists, const QStringList& names) const override {
        QStringList items;
        for (qsizetype i = 0; i < lists.size(); ++i) {
            items << "unnest(" + lists[i] + ") AS " + names[i];
        }
        return items.join(", ");
    }

    QString limit(Demand take, std::int64_t offset) const override {
        return "LIMIT " + (take == allRows ? "ALL" : QString::number(take)) + " OFFSET " + QString::number(offset);
    }

    Abilities abilities() const override { return {true, true, true, true}; }
};

} // namespace

const SqlDialect& duckDb() {
    static const DuckDbDialect dialect;
    return dialect;
}

QString nullOf(Proven type) {
    return duckDb().nullOf(type);
}

std::optional<QString> literal(const m::Value& value, Proven type) {
    return duckDb().literal(value, type);
}

std::optional<QString> pattern(const Scalar& scalar) {
    return duckDb().pattern(scalar);
}

QString asDouble(const QString& value, Proven type) {
    return duckDb().asDouble(value, type);
}

QString readParquet(const QStringList& files, bool alike) {
    // A file's bounds of a column leave NaN out, and the engine would take `x < 5` for true of every row.
    return "read_parquet(" + engine::quoteFiles(files) + ", hive_partitioning = false, can_have_nan = true" +
           (alike ? ")" : ", union_by_name = true)");
}

QString ticksOfTimestamp(const QString& timestamp) {
    return "(epoch_us(" + timestamp + ") * 10 + " + QString::number(unixEpoch) + ")";
}

QString microsecondsOfTicks(const QString& ticks) {
    return "(" + ticks + " // 10 - " + QString::number(unixEpoch / 10) + ")";
}

} // namespace millrace::plan
