#pragma once

#include "runtime/connectors/azure/protocol.h"

namespace millrace::azure {

/// The requests of Azure's blob service. Any thread may make them, on behalf of its current host.
class AzureAccount {
public:
    /// Finds the credential, once the source is approved.
    explicit AzureAccount(const AzurePlace& place);

    QStringList containers() const;

    /// Those whose names start with `prefix`, by name.
    std::vector<BlobEntry> blobs(const QString& container, const QString& prefix) const;

    /// Raises DataSource.NotFound if there is none.
    BlobEntry describe(const QString& container, const QString& name) const;

    /// Writes part of a blob to `to`. Raises an error if the blob is no longer the one that was listed.
    void read(const QString& container, const BlobEntry& blob, qint64 offset, qint64 count, QIODevice& to) const;

    QUrl urlOf(const QString& container, const QString& name = {}) const;

private:
    web::Response ask(web::Request request, const Parameters& parameters, QIODevice& body) const;
    web::Response askUnlessFailed(const web::Request& request, const Parameters& parameters, QIODevice& body) const;

    std::vector<BlobEntry> list(const QUrl& url, Parameters parameters) const;

    AzurePlace place_;
    DataSource source_;
    Credential credential_;
};

} // namespace millrace::azure
