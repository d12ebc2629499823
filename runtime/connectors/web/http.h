#pragma once

#include "model/connections/data_source.h"
#include "runtime/values/error.h"

#include <QMap>
#include <QUrl>

#include <chrono>

class QIODevice;

namespace millrace::web {

/// Part of a device that can seek.
struct Upload {
    QIODevice* device = nullptr;
    qint64 offset = 0;
    qint64 size = 0;
};

/// For version 4 of Amazon's signature. The query of the address must be sorted and encoded as that prescribes.
struct AwsSigning {
    QString region;
    QString keyId;
    QString secret;
};

struct Request {
    QUrl url;
    QMap<QByteArray, QByteArray> headers;
    std::optional<QByteArray> content;                             ///< Makes it a POST.
    bool onlyHeaders = false;                                      ///< Makes it a HEAD.
    bool unpacks = false;                                          ///< Undoes a Content-Encoding.
    std::chrono::milliseconds timeout = std::chrono::seconds(100); ///< The longest that the server may be silent.
    bool isPatient = false;       ///< It waits as often and as long as a server that throttles may ask.
    QList<int> ownStatuses;       ///< These are neither retried nor followed.
    std::optional<Upload> upload; ///< Makes it a PUT.
    QByteArray method;            ///< In the place of the one that the other fields imply.
    std::optional<AwsSigning> aws;

    QByteArray verb() const {
        const char* implied = upload ? "PUT" : content ? "POST" : onlyHeaders ? "HEAD" : "GET";
        return method.isEmpty() ? QByteArray(implied) : method;
    }
};

struct Response {
    int status = 0;
    QMap<QByteArray, QByteArray> headers; ///< By their names in lower case.

    bool succeeded() const { return status / 100 == 2; }
};

/// Sends a request within the source's connection limit, and writes the answer's body to `body` from its present
/// position on. Follows no redirect. It tries again a few times if the server is busy or the connection breaks, and
/// raises an error if it still breaks. An answer that is cut short counts as a broken connection.
Response send(const DataSource& source, const Request& request, QIODevice& body);

/// With each % that begins no escape written as one. QUrl would otherwise encode all the others a second time.
QString withStrayPercentsEncoded(QString address);

/// An address for messages. Its query is left out, since that may hold a key.
QString shown(const QUrl& url);

/// For an answer that is no success. `reason` is the server's own word for it, if any.
m::Error statusError(const QUrl& url, int status, const QString& reason = {});

} // namespace millrace::web
