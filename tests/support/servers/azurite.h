#pragma once

#include "tests/support/servers/server_process.h"

namespace millrace::test {

/// Microsoft's emulator of Azure storage on loopback, with one account, in memory.
class Azurite {
public:
    static inline const QString key = "bWlsbHJhY2UncyBvd24gdGVzdCBrZXk=";

    /// With the files of a certificate and of its key, it speaks TLS, and takes bearer tokens too.
    explicit Azurite(const QString& certificate = {}, const QString& privateKey = {});

    int port() const { return port_; }

    QString url(const QString& path = {}) const;

    /// A token that allows everything.
    static QString sas();

    /// One that is good enough for the emulator, which checks no signature.
    static QString bearerToken();

    /// Both throw if they fail.
    void addContainer(const QString& name, bool isPublic = false) const;
    void upload(const QString& path, const QByteArray& content, bool isFolder = false) const;

private:
    int port_;
    bool usesTls_;
    ServerProcess server_;
};

} // namespace millrace::test
