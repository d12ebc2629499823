#include "runtime/connectors/connections/credentials.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QFile>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

namespace millrace::test {
namespace {

using namespace connections;
using Method = Credential::Method;

/// A session bus and an unlocked GNOME keyring, apart from the user's.
class Keyring {
public:
    Keyring() {
        qputenv("XDG_DATA_HOME", home_.path().toLocal8Bit());
        qputenv("XDG_RUNTIME_DIR", home_.path().toLocal8Bit());
        QFile config(home_.filePath("bus.conf"));
        config.open(QIODevice::WriteOnly);
        config.write("<busconfig><type>session</type><listen>unix:dir=" + home_.path().toUtf8() +
                     "</listen><policy context='default'><allow send_destination='*'/><allow receive_sender='*'/>"
                     "<allow own='*'/></policy></busconfig>");
        config.close();
        bus_.start("dbus-daemon", {"--config-file", config.fileName(), "--print-address"});
        bus_.waitForReadyRead();
        qputenv("DBUS_SESSION_BUS_ADDRESS", bus_.readLine().trimmed());
        keyring_.start("gnome-keyring-daemon", {"--foreground", "--unlock", "--components=secrets"});
        keyring_.write("unlock");
        keyring_.closeWriteChannel();
        keyring_.waitForBytesWritten();
    }

    ~Keyring() {
        for (QProcess* process : {&keyring_, &bus_}) {
            process->kill();
            process->waitForFinished();
        }
    }

private:
    QTemporaryDir home_;
    QProcess bus_;
    QProcess keyring_;
};

bool saves(const DataSource& source, const Credential& credential) {
    try {
        keepCredential(source, credential, Persistence::InKeychain);
        return true;
    } catch (const Failure&) {
        return false;
    }
}

class CredentialsTest : public QObject {
    Q_OBJECT

private slots:
    void namesASource_data() {
        QTest::addColumn<QString>("written");
        QTest::addColumn<QString>("name");
        QTest::newRow("web") << "https://Example.com:443/a?b" << "https://example.com";
        QTest::newRow("port") << "http://example.com:443" << "http://example.com:443";
        QTest::newRow("account") << "azure:sales" << "azure:https://sales.blob.core.windows.net";
        QTest::newRow("lake") << "azure:https://sales.dfs.core.windows.net/in"
                              << "azure:https://sales.blob.core.windows.net";
        QTest::newRow("PostgreSQL") << "postgresql://DB/Sales" << "postgresql://db:5432/Sales";
        QTest::newRow("IPv6") << "postgresql://[::1]:6/a" << "postgresql://[::1]:6/a";
        QTest::newRow("SQL Server") << "sqlserver://db,99/a" << "sqlserver://db:99/a";
        QTest::newRow("ODBC") << "odbc:Driver={A B}; Path = {x;}}y};" << "odbc:driver=A B;path={x;}}y}";
    }

    void namesASource() {
        QFETCH(QString, written);
        QFETCH(QString, name);
        QCOMPARE(DataSource::named(written).name, name);
        QCOMPARE(DataSource::named(name).name, name);
    }

    void refusesWhatIsNoSource() {
        for (const char* name : {"ftp://a", "postgresql://a,b/c", "postgresql://a b/c", "postgresql://a",
                                 "odbc:dsn=a; PWD=b", "odbc:dsn={a"}) {
            QVERIFY_THROWS_EXCEPTION(Failure, DataSource::named(name));
        }
    }

    void aVariableServesOnlyItsSource() {
        const GivenCredential given("https://a.example.com", "'token': 'hush'");
        QCOMPARE(credentialFor({"https://a.example.com"}).secret, "hush");
        for (const char* other : {"http://a.example.com", "https://a-example.com", "https://a.example.com:8443"}) {
            QCOMPARE(credentialFor({other}), Credential());
        }
    }

    void aBadVariableIsNamedAndNotShown() {
        const GivenCredential given("https://example.com", "'token': hush");
        try {
            credentialFor({"https://example.com"});
            QFAIL("It was taken.");
        } catch (const Failure& failure) {
            QVERIFY(failure.message().contains("MILLRACE_CREDENTIAL_TEST") && !failure.message().contains("hush"));
        }
    }

    void theKeychainKeepsASecret() {
        const Keyring keyring;
        const DataSource source{"postgresql://example.com:5432/a"};
        const Credential credential{Method::Password, "me", "hush é"};
        QTRY_VERIFY_WITH_TIMEOUT(saves(source, credential), 20'000);
        QCOMPARE(environmentWithHeld(), QProcessEnvironment::systemEnvironment());
        QCOMPARE(credentialFor(source), credential);

        QFile listed(qEnvironmentVariable("XDG_CONFIG_HOME") + "/millrace/sources.json");
        QVERIFY(listed.open(QIODevice::ReadOnly) && !listed.readAll().contains("hush"));

        keepCredential(source, {}, Persistence::InKeychain);
        QCOMPARE(credentialFor(source), Credential());
    }
};

const bool registered = registerSuite<CredentialsTest>();

} // namespace
} // namespace millrace::test

#include "credentials_test.moc"
