#include "runtime/load/refresh/refresh.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {
namespace {

/// Files as people save them, and as they want them saved.
class SavedFilesTest : public QObject {
    Q_OBJECT

    TestWorkspace workspace_;

    QString toWorkbook(const QString& m) const {
        return errorsOf(refresh(
            workspace_.dataflow(
                R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To", IsNewTarget = true],
            Settings = [Kind = "Automatic", TypeSettings = [Kind = "File"]]]}] shared T = )" +
                m + R"(; shared To = File.Contents("out.xlsx");)"),
            {}, {}));
    }

    QString inWorkbook() const {
        return evaluate(R"(Table.ToColumns(Excel.Workbook(File.Contents("out.xlsx"), true){[Item = "out"]}[Data]))",
                        m::Folding::Auto, workspace_.path());
    }

private slots:
    void aGrownFileIsReadAsMDoesWithAWarning() {
        const QString m = R"(Csv.Document(File.Contents("a.csv"), [Columns = 2]))";
        workspace_.write("a.csv", "1,2\n");
        QCOMPARE(warningsOf(load(workspace_, m)), QStringList());
        workspace_.write("a.csv", "1,2\n3,4,5\n");
        const RunRecord record = load(workspace_, m);
        QCOMPARE(toString(record.status), "succeeded");
        QVERIFY(stored(workspace_, "T", true).endsWith(R"({{"1", "2"}, {"3", "4"}}))"));
        QCOMPARE(warningsOf(record).size(), 1);
        QVERIFY(warningsOf(record)[0].contains("Columns were dropped") &&
                warningsOf(record)[0].contains("has 3, and the query reads 2"));
        QVERIFY(
            runMillrace({"preview", workspace_.path("Test.Dataflow"), "T"}).errors.contains("Warning: Columns were"));
        QVERIFY(
            runMillrace({"runs", workspace_.path(), "--json"}).output.contains("\"warnings\":[\"Columns were dropped"));
    }

    void aSplitThatDropsPiecesSaysSo() {
        const QString split =
            R"(Table.SplitColumn(#table({"t"}, {{"a-b-c"}}), "t", Splitter.SplitTextByDelimiter("-"), 2)";
        QVERIFY(warningsOf(load(workspace_, split + ')')).join("").contains("'t' has 3 pieces, and the split makes 2"));
        QCOMPARE(warningsOf(load(workspace_, split + ", null, ExtraValues.Ignore)")), QStringList());
        QVERIFY(errorsOf(load(workspace_, split + ", null, ExtraValues.Error)")).contains("'t' has 3 pieces"));
    }

    void oneErrorNamesAllMissingColumns() {
        workspace_.write("a.csv", "kept\n1\n");
        const QString m = R"(Table.TransformColumnTypes(Table.PromoteHeaders(Csv.Document(File.Contents("a.csv"))),
            List.Transform({"kept"} & {"a".."f"}, each {_, type text})))";
        QVERIFY(errorsOf(load(workspace_, m)).contains("'a', 'b', 'c', 'd', 'e', 'f'"));
    }

    void theMachinesLocaleNeverMatters() {
        qputenv("LC_ALL", "nl_NL.UTF-8");
        const Finished read = runMillrace(
            {"eval", "-e",
             R"({DateTimeZone.From("06/13/2020 01:30 +00:00"), Date.From("06/07/2020"), Number.From("1,500")})"});
        qunsetenv("LC_ALL");
        QCOMPARE(read.output.trimmed(), "{#datetimezone(2020, 6, 13, 1, 30, 0, 0, 0), #date(2020, 6, 7), 1500}");
    }

    void aWorkbookIsADestination() {
        const QString kept = "{1.5, \"=1+1\", \" 007 _x0041_#(cr)\", true, null, #date(2020, 6, 13), "
                             "#datetime(2020, 6, 13, 1, 30, 1), #time(18, 0, 0), #duration(1, 12, 0, 0), -2}";
        QCOMPARE(toWorkbook("Table.FromColumns({" + kept + "})"), "");
        QCOMPARE(inWorkbook(), '{' + kept + '}');
    }

    void whatExcelWouldChangeIsWrittenAsTextOrRefused() {
        QCOMPARE(toWorkbook("Table.FromColumns({{9007199254740993, #date(1850, 1, 2)}})"), "");
        QVERIFY(toWorkbook(R"(Table.FromColumns({{Text.Repeat("a", 40000)}}))").contains("32,767 characters"));
        QCOMPARE(inWorkbook(), R"({{"9007199254740993", "1850-01-02"}})");
    }
};

const bool registered = registerSuite<SavedFilesTest>();

} // namespace
} // namespace millrace::test

#include "saved_files_test.moc"
