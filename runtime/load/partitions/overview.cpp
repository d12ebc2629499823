#include "runtime/load/partitions/overview.h"

#include "runtime/languages/m/queries.h"
#include "runtime/load/partitions/by_file.h"
#include "runtime/load/partitions/by_key.h"
#include "runtime/load/partitions/table_load.h"
#include "runtime/query/tables/rows.h"

namespace millrace::partitions {
namespace {

std::vector<RowCount> countByFile(const m::Table& table, const QString& folder) {
    const FileDivision files(table, folder, false);
    std::vector<RowCount> counts;
    for (const SourcePartition& partition : files.partitions()) {
        counts.push_back({partition.label, plan::countRows(*files.rowsOf(partition))});
    }
    return counts;
}

std::vector<RowCount> countByKey(const m::Table& table, const Query& query, m::Evaluator& evaluator) {
    const Partitioning& partitioning = query.partitioning.value();
    DivisionPoint point = DivisionPoint::of(table, query, evaluator, DivisionPoint::StepsAbove::Projections);
    point.bookmark = nullptr;
    point.checksum = nullptr;
    checkFilters(point, partitioning);
    const Keys keys(partitioning,
                    partitioning.by == Partitioning::By::Range ? spanOf(*point.table, point.inputs[0]) : Span());
    const auto [first, last] = query.incremental ? query.incremental->window(QDate::currentDate())
                                                 : std::pair(0, std::numeric_limits<int>::max());
    std::vector<RowCount> counts;
    for (const SourcePartition& partition : survey(point, keys)) {
        counts.push_back({partition.label, partition.size,
                          partition.key != remainderKey && (partition.key < first || partition.key > last)});
    }
    checkCount(std::ssize(counts));
    return counts;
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

std::vector<RowCount> countPartitions(const Dataflow& dataflow, const Query& query, m::Host host) {
    m::Readings readings;
    host.readings = &readings;
    m::Evaluator evaluator(dataflow.document(), host);
    return m::failOnError([&] {
        const m::Value value = evaluator.member(query.name);
        return query.partitioning.value().by == Partitioning::By::File ? countByFile(value.table(), host.folder)
                                                                       : countByKey(value.table(), query, evaluator);
    });
}

std::vector<Stored> storedPartitions(const Dataflow& dataflow, const Query& query, m::Host host) {
    if (query.destinations.empty() || query.destinations.front().kind != Destination::Kind::DeltaTable) {
        return {};
    }
    host.seeksDestination = true;
    m::Evaluator evaluator(dataflow.document(), host);
    const TablePartitions held = m::failOnError([&] {
        Load load(evaluator, query, query.destinations.front(), {});
        return load.table() != nullptr ? TablePartitions::of(load.table()->base()) : TablePartitions();
    });
    std::vector<Stored> stored(held.partitions.begin(), held.partitions.end());
    std::ranges::stable_sort(stored, {}, [](const Stored& each) { return unsigned(each.state.key); });
    return stored;
}

} // namespace millrace::partitions
