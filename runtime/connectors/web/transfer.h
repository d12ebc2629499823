#pragma once

#include "runtime/connectors/web/http.h"

namespace millrace::web {

/// What came of sending a request once.
struct Attempt {
    enum class Fault : std::uint8_t { None, NotReached, Broken, TimedOut, Other };

    Response response;
    Fault fault = Fault::None;
    QString cause; ///< Of the fault.
    qint64 bytesReceived = 0;
    qint64 secondsToWait = 0; ///< What the server asks for.
};

/// Needs no evaluation, and knows no connection limit. The request may still reach the server twice, if a connection
/// that was kept open turns out to be closed. Throws Cancelled, and raises an error if `body` cannot take the answer.
Attempt attempt(const DataSource& source, const Request& request, QIODevice& body);

m::Error requestError(const QUrl& url, const QString& cause);

} // namespace millrace::web
