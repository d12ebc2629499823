#pragma once

#include "model/connections/data_source.h"

namespace millrace {

/// A folder in S3, or in Azure's Blob, ADLS or OneLake storage.
struct ObjectLocation {
    enum class Service : std::uint8_t { S3, Azure };

    Service service = Service::S3;
    QString endpoint;  ///< For Azure, of the account's blob service. For S3, empty at Amazon.
    QString account;   ///< Azure's.
    QString container; ///< Or the bucket.
    QString path;      ///< With no slash at either end. May be empty.

    /// As opposed to a path of this machine.
    static bool isAddress(const QString& text);

    /// From `s3://bucket/lake`, `abfss://container@account.dfs.core.windows.net/lake`, `az://container/lake`, the web
    /// address of a container, or what `toString` gives. The endpoint or account that these leave open comes from the
    /// `AWS_*` and `AZURE_*` variables. Throws a Failure.
    static ObjectLocation of(const QString& address, const QString& endpoint = {});

    DataSource source() const;

    /// The source's name, and then the container and the path as they are, with no escapes.
    QString toString() const;

    /// As Spark and delta-rs spell it, which are told of an endpoint in another way.
    QString usualAddress() const;

    bool operator==(const ObjectLocation&) const = default;
};

/// What the `AZURE_*` variables say of a storage account. Any part may be empty.
struct AzureVariables {
    QString account;
    QString endpoint;
    QString key;
    QString sas;
    QString token;

    static AzureVariables read();
};

} // namespace millrace
