#include "runtime/load/preview/changes.h"

#include "model/wording.h"
#include "runtime/load/preview/display.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/context.h"
#include "runtime/values/m_text.h"
#include "runtime/values/type.h"

namespace millrace {
namespace {

constexpr int mostRows = 100'000;
constexpr int mostCells = 1'000'000;

/// Equal for equal cells. Nested values are not looked into.
QString keyOf(const m::Lazy& cell) {
    return cell.error() ? "!" : cell.get().isScalar() ? m::toMText(cell.get()) : m::kindName(cell.get().kind());
}

PreviewCell textCell(const QString& text) {
    return cellOf(m::Value(text));
}

PreviewCell rowNumber(size_t row) {
    return cellOf(m::Value(row + 1));
}

class Comparison {
public:
    Comparison(const m::Table& before, const m::Table& after)
        : before_(before), after_(after), old_(plan::readRows(before)),
          new_(plan::readRows(after, 2 * mostCells / std::max(1, after.width()))) {}

    StepChanges run() {
        compareColumns();
        compareRows();
        if (said_.isEmpty()) {
            said_ << "nothing changed";
        }
        const bool isCut = std::ssize(old_) >= std::min(mostRows, mostCells / std::max(1, before_.width()));
        changes_.summary =
            capitalized(said_.join("; ")) + (isCut ? ", in the first " + countText(std::ssize(old_)) + " rows." : ".");
        return changes_;
    }

private:
    /// A new name in the place of one that is gone, over the same cells, is that column.
    bool isRenamed(int column) const {
        const auto isSame = [column](const m::Row& left, const m::Row& right) {
            return keyOf(left[column]) == keyOf(right[column]);
        };
        return column < before_.width() && after_.names()->find((*before_.names())[column]) < 0 &&
               std::ranges::equal(old_, new_, isSame);
    }

    void sayColumns(const QStringList& names, const QString& what) {
        if (!names.isEmpty()) {
            said_ << countText(names.size(), "column", "columns") + ' ' + what + " (" + listText(names) + ')';
        }
    }

    void compareColumns() {
        QStringList removed = before_.names()->list();
        QStringList renamed;
        QStringList retyped;
        for (int column = 0; column < after_.width(); ++column) {
            const QString& name = (*after_.names())[column];
            const int known = before_.names()->find(name);
            const int earlier = known >= 0 ? known : isRenamed(column) ? column : -1;
            if (earlier < 0) {
                changes_.addedColumns << name;
                continue;
            }
            shared_.emplace_back(earlier, column);
            removed.removeOne((*before_.names())[earlier]);
            if (known < 0) {
                renamed << (*before_.names())[earlier] + " to " + name;
            } else if (typeName(before_.column(earlier).type) != typeName(after_.column(column).type)) {
                retyped << name;
            }
        }
        sayColumns(changes_.addedColumns, "added");
        sayColumns(removed, "removed");
        sayColumns(renamed, "renamed");
        sayColumns(retyped, "given another type");
        if (!std::ranges::is_sorted(shared_)) {
            said_ << "columns reordered";
        }
    }

    std::vector<QString> keysOf(const std::vector<m::Row>& rows, int std::pair<int, int>::* side) const {
        std::vector<QString> keys;
        for (const m::Row& row : rows) {
            m::checkCancelled();
            QString& key = keys.emplace_back();
            std::ranges::for_each(shared_, [&](const auto& columns) { key += keyOf(row[columns.*side]) + ','; });
        }
        return keys;
    }

    /// The positions of those that the others have no equal of.
    static std::vector<size_t> unmatched(const std::vector<QString>& keys, const std::vector<QString>& others) {
        QHash<QString, int> counts;
        std::ranges::for_each(others, [&](const QString& key) { ++counts[key]; });
        std::vector<size_t> found;
        for (size_t row = 0; row < keys.size(); ++row) {
            if (counts[keys[row]]-- <= 0) {
                found.push_back(row);
            }
        }
        return found;
    }

    void compareRows() {
        const std::vector<QString> before = keysOf(old_, &std::pair<int, int>::first);
        const std::vector<QString> after = keysOf(new_, &std::pair<int, int>::second);
        const std::vector<size_t> removed = unmatched(before, after);
        const std::vector<size_t> added = unmatched(after, before);
        if (old_.size() == new_.size() && !removed.empty()) {
            listAlteredCells();
        } else if (!removed.empty() || !added.empty()) {
            changes_.detail.columns = {{"Change", "text"}, {"Row", "Int64.Type"}};
            std::ranges::for_each(shared_, [&](const auto& columns) { addHeading(columns.second); });
            listRows("removed", removed, old_, &std::pair<int, int>::first);
            listRows("added", added, new_, &std::pair<int, int>::second);
            said_.last() += QString(", so %1 became %2").arg(countText(std::ssize(old_)), countText(std::ssize(new_)));
        } else if (before != after) {
            said_ << "rows reordered";
        }
    }

    void addHeading(int column) {
        changes_.detail.columns.push_back({(*after_.names())[column], typeName(after_.column(column).type)});
    }

    void listRows(const QString& what, const std::vector<size_t>& positions, const std::vector<m::Row>& rows,
                  int std::pair<int, int>::* side) {
        if (!positions.empty()) {
            said_ << countText(std::ssize(positions), "row", "rows") + ' ' + what;
        }
        for (const size_t row : std::span(positions).first(std::min<size_t>(positions.size(), profiledRows))) {
            auto& cells = changes_.detail.rows.emplace_back(std::vector{textCell(capitalized(what)), rowNumber(row)});
            std::ranges::for_each(shared_,
                                  [&](const auto& columns) { cells.push_back(cellOf(rows[row][columns.*side])); });
        }
    }

    void listAlteredCells() {
        changes_.detail.columns = {{"Row", "Int64.Type"}, {"Column", "text"}, {"Before", "any"}, {"After", "any"}};
        qint64 altered = 0;
        for (size_t row = 0; row < old_.size(); ++row) {
            for (const auto& [earlier, column] : shared_) {
                if (keyOf(old_[row][earlier]) == keyOf(new_[row][column])) {
                    continue;
                }
                const QString& name = (*after_.names())[column];
                changes_.alteredRows[name] << int(row);
                if (altered++ < profiledRows) {
                    changes_.detail.rows.push_back(
                        {rowNumber(row), textCell(name), cellOf(old_[row][earlier]), cellOf(new_[row][column])});
                }
            }
        }
        said_ << countText(altered, "cell", "cells") + " altered";
    }

    const m::Table& before_;
    const m::Table& after_;
    const std::vector<m::Row> old_;
    const std::vector<m::Row> new_;
    std::vector<std::pair<int, int>> shared_; ///< The positions of a column, before and after.
    QStringList said_;
    StepChanges changes_;
};

} // namespace

QString mostComparedRows(const QString& table) {
    return QString("List.Min({%1, Number.IntegerDivide(%2, List.Max({1, Table.ColumnCount(%3)}))})")
        .arg(mostRows)
        .arg(mostCells)
        .arg(table);
}

StepChanges changesBetween(const m::Table& before, const m::Table& after) {
    return Comparison(before, after).run();
}

} // namespace millrace
