#include "runtime/connectors/web/pages.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/connections/downloads.h"
#include "runtime/connectors/json/parser.h"
#include "runtime/connectors/web/background_requests.h"
#include "runtime/connectors/web/oauth.h"
#include "runtime/connectors/web/office_files.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/context/readings.h"
#include "runtime/values/context/trace.h"
#include "runtime/values/list.h"
#include "runtime/values/lookahead.h"
#include "runtime/values/record.h"

#include <QCryptographicHash>
#include <QDataStream>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QUrlQuery>
#include <QUuid>

namespace millrace::web {
namespace {

using m::Value;
using Method = Credential::Method;

QByteArray cacheKeyOf(const Call& call) {
    const Request& request = call.request;
    QByteArray all;
    QDataStream stream(&all, QIODevice::WriteOnly);
    stream << request.url << request.headers << request.content.has_value() << request.content.value_or(QByteArray())
           << request.onlyHeaders << request.ownStatuses << call.keyName;
    return QCryptographicHash::hash(all, QCryptographicHash::Sha256);
}

void removeFromQuery(QUrl& url, const QString& name) {
    if (QUrlQuery query(url); !name.isEmpty() && query.hasQueryItem(name)) {
        query.removeAllQueryItems(name);
        url.setQuery(query);
    }
}

void addHeader(Request& request, const QString& name, const QString& value) {
    static const QRegularExpression token(R"(\A[\w!#$%&'*+.^`|~-]+\z)");
    static const QRegularExpression control(R"([\x00-\x08\x0a-\x1f])");
    if (!name.contains(token) || value.contains(control)) {
        throw m::expressionError("The header '" + name + "' has a character that a header cannot hold.");
    }
    request.headers.insert(name.toLower().toLatin1(), value.toUtf8());
}

void forEachField(const Value& record, const std::function<void(const QString&, const Value&)>& visit) {
    for (int i = 0; !record.isNull() && i < record.record().size(); ++i) {
        if (const Value& value = record.record().fields()[i].get(); !value.isNull()) {
            visit((*record.record().names())[i], value);
        }
    }
}

QUrl addressOf(const QString& text, const m::Options& options) {
    QUrl url(withStrayPercentsEncoded(text.trimmed()));
    if (const Value relative = options["RelativePath"]; !relative.isNull() && !relative.text().isEmpty()) {
        const QString rest = withStrayPercentsEncoded(relative.text());
        const QString path = rest.section('?', 0, 0);
        const QString base = url.path(QUrl::FullyEncoded);
        url.setPath((base.endsWith('/') ? base : base + '/') + path.mid(path.startsWith('/') ? 1 : 0),
                    QUrl::TolerantMode);
        if (const QString query = rest.section('?', 1); !query.isEmpty()) {
            url.setQuery(url.hasQuery() ? url.query(QUrl::FullyEncoded) + '&' + query : query);
        }
    }
    forEachField(options["Query"], [&](const QString& name, const Value& values) {
        for (const QString& value : m::namesOf(values)) {
            addToQuery(url, name, value);
        }
    });
    return url;
}

/// A server may repeat any of these values in its answer, and a query may raise that as its error.
void noteSentValues(const Request& request) {
    if (const auto& onSend = connections::access().downloads->onSend) {
        for (const QByteArray& value : request.headers) {
            onSend(QString::fromUtf8(value));
        }
        for (const auto& [name, value] : QUrlQuery(request.url).queryItems(QUrl::FullyDecoded)) {
            onSend(value);
        }
    }
}

/// Another source gets no header that might be a secret, and no content.
void follow(Request& request, const Response& response, bool leaves) {
    if (response.status < 307) {
        request.content.reset();
    }
    if (leaves && request.content) {
        throw statusError(request.url, response.status, "it wants the content sent to another server");
    }
    if (leaves) {
        request.headers.removeIf([](const auto& header) { return !header.key().startsWith("accept"); });
    }
}

std::shared_ptr<const Page> fetch(const Call& call, const DataSource& source) {
    constexpr int mostRedirects = 10;
    const auto page = std::make_shared<Page>();
    page->name = shown(call.request.url);
    page->version = QUuid::createUuid().toString();
    page->path = connections::access().downloads->newFile();
    QFile body(*page->path);
    body.open(QIODevice::ReadWrite | QIODevice::Unbuffered);

    Request request = call.request;
    const Credential credential = connections::credentialFor(source);
    if (credential.usesOAuth() || credential.method == Method::Token) {
        request.url = downloadAddressOf(request.url);
    }
    bool hasLeft = false;
    bool isRenewed = false;
    for (int redirects = 0; redirects <= mostRedirects; ++redirects) {
        body.seek(0);
        const Request sent = hasLeft ? request : signedIn(request, call.keyName, source, credential);
        noteSentValues(sent);
        page->response = send(DataSource::web(request.url), sent, body);
        const int status = page->response.status;
        if (status == 401 && !hasLeft && credential.usesOAuth() && !std::exchange(isRenewed, true)) {
            forgetAccessToken(source, credential);
            continue;
        }
        if (page->response.succeeded() || request.ownStatuses.contains(status)) {
            page->size = body.pos();
            body.resize(page->size);
            return page;
        }
        if ((status == 401 || status == 403) && !hasLeft) {
            throw connections::signInFailure(source, QString("The server answered %1.").arg(status));
        }
        if (!QList{301, 302, 303, 307, 308}.contains(status) || !page->response.headers.contains("location")) {
            throw statusError(request.url, status);
        }
        const QString location = QString::fromUtf8(page->response.headers["location"]);
        QUrl next = request.url.resolved(QUrl(withStrayPercentsEncoded(location)));
        removeFromQuery(next, call.keyName); // A server that redirects often repeats the query that it was sent.
        hasLeft = hasLeft || DataSource::web(next) != source;
        follow(request, page->response, hasLeft);
        request.url = next;
    }
    throw statusError(call.request.url, page->response.status, "it redirects more than ten times");
}

/// OData 4 has it as error.message, and earlier versions as odata.error.message.value.
QString messageIn(const QByteArray& answer) {
    constexpr qsizetype longest = 300;
    const QJsonObject json = QJsonDocument::fromJson(answer).object();
    const QJsonValue message = json[json.contains("error") ? u"error" : u"odata.error"][u"message"];
    return message.toString(message[u"value"].toString()).left(longest).simplified();
}

} // namespace

Request signedIn(Request request, const QString& keyName, const DataSource& source, const Credential& credential) {
    if (!keyName.isEmpty() && credential.method != Method::ApiKey) {
        throw connections::signInFailure(source, "The query names an API key, and there is none.");
    }
    if (!keyName.isEmpty()) {
        addToQuery(request.url, keyName, credential.secret);
    } else if (credential.usesOAuth()) {
        addHeader(request, "Authorization", "Bearer " + accessToken(source, credential));
    } else if (credential.method == Method::Token) {
        addHeader(request, "Authorization", "Bearer " + credential.secret);
    } else if (credential.method == Method::Password) {
        addHeader(request, "Authorization",
                  "Basic " + QString::fromLatin1((credential.user + ':' + credential.secret).toUtf8().toBase64()));
    }
    return request;
}

void addToQuery(QUrl& url, const QString& name, const QString& value) {
    const QString pair = QString::fromLatin1(QUrl::toPercentEncoding(name) + '=' + QUrl::toPercentEncoding(value));
    url.setQuery(url.hasQuery() ? url.query(QUrl::FullyEncoded) + '&' + pair : pair);
}

void addHeaders(Request& request, const Value& record) {
    forEachField(record, [&](const QString& name, const Value& value) { addHeader(request, name, value.text()); });
}

Call callOf(const QString& url, const m::Options& options) {
    Call call{{.url = addressOf(url, options), .unpacks = true}};
    Request& request = call.request;
    addHeaders(request, options["Headers"]);
    if (!options["Content"].isNull()) {
        request.content = options["Content"].binary().bytes();
    }
    if (!options["Timeout"].isNull()) {
        request.timeout = std::chrono::milliseconds(options["Timeout"].duration().ticks * 1000 / m::ticksPerSecond);
    }
    if (!options["ManualStatusHandling"].isNull()) {
        for (const Value& status : options["ManualStatusHandling"].list().values()) {
            request.ownStatuses << int(status.integer());
        }
    }
    call.keyName = options["ApiKeyName"].isNull() ? QString() : options["ApiKeyName"].text();
    return call;
}

std::shared_ptr<const Page> pageFor(const Call& call, bool isRetry) {
    const DataSource source = m::raisingFailures([&] { return DataSource::web(call.request.url); });
    connections::access().require(source, connections::Approval::Connect);
    if (!call.hasStamp) {
        m::noteUnrepeatable(source.name);
    }
    connections::Downloads& downloads = *connections::access().downloads;
    const QByteArray key = cacheKeyOf(call);
    const auto get = [&downloads, key, call, source] {
        return downloads.once(key, [&] { return fetch(call, source); });
    };
    if (m::Lookahead::isAhead() && (isRetry || !downloads.has(key))) {
        if (!isRetry && !call.request.content) {
            connections::access().stateOf<BackgroundRequests>(source)->start(key, get);
        }
        throw m::Lookahead::Stop();
    }
    if (isRetry) {
        downloads.forget(key);
    }
    m::Lookahead::sendNext();
    // Another query, or a thread of this one, may be getting the same page.
    const m::AwaitingSource awaiting(source.name);
    return std::static_pointer_cast<const Page>(get());
}

Value jsonFor(Call call) {
    call.request.ownStatuses = {400, 404, 406, 501};
    const std::shared_ptr<const Page> page = pageFor(call);
    const QByteArray answer = page->open()->readAll();
    if (!page->response.succeeded()) {
        m::Error::Fields fields = statusError(call.request.url, page->response.status, messageIn(answer)).fields();
        fields.code = QString::number(page->response.status);
        throw m::Error(fields);
    }
    if (!page->response.headers.value("content-type").contains("json")) {
        throw m::dataFormatError("'" + shown(call.request.url) + "' does not answer in JSON. Check the address.");
    }
    return json::Parser().document(answer);
}

Call following(Call call, const QString& link) {
    const QUrl next = call.request.url.resolved(QUrl(withStrayPercentsEncoded(link)));
    if (next == call.request.url ||
        m::raisingFailures([&] { return DataSource::web(next) != DataSource::web(call.request.url); })) {
        throw m::Error("DataSource.Error", "The next page of '" + shown(call.request.url) + "' is said to be " +
                                               (next == call.request.url ? "that page itself."
                                                                         : "on another server, " + next.host() + '.'));
    }
    call.request.url = next;
    removeFromQuery(call.request.url, call.keyName);
    return call;
}

} // namespace millrace::web
