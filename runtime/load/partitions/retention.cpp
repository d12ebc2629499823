#include "runtime/load/partitions/retention.h"

#include "model/dataflow/settings.h"
#include "runtime/load/partitions/selection.h"

namespace millrace::partitions {

Retention::Retention(const Dataflow& saved, const Query& query, QDate today)
    : settings(query.incremental.value()), rowKeys(saved.settings().rowKeys(query.name)),
      window(settings.window(today)), historyEnd(firstDay(settings.bucket, window.first)),
      queryDigest(queryDigestOf(saved, query)) {}

void Retention::takeIn(const TablePartitions& table) {
    historyEnd = std::max(historyEnd, table.historyEnd);
    const auto isCurrent = [this](const Stored& stored) { return stored.state.queryDigest == queryDigest; };
    const auto isKnown = [](const Stored& stored) { return !stored.state.queryDigest.isEmpty(); };
    edited =
        edited || (std::ranges::any_of(table.partitions, isKnown) && std::ranges::none_of(table.partitions, isCurrent));
}

bool Retention::isInWindow(int key) const {
    return key == remainderKey || (key >= window.first && key <= window.second);
}

bool Retention::isHistory(int key) const {
    return key != remainderKey && firstDay(settings.bucket, key) < historyEnd;
}

} // namespace millrace::partitions
