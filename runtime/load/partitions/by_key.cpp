#include "runtime/load/partitions/by_key.h"

#include "runtime/load/partitions/formulas.h"
#include "runtime/load/partitions/pruning.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/m_text.h"

namespace millrace::partitions {

using namespace plan;

std::vector<SourcePartition> survey(const DivisionPoint& point, const Keys& keys) {
    std::vector<Output> columns{output("Key", keys.formula(point.inputs, point.table->schema()))};
    std::vector<Output> figures{aggregate("List.Count", "Key")};
    if (point.checksum) {
        columns.push_back(output("Day", Keys({.period = Period::Day}).formula(point.inputs, point.table->schema())));
        figures.push_back(aggregate("List.Sum", "Day"));
        columns.push_back(output("Checksum", point.checksum));
        figures.push_back(aggregate("List.Sum", "Checksum"));
    }
    if (point.bookmark) {
        columns.push_back(output("Bookmark", point.bookmark));
        figures.push_back(aggregate("List.Max", "Bookmark"));
    }
    std::map<int, SourcePartition> found;
    for (const Row& row : readRows(*group(*project(*point.table, columns), {0}, figures))) {
        SourcePartition& partition = found[int(row[0].get().integer())];
        partition.size = row[1].get().integer();
        if (point.checksum) {
            partition.rowsStamp =
                QString("%1 %2 %3").arg(partition.size).arg(m::toMText(row[2].get()), m::toMText(row[3].get()));
        }
        partition.changeStamp = point.bookmark ? partition.rowsStamp + ' ' + m::toMText(row.back().get()) : QString();
    }
    return completed(std::move(found), keys);
}

std::vector<SourcePartition> completed(std::map<int, SourcePartition> found, const Keys& keys) {
    for (int key = 0; key < keys.fixedCount(); ++key) {
        found.try_emplace(key);
    }
    std::vector<SourcePartition> partitions;
    for (auto& [key, partition] : found) {
        partition.key = key;
        partition.label = keys.label(key);
        partitions.push_back(std::move(partition));
    }
    if (found.contains(remainderKey)) {
        std::ranges::rotate(partitions, partitions.begin() + 1);
    }
    return partitions;
}

std::vector<SourcePartition> evenRanges(const Keys& keys, const Span& span) {
    std::map<int, SourcePartition> found;
    for (int key = 0; key < keys.fixedCount(); ++key) {
        found[key].size = span.rowsInside / keys.fixedCount();
    }
    if (span.rowsOutside > 0) {
        found[remainderKey].size = span.rowsOutside;
    }
    return completed(std::move(found), keys);
}

bool filteringPays(const DivisionPoint& point, const Keys& keys, size_t wanted, size_t all,
                   const std::shared_ptr<Engine>& engine) {
    if (wanted <= 1 || point.table->node().readsServer) {
        return true;
    }
    // In readings of the whole source. Beneath row-wise steps, a split has to be written and read back as well.
    const double splitting = point.depth == 0 ? 1.5 : 3;
    const double spread =
        keys.partitioning().by == Partitioning::By::Custom ? 1 : spreadOf(*point.table, point.inputs[0], engine);
    return !readsCsv(*point.table) && double(wanted) * std::min(1.0, (1 / double(all)) + spread) <= splitting;
}

TableRef filtered(const DivisionPoint& point, const Keys& keys, int key) {
    const std::optional<Bounds> bounds = keys.bounds(key);
    const TableRef source = bounds ? narrowed(*point.table, point.inputs[0], *bounds) : point.table;
    return filter(*source,
                  operation(syntax::BinaryOperator::Equal, keys.formula(point.inputs, source->schema()), number(key)));
}

TableRef keyed(const DivisionPoint& point, const Keys& keys, const QSet<int>& wanted) {
    const TableRef all = withLastColumn(*point.table, keys.formula(point.inputs, point.table->schema()));
    return wanted.isEmpty()
               ? all
               : rowsWhere(*all, cell(all->width() - 1), [wanted](int key) { return wanted.contains(key); });
}

} // namespace millrace::partitions
