#include "runtime/load/partitions/overview.h"

#include "runtime/languages/m/queries.h"
#include "runtime/load/partitions/by_file.h"
#include "runtime/load/partitions/by_key.h"
#include "runtime/load/partitions/table_load.h"
#include "runtime/query/tables/rows.h"

namespace millrace::partitions {
namespace {

std::vector<Tally> countByFile(const m::Table& table) {
    const FileDivision files(table, false);
    std::vector<Tally> tallies;
    for (const Piece& piece : files.pieces()) {
        tallies.push_back({piece.label, plan::countRows(*files.rowsOf(piece))});
    }
    return tallies;
}

std::vector<Tally> countByKey(const m::Table& table, const Query& query, m::Evaluator& evaluator) {
    const Partitioning& partitioning = query.partitioning.value();
    Cut cut = Cut::of(table, query, evaluator, Cut::Passing::Projections);
    cut.bookmark = nullptr;
    cut.checksum = nullptr;
    checkFilters(cut, partitioning);
    const Keys keys(partitioning,
                    partitioning.by == Partitioning::By::Range ? spanOf(*cut.table, cut.inputs[0]) : Span());
    const auto [first, last] = query.incremental ? query.incremental->window(QDate::currentDate())
                                                 : std::pair(0, std::numeric_limits<int>::max());
    std::vector<Tally> tallies;
    for (const Piece& piece : survey(cut, keys)) {
        tallies.push_back(
            {piece.label, piece.size, piece.key != remainderKey && (piece.key < first || piece.key > last)});
    }
    checkCount(std::ssize(tallies));
    return tallies;
}

} // namespace

KeyColumns keyColumnsOf(const Dataflow& dataflow, const Query& query, m::Host host) {
    m::Evaluator evaluator(dataflow.document(), std::move(host));
    return m::failOnError([&] {
        const m::Value value = evaluator.member(query.name);
        KeyColumns columns{.all = value.table().names()->list()};
        for (int i = 0; i < value.table().width(); ++i) {
            const m::Column& column = value.table().column(i);
            const m::Kind kind =
                column.proven == m::PhysicalType::Opaque ? column.type.type().kind : column.proven.kind();
            if (kind == m::Kind::Number) {
                columns.numbers << (*value.table().names())[i];
            } else if (kind == m::Kind::Date || kind == m::Kind::DateTime || kind == m::Kind::DateTimeZone) {
                columns.dates << (*value.table().names())[i];
            }
        }
        return columns;
    });
}

std::vector<Tally> countPartitions(const Dataflow& dataflow, const Query& query, m::Host host) {
    m::Readings readings;
    host.readings = &readings;
    m::Evaluator evaluator(dataflow.document(), host);
    return m::failOnError([&] {
        const m::Value value = evaluator.member(query.name);
        return query.partitioning.value().by == Partitioning::By::File ? countByFile(value.table())
                                                                       : countByKey(value.table(), query, evaluator);
    });
}

std::vector<Stored> storedPartitions(const Dataflow& dataflow, const Query& query, m::Host host) {
    if (query.destinations.empty() || query.destinations.front().isFile || query.destinations.front().isDatabase) {
        return {};
    }
    host.seeksDestination = true;
    m::Evaluator evaluator(dataflow.document(), host);
    const Holdings holdings = m::failOnError([&] {
        return Holdings::of(TableLoad(Load(evaluator, query, query.destinations.front(), {})).target().base());
    });
    std::vector<Stored> stored(holdings.partitions.begin(), holdings.partitions.end());
    std::ranges::stable_sort(stored, {}, [](const Stored& each) { return unsigned(each.state.key); });
    return stored;
}

} // namespace millrace::partitions
