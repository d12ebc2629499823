#include "runtime/load/partitions/source_partition.h"

#include "model/dataflow/partitioning.h"
#include "model/wording.h"
#include "runtime/query/tables/planned_table.h"

namespace millrace::partitions {

void checkCount(qint64 partitions) {
    if (partitions > maxPartitions) {
        throw Failure("That makes " + countText(partitions) + " partitions, and a query may have " +
                      countText(maxPartitions) + ". Choose bigger ones.");
    }
}

m::TableRef noRows(const m::Schema& schema) {
    return plan::makeTable(schema, {plan::Rows{}, {}, "Its rows are in memory."});
}

Failure nestedValues() {
    return Failure("The query holds nested values, which partitions cannot store. Expand them or remove them.");
}

} // namespace millrace::partitions
