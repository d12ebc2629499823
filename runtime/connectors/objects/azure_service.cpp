#include "runtime/connectors/azure/protocol.h"
#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/objects/service.h"
#include "runtime/connectors/web/oauth.h"

namespace millrace::objects {
namespace {

Object objectOf(const azure::BlobEntry& blob) {
    return {blob.name, blob.size, QString::fromLatin1(blob.etag), blob.modified, blob.isFolder};
}

/// Storage is also read outside any evaluation, and by the engine's threads.
QString accessTokenFor(const DataSource& source, const Credential& credential) {
    const connections::SeparateAccess access(m::stopToken());
    return web::accessToken(source, credential);
}

/// ADLS and OneLake answer the blob service's requests too.
class AzureService final : public Service {
public:
    explicit AzureService(const ObjectLocation& container) : Service(container) {}

    std::optional<Object> describe(const QString& key) override {
        const Answer answer = ask({.verb = "HEAD", .key = key, .expected = {404}});
        return answer.succeeded()
                   ? std::optional(objectOf(m::failOnError([&] { return azure::entryOf(key, answer, urlOf(key)); })))
                   : std::nullopt;
    }

    QString listPage(const QString& prefix, const QString& marker, int most, std::vector<Object>& objects) override {
        // OneLake has no listing of a folder that is missing.
        Call call{.parameters = {{"delimiter", "/"}, {"include", "metadata"}, {"maxresults", QString::number(most)}},
                  .expected = marker.isEmpty() ? QList{404} : QList<int>()};
        return list(std::move(call), prefix, marker, objects);
    }

    Call putCall(const QString& key) const override {
        return {.verb = "PUT", .key = key, .headers = {{"x-ms-blob-type", "BlockBlob"}}};
    }

    QByteArray rangeHeader() const override { return "x-ms-range"; }

    QString startUpload(const QString& /*key*/) override { return {}; }

    QString putPart(const QString& key, const QString& /*upload*/, int number, const web::Upload& part) override {
        QString block = QString::fromLatin1(QByteArray::number(number).rightJustified(6, '0').toBase64());
        ask({.verb = "PUT", .key = key, .parameters = {{"comp", "block"}, {"blockid", block}}, .upload = part});
        return block;
    }

    void finishUpload(const QString& key, const QString& /*upload*/, const QStringList& parts,
                      qint64 /*size*/) override {
        const QString list = "<BlockList><Latest>" + parts.join("</Latest><Latest>") + "</Latest></BlockList>";
        ask({.verb = "PUT",
             .key = key,
             .parameters = {{"comp", "blocklist"}},
             .content = R"(<?xml version="1.0" encoding="utf-8"?>)" + list.toUtf8()});
    }

    /// Blocks that were never committed go when their blob is written, and it can then be removed.
    void abortUploads(const QString& prefix) override {
        std::vector<Object> blobs;
        list({.parameters = {{"include", "uncommittedblobs"}}, .expected = {400, 404}, .isUpkeep = true}, prefix, {},
             blobs);
        for (const Object& blob : blobs) {
            Call empty = putCall(blob.key);
            empty.headers.insert("if-none-match", "*");
            empty.expected = {409, 412};
            empty.isUpkeep = true;
            if (blob.size == 0 && ask(empty).succeeded()) {
                ask({.verb = "DELETE", .key = blob.key, .expected = {404}, .isUpkeep = true});
            }
        }
    }

private:
    QString list(Call call, const QString& prefix, const QString& marker, std::vector<Object>& objects) {
        call.parameters.insert(
            Parameters{{"restype", "container"}, {"comp", "list"}, {"prefix", prefix}, {"marker", marker}});
        call.parameters.removeIf([](const Parameters::iterator& each) { return each.value().isEmpty(); });
        const Answer page = ask(call);
        std::vector<azure::BlobEntry> blobs;
        QString next =
            page.succeeded() ? m::failOnError([&] { return azure::readPage(urlOf({}), page.body, blobs); }) : QString();
        std::ranges::transform(blobs, std::back_inserter(objects), objectOf);
        return next;
    }

    QUrl urlOf(const QString& key) const {
        const QString path = container().container + (key.isEmpty() ? QString() : '/' + key);
        return QUrl::fromEncoded(container().endpoint.toUtf8() + '/' + QUrl::toPercentEncoding(path, "/"));
    }

    void address(web::Request& request, const Call& call, const SignIn& signIn) override {
        const Credential& credential = signIn.credential;
        request.url = urlOf(call.key);
        azure::authorize(request, call.parameters, container().account, credential,
                         credential.usesOAuth() ? accessTokenFor(container().source(), credential) : QString());
    }

    bool asksForRetry(const Answer& /*answer*/, const QString& code) override {
        return code == "OperationTimedOut" || code == "ServerBusy";
    }
};

} // namespace

std::unique_ptr<Service> azureService(const ObjectLocation& container) {
    return std::make_unique<AzureService>(container);
}

} // namespace millrace::objects
