#include "runtime/connectors/objects/service.h"

#include <QRegularExpression>
#include <QXmlStreamReader>

namespace millrace::objects {
namespace {

using Fields = QHash<QString, QString>;

/// The children of an answer's root. One that has text alone has it under an empty name.
struct Document {
    QString root;
    QList<std::pair<QString, Fields>> elements;

    explicit Document(const QByteArray& bytes) {
        QXmlStreamReader xml(bytes.trimmed());
        const QString name = xml.readNextStartElement() ? xml.name().toString() : QString();
        while (xml.readNextStartElement()) {
            Fields& fields = elements.emplace_back(xml.name().toString(), Fields()).second;
            while (!xml.atEnd() && xml.readNext() != QXmlStreamReader::EndElement) {
                if (xml.isStartElement()) {
                    const QString field = xml.name().toString();
                    fields[field] = xml.readElementText(QXmlStreamReader::SkipChildElements);
                } else if (xml.isCharacters()) {
                    fields[{}] += xml.text();
                }
            }
        }
        root = xml.hasError() ? QString() : name;
    }

    QString text(const QString& name) const {
        const auto found = std::ranges::find(elements, name, &std::pair<QString, Fields>::first);
        return found == elements.end() ? QString() : found->second[{}];
    }
};

QString regionInVariables() {
    return qEnvironmentVariable("AWS_REGION", qEnvironmentVariable("AWS_DEFAULT_REGION")).trimmed();
}

class S3Service final : public Service {
public:
    explicit S3Service(const ObjectLocation& bucket)
        : Service(bucket), region_(regionInVariables().isEmpty() ? "us-east-1" : regionInVariables()) {}

    std::optional<Object> describe(const QString& key) override {
        const Answer answer = ask({.verb = "HEAD", .key = key, .expected = {404}});
        if (!answer.succeeded()) {
            return std::nullopt;
        }
        QString modified = QString::fromLatin1(answer.headers["last-modified"]);
        return Object{key, answer.headers["content-length"].toLongLong(),
                      QString::fromLatin1(answer.headers["etag"]).remove('"'),
                      QDateTime::fromString(modified.replace("GMT", "+0000"), Qt::RFC2822Date)};
    }

    QString listPage(const QString& prefix, const QString& marker, int most, std::vector<Object>& objects) override {
        Call call{.parameters = {
                      {"list-type", "2"}, {"delimiter", "/"}, {"prefix", prefix}, {"max-keys", QString::number(most)}}};
        if (!marker.isEmpty()) {
            call.parameters.insert("continuation-token", marker);
        }
        const Document page = read(call, "ListBucketResult");
        for (const auto& [name, fields] : page.elements) {
            if (name == "CommonPrefixes") {
                objects.push_back({.key = fields["Prefix"], .isFolder = true});
            } else if (name == "Contents") {
                objects.push_back({fields["Key"], fields["Size"].toLongLong(), QString(fields["ETag"]).remove('"'),
                                   QDateTime::fromString(fields["LastModified"], Qt::ISODateWithMs),
                                   fields["Key"].endsWith('/')});
            }
        }
        QString next = page.text("NextContinuationToken");
        if (page.text("IsTruncated") == "true" && next.isEmpty()) {
            throw failure(call, "the server gives only a part of the list");
        }
        return next;
    }

    Call putCall(const QString& key) const override { return {.verb = "PUT", .key = key}; }

    QByteArray rangeHeader() const override { return "range"; }

    QString startUpload(const QString& key) override {
        return read({"POST", key, {{"uploads", {}}}, {{"content-type", "application/octet-stream"}}},
                    "InitiateMultipartUploadResult")
            .text("UploadId");
    }

    QString putPart(const QString& key, const QString& upload, int number, const web::Upload& part) override {
        const Parameters parameters{{"partNumber", QString::number(number + 1)}, {"uploadId", upload}};
        return QString::fromLatin1(
            ask({.verb = "PUT", .key = key, .parameters = parameters, .upload = part}).headers["etag"]);
    }

    void finishUpload(const QString& key, const QString& upload, const QStringList& parts, qint64 size) override {
        QString list;
        for (qsizetype i = 0; i < parts.size(); ++i) {
            list += QString("<Part><PartNumber>%1</PartNumber><ETag>%2</ETag></Part>")
                        .arg(i + 1)
                        .arg(parts[i].toHtmlEscaped());
        }
        const Call call{.verb = "POST",
                        .key = key,
                        .parameters = {{"uploadId", upload}},
                        .headers = {{"content-type", "application/xml"}},
                        .content = "<CompleteMultipartUpload>" + list.toUtf8() + "</CompleteMultipartUpload>",
                        .expected = {404}};
        // An upload is unknown too once it is complete, as after a request whose answer was lost.
        if (Document(ask(call).body).root != "CompleteMultipartUploadResult" &&
            describe(key).value_or(Object()).size != size) {
            throw failure(call, "the server has lost its parts");
        }
        // Such a request may also have started a second one. The file is whole whatever becomes of that.
        try {
            abortUploads(key);
        } catch (const Failure&) {
            return;
        }
    }

    /// A credential need not be allowed to list uploads. They then stay for the bucket's lifecycle rules.
    void abortUploads(const QString& prefix) override {
        const Call list{.parameters = {{"uploads", {}}, {"prefix", prefix}}, .expected = {403, 501}, .isUpkeep = true};
        for (const Document page(ask(list).body); const auto& [name, fields] : page.elements) {
            if (name == "Upload" && fields["Key"].startsWith(prefix)) {
                ask({.verb = "DELETE",
                     .key = fields["Key"],
                     .parameters = {{"uploadId", fields["UploadId"]}},
                     .expected = {403, 404},
                     .isUpkeep = true});
            }
        }
    }

private:
    Document read(const Call& call, const QString& root) {
        Document document(ask(call).body);
        if (document.root != root) {
            throw failure(call, "the server does not answer as S3 does");
        }
        return document;
    }

    QString region() {
        const std::scoped_lock lock(mutex_);
        return region_;
    }

    /// Amazon's certificate does not cover a bucket that has a dot in its name as a host.
    QString bucketAddress(const QString& region) const {
        const QString& bucket = container().container;
        const QString amazon = "s3." + region + (region.startsWith("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com");
        return !container().endpoint.isEmpty() ? container().endpoint + '/' + bucket
               : bucket.contains('.')          ? "https://" + amazon + '/' + bucket
                                               : "https://" + bucket + '.' + amazon;
    }

    void address(web::Request& request, const Call& call, const SignIn& signIn) override {
        QByteArrayList query;
        for (const auto [name, value] : call.parameters.asKeyValueRange()) {
            query << name.toLatin1() + '=' + QUrl::toPercentEncoding(value);
        }
        const QString signedFor = region();
        request.url =
            QUrl::fromEncoded(bucketAddress(signedFor).toUtf8() + '/' + QUrl::toPercentEncoding(call.key, "/") +
                              (query.isEmpty() ? "" : '?' + query.join('&')));
        if (signIn.credential.method == Credential::Method::Anonymous) {
            return;
        }
        request.aws = {signedFor, signIn.credential.user, signIn.credential.secret};
        request.headers.insert("x-amz-content-sha256", "UNSIGNED-PAYLOAD");
        if (!signIn.sessionToken.isEmpty()) {
            request.headers.insert("x-amz-security-token", signIn.sessionToken.toLatin1());
        }
    }

    bool asksForRetry(const Answer& answer, const QString& code) override {
        static const QRegularExpression regionName(R"(\A[a-z0-9-]+\z)");
        if (answer.status == 301 || answer.status == 307 || answer.status == 400) {
            const QString own = QString::fromLatin1(
                answer.headers.value("x-amz-bucket-region", textIn(answer.body, u"Region").toLatin1()));
            const std::scoped_lock lock(mutex_);
            if (own.contains(regionName) && (std::exchange(region_, own) != own || answer.status != 400 ||
                                             code == "AuthorizationHeaderMalformed")) {
                return true;
            }
        }
        return QStringList{
            "RequestTimeout",  "IncompleteBody", "InternalError", "SlowDown", "ConditionalRequestConflict",
            "OperationAborted"}
            .contains(code);
    }

    std::mutex mutex_;
    QString region_;
};

} // namespace

std::unique_ptr<Service> s3Service(const ObjectLocation& bucket) {
    return std::make_unique<S3Service>(bucket);
}

} // namespace millrace::objects
