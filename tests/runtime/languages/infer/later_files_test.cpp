#include "runtime/languages/infer/proposal.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"
#include "tests/support/test_workbook.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

/// What the query that Get data wrote does with the files that come after the one it saw.
class LaterFilesTest : public QObject {
    Q_OBJECT

private slots:
    void aValueThatWouldChangeFailsTheLoad_data();
    void aValueThatWouldChangeFailsTheLoad();
    void aValueThatIsKeptLoads();
    void jsonAndWorkbooksAreCheckedToo();
    void aPlainTypeChangeRoundsAndWarns();
    void aFolderFailsByName_data();
    void aFolderFailsByName();
    void aFolderTakesNewColumnsAndEmptyFiles();
    void anUnlikeFileIsAProblemAtOnce();
    void anUncheckedFolderKeepsItsTable();
};

namespace {

const QString ordinary = "'fastCopyThresholdMb': 1000";
const QString fastCopy = "'fastCopyThresholdMb': 0";
const QString byFile = "'queries': {'T': {'partitions': {'by': 'file'}}}";

infer::Proposal proposalFor(const TestWorkspace& workspace, const infer::Choices& choices) {
    return infer::propose(choices, infer::Depth::EveryRow, {workspace.path(), "en-US"});
}

QString queryFor(const TestWorkspace& workspace, const infer::Choices& choices) {
    return letText(recipeOf(proposalFor(workspace, choices).import));
}

QString rowsOf(const TestWorkspace& workspace, const QString& m, m::Folding folding) {
    return evaluate("Table.ToRows(" + m + ")", folding, workspace.path());
}

bool ranByFastCopy(const RunRecord& run) {
    return run.evaluations.at(0).engine == EngineUsed::FastCopy;
}

const bool registered = registerSuite<LaterFilesTest>();

} // namespace

void LaterFilesTest::aValueThatWouldChangeFailsTheLoad_data() {
    QTest::addColumn<QByteArray>("first");
    QTest::addColumn<QByteArray>("later");
    QTest::addColumn<QString>("error");
    const auto add = [](const QByteArray& first, const QByteArray& later) {
        QTest::newRow((first + " then " + later).constData())
            << "k,v\nx," + first + '\n'
            << "x,\"" + later + '"' << '"' + QString(later) + "\" in the column 'v'";
    };
    add("2", "1.75");
    add("2", "007");
    add("2", "1,5");
    add("2", "12E3");
    add("2", "+4915112345678");
    add("2.5", "00.5");
    add("2.5", "1,5");
    add("2.5", "9007199254740993");
    add("2.5", "1234567890123456.7");
    add("$2.50", "$1.23456");
    add("5%", "007");
    add("2024-01-31", "1/2");
    add("2024-01-31", "2024");
    add("2024-01-31", "05.03.2024");
    add("2024-01-31 08:00", "2024-01-31 08:00+02");
    add("2024-01-31 08:00", "2024-01-31 08:00:00.123456789");
    add("2024-01-31 08:00", "08:00");
    add("08:00", "1012");
    QTest::newRow("a time of day") << QByteArray("k,v\nx,2024-01-31\n") << QByteArray("x,2024-01-31 08:00") << "08:00";
    QTest::newRow("a value in an empty column") << QByteArray("k,v,\nx,1,\n") << QByteArray("x,1,new") << "as empty";
    QTest::newRow("a stray quote") << QByteArray("k,v\nx,y\n") << QByteArray("x,\"Blue\" is") << "closing quote";
}

void LaterFilesTest::aValueThatWouldChangeFailsTheLoad() {
    QFETCH(QByteArray, first);
    QFETCH(QByteArray, later);
    QFETCH(QString, error);
    for (const QString& settings : {ordinary, fastCopy}) {
        const TestWorkspace workspace;
        configure(workspace, settings);
        workspace.write("a.csv", first);
        const QString m = queryFor(workspace, {"a.csv"});
        QCOMPARE(ranByFastCopy(load(workspace, m)), settings == fastCopy);
        const QString before = stored(workspace, "T");
        workspace.write("a.csv", first + later + '\n');
        const QString errors = errorsOf(load(workspace, m));
        QVERIFY2(errors.contains(error), qPrintable(errors));
        QCOMPARE(stored(workspace, "T"), before);
        QCOMPARE(rowsOf(workspace, m, m::Folding::Always), rowsOf(workspace, m, m::Folding::Never));
    }
}

void LaterFilesTest::aValueThatIsKeptLoads() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "n,r,d\n1,1.5,2024-01-31\n");
    const QString m = queryFor(workspace, {"a.csv"});
    workspace.write("a.csv", "n,r,d\n9007199254740993,0.30000000000000004,2/1/2024\n\"(1,200)\",1.5e3,3 Feb 2024\n"
                             "2.00, 7 ,2024-02-04 00:00\n, ,\n");
    for (const m::Folding folding : {m::Folding::Always, m::Folding::Never}) {
        QCOMPARE(rowsOf(workspace, m, folding),
                 "{{9007199254740993, 0.30000000000000004, #date(2024, 2, 1)}, {-1200, 1500, #date(2024, 2, 3)}, "
                 "{2, 7, #date(2024, 2, 4)}, {null, null, null}}");
    }
}

void LaterFilesTest::jsonAndWorkbooksAreCheckedToo() {
    const TestWorkspace workspace;
    workspace.write("a.json", "[{\"n\": 1, \"r\": 1.5}]");
    const QString json = queryFor(workspace, {"a.json"});
    // So many that the engine parses them.
    const QByteArray many = '[' + QByteArray("{\"n\": 1, \"r\": 1},").repeated(20'000);
    workspace.write("a.json", many + "{\"n\": 1.75}]");
    QVERIFY(errorsOf(load(workspace, json)).contains("1.75 in the column 'n'"));
    workspace.write("a.json", many + "{\"r\": 9007199254740993}]");
    QVERIFY(errorsOf(load(workspace, json)).contains("9007199254740993 in the column 'r'"));
    workspace.write("a.json", many + "{\"late\": \"here\"}]");
    QCOMPARE(evaluate("Table.Last(" + json + ")[late]", m::Folding::Always, workspace.path()), "\"here\"");

    const auto save = [&](const QString& day, const QString& between) {
        TestWorkbook{{{"S", sheetData({{"d", "", "n"}, {day, between, "1"}})}}}.write(workspace.path("a.xlsx"));
    };
    save("@43995", "");
    const QString sheet = queryFor(workspace, {"a.xlsx"});
    QCOMPARE(errorsOf(load(workspace, sheet)), "");
    save("@43995", "new");
    QVERIFY(errorsOf(load(workspace, sheet)).contains("holds \"new\", but the query removes it as empty"));
    const QString day = "Table.TransformColumnTypes(#table({\"d\"}, {{#datetime(2024, 1, 31, 8, 0, 0)}}), "
                        "{{\"d\", type date}} meta [Lossless = true])";
    QVERIFY(errorsOf(load(workspace, day)).contains("would change as a date"));
}

void LaterFilesTest::aPlainTypeChangeRoundsAndWarns() {
    for (const QString& settings : {ordinary, fastCopy}) {
        const TestWorkspace workspace;
        configure(workspace, settings);
        workspace.write("a.csv", "a,b,c\n1.75,1.23456,007.0\n");
        const RunRecord run =
            load(workspace, "Table.TransformColumnTypes(Table.PromoteHeaders(Csv.Document(File.Contents(\"a.csv\"))), "
                            "{{\"a\", Int64.Type}, {\"b\", Currency.Type}, {\"c\", Int64.Type}})");
        QCOMPARE(ranByFastCopy(run), settings == fastCopy);
        QVERIFY(stored(workspace, "T").contains("{2, 1.2346, 7}"));
        const QString said = warningsOf(run).join('\n');
        QVERIFY2(said.contains("'a' were rounded") && said.contains("'b' were rounded") && !said.contains("'c'"),
                 qPrintable(said));
    }
}

void LaterFilesTest::aFolderFailsByName_data() {
    QTest::addColumn<QByteArray>("first");
    QTest::addColumn<QByteArray>("later");
    QTest::addColumn<QString>("error");
    const auto add = [](const char* name, const char* first, const char* later, const char* error) {
        QTest::newRow(name) << QByteArray(first) << QByteArray(later) << error;
    };
    add("no file", "id,v\n1,2\n", "", "The folder 'in' has no .csv files.");
    add("another delimiter", "id,v\n1,2\n", "id;v\n3;4\n", "b.csv has the columns id;v, where id, v are expected");
    add("no header", "id,v\n1,2\n", "3,4\n", "b.csv has the columns 3, 4");
    add("a title", "id,v\n1,2\n", "March\nid,v\n3,4\n", "b.csv has the columns March");
    add("a renamed column", "id,v\n1,2\n", "id,value\n3,4\n", "b.csv has the columns id, value");
    add("another delimiter without headers", "x,2\n", "y;4\n", "b.csv has the columns Column1, where");
}

void LaterFilesTest::aFolderFailsByName() {
    QFETCH(QByteArray, first);
    QFETCH(QByteArray, later);
    QFETCH(QString, error);
    for (const QString& settings : {ordinary, fastCopy, byFile}) {
        const TestWorkspace workspace;
        configure(workspace, settings);
        workspace.write("in/a.csv", first);
        const QString m = queryFor(workspace, {"in"});
        QCOMPARE(errorsOf(load(workspace, m)), "");
        const QString before = stored(workspace, "T");
        if (later.isEmpty()) {
            QVERIFY(QFile::remove(workspace.path("in/a.csv")));
        } else {
            workspace.write("in/b.csv", later);
        }
        const QString errors = errorsOf(load(workspace, m));
        QVERIFY2(errors.contains(error), qPrintable(errors));
        QCOMPARE(stored(workspace, "T"), before);
    }
}

void LaterFilesTest::aFolderTakesNewColumnsAndEmptyFiles() {
    for (const QString& settings : {fastCopy, byFile}) {
        const TestWorkspace workspace;
        configure(workspace, settings);
        workspace.write("in/a.csv", "id,v\n1,2\n");
        const QString m = queryFor(workspace, {"in"});
        workspace.write("in/b.csv", "v,id,w\n4,3,new\n");
        workspace.write("in/c.csv", "id\n5\n");
        workspace.write("in/d.csv", "");
        workspace.write("in/e.csv", "No data\n");
        const RunRecord run = load(workspace, m);
        QCOMPARE(errorsOf(run), "");
        QVERIFY(settings == fastCopy ? ranByFastCopy(run) : run.evaluations.size() >= 3);
        QVERIFY(stored(workspace, "T", true)
                    .contains("{\"a.csv\", 1, 2, null}, {\"b.csv\", 3, 4, \"new\"}, {\"c.csv\", 5, null, null}}"));
    }
}

void LaterFilesTest::anUnlikeFileIsAProblemAtOnce() {
    const TestWorkspace workspace;
    workspace.write("in/a.csv", "id,v\n1,2\n");
    workspace.write("in/b.csv", "id;v\n3;4\n");
    const infer::Proposal proposal = proposalFor(workspace, {"in"});
    QVERIFY(proposal.has(infer::Finding::Severity::Problem));
    QVERIFY(proposal.findings[0].text.startsWith("b.csv has the columns \"id;v\""));
}

void LaterFilesTest::anUncheckedFolderKeepsItsTable() {
    const TestWorkspace workspace;
    const QString m = letText(recipeOf(sources::Import{.path = "in", .extension = ".csv", .headerRow = 1}));
    workspace.write("in/a.csv", "id,v\n1,2\n");
    workspace.write("in/b.csv", "id;v\n3;4\n");
    QVERIFY(warningsOf(load(workspace, m)).join('\n').contains("'b.csv' has the columns id;v"));
    const QString before = stored(workspace, "T");
    QVERIFY(QFile::remove(workspace.path("in/a.csv")) && QFile::remove(workspace.path("in/b.csv")));
    QVERIFY(errorsOf(load(workspace, m)).contains("no file to combine"));
    QCOMPARE(stored(workspace, "T"), before);
    const QString named = "Table.ExpandTableColumn(Table.TransformColumns(Folder.Files(\"in\")[[Name], [Content]], "
                          "{\"Content\", Csv.Document}), \"Content\", {\"Column1\"})";
    QVERIFY(warningsOf(load(workspace, named)).join('\n').contains("no file to combine"));
}

} // namespace millrace::test

#include "later_files_test.moc"
