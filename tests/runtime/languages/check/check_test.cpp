#include "runtime/languages/check/check.h"
#include "runtime/languages/m/standard.h"
#include "runtime/query/evaluator/lacking.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

namespace millrace {
namespace {

/// The problems of a dataflow in a workspace that has the lakehouse Lake. The members start on line 2.
QStringList problemsOf(const QByteArray& members, const QByteArray& metadata = "{}") {
    const QTemporaryDir workspace;
    QDir(workspace.path()).mkdir("Lake.Lakehouse");
    QDir(workspace.path()).mkdir("D.Dataflow");
    const auto write = [&](const QString& name, const QByteArray& bytes) {
        QFile file(workspace.filePath("D.Dataflow/" + name));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write(bytes);
    };
    write("mashup.pq", "section Section1;\n" + members);
    write("queryMetadata.json", metadata);
    QStringList lines;
    for (const Problem& problem : checkDataflow(workspace.filePath("D.Dataflow"))) {
        lines << problem.toString().remove("D.Dataflow/mashup.pq:");
    }
    return lines;
}

class CheckTest : public QObject {
    Q_OBJECT

private slots:
    void passesASoundDataflowWithoutReadingData() {
        QCOMPARE(problemsOf("shared A = let x = File.Contents(\"absent\") in Json.Document(x);\n"
                            "shared F = (n) => if n = 0 then Section1!A else F(n - 1);"),
                 QStringList());
    }

    void placesEveryUnknownName() {
        const QString advice = "' wasn't recognized. Make sure it's spelled correctly.";
        QCOMPARE(problemsOf("shared A = let\n  S = Json.Documnet(1) in S;\nshared B = Other!A;"),
                 QStringList({"3:7, query \"A\", step \"S\": error: The name 'Json.Documnet" + advice,
                              "4:12, query \"B\": error: The name 'Other!A" + advice}));
    }

    void reportsBadSyntax() {
        const QStringList problems = problemsOf("shared A = 1 +;");
        QCOMPARE(problems.size(), 1);
        QVERIFY2(problems[0].startsWith("2:15, query \"A\": error: "), qPrintable(problems[0]));
    }

    void reportsEachCycleOnceEvenIfNothingLoadsIt() {
        const QString cycle = "error: These queries need each other in a cycle: ";
        QCOMPARE(problemsOf("shared A = B;\nshared B = A;\nshared C = D;\nshared D = C;",
                            R"({"queriesMetadata": {"C": {"loadEnabled": false}, "D": {"loadEnabled": false}}})"),
                 QStringList({"2:12, query \"A\": " + cycle + R"("A" -> "B" -> "A".)",
                              "4:12, query \"C\": " + cycle + R"("C" -> "D" -> "C".)"}));
    }

    void warnsOfAStoreThatIsNotThere() {
        QCOMPARE(problemsOf("shared F = (t) => {t{[lakehouseId = \"Lake\"]},\nt{[warehouseId = \"Lake\"]}};"),
                 QStringList("3:18, query \"F\": warning: The workspace has no warehouse 'Lake'. Create the folder "
                             "'Lake.Warehouse'."));
    }

    void reportsADamagedStoreFileOnce() {
        for (const QString members : {R"(shared A = Lake("T");)", R"([Load] shared A = 1; [Load] shared B = A;)"}) {
            const test::TestWorkspace workspace;
            workspace.write("Lake.Lakehouse/store.json", R"({"formatVersion": 1, "location": "lake"})");
            const std::vector<Problem> problems = checkDataflow(workspace.dataflow(members));
            QCOMPARE(problems.size(), 1U);
            QVERIFY(problems[0].severity == Problem::Severity::Error);
            QVERIFY2(problems[0].toString().contains("Lake.Lakehouse/store.json:1:"),
                     qPrintable(problems[0].toString()));
        }
    }

    void warnsOfAFunctionThatWeLack() {
        const QString message = "'Essbase.Cubes' is part of Power Query, but Millrace does not have it yet.";
        QCOMPARE(problemsOf("shared A = Essbase.Cubes;"), QStringList("2:12, query \"A\": warning: " + message));
        QVERIFY(test::evaluate("Essbase.Cubes", m::Folding::Never).contains(message));
    }

    void letsAQueryTakeALackingName() {
        QCOMPARE(problemsOf("shared Essbase.Cubes = 1;\nshared A = Essbase.Cubes;"), QStringList());
    }

    void listsAsLackingNothingThatTheLibraryHas() {
        for (const QString& name : m::lackingNames()) {
            QVERIFY2(!m::standardLibrary().find(name), qPrintable("Remove " + name + " from lacking.cpp."));
        }
    }
};

const bool registered = test::registerSuite<CheckTest>();

} // namespace
} // namespace millrace

#include "check_test.moc"
