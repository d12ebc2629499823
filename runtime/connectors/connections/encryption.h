#pragma once

#include "model/connections/data_source.h"

/// How this user wants the connection to a database server protected. Each function throws a Failure.
namespace millrace::connections {

enum class Encryption : std::uint8_t {
    Verified, ///< Encrypted, and the server's certificate is checked.
    Required, ///< Encrypted, whatever the certificate.
    Optional, ///< Unencrypted if the server offers nothing else.
};

/// What a MILLRACE_CREDENTIAL variable says of the source, or else what has been saved. Empty if neither says.
std::optional<Encryption> encryptionOf(const DataSource& source);

/// With none, the source goes back to the default.
void saveEncryption(const DataSource& source, std::optional<Encryption> encryption);

/// Whether what is sent there stays on this machine.
bool isLoopback(const QString& host);

/// Tells how to choose `encryption` for the source, in the window and for an unattended run.
QString howToChoose(const DataSource& source, Encryption encryption);

} // namespace millrace::connections
