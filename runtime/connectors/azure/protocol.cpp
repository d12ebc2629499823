#include "runtime/connectors/azure/protocol.h"

#include "runtime/connectors/web/oauth.h"

#include <QLocale>
#include <QMessageAuthenticationCode>
#include <QXmlStreamReader>

namespace millrace::azure {
namespace {

using Method = Credential::Method;

const QString dateFormat = "ddd, dd MMM yyyy HH:mm:ss 'GMT'";

QDateTime momentOf(QString text) {
    return QDateTime::fromString(text.replace("GMT", "+0000"), Qt::RFC2822Date);
}

m::Error notAzure(const QUrl& url) {
    return {"DataSource.Error", "'" + web::shown(url) + "' does not answer as Azure storage does."};
}

/// A size that is missing must not pass for an empty blob.
qint64 sizeIn(const QString& text, const QUrl& url) {
    bool isNumber = false;
    const qint64 size = text.toLongLong(&isNumber);
    if (!isNumber || size < 0) {
        throw notAzure(url);
    }
    return size;
}

BlobEntry readEntry(QXmlStreamReader& xml, const QUrl& url) {
    BlobEntry entry{.isFolder = xml.name() != u"Blob"};
    QHash<QString, QString> texts; // By their paths, since a blob's own metadata can have any names.
    while (xml.readNextStartElement()) {
        const QString part = xml.name().toString();
        if (part == "Properties" || part == "Metadata") {
            while (xml.readNextStartElement()) {
                const QString path = part + '/' + xml.name().toString().toLower();
                texts.insert(path, xml.readElementText(QXmlStreamReader::SkipChildElements));
            }
        } else {
            const bool isEncoded = xml.attributes().value("Encoded") == u"true";
            const QString text = xml.readElementText(QXmlStreamReader::SkipChildElements);
            texts.insert(part, isEncoded ? QUrl::fromPercentEncoding(text.toUtf8()) : text);
        }
    }
    entry.name = texts["Name"];
    entry.isFolder =
        entry.isFolder || texts["Metadata/hdi_isfolder"] == "true" || texts["Properties/resourcetype"] == "directory";
    entry.size = entry.isFolder ? 0 : sizeIn(texts["Properties/content-length"], url);
    entry.isFolder = entry.isFolder || (entry.size == 0 && entry.name.endsWith('/'));
    entry.etag = texts["Properties/etag"].toLatin1().replace('"', "");
    entry.modified = momentOf(texts["Properties/last-modified"]);
    entry.created = momentOf(texts["Properties/creation-time"]);
    return entry;
}

QByteArray signature(const web::Request& request, const Parameters& parameters, const QString& account,
                     const QString& key) {
    const qint64 length = request.upload ? request.upload->size : 0;
    QByteArray text = request.verb() + "\n\n\n" + (length > 0 ? QByteArray::number(length) : "") + "\n\n\n\n\n" +
                      request.headers.value("if-match") + '\n' + request.headers.value("if-none-match") + "\n\n\n";
    for (const auto [name, value] : request.headers.asKeyValueRange()) {
        text += name.startsWith("x-ms-") ? name + ':' + value + '\n' : QByteArray();
    }
    text += '/' + account.toUtf8() + request.url.path(QUrl::FullyEncoded).toUtf8();
    for (const auto [name, value] : parameters.asKeyValueRange()) {
        text += ('\n' + name + ':' + value).toUtf8();
    }
    return QMessageAuthenticationCode::hash(text, QByteArray::fromBase64(key.toLatin1()), QCryptographicHash::Sha256)
        .toBase64();
}

} // namespace

void authorize(web::Request& request, const Parameters& parameters, const QString& account,
               const Credential& credential, const QString& accessToken) {
    request.headers.insert("x-ms-version", "2021-08-06");
    request.headers.insert("x-ms-date", QLocale::c().toString(QDateTime::currentDateTimeUtc(), dateFormat).toLatin1());
    QStringList query;
    for (const auto [name, value] : parameters.asKeyValueRange()) {
        query << name + '=' + QString::fromLatin1(QUrl::toPercentEncoding(value));
    }
    if (credential.method == Method::Sas) {
        query << web::withStrayPercentsEncoded(credential.secret.trimmed().section('?', -1));
    } else if (credential.usesOAuth() || credential.method == Method::Token) {
        web::requirePrivate(request.url);
        const QString token = credential.usesOAuth() ? accessToken : credential.secret.simplified();
        request.headers.insert("authorization", "Bearer " + token.toUtf8());
    } else if (credential.method == Method::AccountKey) {
        request.headers.insert("authorization", "SharedKey " + account.toUtf8() + ':' +
                                                    signature(request, parameters, account, credential.secret));
    }
    request.url.setQuery(query.isEmpty() ? QString() : query.join('&'));
}

QString readPage(const QUrl& url, const QByteArray& page, std::vector<BlobEntry>& entries) {
    QXmlStreamReader xml(page);
    QString marker;
    const bool isListing = xml.readNextStartElement() && xml.name() == u"EnumerationResults";
    while (!xml.atEnd()) {
        if (xml.readNext() != QXmlStreamReader::StartElement) {
            continue;
        }
        if (xml.name() == u"Blob" || xml.name() == u"BlobPrefix" || xml.name() == u"Container") {
            entries.push_back(readEntry(xml, url));
        } else if (xml.name() == u"NextMarker") {
            marker = xml.readElementText();
        }
    }
    if (xml.hasError() || !isListing) {
        throw notAzure(url);
    }
    return marker;
}

BlobEntry entryOf(const QString& name, const web::Response& response, const QUrl& url) {
    const auto text = [&](const char* header) { return QString::fromLatin1(response.headers[header]); };
    return {name,
            sizeIn(text("content-length"), url),
            response.headers["etag"].replace('"', ""),
            momentOf(text("last-modified")),
            momentOf(text("x-ms-creation-time")),
            text("x-ms-meta-hdi_isfolder") == "true" || text("x-ms-resource-type") == "directory"};
}

} // namespace millrace::azure
