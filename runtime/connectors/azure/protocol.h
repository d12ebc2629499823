#pragma once

#include "model/connections/credential.h"
#include "runtime/connectors/web/http.h"

#include <QDateTime>

/// How Azure's blob service is asked, and what it answers. An answer of another kind raises an error.
namespace millrace::azure {

struct BlobEntry {
    QString name; ///< Within its container.
    qint64 size = 0;
    QByteArray etag;
    QDateTime modified;
    QDateTime created;
    bool isFolder = false; ///< One of a data lake, or the empty blob that stands for one in blob storage.
};

using Parameters = QMap<QString, QString>;

/// Gives a request its query, its date and its proof of the credential. `accessToken` is for one that uses OAuth.
void authorize(web::Request& request, const Parameters& parameters, const QString& account,
               const Credential& credential, const QString& accessToken);

/// Reads one page of a listing, and returns the marker of the next.
QString readPage(const QUrl& url, const QByteArray& page, std::vector<BlobEntry>& entries);

/// From the answer to a HEAD.
BlobEntry entryOf(const QString& name, const web::Response& response, const QUrl& url);

} // namespace millrace::azure
