#include "tests/model/dataflow/in_memory.h"
#include "tests/model/failure_of.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

namespace millrace::test {
namespace {

DataflowFiles awkwardFiles() {
    return {.mashup = "\xEF\xBB\xBFsection S;\r\n// größe\nshared A   =\t1 ;\r\n\r\n",
            .metadata = "\xEF\xBB\xBF{\r\n\t\"z\" :1.50, \"a\":[ \"\\u00e9\" ]}",
            .settings = "{\"formatVersion\":1, \"later\": true}"};
}

class FilesTest : public QObject {
    Q_OBJECT

private slots:
    void loadsTheSamples() {
        const Dataflow flights = Dataflow::load(sourcePath("resources/samples/Flights.Dataflow/"));
        QCOMPARE(flights.name(), "Flights");
        QCOMPARE(flights.workspace(), sourcePath("resources/samples"));
        QCOMPARE(flights.maxConcurrency(), 4);
        QCOMPARE(flights.query("DelayByState").references, QStringList({"Flights", "Airports"}));
        QVERIFY(flights.query("Airports").staged && !flights.query("LateFlights").staged);
        QVERIFY(flights.query("DefaultDestination").hidden);

        const Dataflow ten = Dataflow::load(sourcePath("resources/samples/Ten queries.Dataflow"));
        QCOMPARE(ten.queries().size(), 13);
        QVERIFY(!ten.maxConcurrency());
        QCOMPARE(ten.query("Query7").destinations.at(0).method, UpdateMethod::Append);
    }

    void readsSettingsAndTheirDefaults() {
        const Dataflow plain = inMemory("section S;", "{\"computeEngineSettings\": null}");
        QCOMPARE(plain.culture(), "en-US");
        QVERIFY(plain.allowFastCopy());
        const Dataflow set = inMemory(
            "section S;", "{\"documentLocale\": \"de-DE\", \"computeEngineSettings\": {\"allowFastCopy\": false}}");
        QCOMPARE(set.culture(), "de-DE");
        QVERIFY(!set.allowFastCopy());
    }

    void savingKeepsEveryByte() {
        const QTemporaryDir workspace;
        const QString first = workspace.filePath("a.b.Dataflow");
        const QString second = workspace.filePath("Copy.Dataflow");
        Dataflow::fromFiles(first, awkwardFiles()).save();
        QCOMPARE(Dataflow::load(first).name(), "a.b");
        Dataflow::fromFiles(second, Dataflow::load(first).files()).save();
        QCOMPARE(contentsOf(second + "/mashup.pq"), awkwardFiles().mashup);
        QCOMPARE(contentsOf(second + "/queryMetadata.json"), awkwardFiles().metadata);
        QCOMPARE(contentsOf(second + "/millrace.json"), awkwardFiles().settings);
    }

    void savingLeavesAnUnchangedFileUntouched() {
        const QTemporaryDir folder;
        const Dataflow dataflow = Dataflow::fromFiles(folder.path(), awkwardFiles());
        dataflow.save();
        const QDateTime longAgo = QDateTime::fromSecsSinceEpoch(1'000'000);
        QFile mashup(folder.filePath("mashup.pq"));
        QVERIFY(mashup.open(QIODevice::ReadOnly) && mashup.setFileTime(longAgo, QFile::FileModificationTime));

        dataflow.withMaxConcurrency(3).save();
        QCOMPARE(Dataflow::load(folder.path()).maxConcurrency(), 3);
        QCOMPARE(QFileInfo(folder.filePath("mashup.pq")).lastModified(), longAgo);
    }

    void namesWhatIsMissingOrCannotBeWritten() {
        const QTemporaryDir workspace;
        const QString folder = workspace.filePath("D.Dataflow");
        QCOMPARE(failureOf([&] { Dataflow::load(folder); }), folder + ": There is no such dataflow.");

        const Dataflow dataflow = Dataflow::fromFiles(folder, awkwardFiles());
        dataflow.save();
        QVERIFY(QFile::remove(folder + "/queryMetadata.json"));
        QCOMPARE(failureOf([&] { Dataflow::load(folder); }), "D.Dataflow/queryMetadata.json: The file is missing.");

        QVERIFY(QDir(folder).mkdir("queryMetadata.json"));
        QVERIFY(failureOf([&] { Dataflow::load(folder); }).contains("queryMetadata.json: The file cannot be read"));
        QVERIFY(failureOf([&] { dataflow.save(); }).contains("queryMetadata.json: The file cannot be saved"));
    }

    void refusesADamagedMashup() {
        const auto failure = [](const QByteArray& mashup) { return failureOf([&] { inMemory(mashup); }); };
        QCOMPARE(failure("\xEF\xBB\xBFsection S; A = let B = ) in B;"),
                 "D.Dataflow/mashup.pq:1:24, query \"A\", step \"B\": Expected an expression, but found ')'.");
        QCOMPARE(failure("section S;\nA = \"é\xE9\";"),
                 "D.Dataflow/mashup.pq:2:7: The file is not UTF-8 text. Save it with that encoding.");
        QVERIFY(failure("let A = 1 in A").contains("must begin with \"section Section1;\""));
        QCOMPARE(
            failure("section S;\n[BindToDefaultDestination = 1] A = 1;"),
            "D.Dataflow/mashup.pq:2:29, query \"A\": The attribute BindToDefaultDestination must be true or false.");
        QCOMPARE(failure("section S;\n[DataDestinations = {[]}] A = 1;"),
                 "D.Dataflow/mashup.pq:2:22, query \"A\": This attribute lacks the field Definition.");
    }

    void refusesDamagedMetadata_data() {
        QTest::addColumn<QByteArray>("metadata");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QByteArray& metadata, const QString& expected) {
            QTest::newRow(name) << metadata << "D.Dataflow/queryMetadata.json:" + expected;
        };
        row("empty", "", "1:1: The file is not valid JSON");
        row("cut short", "{\n\"a\": [1,", "2:");
        row("array", "[]", "1:1: The file must hold a JSON object");
        row("culture", "{\"é\": 0, \"documentLocale\": 5}", "1:28: \"documentLocale\" must be text");
        row("settings", "{\"computeEngineSettings\": []}", "1:27: \"computeEngineSettings\" must be an object");
        const QByteArray limit = "{\"computeEngineSettings\": {\n\"maxConcurrency\": ";
        row("text limit", limit + "\"4\"}}", "2:19: \"maxConcurrency\" must be a whole number");
        row("fraction", limit + "2.5}}", "2:19: \"maxConcurrency\" must be a whole number");
        row("zero", limit + "0}}", "2:19: \"maxConcurrency\" must be from 1 to 250.");
        row("queries", "{\"queriesMetadata\": 1}", "1:21: \"queriesMetadata\" must be an object");
        row("staging", "{\"queriesMetadata\": {\"A\": {\n\"loadEnabled\": \"no\"}}}",
            "2:16, query \"A\": \"loadEnabled\" must be true or false.");
    }

    void refusesDamagedMetadata() {
        QFETCH(QByteArray, metadata);
        QFETCH(QString, expected);
        QCOMPARE(failureOf([&] { inMemory("section S; A = 1;", metadata); }).left(expected.size()), expected);
    }

    void refusesSettingsFromANewerVersion() {
        QCOMPARE(failureOf([] { inMemory("section S;", "{}", "{\"formatVersion\": 2, \"queries\": 0}"); }),
                 "D.Dataflow/millrace.json:1:19: The file has format version 2, and this Millrace reads up to 1. "
                 "Open it with a newer Millrace.");
    }
};

const bool registered = registerSuite<FilesTest>();

} // namespace
} // namespace millrace::test

#include "files_test.moc"
