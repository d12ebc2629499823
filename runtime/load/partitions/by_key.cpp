#include "runtime/load/partitions/by_key.h"

#include "runtime/load/partitions/formulas.h"
#include "runtime/load/partitions/pruning.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/m_text.h"

namespace millrace::partitions {

using namespace plan;

std::vector<Piece> survey(const Cut& cut, const Keys& keys) {
    std::vector<Output> columns{output("Key", keys.formula(cut.inputs, cut.table->schema()))};
    std::vector<Output> figures{aggregate("List.Count", "Key")};
    if (cut.checksum) {
        columns.push_back(output("Day", Keys({.period = Period::Day}).formula(cut.inputs, cut.table->schema())));
        figures.push_back(aggregate("List.Sum", "Day"));
        columns.push_back(output("Checksum", cut.checksum));
        figures.push_back(aggregate("List.Sum", "Checksum"));
    }
    if (cut.bookmark) {
        columns.push_back(output("Bookmark", cut.bookmark));
        figures.push_back(aggregate("List.Max", "Bookmark"));
    }
    std::map<int, Piece> found;
    for (const Row& row : readRows(*group(*project(*cut.table, columns), {0}, figures))) {
        Piece& piece = found[int(row[0].get().integer())];
        piece.size = row[1].get().integer();
        if (cut.checksum) {
            piece.members = QString("%1 %2 %3").arg(piece.size).arg(m::toMText(row[2].get()), m::toMText(row[3].get()));
        }
        piece.evidence = cut.bookmark ? piece.members + ' ' + m::toMText(row.back().get()) : QString();
    }
    return completed(std::move(found), keys);
}

std::vector<Piece> completed(std::map<int, Piece> found, const Keys& keys) {
    for (int key = 0; key < keys.fixedCount(); ++key) {
        found.try_emplace(key);
    }
    std::vector<Piece> pieces;
    for (auto& [key, piece] : found) {
        piece.key = key;
        piece.label = keys.label(key);
        pieces.push_back(std::move(piece));
    }
    if (found.contains(remainderKey)) {
        std::ranges::rotate(pieces, pieces.begin() + 1);
    }
    return pieces;
}

std::vector<Piece> evenRanges(const Keys& keys, const Span& span) {
    std::map<int, Piece> found;
    for (int key = 0; key < keys.fixedCount(); ++key) {
        found[key].size = span.rowsInside / keys.fixedCount();
    }
    if (span.rowsOutside > 0) {
        found[remainderKey].size = span.rowsOutside;
    }
    return completed(std::move(found), keys);
}

bool filteringPays(const Cut& cut, const Keys& keys, size_t wanted, size_t all) {
    if (wanted <= 1 || cut.table->node().readsServer) {
        return true;
    }
    // In readings of the whole source. Beneath row-wise steps, a split has to be written and read back as well.
    const double splitting = cut.depth == 0 ? 1.5 : 3;
    const double spread = keys.partitioning().by == Partitioning::By::Custom ? 1 : spreadOf(*cut.table, cut.inputs[0]);
    return !readsCsv(*cut.table) && double(wanted) * std::min(1.0, (1 / double(all)) + spread) <= splitting;
}

TableRef filtered(const Cut& cut, const Keys& keys, int key) {
    const std::optional<Bounds> bounds = keys.bounds(key);
    const TableRef source = bounds ? narrowed(*cut.table, cut.inputs[0], *bounds) : cut.table;
    return filter(*source,
                  operation(syntax::BinaryOperator::Equal, keys.formula(cut.inputs, source->schema()), number(key)));
}

TableRef keyed(const Cut& cut, const Keys& keys, const QSet<int>& wanted) {
    const TableRef all = withLastColumn(*cut.table, keys.formula(cut.inputs, cut.table->schema()));
    return wanted.isEmpty()
               ? all
               : rowsWhere(*all, cell(all->width() - 1), [wanted](int key) { return wanted.contains(key); });
}

} // namespace millrace::partitions
