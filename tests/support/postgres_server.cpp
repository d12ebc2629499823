#include "tests/support/postgres_server.h"

#include "tests/support/program.h"
#include "tests/support/web_server.h"

#include <pwd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <QDeadlineTimer>
#include <QDir>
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
    process.start(program(name), arguments);
}

void check(bool done, const QString& what) {
    if (!done) {
        throw std::runtime_error("PostgreSQL: " + what.toStdString());
    }
}

} // namespace

PostgresServer::PostgresServer() : port_(freePort()) {
    check(chown(qPrintable(folder_.path()), owner(), -1) == 0, "its folder cannot be given away");
    QProcess setup;
    start(setup, "initdb",
          {"-D", "data", "-U", user, "--auth-local=trust", "--auth-host=scram-sha-256", "-E", "UTF8", "--locale=C",
           "--locale-provider=icu", "--icu-locale=en", "--no-sync"},
          folder_.path());
    const Finished made = finish(setup);
    check(made.status == 0, made.errors);
    server_.setStandardErrorFile(folder_.filePath("log"));
    start(server_, "postgres",
          {"-D", "data", "-F", "-h", "127.0.0.1", "-k", folder_.path(), "-p", QString::number(port_), "-c",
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
    return "127.0.0.1:" + QString::number(port_);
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

} // namespace millrace::test
