#include "tests/support/servers/postgres_server.h"

#include "tests/support/program.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <pwd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <QDeadlineTimer>
#include <QDir>
#include <QNetworkInterface>
#include <QThread>

#include <csignal>

namespace millrace::test {
namespace {

/// Debian keeps the server's programs off the PATH, in a folder for each version.
QString program(const QString& name) {
    const QFileInfoList versions = QDir("/usr/lib/postgresql").entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot);
    return versions.isEmpty() ? name : versions.last().filePath() + "/bin/" + name;
}

/// PostgreSQL refuses to run as root.
uid_t owner() {
    return geteuid() == 0 ? getpwnam("nobody")->pw_uid : geteuid();
}

void start(QProcess& process, const QString& name, const QStringList& arguments, const QString& folder) {
    process.setWorkingDirectory(folder);
    process.setChildProcessModifier([id = owner()] {
        if (setuid(id) != 0 || prctl(PR_SET_PDEATHSIG, SIGQUIT) != 0) {
            _exit(1);
        }
    });
    process.start(name.startsWith('/') ? name : program(name), arguments);
}

void check(bool done, const QString& what) {
    if (!done) {
        throw std::runtime_error("PostgreSQL: " + what.toStdString());
    }
}

void write(const QString& path, const QString& text) {
    QFile file(path);
    check(file.open(QIODevice::WriteOnly) && file.write(text.toUtf8()) > 0, path + " cannot be written");
}

} // namespace

PostgresServer::PostgresServer(QString host) : host_(std::move(host)), port_(freePort()) {
    check(chown(qPrintable(folder_.path()), owner(), -1) == 0, "its folder cannot be given away");
    QProcess setup;
    start(setup, "initdb",
          {"-D", "data", "-U", user, "--auth-local=trust", "--auth-host=scram-sha-256", "-E", "UTF8", "--locale=C",
           "--locale-provider=icu", "--icu-locale=en", "--no-sync"},
          folder_.path());
    const Finished made = finish(setup);
    check(made.status == 0, made.errors);
    write(folder_.filePath("data/pg_hba.conf"), "local all all trust\nhost all all " + host_ + "/32 scram-sha-256\n");
    server_.setStandardErrorFile(folder_.filePath("log"));
    start(server_, "postgres",
          {"-D", "data", "-F", "-h", host_, "-k", folder_.path(), "-p", QString::number(port_), "-c",
           "timezone=Asia/Kolkata", "-c", "datestyle=German"},
          folder_.path());
    const QStringList ready{"-q", "-h", folder_.path(), "-p", QString::number(port_), "-U", user, "-d", "postgres"};
    for (const QDeadlineTimer deadline(30'000); QProcess::execute(program("pg_isready"), ready) != 0;
         QThread::msleep(20)) {
        check(!deadline.hasExpired(), "it does not start");
    }
    run("ALTER ROLE " + user + " PASSWORD $$" + password + "$$");
}

PostgresServer::~PostgresServer() {
    kill(pid_t(server_.processId()), SIGQUIT);
    server_.waitForFinished();
}

QString PostgresServer::address() const {
    return host_ + ':' + QString::number(port_);
}

QString PostgresServer::source() const {
    return "postgresql://" + address() + "/postgres";
}

QString PostgresServer::credential() {
    return R"('user': 'analyst', 'password': 'it\u0027s a \\secret')";
}

QString PostgresServer::m() const {
    return "PostgreSQL.Database(\"" + address() + R"(", "postgres"))";
}

QString PostgresServer::m(const QString& table) const {
    return m() + R"({[Schema = "public", Item = ")" + table + "\"]}[Data]";
}

QStringList PostgresServer::psql() const {
    return {program("psql"),
            "-XqAt",
            "-h",
            folder_.path(),
            "-p",
            QString::number(port_),
            "-U",
            user,
            "-d",
            "dbname=postgres client_encoding=UTF8 options='-c datestyle=ISO -c timezone=UTC'",
            "-c"};
}

QString PostgresServer::run(const QString& sql) const {
    QProcess client;
    client.start(psql().first(), psql().mid(1) << sql);
    client.waitForFinished(-1);
    check(client.exitCode() == 0, client.readAllStandardError());
    return QString::fromUtf8(client.readAllStandardOutput()).trimmed();
}

void PostgresServer::await(const QString& sql) const {
    for (const QDeadlineTimer deadline(60'000); run(sql) != "t"; QThread::msleep(10)) {
        check(!deadline.hasExpired(), "it never came true: " + sql);
    }
}

QString PostgresServer::offerTls() const {
    QProcess making;
    start(making, "/usr/bin/openssl",
          {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-subj",
           "/CN=" + host_, "-keyout", "data/server.key", "-out", "data/server.crt"},
          folder_.path());
    const Finished made = finish(making);
    check(made.status == 0, made.errors);
    run("ALTER SYSTEM SET ssl = on");
    run("SELECT pg_reload_conf()");
    await("SELECT current_setting('ssl') = 'on'");
    return folder_.filePath("data/server.crt");
}

QString PostgresServer::log() const {
    return QString::fromUtf8(contentsOf(folder_.filePath("log")));
}

QString outwardAddress() {
    for (const QHostAddress& address : QNetworkInterface::allAddresses()) {
        if (!address.isLoopback() && address.protocol() == QHostAddress::IPv4Protocol) {
            return address.toString();
        }
    }
    return {};
}

Pooler::Pooler(const PostgresServer& server) : port_(freePort()) {
    check(chown(qPrintable(folder_.path()), owner(), -1) == 0, "the pooler's folder cannot be given away");
    write(folder_.filePath("users"), '"' + PostgresServer::user + "\" \"" + PostgresServer::password + "\"\n");
    write(folder_.filePath("pooler.ini"),
          QString("[databases]\npostgres = host=127.0.0.1 port=%1\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
                  "listen_port = %2\nunix_socket_dir =\nauth_type = trust\nauth_file = users\n"
                  "pool_mode = transaction\ndefault_pool_size = 1\n")
              .arg(server.port())
              .arg(port_));
    pooler_.setStandardErrorFile(folder_.filePath("log"));
    start(pooler_, "/usr/sbin/pgbouncer", {"pooler.ini"}, folder_.path());
    for (const QDeadlineTimer deadline(30'000); run("SELECT 1") != "1"; QThread::msleep(20)) {
        check(!deadline.hasExpired(), "the pooler does not start");
    }
}

Pooler::~Pooler() {
    pooler_.kill();
    pooler_.waitForFinished();
}

QString Pooler::address() const {
    return "127.0.0.1:" + QString::number(port_);
}

QString Pooler::source() const {
    return "postgresql://" + address() + "/postgres";
}

QString Pooler::m(const QString& table) const {
    return "PostgreSQL.Database(\"" + address() + R"(", "postgres"){[Schema = "public", Item = ")" + table +
           "\"]}[Data]";
}

QString Pooler::run(const QString& sql) const {
    QProcess client;
    client.setProcessChannelMode(QProcess::MergedChannels);
    client.start(program("psql"), {"-XqAt", "-U", PostgresServer::user, "-d", source(), "-c", sql});
    client.waitForFinished(-1);
    return QString::fromUtf8(client.readAll()).trimmed();
}

} // namespace millrace::test
