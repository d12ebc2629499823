#pragma once

#include "runtime/m/values/binary.h"
#include "runtime/web/azure_account.h"

namespace millrace::web {

struct Pacing {
    qint64 requestBytes = qint64(4) << 20;
    int requestsAtOnce = 16;
};

/// A blob's content. It is downloaded in ranges as far as it is read, several at once when it is read on.
m::Value blobContent(const AzureAccount& account, const QString& container, const BlobEntry& entry, Pacing pacing);

} // namespace millrace::web
