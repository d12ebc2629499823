#include "runtime/query/remote/request.h"

#include "runtime/values/context/observer.h"

#include <numeric>

namespace millrace::remote {

Request::Request(const m::Table& table, std::vector<int> wanted, bool inOrder, m::Demand most)
    : selection(Selection::of(table, inOrder || most != m::allRows).value()), columns(std::move(wanted)),
      ordered(inOrder || most != m::allRows), demand(most) {}

Request::Request(const m::Table& table, m::Demand most) : Request(table, std::vector<int>(table.width()), true, most) {
    std::iota(columns.begin(), columns.end(), 0);
}

Select Request::select() const {
    if (isNative()) {
        return {relation().native};
    }
    QStringList items;
    std::ranges::transform(columns, std::back_inserter(items),
                           [&](int column) { return selection.columns[column].sql; });
    const QString limit = demand == m::allRows ? QString() : ' ' + relation().dialect().limit(demand, 0);
    return {selection.sql(items, ordered) + limit, selection.needsStoredOrder || (ordered && selection.inStoredOrder),
            selection.checks};
}

QString Request::explained() const {
    return "-- On " + relation().source + '\n' + select().sql;
}

void Request::report() const {
    m::observer().runsStatement(explained(), false);
}

std::string_view Request::cellIn(const std::vector<std::string_view>& row, size_t position) const {
    if (row.size() != std::max<size_t>(isNative() ? selection.columns.size() : columns.size(), 1)) {
        throw m::Error("DataSource.Error",
                       relation().source + ": Its columns changed while it was being read. Refresh again.");
    }
    return row[isNative() ? columns[position] : position];
}

} // namespace millrace::remote
