#include "runtime/load/partitions/piece.h"

#include "model/dataflow/partitioning.h"
#include "model/wording.h"

namespace millrace::partitions {

void checkCount(qint64 partitions) {
    if (partitions > maxPartitions) {
        throw Failure("That makes " + countText(partitions) + " partitions, and a query may have " +
                      countText(maxPartitions) + ". Choose bigger ones.");
    }
}

Failure nestedValues() {
    return Failure("The query holds nested values, which partitions cannot store. Expand them or remove them.");
}

} // namespace millrace::partitions
