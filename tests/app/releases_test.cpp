#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QDirIterator>
#include <QJsonArray>
#include <QJsonObject>
#include <QTest>

namespace millrace::test {
namespace {

/// A copy of the workspace that a release wrote.
class Released : public TestWorkspace {
public:
    explicit Released(const QString& version) {
        const QDir kept(sourcePath("tests/releases/" + version));
        for (QDirIterator files(kept.path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             files.hasNext();) {
            const QString file = files.next();
            write(kept.relativeFilePath(file), contentsOf(file));
        }
    }

    Finished refresh() const { return runMillrace({"refresh", path("Sales.Dataflow"), "--json"}); }
    QString sql(const QString& text) const { return rows("sql", "Lake.Lakehouse", text); }
    QString kql(const QString& text) const { return rows("kql", "Events.KQLDatabase", text); }

private:
    QString rows(const QString& language, const QString& item, const QString& text) const {
        const Finished finished = runMillrace({language, path(item), "-e", text, "--format", "csv"});
        return finished.errors + finished.output.trimmed().replace("\n", " / ");
    }
};

class ReleasesTest : public QObject {
    Q_OBJECT

private slots:
    void aReleasedWorkspaceOpensWhole_data() {
        QTest::addColumn<QString>("version");
        for (const QString& version : QDir(sourcePath("tests/releases")).entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
            QTest::newRow(qPrintable(version)) << version;
        }
    }

    void aReleasedWorkspaceOpensWhole() {
        QFETCH(QString, version);
        const Released workspace(version);
        const QString totals = "SELECT * FROM Totals ORDER BY region";
        QCOMPARE(workspace.sql(totals), "region,total / North,29.5 / South,40");

        const QJsonValue run = runMillrace({"runs", workspace.path(), "--json"}).json()[0];
        QCOMPARE(run["status"], "succeeded");
        QCOMPARE(run["trigger"], "schedule");
        QCOMPARE(run["evaluations"].toArray().size(), 3);
        QCOMPARE(runMillrace({"report", workspace.path(), "1", "--out", workspace.path("run.html")}).status, 0);
        QVERIFY(contentsOf(workspace.path("run.html")).contains("Orders - 2026-02"));

        QCOMPARE(workspace.kql(".show queries | project State"), "State / Completed");
        QCOMPARE(runMillrace({"accelerate", workspace.path("Events.KQLDatabase")}).status, 0);
        QCOMPARE(workspace.kql(".show external table Orders operations query_acceleration statistics"
                               "| project AccelerationCompletePercentage"),
                 "AccelerationCompletePercentage / 100");
        const QString tab = contentsOf(workspace.path("Events.KQLDatabase/Regions.kql"));
        QCOMPARE(workspace.kql(tab), "region,count_ / North,2 / South,1");

        workspace.write("data/orders.csv", contentsOf(workspace.path("data/orders.csv")) + "5,2026-03-01,South,1\n");
        const QJsonDocument next = workspace.refresh().json();
        QCOMPARE(next["status"], "succeeded");
        QCOMPARE(next["id"], 2);
        QCOMPARE(next["concurrencyLimit"], 3);
        QCOMPARE(workspace.sql(totals), "region,total / North,29.5 / South,42");
        QCOMPARE(workspace.kql(tab), "region,count_ / North,2 / South,2");
    }

    void aNewerFormatIsRefusedAndLeftAlone_data() {
        QTest::addColumn<QString>("file");
        QTest::newRow("settings") << "Sales.Dataflow/millrace.json";
        QTest::newRow("bindings") << "bindings.json";
        QTest::newRow("shortcuts") << "Events.KQLDatabase/shortcuts.json";
    }

    void aNewerFormatIsRefusedAndLeftAlone() {
        QFETCH(QString, file);
        const Released workspace("0.1.0");
        const QByteArray newer = contentsOf(workspace.path(file)).replace(R"(Version": 1)", R"(Version": 99)");
        workspace.write(file, newer);
        const QString errors = workspace.refresh().errors + workspace.kql(".drop external table Orders");
        QVERIFY2(errors.contains(QFileInfo(file).fileName()) && errors.contains("newer"), qPrintable(errors));
        QCOMPARE(contentsOf(workspace.path(file)), newer);
    }
};

const bool registered = registerSuite<ReleasesTest>();

} // namespace
} // namespace millrace::test

#include "releases_test.moc"
