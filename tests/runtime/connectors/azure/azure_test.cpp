#include "model/m/parser.h"
#include "runtime/load/refresh/refresh.h"
#include "runtime/query/evaluator/evaluator.h"
#include "runtime/values/binary.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/azurite.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {
namespace {

class AzureTest : public QObject {
    Q_OBJECT

    Azurite azure_;

    /// In `m`, @ is the account's address.
    QString at(QString m) const { return m.replace('@', azure_.url()); }
    QString run(const QString& m) const { return evaluate(at(m), m::Folding::Auto); }

    GivenCredential key() const { return {"azure:" + azure_.url(), "'accountKey': '" + Azurite::key + '\''}; }

private slots:
    void initTestCase() {
        azure_.addContainer("open", true);
        azure_.addContainer("shut");
        azure_.upload("open/a.csv", "n\n1\n");
        azure_.upload("shut/in", "", true);
        azure_.upload("shut/in/é 100%+#.csv", "n\n2\n");
        azure_.upload("shut/in/deep/c.csv", "n\n3\n");
        azure_.upload("shut/empty.csv", "");
    }

    void readsAPublicContainerAnonymously() {
        QCOMPARE(run(R"(Text.FromBinary(AzureStorage.Blobs("@"){[Name = "open"]}[Data]{[Name = "a.csv"]}[Content]))"),
                 R"m("n#(lf)1#(lf)")m");
        QVERIFY(run(R"(AzureStorage.Blobs("@/shut"))").contains("Could not sign in"));
        QVERIFY(run(R"(AzureStorage.Blobs("@/shut?sig=x"))").contains("cannot hold a SAS token"));
    }

    void signsIn_data() {
        QTest::addColumn<QString>("credential");
        QTest::newRow("account key") << "'accountKey': '" + Azurite::key + '\'';
        QTest::newRow("SAS token") << "'sas': '?" + Azurite::sas() + '\'';
    }

    void signsIn() {
        QFETCH(QString, credential);
        const GivenCredential given("azure:" + azure_.url(), credential);
        QCOMPARE(run(R"(AzureStorage.Blobs("@")[Name])"), R"({"open", "shut"})");
        QCOMPARE(run(R"(AzureStorage.Blobs("@/shut")[Name])"), R"({"empty.csv", "in/deep/c.csv", "in/é 100%+#.csv"})");
        QCOMPARE(
            run(R"(List.Transform(AzureStorage.Blobs("@/shut")[Content], each Text.End(Text.Trim(Text.FromBinary(_)), 1)))"),
            R"({"", "3", "2"})");
        QCOMPARE(run(R"(Binary.Length(AzureStorage.BlobContents("@/shut/in/deep/c.csv")))"), "4");
        QVERIFY(run(R"(AzureStorage.BlobContents("@/shut/none"))").startsWith("!DataSource.NotFound"));
    }

    void refusesAWrongKey() {
        const GivenCredential given("azure:" + azure_.url(), "'accountKey': 'd3Jvbmc='");
        QVERIFY(run(R"(AzureStorage.Blobs("@/shut"))").contains("answered 403"));
    }

    void listsADataLake() {
        const GivenCredential given = key();
        QCOMPARE(run(R"(Table.ToRows(AzureStorage.DataLake("@/shut/in")[[Name], [Folder Path]]){0})"),
                 at(R"({"c.csv", "@/shut/in/deep/"})"));
        QCOMPARE(
            run(R"(AzureStorage.DataLake("@/shut", [HierarchicalNavigation = true]){[Name = "in"]}[Content][Name])"),
            R"({"deep", "é 100%+#.csv"})");
    }

    /// libcurl takes every name under localhost for loopback, and Azurite reads the account from such a host.
    void folderPathsHaveTheHostThatTheQueryNames() {
        const QString lake = azure_.url().section('/', 0, 2).replace("127.0.0.1", "millrace.dfs.localhost");
        const GivenCredential given("azure:" + lake, "'sas': '" + Azurite::sas() + '\'');
        const QString m = "Text.FromBinary(AzureStorage.DataLake(\"%1/shut\")"
                          "{[#\"Folder Path\" = \"%1/shut/in/deep/\", Name = \"c.csv\"]}[Content])";
        QCOMPARE(run(m.arg(lake)), "\"n#(lf)3#(lf)\"");
    }

    void anAddressNamesAFileAFolderOrAnAccount() {
        const GivenCredential given = key();
        azure_.upload("shut/in/bare", "", true);
        const auto paths = [&](const QString& address, const QString& options = "null") {
            return run("Text.Combine(Table.TransformRows(AzureStorage.DataLake(\"@" + address + "\", " + options +
                       "), each [Folder Path] & [Name]), \" \")");
        };
        const QString levels = "[HierarchicalNavigation = true]";
        QCOMPARE(paths("/shut/in/deep/c.csv"), at("\"@/shut/in/deep/c.csv\""));
        QCOMPARE(paths("/shut/in/deep/c.csv", levels), at("\"@/shut/in/deep/c.csv\""));
        QCOMPARE(paths("/shut/in/%C3%A9 100%+%23.csv"), at("\"@/shut/in/é 100%+#.csv\""));
        QCOMPARE(run("Binary.ToList(AzureStorage.DataLake(\"@/open/a.csv\"){0}[Content])"), "{110, 10, 49, 10}");
        QCOMPARE(paths("/shut/in/bare"), "\"\"");
        QCOMPARE(paths("/shut/in", levels), at("\"@/shut/in/bare @/shut/in/deep @/shut/in/é 100%+#.csv\""));
        QCOMPARE(paths("", levels), at("\"@/open @/shut\""));
        QVERIFY(paths("").startsWith(at("\"@/open/a.csv @/shut/empty.csv @/shut/in/deep/c.csv")));
        for (const QString function : {"DataLake", "Blobs"}) {
            QVERIFY(run("AzureStorage." + function + "(\"@/shut/in/dee\")")
                        .startsWith(at("!DataSource.NotFound: Could not get '@/shut/in/dee'")));
        }
        QVERIFY(run("AzureStorage.DataLakeContents(\"@/shut/in\")").contains("is a folder"));
    }

    void followsAListingOverItsPages() {
        azure_.addContainer("many", true);
        for (int i = 0; i < 1005; ++i) {
            azure_.upload("many/" + QString::number(i), "");
        }
        QCOMPARE(run(R"(List.Count(List.Distinct(AzureStorage.Blobs("@/many")[Name])))"), "1005");
    }

    void fastCopyReadsRanges() {
        const TestWorkspace workspace;
        QByteArray csv;
        for (int i = 0; i < 300'000; ++i) {
            csv += QByteArray::number(i) + ",some text\n";
        }
        azure_.upload("open/big.csv", csv);
        const QString dataflow = workspace.dataflow(at(R"([Load] shared T = Table.TransformColumnTypes(Csv.Document(
            AzureStorage.BlobContents("@/open/big.csv", [RequestSize = 65536])), {"Column1", Int64.Type});)"));
        configure(workspace, "'fastCopyThresholdMb': 1");
        const RunRecord record = refresh(dataflow, {}, {});
        QCOMPARE(errorsOf(record), "");
        QCOMPARE(toString(record.evaluations[0].engine.value()), "fast-copy");
        QCOMPARE(evaluate(R"(List.Sum(Lakehouse.Contents(){0}[Data]{0}[Data]{0}[Data][Column1]))", m::Folding::Auto,
                          workspace.path()),
                 "44999850000");
    }

    void aBlobThatChangesMidwayIsAnError() {
        azure_.upload("open/moving", QByteArray(300'000, 'a'));
        m::Evaluator evaluator(
            syntax::parse(at(R"(AzureStorage.BlobContents("@/open/moving", [RequestSize = 65536]))")),
            testHost(m::Folding::Auto));
        const std::unique_ptr<QIODevice> device = evaluator.evaluate().binary().open();
        QCOMPARE(device->read(3), "aaa");
        azure_.upload("open/moving", QByteArray(300'000, 'b'));
        QVERIFY_THROWS_EXCEPTION(m::Error, device->readAll());
    }

    void onlyChangedBlobsAreReloaded() {
        const TestWorkspace workspace;
        azure_.addContainer("parts", true);
        azure_.upload("parts/a.csv", "1");
        azure_.upload("parts/b.csv", "2");
        const QString dataflow = workspace.dataflow(at(
            R"([Load] shared T = Table.Combine(List.Transform(AzureStorage.Blobs("@/parts")[Content], Csv.Document));)"));
        configure(workspace, "'queries': {'T': {'partitions': {'by': 'file'}}}");
        QCOMPARE(errorsOf(refresh(dataflow, {}, {})), "");
        azure_.upload("parts/b.csv", "3");
        QStringList outcomes;
        const RunRecord record = refresh(dataflow, {}, {});
        for (const EvaluationRecord* each : inQueryOrder(record)) {
            outcomes << each->name() + ' ' + toString(each->status);
        }
        QCOMPARE(outcomes, QStringList({"T - a.csv unchanged", "T - b.csv succeeded"}));
        QVERIFY(stored(workspace, "T", true).endsWith(R"({{"1"}, {"3"}}))"));
    }
};

const bool registered = registerSuite<AzureTest>();

} // namespace
} // namespace millrace::test

#include "azure_test.moc"
