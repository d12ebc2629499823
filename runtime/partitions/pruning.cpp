#include "runtime/partitions/pruning.h"

#include "runtime/database/postgres/dialect.h"
#include "runtime/engine/statement.h"
#include "runtime/m/host.h"
#include "runtime/plan/formula/converter.h"
#include "runtime/plan/spine.h"
#include "runtime/plan/sql/dialect.h"

#include <QRegularExpression>

namespace millrace::partitions {
namespace {

using namespace plan;

/// The cell that a formula passes on, at most changing its type in a way that keeps its day or its number.
std::optional<int> cellBehind(const ScalarPtr& formula) {
    const auto* conversion = formula ? formula->as<Scalar::Call>() : nullptr;
    if (conversion != nullptr && dynamic_cast<const Converter*>(&conversion->function.function()) != nullptr) {
        return pattern(*formula) ? cellBehind(formula->operands[0]) : std::nullopt;
    }
    const auto* read = formula ? formula->as<Scalar::Cell>() : nullptr;
    return read != nullptr ? std::optional(read->column) : std::nullopt;
}

/// Is given a ParquetScan or a ServerScan. False if it cannot make the change.
using ScanChange = std::function<bool(Node::Operation& scan, int column, Proven type)>;

/// With `change` made to each scan that the column comes from. Null if it comes from anything else.
TableRef withScans(const m::Table& table, std::optional<int> column, const ScanChange& change) {
    m::checkStack();
    Node node = table.node();
    const bool isScan = node.as<ParquetScan>() || node.as<ServerScan>();
    if (!column || node.as<Unpivot>() ||
        !(isScan ? change(node.operation, *column, table.column(*column).proven) : isRowLocal(node))) {
        return {};
    }
    for (size_t i = 0; i < node.inputs.size() && (i == 0 || node.as<Append>()); ++i) {
        const m::Table& input = *node.inputs[i];
        const int position = node.as<Append>() ? input.names()->find((*table.names())[*column]) : *column;
        if (const auto* projection = node.as<Project>()) {
            node.inputs[i] = withScans(input, cellBehind(projection->columns[position].folded), change);
        } else if (position >= 0 && position < input.width()) {
            node.inputs[i] = withScans(input, position, change);
        } else {
            return {};
        }
        if (!node.inputs[i]) {
            return {};
        }
    }
    return m::make<m::Table>(table.schema(), std::make_shared<const Node>(std::move(node)));
}

QString rawColumn(const ParquetScan& scan, int column) {
    static const QRegularExpression name(R"(\bp\d+\b)");
    return name.match(scan.columns[column].value).captured();
}

/// Null where the engine could not compare it with the stored values.
QString boundSql(double bound, Proven type, bool isConverted, bool upper) {
    constexpr double widest = 9e18;
    if (type == Storage::Date || type == Storage::DateTime) {
        const m::Date day{int(bound)};
        if (bound >= m::dayCount) {
            return {};
        }
        // Staged files hold ticks, and all others a timestamp.
        return type == Storage::DateTime && !isConverted ? QString::number(day.ticks())
                                                         : literal(m::Value(day), Storage::Date).value_or(QString());
    }
    if (type == Storage::Double) {
        return literal(m::Value(bound), type).value_or(QString());
    }
    return std::abs(bound) < widest ? QString::number(qint64(upper ? std::floor(bound) + 1 : std::floor(bound)))
                                    : QString();
}

/// Null unless it is a ParquetScan whose statistics tell of that column.
ParquetScan* prunable(Node::Operation& operation, int column, Proven type) {
    auto* scan = std::get_if<ParquetScan>(&operation);
    return scan && scan->columns[column].error.isEmpty() && type != Storage::Opaque && type != Storage::Null ? scan
                                                                                                             : nullptr;
}

void narrowFiles(ParquetScan& scan, int position, Proven type, const Bounds& bounds) {
    const QString raw = rawColumn(scan, position);
    QStringList conditions = bounds.onlyNull ? QStringList(raw + " IS NULL") : QStringList();
    for (const bool upper : {false, true}) {
        const std::optional<double> bound = upper ? bounds.before : bounds.from;
        const QString sql = bound ? boundSql(*bound, type, raw != scan.columns[position].value, upper) : QString();
        if (!sql.isEmpty()) {
            conditions << raw + (upper ? " < " : " >= ") + sql;
        }
    }
    scan.where = conditions.join(" AND ");
}

/// Besides nulls, the remainder takes the dates that M cannot hold.
bool narrowOnServer(ServerScan& scan, int position, const Bounds& bounds) {
    using namespace database::postgres;
    constexpr double widest = 9e18;
    const Term& column = scan.relation->columns[position];
    const m::Kind kind = column.type.kind();
    const bool isDated = kind == m::Kind::Date || kind == m::Kind::DateTime || kind == m::Kind::DateTimeZone;
    if (scan.relation->from.isEmpty() || (!isDated && kind != m::Kind::Number)) {
        return false;
    }
    if (bounds.onlyNull && isDated) {
        scan.conditions << "coalesce(" + column.sql + " <@ '[0001-01-01,10000-01-01)'::" +
                               (kind == m::Kind::Date       ? "date"
                                : kind == m::Kind::DateTime ? "ts"
                                                            : "tstz") +
                               "range, false) IS FALSE";
    }
    for (const bool upper : {false, true}) {
        const std::optional<double> bound = upper ? bounds.before : bounds.from;
        if (bound && std::abs(*bound) < (isDated ? m::dayCount : widest)) {
            // A whole bound lets the server use an index of whole numbers.
            const m::Value value = isDated ? m::Value(m::Date{int(*bound)})
                                           : m::Value(qint64(upper ? std::floor(*bound) + 1 : std::floor(*bound)));
            const m::Value exact = column.type.form == database::Type::Form::Double ? m::Value(*bound) : value;
            scan.conditions << column.sql + (upper ? " < " : " >= ") + Dialect().literal(exact).value().sql;
        }
    }
    return true;
}

} // namespace

TableRef narrowed(const m::Table& table, const ScalarPtr& column, const Bounds& bounds) {
    const auto narrow = [&](Node::Operation& operation, int position, Proven type) {
        if (auto* served = std::get_if<ServerScan>(&operation)) {
            return narrowOnServer(*served, position, bounds);
        }
        ParquetScan* scan = prunable(operation, position, type);
        if (scan != nullptr) {
            narrowFiles(*scan, position, type, bounds);
        }
        return scan != nullptr;
    };
    const TableRef changed = withScans(table, cellBehind(Formula(column, table.schema()).folded), narrow);
    return changed ? changed : &table;
}

double spreadOf(const m::Table& table, const ScalarPtr& column) {
    std::map<int, QStringList> files;
    const auto collect = [&](Node::Operation& operation, int position, Proven type) {
        const ParquetScan* scan = prunable(operation, position, type);
        if (scan != nullptr) {
            files[rawColumn(*scan, position).mid(1).toInt()] << scan->files;
        }
        return scan != nullptr;
    };
    if (!withScans(table, cellBehind(Formula(column, table.schema()).folded), collect) || files.empty()) {
        return 1;
    }
    const QString number = "coalesce(try_cast(%1 AS DOUBLE), epoch(try_cast(%1 AS TIMESTAMP)))";
    QStringList groups;
    for (const auto& [position, paths] : files) {
        groups << "SELECT row_group_num_rows AS n, " + number.arg("stats_min_value") + " AS low, " +
                      number.arg("stats_max_value") + " AS high FROM parquet_metadata(" + engine::quoteFiles(paths) +
                      ") WHERE column_id = " + QString::number(position);
    }
    const QString share =
        engine::Statement(m::host().engine, m::host().stop)
            .readTexts(
                "SELECT (sum(n * coalesce((high - low) / nullif(extent, 0), 1)) / sum(n))::VARCHAR FROM (SELECT *, "
                "max(high) OVER () - min(low) OVER () AS extent FROM (" +
                groups.join(" UNION ALL ") + "))")
            .at(0)
            .at(0);
    return share.isNull() || !std::isfinite(share.toDouble()) ? 1 : share.toDouble();
}

} // namespace millrace::partitions
