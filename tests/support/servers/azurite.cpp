#include "tests/support/servers/azurite.h"

#include "tests/support/servers/web_server.h"

#include <QMessageAuthenticationCode>
#include <QUrl>

namespace millrace::test {
namespace {

void check(int status) {
    if (status != 201) {
        throw std::runtime_error("Azurite answered " + std::to_string(status));
    }
}

} // namespace

Azurite::Azurite(const QString& certificate, const QString& privateKey)
    : port_(freePort()), usesTls_(!certificate.isEmpty()) {
    const QStringList tls =
        usesTls_ ? QStringList{"--cert", certificate, "--key", privateKey, "--oauth", "basic"} : QStringList();
    server_.start("azurite-blob",
                  tls + QStringList{"--skipApiVersionCheck", "--blobHost", "127.0.0.1", "--blobPort",
                                    QString::number(port_), "--inMemoryPersistence", "--disableTelemetry", "--silent"},
                  "successfully listens", {{"AZURITE_ACCOUNTS", "millrace:" + key}});
}

QString Azurite::url(const QString& path) const {
    return (usesTls_ ? "https://127.0.0.1:" : "http://127.0.0.1:") + QString::number(port_) + "/millrace" + path;
}

QString Azurite::sas() {
    const QByteArray signedText = "millrace\nrwdlc\nb\nsco\n\n2200-01-01T00:00:00Z\n\n\n2021-08-06\n\n";
    const QByteArray signature = QMessageAuthenticationCode::hash(signedText, QByteArray::fromBase64(key.toLatin1()),
                                                                  QCryptographicHash::Sha256);
    return "sv=2021-08-06&ss=b&srt=sco&sp=rwdlc&se=2200-01-01T00%3A00%3A00Z&sig=" +
           signature.toBase64().toPercentEncoding();
}

QString Azurite::bearerToken() {
    const auto part = [](const QByteArray& json) {
        return json.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals);
    };
    return part(R"({"alg": "HS256", "typ": "JWT"})") + '.' +
           part(
               R"({"aud": "https://storage.azure.com", "iss": "https://sts.windows.net/test/", "iat": 1, "nbf": 1, "exp": 7000000000})") +
           ".unsigned";
}

void Azurite::addContainer(const QString& name, bool isPublic) const {
    QMap<QString, QString> headers;
    if (isPublic) {
        headers.insert("x-ms-blob-public-access", "container");
    }
    check(put(port_, "/millrace/" + name + "?restype=container&" + sas(), headers, {}));
}

void Azurite::upload(const QString& path, const QByteArray& content, bool isFolder) const {
    check(put(port_, "/millrace/" + QUrl::toPercentEncoding(path, "/") + '?' + sas(),
              {{"x-ms-blob-type", "BlockBlob"}, {"x-ms-meta-hdi_isfolder", isFolder ? "true" : "false"}}, content));
}

} // namespace millrace::test
