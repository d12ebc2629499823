#include "tests/support/servers/mariadb_server.h"

#include "tests/support/program.h"

#include <unistd.h>

namespace millrace::test {
namespace {

QString outputOf(const QString& program, const QStringList& arguments, const QString& input = {}) {
    QProcess process;
    process.start(program, QStringList("--no-defaults") + arguments);
    const Finished finished = finish(process, input.toUtf8());
    if (finished.status != 0) {
        throw std::runtime_error((program + ": " + finished.errors).toStdString());
    }
    return finished.output.trimmed();
}

} // namespace

MariaDbServer::MariaDbServer() {
    QStringList common{"--datadir=" + folder_.filePath("data"), "--innodb-log-file-size=16M",
                       "--innodb-flush-log-at-trx-commit=0", "--skip-name-resolve"};
    if (geteuid() == 0) {
        common << "--user=root";
    }
    outputOf("mariadb-install-db", common + QStringList{"--auth-root-authentication-method=normal", "--skip-test-db"});
    server_.start("/usr/sbin/mariadbd",
                  QStringList("--no-defaults") + common +
                      QStringList{"--bind-address=127.0.0.1", "--port=" + QString::number(port_),
                                  "--socket=" + folder_.filePath("socket"), "--default-time-zone=+05:30",
                                  "--log-warnings=0"},
                  "socket:");
    outputOf("mariadb", {"-uroot", "-S", folder_.filePath("socket")},
             "CREATE DATABASE shop CHARACTER SET utf8mb4; CREATE USER analyst IDENTIFIED BY 'se cret'; GRANT ALL ON "
             "shop.* TO analyst");
}

QString MariaDbServer::address() const {
    return "127.0.0.1:" + QString::number(port_);
}

QString MariaDbServer::m() const {
    return "MySQL.Database(\"" + address() + R"(", "shop", [ReturnSingleDatabase = true]))";
}

QString MariaDbServer::m(const QString& table) const {
    return m() + R"({[Schema = "shop", Item = ")" + table + "\"]}[Data]";
}

QString MariaDbServer::run(const QString& sql) const {
    return outputOf("mariadb",
                    {"-uroot", "-NB", "--default-character-set=utf8mb4", "-S", folder_.filePath("socket"), "shop"},
                    "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES';\n" + sql);
}

} // namespace millrace::test
