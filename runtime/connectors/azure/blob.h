#pragma once

#include "runtime/connectors/azure/account.h"
#include "runtime/values/binary.h"

namespace millrace::azure {

struct TransferOptions {
    qint64 requestBytes = qint64(4) << 20;
    int requestsAtOnce = 16;
};

/// A blob's content. It is downloaded in ranges as far as it is read, several at once when it is read on.
m::Value blobContent(const AzureAccount& account, const QString& container, const BlobEntry& entry,
                     TransferOptions transferOptions);

} // namespace millrace::azure
