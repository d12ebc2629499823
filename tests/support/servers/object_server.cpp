#include "tests/support/servers/object_server.h"

#include "tests/support/servers/web_server.h"
#include "tests/support/test_workspace.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QThread>
#include <QUrl>

#include <curl/curl.h>

namespace millrace::test {
namespace {

QStringList keysIn(const QByteArray& xml) {
    QStringList keys;
    for (const QRegularExpressionMatch& match :
         QRegularExpression("<Key>([^<]*)</Key>").globalMatch(QString::fromUtf8(xml))) {
        keys << match.captured(1);
    }
    return keys;
}

} // namespace

HttpAnswer httpCall(const QByteArray& method, const QString& url, const QByteArray& body, const QByteArray& s3Key) {
    // It keeps its connections, so that polling takes little from a server that a benchmark times.
    thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy(curl_easy_init(), curl_easy_cleanup);
    curl_easy_reset(easy.get());
    const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
        curl_slist_append(nullptr, "x-amz-content-sha256: UNSIGNED-PAYLOAD"), curl_slist_free_all);
    curl_slist_append(headers.get(), "content-type: application/octet-stream");
    const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(easy.get(), option, value); };
    HttpAnswer answer;
    set(CURLOPT_URL, url.toUtf8().constData());
    set(CURLOPT_CUSTOMREQUEST, method.constData());
    set(CURLOPT_SSL_VERIFYPEER, 0L);
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_WRITEDATA, &answer.body);
    set(
        CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t count, void* all) {
            static_cast<QByteArray*>(all)->append(bytes, qsizetype(count));
            return count;
        });
    if (method == "PUT" || method == "POST") {
        set(CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t(body.size()));
        set(CURLOPT_POSTFIELDS, body.constData());
    }
    if (!s3Key.isEmpty()) {
        set(CURLOPT_AWS_SIGV4, "aws:amz:us-east-1:s3");
        set(CURLOPT_USERPWD, s3Key.constData());
    }
    curl_easy_perform(easy.get());
    long status = 0;
    curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &status);
    answer.status = int(status);
    return answer;
}

Minio::Minio() : port_(freePort()) {
    server_.start("minio",
                  {"server", data_.filePath("data"), "--address", "127.0.0.1:" + QString::number(port_), "--certs-dir",
                   data_.filePath("certs")},
                  "API:",
                  {{"MINIO_ROOT_USER", keyId},
                   {"MINIO_ROOT_PASSWORD", secret},
                   {"MINIO_BROWSER", "off"},
                   {"MINIO_UPDATE", "off"},
                   {"MINIO_CI_CD", "on"}});
    for (int tries = 0; ask("PUT", {}).status != 200; ++tries) {
        if (tries == 300) {
            throw std::runtime_error("MinIO makes no bucket.");
        }
        QThread::msleep(100);
    }
    qputenv("AWS_ACCESS_KEY_ID", keyId);
    qputenv("AWS_SECRET_ACCESS_KEY", secret);
}

Minio::~Minio() {
    qunsetenv("AWS_ACCESS_KEY_ID");
    qunsetenv("AWS_SECRET_ACCESS_KEY");
}

bool Minio::isInstalled() {
    return qEnvironmentVariableIsSet("MILLRACE_REQUIRE_INTEROP") || !QStandardPaths::findExecutable("minio").isEmpty();
}

HttpAnswer Minio::ask(const QByteArray& method, const QString& target, const QByteArray& body) const {
    return httpCall(method, url() + "/lake/" + target, body, keyId + ':' + secret);
}

QStringList Minio::keys(const QString& prefix) const {
    return keysIn(ask("GET", "?list-type=2&prefix=" + QUrl::toPercentEncoding(prefix)).body);
}

QStringList Minio::uploads() const {
    return keysIn(ask("GET", "?uploads=").body);
}

void placeStore(const TestWorkspace& workspace, const QString& location, const QString& endpoint,
                const QString& store) {
    workspace.write(store + "/store.json",
                    QJsonDocument({{"formatVersion", 1}, {"location", location}, {"endpoint", endpoint}}).toJson());
}

} // namespace millrace::test
