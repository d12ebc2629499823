#include "model/failure.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/web/sign_in.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/program.h"
#include "tests/support/servers/server_process.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryFile>
#include <QTest>
#include <QThread>

namespace millrace::test {
namespace {

/// The mock server's tokens are numbered, and say by which grant they were got.
QString grantIn(const Asked& asked) {
    const QByteArray claims = QByteArray::fromBase64(asked.headers["authorization"].section('.', 1, 1).toLatin1(),
                                                     QByteArray::Base64UrlEncoding);
    return QJsonDocument::fromJson(claims)["jti"].toString();
}

Answer echo(const Asked& asked) {
    return {grantIn(asked).toUtf8()};
}

QString get(const WebServer& server) {
    return evaluate("Text.FromBinary(Web.Contents(\"" + server.url("/data") + "\"))", m::Folding::Auto);
}

DataSource sourceOf(const WebServer& server) {
    return DataSource::web(QUrl(server.url()));
}

class SignInTest : public QObject {
    Q_OBJECT

    int port_ = freePort();
    ServerProcess provider_;

    OAuthApp app(const QString& clientId) const {
        const QString root = "http://127.0.0.1:" + QString::number(port_);
        return {
            .clientId = clientId, .scope = "read", .tokenUrl = root + "/token", .authorizeUrl = root + "/authorize"};
    }

    static void hold(const WebServer& server, const Credential& credential) {
        connections::keepCredential(sourceOf(server), credential, connections::Persistence::UntilExit);
    }

    /// Node stands in for the browser, and follows the provider's redirect.
    Credential signIn(const WebServer& server, const QString& clientId) const {
        QProcess browser;
        const auto open = [&](const QUrl& url) {
            browser.start("node", {"-e", "fetch(process.argv[1])", url.toString(QUrl::FullyEncoded)});
        };
        Credential credential = web::signInWithBrowser(sourceOf(server), app(clientId), open, {});
        finish(browser);
        hold(server, credential);
        return credential;
    }

private slots:
    void initTestCase();
    void aTokenIsUsedUntilItNearlyEnds();
    void aTokenIsRenewedWithTheNewestRefreshToken();
    void aRefusedTokenIsRenewedOnce();
    void anExpiredSignInSaysSo();
    void aServicePrincipalNeedsNobody();
    void aTokenGoesOnlyToItsSource();
    void aDeviceCodeIsAskedAfterUntilItIsTyped();
    void entraIsThePreset();
};

void SignInTest::initTestCase() {
    provider_.startScript("oauth.js", "oauth2-mock-server", {QString::number(port_)});
}

void SignInTest::aTokenIsUsedUntilItNearlyEnds() {
    const WebServer server(echo);
    signIn(server, "lasting");
    const QString first = get(server);
    QVERIFY2(first.contains("refresh_token"), qPrintable(first));
    QCOMPARE(get(server), first);
}

void SignInTest::aTokenIsRenewedWithTheNewestRefreshToken() {
    const WebServer server(echo);
    const Credential first = signIn(server, "brief");
    const QString token = get(server);
    QThread::msleep(1100);
    const QString renewed = get(server);
    QVERIFY2(renewed.contains("refresh_token") && renewed != token, qPrintable(renewed));
    QVERIFY(connections::credentialFor(sourceOf(server)).secret != first.secret);
}

void SignInTest::aRefusedTokenIsRenewedOnce() {
    const WebServer server([](const Asked&) { return Answer{{}, 401}; });
    signIn(server, "lasting");
    QVERIFY(get(server).contains("Give a credential"));
    QCOMPARE(server.asked().size(), 2);
    QVERIFY(grantIn(server.asked()[0]) != grantIn(server.asked()[1]));
}

void SignInTest::anExpiredSignInSaysSo() {
    const WebServer server(echo);
    hold(server, {.method = Credential::Method::Account, .secret = "revoked", .app = app("lasting")});
    QVERIFY2(get(server).contains("expired or was revoked"), qPrintable(get(server)));
    QVERIFY(server.asked().empty());
}

void SignInTest::aServicePrincipalNeedsNobody() {
    const WebServer server(echo);
    const QString members = "'clientId': 'robot', 'tokenUrl': '" + app({}).tokenUrl + "', ";
    {
        const GivenCredential given(server.url(), members + "'clientSecret': 's3 &cret'");
        QVERIFY2(get(server).contains("client_credentials"), qPrintable(get(server)));
    }
    {
        const GivenCredential given(server.url(), members + "'clientSecret': 'wrong'");
        QVERIFY(get(server).contains("invalid_client") && !get(server).contains("wrong"));
    }
    QTemporaryFile pem;
    QVERIFY(pem.open());
    QProcess openssl;
    openssl.start("openssl", {"req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=robot", "-keyout", "-"});
    pem.write(finish(openssl).output.toUtf8());
    pem.flush();
    const GivenCredential given(server.url(), members + "'certificate': '" + pem.fileName() + '\'');
    QVERIFY2(get(server).contains("client_credentials"), qPrintable(get(server)));
}

void SignInTest::aTokenGoesOnlyToItsSource() {
    const WebServer other(echo);
    const WebServer server([&](const Asked&) { return Answer{{}, 302, {{"Location", other.url("/moved")}}}; });
    signIn(server, "lasting");
    QCOMPARE(get(server), "\"\"");
    QCOMPARE(get(other), "\"\"");
    QVERIFY(!grantIn(server.asked().at(0)).isEmpty());
}

void SignInTest::aDeviceCodeIsAskedAfterUntilItIsTyped() {
    // The mock server lacks this grant. These answers are those of RFC 8628.
    std::atomic<int> polls = 0;
    const WebServer provider([&](const Asked& asked) {
        return asked.target == "/device"
                   ? Answer{R"({"device_code": "d", "user_code": "ABC", "verification_uri": "https://example.com/d", "interval": 1})"}
               : ++polls == 1 ? Answer{R"({"error": "authorization_pending"})", 400}
               : polls == 2   ? Answer{R"({"access_token": "a", "refresh_token": "r"})"}
                              : Answer{R"({"error": "expired_token"})", 400};
    });
    QString shown;
    const auto signIn = [&] {
        return web::signInWithDeviceCode(
            {"https://example.com"},
            {.clientId = "c", .tokenUrl = provider.url("/token"), .deviceUrl = provider.url("/device")},
            [&](const QUrl& url, const QString& code) { shown = url.toString() + ' ' + code; }, {});
    };
    QCOMPARE(signIn().secret, "r");
    QCOMPARE(shown, "https://example.com/d ABC");
    QVERIFY(provider.asked().back().body.contains("device_code=d"));
    QVERIFY_THROWS_EXCEPTION(Failure, signIn());
}

void SignInTest::entraIsThePreset() {
    const OAuthApp whole =
        OAuthApp{.clientId = "c", .tenant = "contoso.com"}.completedFor({"https://contoso.sharepoint.com"}, true);
    QCOMPARE(whole.tokenUrl, "https://login.microsoftonline.com/contoso.com/oauth2/v2.0/token");
    QCOMPARE(whole.scope, "https://contoso.sharepoint.com/.default offline_access");
}

const bool registered = registerSuite<SignInTest>();

} // namespace
} // namespace millrace::test

#include "sign_in_test.moc"
