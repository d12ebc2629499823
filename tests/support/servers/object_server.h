#pragma once

#include "tests/support/servers/server_process.h"

#include <QTemporaryDir>

namespace millrace::test {

class TestWorkspace;

struct HttpAnswer {
    int status = 0;
    QByteArray body;
};

/// One request to a server of the test's own, whatever its certificate. With `s3Key`, as "id:secret", it is signed.
HttpAnswer httpCall(const QByteArray& method, const QString& url, const QByteArray& body = {},
                    const QByteArray& s3Key = {});

/// MinIO on loopback, with the bucket `lake`. While it lives, the `AWS_*` variables hold its key.
class Minio {
public:
    static inline const QByteArray keyId = "millrace";
    static inline const QByteArray secret = "the tests' own/secret+key";

    Minio();
    Minio(const Minio&) = delete;
    Minio& operator=(const Minio&) = delete;
    ~Minio();

    static bool isInstalled();

    int port() const { return port_; }
    QString url() const { return "http://127.0.0.1:" + QString::number(port_); }

    /// `target` is within the bucket, and has a query that is sorted and encoded.
    HttpAnswer ask(const QByteArray& method, const QString& target, const QByteArray& body = {}) const;

    /// Of the objects, and of the unfinished uploads, below a prefix.
    QStringList keys(const QString& prefix) const;
    QStringList uploads() const;

private:
    QTemporaryDir data_;
    int port_;
    ServerProcess server_;
};

/// Gives a store of the workspace a store.json.
void placeStore(const TestWorkspace& workspace, const QString& location, const QString& endpoint,
                const QString& store = "Lake.Lakehouse");

} // namespace millrace::test
