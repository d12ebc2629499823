#pragma once

#include "model/connections/credential.h"
#include "model/failure.h"

#include <QProcessEnvironment>

#include <functional>

/// Finding and keeping credentials. Any thread may call these, and each throws a Failure.
namespace millrace::connections {

/// One that this process holds, else one of the environment, else the keychain's. Anonymous if there is none.
Credential credentialFor(const DataSource& source);

/// What the first variable for the source that has this key says. Undefined if none has.
QJsonValue variableSetting(const DataSource& source, const QString& key);

enum class Persistence : std::uint8_t { InKeychain, UntilExit };

/// An anonymous one removes what was kept.
void keepCredential(const DataSource& source, const Credential& credential, Persistence persistence);

/// Gives a function that makes this process hold what it holds for the source now, or nothing.
std::function<void()> restorerOfHeld(const DataSource& source);

/// Puts it in the place of the source's present one, wherever that is kept. A variable stays as it is.
void renewCredential(const DataSource& source, const Credential& credential);

/// For a refresh that this process starts: its own environment, and the credentials that it holds.
QProcessEnvironment environmentWithHeld();

/// Ends the message of a `signInFailure`.
inline constexpr const char* signInAdvice =
    " Give a credential under Data sources, or in a MILLRACE_CREDENTIAL variable.";

/// For a source that refused what it was given.
Failure signInFailure(const DataSource& source, const QString& reason);

} // namespace millrace::connections
