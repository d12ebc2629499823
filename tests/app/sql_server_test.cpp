#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QScopeGuard>
#include <QTest>

namespace millrace::test {
namespace {

/// There is no SQL Server to test against, so SQLite's driver stands in under the name of Microsoft's. The driver
/// manager reads its list once, which is why each evaluation is a process.
class SqlServerTest : public QObject {
    Q_OBJECT

    TestWorkspace workspace_;

    Finished query(const QByteArray& drivers) const {
        workspace_.write("odbcinst.ini", drivers);
        qputenv("ODBCSYSINI", workspace_.path().toUtf8());
        const auto restore = qScopeGuard([] { qunsetenv("ODBCSYSINI"); });
        const QString m =
            "Sql.Database(\"127.0.0.1\", \"" + workspace_.path("a.db") + "\", [Query = \"SELECT 7 AS n\"])";
        return runMillrace({"eval", "-", "--format", "csv"}, m.toUtf8());
    }

private slots:
    void goesThroughTheDriver() {
        const Finished done = query("[ODBC Driver 18 for SQL Server]\nDriver=libsqlite3odbc.so\n");
        QCOMPARE(done.errors, "");
        QCOMPARE(done.output, "n\n7\n");
    }

    void namesTheDriversThatWouldDo() {
        const Finished done = query("[Another]\nDriver=libsqlite3odbc.so\n");
        QCOMPARE(done.status, 1);
        QVERIFY2(done.errors.contains("none is installed: ODBC Driver 18"), qPrintable(done.errors));
    }
};

const bool registered = registerSuite<SqlServerTest>();

} // namespace
} // namespace millrace::test

#include "sql_server_test.moc"
