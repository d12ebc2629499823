#include "tests/app/judge.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonObject>
#include <QTest>

namespace millrace::test {

/// Files that another implementation of Parquet has written.
class ForeignParquetTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase();
    void readsEveryType_data();
    void readsEveryType();
    void loadsWhatItReads_data();
    void loadsWhatItReads();
    void anEncodingThatIsLackingIsRefusedByName();
    void aCopiedTimestampIsInUtcAsItsTableSays();
    void aWrongChecksumKeepsTheOldRows();

private:
    QString document(const QString& name) const {
        return "Parquet.Document(File.Contents(\"" + files_.filePath(name + ".parquet") + "\"))";
    }

    QTemporaryDir files_;
};

namespace {

QString eval(const QString& m, const QStringList& options = {}) {
    const Finished done = runMillrace(QStringList({"eval", "-"}) + options, m.toUtf8());
    return (done.output + done.errors).trimmed();
}

Finished fastCopy(const TestWorkspace& workspace, const QString& m) {
    workspace.write("Test.Dataflow/millrace.json", "{\"fastCopyThresholdMb\": 0}");
    return runMillrace({"refresh", workspace.dataflow("[Load] shared T = " + m + ";")});
}

QString tableIn(const TestWorkspace& workspace) {
    return "DeltaLake.Table(\"" + workspace.path("Lake.Lakehouse/Tables/T") + "\")";
}

} // namespace

void ForeignParquetTest::initTestCase() {
    skipWithoutJudge();
    if (qEnvironmentVariableIsEmpty("MILLRACE_PYTHON")) {
        return;
    }
    QProcess python;
    python.start(qEnvironmentVariable("MILLRACE_PYTHON"), {sourcePath("tests/app/parquet_files.py"), files_.path()});
    const Finished done = finish(python);
    QVERIFY2(done.status == 0, qPrintable(done.errors));
}

void ForeignParquetTest::readsEveryType_data() {
    QTest::addColumn<QString>("values");
    const auto row = [](const char* name, const QString& values) { QTest::newRow(name) << values; };
    const QString error = "error [Reason = \"DataFormat.Error\", Message = \"%1\"]";
    const QString outside = error.arg("The column 'c' has a value outside the range of the type %1.");
    row("wide", "{1.5, -1.5, 123456789012345678901234567890.12, null}");
    row("widest", "{1.5, -12345.000000001, 0, -0.25, 1000, null}");
    row("tooWide", "{-2.56, " + error.arg("The decimal " + QString(40, '1') + " has more than 38 digits.") + ", null}");
    row("unsigned", "{18446744073709551615}");
    row("half", "{1.5, -65504}");
    row("uuid", "{\"80818283-8485-8687-8889-8a8b8c8d8e8f\"}");
    row("int96", "{#datetime(1, 1, 1, 0, 0, 0), #datetime(9999, 12, 31, 0, 0, 0)}");
    row("nanoseconds", "{#datetime(2023, 11, 14, 22, 13, 20.1234567), #datetime(1969, 12, 31, 23, 59, 59.9999999)}");
    row("farDate", "{#date(1970, 1, 1), " + outside.arg("Date") + "}");
    row("timeNanoseconds", "{#time(1, 2, 3.1234567), null}");
    row("seconds", "{#duration(1, 2, 0, 0), #duration(0, 0, -1, -30), null}");
    row("durationNanoseconds", "{#duration(0, 0, 0, 0.0000015)}");
    row("longDuration", "{#duration(0, 0, 0, 1), " + outside.arg("Duration") + "}");
    row("durations", "{{#duration(0, 0, 0, 1.5), null}, {}, null}");
    row("map", "{[#\"1\" = #date(2024, 1, 2), #\"2\" = null], []}");
    row("struct",
        "{[a = #date(2024, 1, 2), A = 1234567890123456789.0123456789, #\"x \"\"y\"\", z)\" = {#nan, -#infinity, 0.1}, "
        "bytes = #binary(\"AP8=\"), clock = #time(1, 2, 3), at = #datetime(2024, 1, 2, 3, 4, 5.000006), wide = -1.5, "
        "whole = 9223372036854775807, text = \"2024-01-02\", nothing = null], null}");
}

void ForeignParquetTest::readsEveryType() {
    QFETCH(QString, values);
    QCOMPARE(eval(document(QTest::currentDataTag()) + "[c]"), values);
    QCOMPARE(eval(document(QTest::currentDataTag()) + "[c]", {"--no-fold"}), values);
}

void ForeignParquetTest::loadsWhatItReads_data() {
    QTest::addColumn<QString>("steps");
    for (const char* name :
         {"wide", "widest", "fourPlaces", "unsigned", "half", "timeNanoseconds", "seconds", "local"}) {
        QTest::newRow(name) << "%1";
    }
    QTest::newRow("struct") << "Table.ExpandRecordColumn(%1, \"c\", {\"A\", \"clock\", \"at\", \"wide\", \"whole\"})";
}

void ForeignParquetTest::loadsWhatItReads() {
    QFETCH(QString, steps);
    const TestWorkspace workspace;
    const QString rows = steps.arg(document(QTest::currentDataTag()));
    QCOMPARE(fastCopy(workspace, rows).status, 0);
    QCOMPARE(eval("Table.ToRows(" + tableIn(workspace) + ")"), eval("Table.ToRows(" + rows + ")"));
}

void ForeignParquetTest::anEncodingThatIsLackingIsRefusedByName() {
    const QString cause = "splitBytes.parquet' as Parquet. Its column 'c' has the encoding BYTE_STREAM_SPLIT";
    QVERIFY(eval(document("splitBytes")).contains(cause));
    QVERIFY(fastCopy(TestWorkspace(), document("splitBytes")).errors.contains(cause));
}

void ForeignParquetTest::aCopiedTimestampIsInUtcAsItsTableSays() {
    const TestWorkspace workspace;
    QCOMPARE(fastCopy(workspace, document("local")).status, 0);
    const QDir table(workspace.path("Lake.Lakehouse/Tables/T"));
    const QString copy = table.filePath(table.entryList({"*.parquet"}).at(0));
    QVERIFY(contentsOf(copy).contains("parquet-cpp-arrow"));
    QCOMPARE(judge({"file", copy}).output.trimmed(), "2024-03-31 02:30:00+00:00");
    QCOMPARE(judge({"table", table.path()}).json()["rows"][0]["c"], "2024-03-31 02:30:00+00:00");
}

void ForeignParquetTest::aWrongChecksumKeepsTheOldRows() {
    const TestWorkspace workspace;
    QCOMPARE(fastCopy(workspace, document("checksums")).status, 0);
    const QString rows = eval(tableIn(workspace));
    QByteArray bytes = contentsOf(files_.filePath("checksums.parquet"));
    bytes[4000] = char(bytes[4000] ^ 1);
    workspace.write("bad.parquet", bytes);
    QVERIFY(fastCopy(workspace, "Parquet.Document(File.Contents(\"bad.parquet\"))")
                .errors.contains("bad.parquet' as Parquet. A page of the column 'c' is damaged."));
    QCOMPARE(eval(tableIn(workspace)), rows);
}

const bool foreignParquetRegistered = registerSuite<ForeignParquetTest>();

} // namespace millrace::test

#include "parquet_test.moc"
