#include "runtime/connectors/azure/account.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/connections/downloads.h"
#include "runtime/connectors/web/oauth.h"

#include <QBuffer>

namespace millrace::azure {

AzureAccount::AzureAccount(const AzurePlace& place) : place_(place), source_(place.source()) {
    connections::access().require(source_, connections::Approval::Connect);
    credential_ = connections::credentialFor(source_);
}

QUrl AzureAccount::urlOf(const QString& container, const QString& name) const {
    const QString path = name.isEmpty() ? container : container + '/' + name;
    return QUrl::fromEncoded(place_.endpoint.toUtf8() + '/' + QUrl::toPercentEncoding(path, "/"));
}

web::Response AzureAccount::ask(web::Request request, const Parameters& parameters, QIODevice& body) const {
    authorize(request, parameters, place_.account, credential_,
              credential_.usesOAuth() ? web::accessToken(source_, credential_) : QString());
    web::Response response = web::send(source_, request, body);
    const QString code = QString::fromLatin1(response.headers.value("x-ms-error-code"));
    if (response.status == 401 || response.status == 403 || code == "PublicAccessNotPermitted") {
        throw connections::signInFailure(
            source_, QString("The server answered %1 %2").arg(response.status).arg(code).trimmed() + '.');
    }
    if (!response.succeeded()) {
        throw web::statusError(request.url, response.status,
                               response.status == 412 ? "the blob changed while it was being read" : code);
    }
    return response;
}

web::Response AzureAccount::askUnlessFailed(const web::Request& request, const Parameters& parameters,
                                            QIODevice& body) const {
    web::Response response;
    connections::access().downloads->attempt(request.url.toEncoded() + '?' + parameters.values().join('&').toUtf8(),
                                             [&] { response = ask(request, parameters, body); });
    return response;
}

std::vector<BlobEntry> AzureAccount::list(const QUrl& url, Parameters parameters) const {
    parameters.insert("comp", "list");
    parameters.insert("maxresults", "1000");
    std::vector<BlobEntry> entries;
    do {
        QBuffer page;
        page.open(QIODevice::WriteOnly);
        askUnlessFailed({url}, parameters, page);
        parameters.insert("marker", readPage(url, page.data().left(page.pos()), entries));
    } while (!parameters["marker"].isEmpty());
    return entries;
}

QStringList AzureAccount::containers() const {
    QStringList names;
    std::ranges::transform(list(urlOf({}), {}), std::back_inserter(names), &BlobEntry::name);
    return names;
}

std::vector<BlobEntry> AzureAccount::blobs(const QString& container, const QString& prefix) const {
    Parameters parameters{{"restype", "container"}, {"include", "metadata"}};
    if (!prefix.isEmpty()) {
        parameters.insert("prefix", prefix);
    }
    return list(urlOf(container), parameters);
}

BlobEntry AzureAccount::describe(const QString& container, const QString& name) const {
    QBuffer none;
    none.open(QIODevice::WriteOnly);
    const QUrl url = urlOf(container, name);
    return entryOf(name, askUnlessFailed({.url = url, .onlyHeaders = true}, {}, none), url);
}

void AzureAccount::read(const QString& container, const BlobEntry& blob, qint64 offset, qint64 count,
                        QIODevice& to) const {
    const QByteArray range = "bytes=" + QByteArray::number(offset) + '-' + QByteArray::number(offset + count - 1);
    const QUrl url = urlOf(container, blob.name);
    QBuffer part;
    part.open(QIODevice::WriteOnly);
    const web::Response response = ask({url, {{"x-ms-range", range}, {"if-match", '"' + blob.etag + '"'}}}, {}, part);
    const QByteArray sent = response.headers.value("content-range", "bytes 0-");
    if (part.pos() != count || !sent.startsWith("bytes " + QByteArray::number(offset) + '-')) {
        throw web::statusError(url, response.status, "it sent other bytes than were asked for");
    }
    if (!to.seek(offset) || to.write(part.data().constData(), count) != count) {
        throw Failure("Could not write a temporary file: " + to.errorString() + '.');
    }
}

} // namespace millrace::azure
