#pragma once

#include "runtime/connectors/delta/log.h"

struct roaring_bitmap_s;

namespace millrace::delta {

/// The rows of a data file that its table no longer has. Any threads may ask it at once.
class DeletionVector {
public:
    /// Of an `add` action, which need not have one. Throws a Failure if it is missing or damaged.
    DeletionVector(const Snapshot& table, const QJsonObject& file);

    bool isEmpty() const { return !rows_; }
    bool contains(qint64 row) const;
    std::vector<quint32> rows() const;

private:
    std::shared_ptr<roaring_bitmap_s> rows_;
};

} // namespace millrace::delta
