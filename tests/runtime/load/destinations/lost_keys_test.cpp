#include "model/edits/destination_edits.h"
#include "runtime/languages/check/check.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

class LostKeysTest : public QObject {
    Q_OBJECT

private slots:
    void anUpsertNeverBecomesAnotherMethod_data();
    void anUpsertNeverBecomesAnotherMethod();
    void theQueryItselfSaysThatItUpserts();
    void otherStrayKeysAreOnlyWarnedOf();
};

namespace {

const QString rows = R"(#table(type table [k = Int64.Type], {{1}}))";

QStringList problemsOf(const QString& folder, Problem::Severity severity) {
    QStringList messages;
    for (const Problem& problem : checkDataflow(folder)) {
        if (problem.severity == severity) {
            messages << problem.message;
        }
    }
    return messages;
}

const bool registered = registerSuite<LostKeysTest>();

} // namespace

void LostKeysTest::anUpsertNeverBecomesAnotherMethod_data() {
    QTest::addColumn<QString>("settings");
    QTest::addColumn<QString>("cause");
    QTest::newRow("missing") << "" << "has no millrace.json";
    QTest::newRow("case") << "'queries': {'T': {'upsertkeys': ['k']}}" << "the key \"upsertkeys\"";
    QTest::newRow("other word") << "'queries': {'T': {'key': 'k'}}" << "the key \"key\"";
    QTest::newRow("outer key") << "'Queries': {'T': {'upsertKeys': ['k']}}" << "the key \"Queries\"";
    QTest::newRow("renamed") << "'queries': {'Old': {'upsertKeys': ['k']}}"
                             << "the query \"Old\", which does not exist";
}

void LostKeysTest::anUpsertNeverBecomesAnotherMethod() {
    QFETCH(QString, settings);
    QFETCH(QString, cause);
    for (const QString method : {"Append", "Replace"}) {
        const TestWorkspace workspace;
        configure(workspace, "'queries': {'T': {'upsertKeys': ['k']}}");
        QCOMPARE(errorsOf(load(workspace, rows, method)), "");
        configure(workspace, settings);
        QVERIFY(!settings.isEmpty() || QFile::remove(workspace.path("Test.Dataflow/millrace.json")));
        const QString errors = errorsOf(load(workspace, rows, method));
        QVERIFY2(errors.contains(cause), qPrintable(errors));
        QVERIFY(problemsOf(workspace.path("Test.Dataflow"), Problem::Severity::Error).join('\n').contains(cause));
        QCOMPARE(QDir(tableFolder(workspace) + "/_delta_log").entryList({"*.json"}).size(), 1);

        workspace.write("Test.Dataflow/millrace.json", "{}");
        QCOMPARE(errorsOf(load(workspace, rows, method)), "");
    }
}

void LostKeysTest::theQueryItselfSaysThatItUpserts() {
    const TestWorkspace workspace;
    const QString folder = workspace.dataflow("shared T = " + rows + ';');
    DestinationChoice choice{Address{.store = "Lake", .table = "T"},
                             {.method = UpdateMethod::Append, .upsertKeys = {"k"}}};
    withDestination(Dataflow::load(folder), "T", choice).save();
    QVERIFY(QFile::remove(folder + "/millrace.json"));
    QVERIFY(errorsOf(refresh(folder, {}, {})).contains("The query upserts"));
    QCOMPARE(problemsOf(folder, Problem::Severity::Error).size(), 1);

    choice.settings.upsertKeys.clear();
    withDestination(Dataflow::load(folder), "T", choice).save();
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
}

void LostKeysTest::otherStrayKeysAreOnlyWarnedOf() {
    const TestWorkspace workspace;
    configure(workspace, "'note': 'ours', 'queries': {'T': {'errorrows': 'setAside'}, 'Gone': {'errorRows': 'fail'}}");
    QCOMPARE(errorsOf(load(workspace, rows)), "");
    QCOMPARE(problemsOf(workspace.path("Test.Dataflow"), Problem::Severity::Warning).size(), 3);
    QCOMPARE(problemsOf(workspace.path("Test.Dataflow"), Problem::Severity::Error), QStringList());
}

} // namespace millrace::test

#include "lost_keys_test.moc"
