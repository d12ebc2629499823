#include "runtime/load/kql/answer.h"

#include "model/kql/moments.h"
#include "runtime/languages/kql/terms/term.h"
#include "runtime/languages/m/standard.h"
#include "runtime/load/preview/display.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/formats/plain_text.h"

namespace millrace::kql {

m::Value Answer::table(bool nested) const {
    std::vector<m::Column> columns;
    std::ranges::transform(types, std::back_inserter(columns),
                           [](Type type) { return m::Column{columnOf(type).type}; });
    return plan::makeTable(m::Schema(names, columns), "KQL", {}, [this, nested](m::Demand) -> m::RowCursor {
        return [this, nested, position = size_t(0)](m::Row& row) mutable {
            if (position == rows.size()) {
                return false;
            }
            row = rows[position++];
            for (size_t i = 0; nested && i < row.size(); ++i) {
                if (types[i] == Type::Dynamic && !row[i].get().isNull()) {
                    row[i] = m::standardLibrary()["Json.Document"].function()(row[i].get());
                }
            }
            return true;
        };
    });
}

Preview Answer::preview(int most) const {
    constexpr int mostCells = 500'000;
    m::Host host = m::standaloneHost();
    const m::ContextScope scope(host);
    Preview shown = display(table(), most, mostCells);
    for (size_t row = 0; row < shown.rows.size(); ++row) {
        for (size_t i = 0; i < types.size(); ++i) {
            if (const m::Value& value = rows[row][i].get(); value.is(m::Kind::Duration)) {
                shown.rows[row][i].text = timespanText(value.ticks());
            }
        }
    }
    return shown;
}

std::vector<ChartColumn> Answer::chartColumns() const {
    std::vector<ChartColumn> columns;
    for (size_t i = 0; i < types.size(); ++i) {
        ChartColumn& column = columns.emplace_back(names[i], types[i]);
        for (const m::Row& row : rows) {
            const m::Value& value = row[i].get();
            column.texts << (value.is(m::Kind::Duration) ? timespanText(value.ticks()) : m::toPlainText(value));
            const bool isTimed = value.is(m::Kind::Duration) || value.is(m::Kind::DateTime);
            const qint64 ticks = isTimed ? value.ticks() - (value.is(m::Kind::DateTime) ? unixEpoch : 0) : 0;
            column.numbers.push_back(value.is(m::Kind::Number) ? value.real()
                                     : isTimed                 ? double(ticks) / ticksPerSecond
                                                               : qQNaN());
        }
    }
    return columns;
}

} // namespace millrace::kql
