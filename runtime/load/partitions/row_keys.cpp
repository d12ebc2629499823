#include "runtime/load/partitions/row_keys.h"

#include "model/wording.h"
#include "runtime/load/partitions/formulas.h"
#include "runtime/load/partitions/keys.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/m_text.h"

#include <QRegularExpression>

namespace millrace::partitions {
namespace {

using namespace plan;
using Op = syntax::BinaryOperator;

std::vector<int> positionsOf(const m::Table& table, const QStringList& columns) {
    std::vector<int> positions;
    std::ranges::transform(columns, std::back_inserter(positions),
                           [&](const QString& name) { return table.position(name); });
    return positions;
}

bool isUnique(const m::Table& table, const QStringList& columns) {
    const TableRef values = table.selectColumns(columns);
    return countRows(*group(*values, positionsOf(*values, columns), {})) == countRows(*values);
}

/// Each stored row beside the current one that has the same values in some columns.
class Pairs {
public:
    Pairs(const RowComparison& rows, QStringList keys)
        : rows_(rows), keys_(std::move(keys)), width_(rows.stored->width()), date_(rows.stored->position(rows.date)),
          all_(join(*rows.stored, positionsOf(*rows.stored, keys_), *rows.current, positionsOf(*rows.current, keys_),
                    JoinKind::Inner)),
          moved_(filter(*all_, differs(date_))) {}

    qint64 countMoved() const { return countRows(*moved_); }

    void refuseAnyMove() const { refuse(*moved_); }

    /// A number that is given out again looks like a move. It is none where the other columns agree, or where the
    /// source still has older rows, and so has not purged this one for its age.
    void refuseDoubtfulMove(const QStringList& others) const {
        ScalarPtr changed = constant(false);
        for (const int column : positionsOf(*rows_.stored, others)) {
            changed = operation(Op::Or, changed, differs(column));
        }
        const TableRef dates = rows_.current->selectColumns({rows_.date});
        const m::Value earliest = readRows(*group(*dates, {}, {aggregate("List.Min", rows_.date)})).at(0)[0].get();
        const ScalarPtr period = Keys({.period = rows_.bucket}).formula({cell(date_)}, all_->schema());
        const ScalarPtr isOldest =
            operation(Op::And, operation(Op::LessOrEqual, period, number(rows_.oldestInSource)),
                      otherwise(operation(Op::Less, cell(date_), constant(earliest)), constant(true)));
        refuse(*filter(*moved_, operation(Op::And, changed, isOldest)));
    }

private:
    ScalarPtr differs(int column) const { return operation(Op::NotEqual, cell(column), cell(width_ + column)); }

    void refuse(const m::Table& pairs) const {
        for (const Row& pair : readRows(pairs, 1)) {
            QStringList values;
            for (const QString& key : keys_) {
                values << key + " = " + m::toMText(pair[rows_.stored->position(key)].get());
            }
            throw askForRowKeys("The table has a row with " + listText(values) + " on " +
                                m::toMText(pair[date_].get()) + ", and the source now has one on " +
                                m::toMText(pair[width_ + date_].get()) + ". It may have moved, or be another.");
        }
    }

    const RowComparison& rows_;
    QStringList keys_;
    int width_;
    int date_;
    TableRef all_;
    TableRef moved_;
};

} // namespace

bool isNamedAsKey(const QString& name) {
    static const QRegularExpression ending(
        R"((^|[\W_])(?i:id|key|no|nr|num|number|code|guid|uuid)\.?$|[a-z](Id|ID|Key|No|Nr|Num|Number|Code|Guid)$)");
    return name.contains(ending);
}

Failure askForRowKeys(const QString& doubt) {
    return Failure(doubt + " Under Incremental refresh, choose the columns that identify a row, or that none do "
                           "(\"rowKeys\" in millrace.json).");
}

void checkRowKeys(const RowComparison& rows, const QStringList& keys) {
    for (const QString& key : keys) {
        if (rows.current->names()->find(key) < 0) {
            throw Failure("Incremental refresh identifies rows by '" + key + "', which the query does not load.");
        }
    }
    if (!isUnique(*rows.current, keys)) {
        throw Failure("Incremental refresh identifies rows by " + listText(keys) +
                      ", and two rows have the same. Add a column to that key.");
    }
}

QStringList findRowKeys(const RowComparison& rows) {
    QStringList others = rows.current->names()->list();
    if (!others.removeOne(rows.date)) {
        return {};
    }
    others.removeOne(rows.bookmark);
    QStringList candidates = others;
    candidates.removeIf([&](const QString& name) {
        const Proven proven = rows.current->column(rows.current->position(name)).proven;
        return proven != PhysicalType::Integer && proven != PhysicalType::Text && !isNamedAsKey(name);
    });
    const auto identify = [&](const QStringList& columns) {
        return !columns.isEmpty() && isUnique(*rows.stored, columns) && isUnique(*rows.current, columns);
    };
    for (const QString& name : candidates) {
        if (!isNamedAsKey(name) || !identify({name})) {
            continue;
        }
        const TableRef known = join(*rows.previous->selectColumns({name}), {0}, *rows.current->selectColumns({name}),
                                    {0}, JoinKind::Inner);
        if (countRows(*known) == 0) {
            return {};
        }
        const Pairs pairs(rows, {name});
        others.removeOne(name);
        if (const qint64 moved = pairs.countMoved(); moved > 0) {
            pairs.refuseDoubtfulMove(others);
            m::warn("Going by '" + name + "', the source has moved " + countText(moved, "row", "rows") +
                    " from before the window to another date. The table follows it.");
        }
        return {name};
    }
    for (const QStringList& columns : {candidates.mid(0, 1), others}) {
        if (identify(columns)) {
            Pairs(rows, columns).refuseAnyMove();
            break;
        }
    }
    return {};
}

} // namespace millrace::partitions
