#include "runtime/connectors/web/http.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/passing_faults.h"
#include "runtime/connectors/web/transfer.h"
#include "runtime/values/context/context.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/context/trace.h"

#include <QFileDevice>
#include <QRegularExpression>
#include <QScopeGuard>

namespace millrace::web {
namespace {

constexpr std::array secondsBeforeRetry{1, 3, 9};

/// A POST is sent again only where the server says that it did nothing.
bool isWorthRetrying(const Request& request, const Attempt& tried) {
    if (tried.fault != Attempt::Fault::None) {
        return !request.content && tried.fault == Attempt::Fault::Broken;
    }
    const int status = tried.response.status;
    const QList<int> busy = request.content ? QList{429, 503} : QList{408, 429, 500, 502, 503, 504, 509};
    return busy.contains(status) && !request.ownStatuses.contains(status);
}

void pauseBeforeRetry(const DataSource& source, qint64 seconds) {
    if (m::Trace* trace = m::currentTrace()) {
        trace->noteRetry(source.name);
    }
    const auto lentTurn = m::lendEngineTurn();
    m::observer().pausesForRetry(source.name, true);
    const auto resuming = qScopeGuard([&] { m::observer().pausesForRetry(source.name, false); });
    m::pause(m::Duration{std::max<m::Ticks>(seconds * m::ticksPerSecond, m::ticksPerSecond / 10)}.toWait());
}

} // namespace

Response send(const DataSource& source, const Request& request, QIODevice& body) {
    const qint64 start = body.pos();
    const qint64 longestRetryAfter = request.isPatient ? 600 : 120;
    constexpr size_t mostPatientRetries = 10;
    for (size_t retries = 0;; ++retries) {
        body.seek(start);
        auto permit = connections::access().takeBriefly(source);
        m::RequestTrace traced(source.name);
        const Attempt tried = [&] {
            const m::AwaitingSource awaiting(source.name);
            const auto lentTurn = m::lendEngineTurn();
            return attempt(source, request, body);
        }();
        permit.reset();
        Response response = tried.response;
        traced.addBytes(tried.bytesReceived);
        traced.end(response.status);
        const size_t most = request.isPatient && response.headers.contains("retry-after") ? mostPatientRetries
                                                                                          : secondsBeforeRetry.size();
        if (retries >= most || !isWorthRetrying(request, tried)) {
            if (tried.fault != Attempt::Fault::None) {
                const m::Error error = requestError(request.url, tried.cause);
                throw tried.fault == Attempt::Fault::NotReached ? connections::passing(source, error) : error;
            }
            return response;
        }
        const qint64 asked = tried.secondsToWait;
        if (asked > longestRetryAfter) {
            throw statusError(
                request.url, response.status,
                QString("it asks to wait %1 seconds, and the most is %2").arg(asked).arg(longestRetryAfter));
        }
        const bool isTold = asked > 0 || response.headers.value("retry-after") == "0";
        pauseBeforeRetry(source,
                         isTold ? asked : secondsBeforeRetry.at(std::min(retries, secondsBeforeRetry.size() - 1)));
    }
}

QString withStrayPercentsEncoded(QString address) {
    static const QRegularExpression stray("%(?![0-9A-Fa-f]{2})");
    return address.replace(stray, "%25");
}

QString shown(const QUrl& url) {
    return url.toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery | QUrl::RemoveFragment);
}

m::Error statusError(const QUrl& url, int status, const QString& reason) {
    return {status == 404 ? "DataSource.NotFound" : "DataSource.Error",
            "Could not get '" + shown(url) + "': the server answered " + QString::number(status) +
                (reason.isEmpty() ? QString() : " (" + reason + ')') + '.',
            shown(url)};
}

} // namespace millrace::web
