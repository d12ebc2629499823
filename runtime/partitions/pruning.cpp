#include "runtime/partitions/pruning.h"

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

using ScanChange = std::function<void(ParquetScan&, int column, Proven type)>;

/// With `change` made to each scan that the column comes from. Null if it comes from anything else.
TableRef withScans(const m::Table& table, std::optional<int> column, const ScanChange& change) {
    m::checkStack();
    Node node = table.node();
    if (!column || (!isRowLocal(node) && !node.as<ParquetScan>()) || node.as<Unpivot>()) {
        return {};
    }
    if (auto* scan = std::get_if<ParquetScan>(&node.operation)) {
        const Proven type = table.column(*column).proven;
        if (!scan->columns[*column].error.isEmpty() || type == Storage::Opaque || type == Storage::Null) {
            return {};
        }
        change(*scan, *column, type);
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

} // namespace

TableRef narrowed(const m::Table& table, const ScalarPtr& column, const Bounds& bounds) {
    const auto narrow = [&](ParquetScan& scan, int position, Proven type) {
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
    };
    const TableRef changed = withScans(table, cellBehind(Formula(column, table.schema()).folded), narrow);
    return changed ? changed : &table;
}

double spreadOf(const m::Table& table, const ScalarPtr& column) {
    std::map<int, QStringList> files;
    const auto collect = [&](const ParquetScan& scan, int position, Proven) {
        files[rawColumn(scan, position).mid(1).toInt()] << scan.files;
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
