#include "runtime/connectors/connections/approvals.h"
#include "runtime/connectors/objects/sign_in.h"
#include "runtime/platform/storage.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/kql_database.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/program.h"
#include "tests/support/servers/azurite.h"
#include "tests/support/servers/faulty_proxy.h"
#include "tests/support/servers/object_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QDirIterator>
#include <QRandomGenerator>
#include <QTest>

#include <csignal>

namespace millrace::test {

class ObjectStoresTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase();
    void addressesAreReadAsPeopleWriteThem_data();
    void addressesAreReadAsPeopleWriteThem();
    void aStoreWorksAsAFolderDoes_data() { addServices(); }
    void aStoreWorksAsAFolderDoes();
    void azureTakesASasAndABearerToken();
    void tokensOfTheVariablesGoOnlyWhereTheyBelong();
    void whatIsWrongIsSaidAndNothingIsLoadedHere();
    void aLostOrDamagedFileIsNamedByItsAddress();
    void aLostAnswerDoesNotAppendTwice_data() { addServices(); }
    void aLostAnswerDoesNotAppendTwice();
    void aCommitInDoubtKeepsItsFiles();
    void aServerThatIgnoresConditionsIsRefused();
    void aBigFileGoesInPartsDespiteFaults_data() { addServices(); }
    void aBigFileGoesInPartsDespiteFaults();
    void onlyOwnUploadsAndFilesAreCleanedUp();
    void expiredFilesOfOtherWritersStay();
    void aSourceThatIsReplacedMeanwhileFailsTheLoad();
    void namesInAPathAreNoSecrets();
    void aQueryFetchesOnlyItsColumns();
    void aBrokenNetworkIsNoMissingTable();
    void aLogCannotNameFilesOfThisMachine();
    void anAcceleratedShortcutSparesTheNetwork();
    void theWindowConnectsOnlyWhereItMay();

private:
    void addServices() const;
    const Minio& minio() const { return minio_.value(); }

    QTemporaryDir home_;
    std::optional<Minio> minio_;
    std::optional<Azurite> azurite_;
};

namespace {

using Fault = FaultyProxy::Fault;

/// A workspace whose Lake lies behind a proxy, in a place of its own.
class RemoteLake : public TestWorkspace {
public:
    explicit RemoteLake(int port, bool isAzure = false) : proxy(port) {
        placeStore(*this, (isAzure ? "az://lake/" : "s3://lake/") + prefix, proxy.url() + (isAzure ? "/millrace" : ""));
    }

    const QString prefix = "at " + QString::number(QRandomGenerator::global()->generate()) + "+é";
    FaultyProxy proxy;
};

QString numbers(int first, int count) {
    return QString(R"(#table(type table [n = Int64.Type], List.Transform({%1..%2}, each {_})))")
        .arg(first)
        .arg(first + count - 1);
}

QString sql(const TestWorkspace& workspace, const QString& text) {
    const Finished done = runMillrace({"sql", workspace.path("Lake.Lakehouse"), "-e", text, "--format", "csv"});
    return done.errors + done.output.section('\n', 1).simplified();
}

/// Digits of chance, which do not compress: 16 bytes a row.
QString noise(const TestWorkspace& workspace, int rows) {
    QRandomGenerator random(5);
    QByteArray text;
    for (int row = 0; row < rows; ++row) {
        text += QByteArray::number(qint64(random.generate64())) + ',' +
                QByteArray::number(qint64(random.generate64())) + '\n';
    }
    workspace.write("noise.csv", text);
    configure(workspace, "'fastCopyThresholdMb': 100000");
    return R"(Table.TransformColumnTypes(Csv.Document(File.Contents("noise.csv")), {{"Column1", Int64.Type}, {"Column2", Int64.Type}}))";
}

FaultyProxy::Rule once(const QString& pattern, Fault fault) {
    return [=, isDone = false](const QByteArray& head) mutable {
        return QString::fromLatin1(head).contains(QRegularExpression(pattern)) && !std::exchange(isDone, true)
                   ? fault
                   : Fault::None;
    };
}

} // namespace

void ObjectStoresTest::initTestCase() {
    if (!Minio::isInstalled()) {
        QSKIP("MinIO is not installed. It needs micromamba or conda.");
    }
    qputenv("XDG_CONFIG_HOME", home_.path().toUtf8());
    minio_.emplace();
    azurite_.emplace().addContainer("lake");
    qputenv("AZURE_STORAGE_ACCOUNT", "millrace");
    qputenv("AZURE_STORAGE_KEY", Azurite::key.toLatin1());
}

void ObjectStoresTest::addServices() const {
    QTest::addColumn<int>("port");
    QTest::addColumn<bool>("isAzure");
    QTest::newRow("MinIO") << minio().port() << false;
    QTest::newRow("Azurite") << azurite_.value().port() << true;
}

void ObjectStoresTest::addressesAreReadAsPeopleWriteThem_data() {
    QTest::addColumn<QString>("address");
    QTest::addColumn<QString>("read");
    const std::vector<std::pair<const char*, const char*>> cases{
        {" s3://bucket/lake/ ", "s3://bucket/lake"},
        {"s3a://bucket", "s3://bucket"},
        {"https://bucket.s3.eu-west-1.amazonaws.com/my%20lake", "s3://bucket/my lake"},
        {"abfss://box@acme.dfs.core.windows.net/a/b", "azure:https://acme.blob.core.windows.net/box/a/b"},
        {"https://acme.blob.core.windows.net/box/a", "azure:https://acme.blob.core.windows.net/box/a"},
        {"abfss://Sales@onelake.dfs.fabric.microsoft.com/Gold.Lakehouse",
         "azure:https://onelake.blob.fabric.microsoft.com/Sales/Gold.Lakehouse"},
        {"s3://key:secret@bucket/lake", "!A location cannot hold a key or a token. Give it under Data sources."},
        {"https://acme.blob.core.windows.net/box?sig=x",
         "!A location cannot hold a key or a token. Give it under Data sources."},
        {"s3://bucket/a/../b", "!A location cannot have . or .. in its path."},
        {"gs://bucket", "!Millrace knows no storage at gs://. Use s3://, abfss://, az:// or https://."}};
    for (const auto& [address, read] : cases) {
        QTest::newRow(address) << address << read;
    }
}

void ObjectStoresTest::addressesAreReadAsPeopleWriteThem() {
    QFETCH(QString, address);
    QFETCH(QString, read);
    try {
        QCOMPARE(ObjectLocation::of(address).toString(), read);
        QCOMPARE(ObjectLocation::of(read), ObjectLocation::of(address));
    } catch (const Failure& failure) {
        QCOMPARE('!' + failure.message(), read);
    }
}

void ObjectStoresTest::aStoreWorksAsAFolderDoes() {
    QFETCH(int, port);
    QFETCH(bool, isAzure);
    const RemoteLake remote(port, isAzure);
    const TestWorkspace local;
    const auto story = [](const TestWorkspace& workspace) {
        QStringList seen;
        const auto note = [&](const RunRecord& run) {
            seen << errorsOf(run) + statusesOf(run) << stored(workspace, "T", true);
        };
        const auto table = [&](const QStringList& words) {
            seen << runMillrace(QStringList{"table", words[0], workspace.path("Lake.Lakehouse"), "T"} + words.mid(1))
                        .errors
                 << stored(workspace, "T", true);
        };
        const QString csv =
            R"(Table.TransformColumnTypes(Table.PromoteHeaders(Csv.Document(File.Contents("a.csv"))), {"n", Int64.Type}))";
        workspace.write("a.csv", "n,t\n1,a\n2,b\n3,\n");
        configure(workspace, "'fastCopyThresholdMb': 0");
        note(load(workspace, csv));
        note(load(workspace, R"(#table(type table [n = Int64.Type, t = text], {{4, "d"}}))", "Append"));
        workspace.write("a.csv", "n,t\n2,B\n5,e\nsix,f\n");
        configure(workspace, "'queries': {'T': {'upsertKeys': ['n'], 'errorRows': 'setAside'}}");
        note(load(workspace, csv));
        table({"compact"});
        table({"restore", "--version", "1"});
        configure(workspace, "'fastCopyThresholdMb': 0");
        seen << errorsOf(refresh(workspace.dataflow(R"([Load] shared #"Copy #1 & é" = Lake("T");)"), {}, {}))
             << stored(workspace, "Copy #1 & é", true);
        workspace.write("in/1.csv", "1,x\n");
        workspace.write("in/2.csv", "2,y\n");
        configure(workspace, "'queries': {'T': {'partitions': {'by': 'file'}}}");
        note(load(workspace,
                  R"(Table.ExpandTableColumn(Table.TransformColumns(Folder.Files("in")[[Content]],
                {"Content", Csv.Document}), "Content", {"Column1", "Column2"}))"));
        seen << sql(workspace, "SELECT count(*) FROM T, T_errors");

        const QString files =
            R"(Lakehouse.Contents(){0}[Data]{[lakehouseId = "Lake"]}[Data]{[Id = "Files", ItemKind = "Folder"]}[Data])";
        const QString file = files + R"({[Name = "out"]}[Content]{[Name = "a b.csv"]}[Content])";
        const QString members =
            R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To",
                IsNewTarget = true], Settings = [Kind = "Manual", UpdateMethod = [Kind = "Replace"],
                TypeSettings = [Kind = "File"]]]}] shared F = #table({"a"}, {{1}}); shared To = )" +
            file + ';';
        seen << errorsOf(refresh(workspace.addDataflow("Files", members.toUtf8()), {}, {}))
             << evaluate("Csv.Document(" + file + ')', m::Folding::Auto, workspace.path());
        return seen;
    };
    const QStringList expected = story(local);
    QVERIFY2(!expected.join(' ').contains("failed") && !expected.join(' ').contains('!'),
             qPrintable(expected.join('\n')));
    QCOMPARE(story(remote), expected);
    QCOMPARE(QDir(remote.path("Lake.Lakehouse")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot), {"store.json"});
}

void ObjectStoresTest::azureTakesASasAndABearerToken() {
    const TestWorkspace workspace;
    const QString certificate = workspace.path("cert.pem");
    QCOMPARE(QProcess::execute("openssl", {"req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                                           "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                                           workspace.path("key.pem"), "-out", certificate}),
             0);
    const Azurite secure(certificate, workspace.path("key.pem"));
    QCOMPARE(httpCall("PUT", secure.url("/lake?restype=container&" + Azurite::sas())).status, 201);
    placeStore(workspace, "abfss://lake@millrace.dfs.core.windows.net/Gold.Lakehouse", secure.url());
    const QString dataflow = workspace.dataflow("[Load] shared T = " + numbers(1, 2) + ';', {}, "Append");
    QVERIFY(runMillrace({"refresh", dataflow}).errors.contains("certificate"));

    qputenv("SSL_CERT_FILE", certificate.toUtf8());
    const auto forgetting = qScopeGuard([] { qunsetenv("SSL_CERT_FILE"); });
    for (const QString& members : {"'sas': '?" + Azurite::sas() + "'", "'token': '" + Azurite::bearerToken() + "'"}) {
        const GivenCredential given("azure:" + secure.url(), members);
        const Finished done = runMillrace({"refresh", dataflow});
        QVERIFY2(done.status == 0, qPrintable(done.errors));
    }
    QCOMPARE(sql(workspace, "SELECT count(*) FROM T"), "4");
    const GivenCredential wrong("azure:" + secure.url(), "'token': 'guess'");
    QVERIFY(runMillrace({"refresh", dataflow}).errors.contains("Could not sign in to azure:" + secure.url()));
}

void ObjectStoresTest::whatIsWrongIsSaidAndNothingIsLoadedHere() {
    const TestWorkspace workspace;
    const auto errors = [&] { return errorsOf(load(workspace, numbers(1, 1))); };
    placeStore(workspace, "s3://no-such-bucket/lake", minio().url());
    QVERIFY2(errors().contains("there is no bucket 'no-such-bucket'"), qPrintable(errors()));
    placeStore(workspace, "az://nothing/lake", azurite_.value().url());
    QVERIFY2(errors().contains("there is no container 'nothing'"), qPrintable(errors()));
    workspace.write("Lake.Lakehouse/store.json", R"({"formatVersion": 1, "location": "s3://lake", "secretKey": "x"})");
    QVERIFY2(errors().contains("store.json:1:") && errors().contains("no \"secretKey\""), qPrintable(errors()));
    workspace.write("Lake.Lakehouse/store.json", R"({"formatVersion": 1, "location": "s3://lake)");
    QVERIFY2(errors().contains("store.json:1:"), qPrintable(errors()));

    const RemoteLake lake(minio().port());
    const GivenCredential wrong("s3:" + lake.proxy.url() + "/lake", "'user': 'millrace', 'password': 'a wrong secret'");
    const QString refused = errorsOf(load(lake, numbers(1, 1)));
    QVERIFY2(refused.contains("Could not sign in") && refused.contains("SignatureDoesNotMatch") &&
                 refused.contains("AWS_*") && !refused.contains("wrong secret"),
             qPrintable(refused));
    QVERIFY(!QFile::exists(workspace.path("Lake.Lakehouse/Tables")));
}

void ObjectStoresTest::aLostOrDamagedFileIsNamedByItsAddress() {
    const RemoteLake lake(minio().port());
    QCOMPARE(errorsOf(load(lake, numbers(1, 1))), "");
    const auto targetOf = [&](const QString& ending) {
        return '/' + QUrl::toPercentEncoding(minio().keys(lake.prefix).filter(ending).value(0), "/");
    };
    const auto errors = [&] {
        return runMillrace({"refresh", lake.namedDataflow("Copy", R"([Load] shared U = Lake("T");)")}).errors;
    };
    const QString table = "s3://lake/" + lake.prefix + "/Tables/T/";
    QCOMPARE(minio().ask("DELETE", targetOf(".parquet")).status, 204);
    QVERIFY2(errors().contains(table), qPrintable(errors()));
    QCOMPARE(minio().ask("PUT", targetOf("0.json"), "{").status, 200);
    QVERIFY2(errors().contains(table + "_delta_log"), qPrintable(errors()));

    const QString entry = targetOf("0.json");
    QCOMPARE(minio().ask("PUT", entry.chopped(4) + "checkpoint.parquet", "No Parquet.").status, 200);
    QCOMPARE(minio().ask("DELETE", entry).status, 204);
    QVERIFY2(errors().contains(table + "_delta_log/00000000000000000000.checkpoint.parquet: This checkpoint"),
             qPrintable(errors()));
}

void ObjectStoresTest::aLostAnswerDoesNotAppendTwice() {
    QFETCH(int, port);
    QFETCH(bool, isAzure);
    RemoteLake lake(port, isAzure);
    int first = 1;
    for (const Fault fault : {Fault::LosesAnswer, Fault::LosesRequest, Fault::CutsAnswer, Fault::Busy}) {
        lake.proxy.setRule(once("^PUT .*_delta_log", fault));
        QCOMPARE(errorsOf(load(lake, numbers(first++, 1), "Append")), "");
    }
    QCOMPARE(lake.proxy.faults, 4);
    QCOMPARE(sql(lake, "SELECT string_agg(n, ' ' ORDER BY n) FROM T"), "1 2 3 4");
}

void ObjectStoresTest::aCommitInDoubtKeepsItsFiles() {
    RemoteLake lake(minio().port());
    QCOMPARE(errorsOf(load(lake, numbers(1, 1), "Append")), "");
    // The commit is made, and the server then stays too busy to say so.
    lake.proxy.setRule([isDone = false](const QByteArray& head) mutable {
        return isDone                                                             ? Fault::Busy
               : (isDone = head.startsWith("PUT") && head.contains("_delta_log")) ? Fault::LosesAnswer
                                                                                  : Fault::None;
    });
    const RunRecord doubted = load(lake, numbers(2, 1), "Append");
    QVERIFY2(errorsOf(doubted).contains("may have been made"), qPrintable(errorsOf(doubted)));

    lake.proxy.setRule({});
    QCOMPARE(errorsOf(refresh(lake.path("Test.Dataflow"), {.retry = doubted.id}, {})), "");
    QCOMPARE(errorsOf(load(lake, numbers(3, 1), "Append")), "");
    QCOMPARE(sql(lake, "SELECT string_agg(n, ' ' ORDER BY n) FROM T"), "1 2 3");
    QCOMPARE(minio().keys(lake.prefix + "/Tables/T/.millrace"), {});
}

void ObjectStoresTest::aServerThatIgnoresConditionsIsRefused() {
    const WebServer careless([](const Asked& asked) {
        return asked.target.contains("list-type") ? Answer{"<ListBucketResult/>"}
                                                  : Answer{.status = asked.method == "HEAD" ? 404 : 200};
    });
    const TestWorkspace workspace;
    placeStore(workspace, "s3://lake", careless.url());
    QVERIFY(errorsOf(load(workspace, numbers(1, 1))).contains("the server ignores If-None-Match"));
    QVERIFY(std::ranges::none_of(careless.asked(), [](const Asked& asked) {
        return asked.method == "PUT" && asked.target.contains("_delta_log");
    }));
}

void ObjectStoresTest::aBigFileGoesInPartsDespiteFaults() {
    QFETCH(int, port);
    QFETCH(bool, isAzure);
    RemoteLake lake(port, isAzure);
    int parts = 0;
    lake.proxy.setRule([&parts, start = once("^POST .*uploads=", Fault::LosesAnswer),
                        part = once("partNumber=2|blockid=MDAwMDAx", Fault::LosesAnswer),
                        end = once("^POST .*uploadId=|comp=blocklist", Fault::LosesAnswer)](const QByteArray& head) {
        parts += head.contains("partNumber=") || head.contains("blockid=") ? 1 : 0;
        return std::max({start(head), part(head), end(head)});
    });
    const QString rows = noise(lake, 1'300'000);
    QCOMPARE(errorsOf(load(lake, rows)), "");
    lake.proxy.setRule({});
    QVERIFY(parts >= 3 && lake.proxy.faults >= 2);
    QCOMPARE(minio().uploads(), {});
    const auto digest = [&](const QString& table) {
        return evaluate("let t = " + table +
                            " in {Table.RowCount(t), List.Sum(t[Column1], Precision.Decimal), List.Sum(t[Column2], "
                            "Precision.Decimal)}",
                        m::Folding::Auto, lake.path());
    };
    QCOMPARE(digest(R"(Lakehouse.Contents(){0}[Data]{[lakehouseId = "Lake"]}[Data]{[Id = "T"]}[Data])"), digest(rows));
}

void ObjectStoresTest::onlyOwnUploadsAndFilesAreCleanedUp() {
    RemoteLake lake(minio().port());
    const QString table = QString::fromLatin1(QUrl::toPercentEncoding(lake.prefix)) + "/Tables/T/";
    const QString other(32, 'a');
    // Another program's, and those of a Millrace that is at work on another machine.
    QCOMPARE(minio().ask("POST", table + "theirs.parquet?uploads=").status, 200);
    for (const QString& name : {QString("part-0.parquet"), ".millrace-" + other, "part-" + other + "-0-0.parquet"}) {
        QCOMPARE(minio().ask("PUT", table + name, "x").status, 200);
    }
    const QStringList theirs = minio().keys(lake.prefix);

    QProcess process;
    std::atomic<qint64> victim = 0;
    lake.proxy.setRule([&](const QByteArray& head) {
        return head.startsWith("POST") && head.contains("uploadId=") && ::kill(pid_t(victim), SIGKILL) == 0
                   ? Fault::LosesRequest
                   : Fault::None;
    });
    startMillrace(process, {"refresh", lake.dataflow("[Load] shared T = " + noise(lake, 1'300'000) + ';')});
    victim = process.processId();
    QCOMPARE(finish(process).status, -1);
    lake.proxy.setRule({});
    QCOMPARE(minio().uploads().size(), 2);

    QCOMPARE(errorsOf(load(lake, numbers(1, 1))), "");
    QCOMPARE(minio().uploads(), {lake.prefix + "/Tables/T/theirs.parquet"});
    const QStringList now = minio().keys(lake.prefix);
    QCOMPARE(now.size(), theirs.size() + 2);
    QVERIFY(std::ranges::all_of(theirs, [&](const QString& key) { return now.contains(key); }));
    QCOMPARE(QDirIterator(lake.path(".millrace/uploads"), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories)
                 .hasNext(),
             false);
}

void ObjectStoresTest::expiredFilesOfOtherWritersStay() {
    const RemoteLake lake(minio().port());
    const QString table = QString::fromLatin1(QUrl::toPercentEncoding(lake.prefix)) + "/Tables/T/";
    QCOMPARE(errorsOf(load(lake, numbers(1, 1))), "");
    const QString own = "part-" + QString(32, 'b') + "-0-0.parquet";
    QByteArray entry;
    for (const QString& name : {QString("part-00000-theirs.parquet"), own}) {
        QCOMPARE(minio().ask("PUT", table + name, "x").status, 200);
        entry +=
            R"({"remove": {"path": ")" + name.toLatin1() + R"(", "deletionTimestamp": 1, "dataChange": true}})" + '\n';
    }
    QCOMPARE(minio().ask("PUT", table + "_delta_log/00000000000000000001.json", entry).status, 200);
    QCOMPARE(errorsOf(load(lake, numbers(2, 1), "Append")), "");
    QCOMPARE(minio().keys(lake.prefix).filter("theirs").size(), 1);
    QCOMPARE(minio().keys(lake.prefix).filter(own), {});
}

void ObjectStoresTest::aSourceThatIsReplacedMeanwhileFailsTheLoad() {
    RemoteLake lake(minio().port());
    const QString file = QString::fromLatin1(QUrl::toPercentEncoding(lake.prefix)) + "/Files/a.csv";
    const QString rows = R"(Table.PromoteHeaders(Csv.Document(File.Contents("Lake.Lakehouse/Files/a.csv"))))";
    QCOMPARE(minio().ask("PUT", file, "a,b\n1,2\n").status, 200);
    QCOMPARE(errorsOf(load(lake, rows)), "");
    const QString before = stored(lake, "T");
    lake.proxy.setRule([&, reads = 0](const QByteArray& head) mutable {
        if (head.startsWith("GET") && head.contains("a.csv") && ++reads == 3) {
            minio().ask("PUT", file, "b,a\n4,3\n");
        }
        return Fault::None;
    });
    const QString errors = errorsOf(load(lake, rows));
    QVERIFY2(errors.contains("changed while it was being read"), qPrintable(errors));
    QCOMPARE(stored(lake, "T"), before);
}

void ObjectStoresTest::namesInAPathAreNoSecrets() {
    const QString name = "genre=Rock;Pop/year=1/part-" + QString(40, '0');
    QCOMPARE(minio().ask("PUT", QString::fromLatin1(QUrl::toPercentEncoding(name, "/")), "x").status, 200);
    qputenv("AWS_ENDPOINT_URL", minio().url().toLatin1());
    const auto restoring = qScopeGuard([] { qunsetenv("AWS_ENDPOINT_URL"); });
    for (const QString& path : QStringList{"s3:" + minio().url() + "/lake/" + name, "s3://lake/" + name}) {
        QCOMPARE(platform::storageOf(path).read(path), "x");
    }
    QCOMPARE(ObjectLocation::of("https://lake.s3.eu-west-1.amazonaws.com/a").toString(),
             "s3:https://s3.eu-west-1.amazonaws.com/lake/a");
}

void ObjectStoresTest::aQueryFetchesOnlyItsColumns() {
    RemoteLake lake(minio().port());
    QString wide = "Table.AddIndexColumn(" + noise(lake, 300'000) + R"(, "n", 0, 1, Int64.Type))";
    for (int column = 3; column < 13; ++column) {
        wide = QString(R"(Table.AddColumn(%1, "c%2", each [Column1] / %2, type number))").arg(wide).arg(column);
    }
    const qint64 bytes = evaluationOf(load(lake, wide), "T").bytesWritten;
    const auto shareFetchedBy = [&](const QString& query) {
        lake.proxy.bytesAnswered = 0;
        const bool answers = sql(lake, query).toDouble() != 0;
        return answers ? double(lake.proxy.bytesAnswered) / double(bytes) : 1;
    };
    QVERIFY(shareFetchedBy("SELECT sum(c7) FROM T") < 0.1);
    QVERIFY(shareFetchedBy("SELECT sum(c7) FROM T WHERE n < 1000") < 0.06);
}

void ObjectStoresTest::aBrokenNetworkIsNoMissingTable() {
    RemoteLake lake(minio().port());
    QCOMPARE(errorsOf(load(lake, noise(lake, 50'000))), "");
    const QString dataflow =
        lake.dataflow(R"([Load] shared U = try Table.Buffer(Lake("T")) otherwise #table({"none"}, {});)");

    // Nor does a server that has stopped answering hold up a cancel.
    std::stop_source stop;
    lake.proxy.setRule([&](const QByteArray& head) {
        return head.contains(".parquet") && head.contains("bytes=4-") ? (stop.request_stop(), Fault::Silent)
                                                                      : Fault::None;
    });
    QCOMPARE(toString(refresh(dataflow, {}, stop.get_token()).status), "cancelled");
    lake.proxy.setRule({});

    const QString file = minio().keys(lake.prefix + "/Tables/T/part-").value(0);
    QCOMPARE(minio().ask("PUT", QString::fromLatin1(QUrl::toPercentEncoding(file, "/")), "short").status, 200);
    const QString errors = errorsOf(refresh(dataflow, {}, {}));
    QVERIFY2(errors.contains("Could not read 's3://lake/" + file +
                             "': it does not have the size that its table's log gives"),
             qPrintable(errors));
}

void ObjectStoresTest::aLogCannotNameFilesOfThisMachine() {
    const RemoteLake lake(minio().port());
    QCOMPARE(errorsOf(load(lake, numbers(1, 1))), "");
    const QString entry =
        QString::fromLatin1(QUrl::toPercentEncoding(lake.prefix)) + "/Tables/T/_delta_log/00000000000000000001.json";
    for (const QByteArray path :
         {"/tmp/own.parquet", "file:///tmp/own.parquet", "../../../own.parquet", "%2E%2E/U/own.parquet"}) {
        QCOMPARE(minio().ask("PUT", entry, R"({"add": {"path": ")" + path + R"(", "size": 9}})").status, 200);
        QVERIFY2(stored(lake, "T").contains("names a file outside its own folder"), path);
    }
}

void ObjectStoresTest::anAcceleratedShortcutSparesTheNetwork() {
    RemoteLake lake(minio().port());
    QCOMPARE(errorsOf(load(lake, numbers(1, 1000))), "");
    TestDatabase database;
    const auto requestsOf = [&](const QString& query, const QString& rows) {
        lake.proxy.requests = 0;
        return database.rows(query) == rows ? int(lake.proxy.requests) : -1;
    };
    QVERIFY(!database
                 .ask(".create external table T kind=delta ('s3:" + lake.proxy.url() + "/lake/" + lake.prefix +
                      "/Tables/T;impersonate')")
                 .startsWith('!'));
    QVERIFY(requestsOf("T | where n == 7", "7") > 2);

    database.ask(R"(.alter external table T policy query_acceleration '{"IsEnabled": true, "Hot": "9.00:00:00"}')");
    QCOMPARE(runMillrace({"accelerate", database.folder()}).status, 0);
    QCOMPARE(requestsOf("T | where n == 7", "7"), 2);
    QCOMPARE(errorsOf(load(lake, numbers(1001, 1), "Append")), "");
    QCOMPARE(database.rows("T | count"), "1001");

    QCOMPARE(runMillrace({"accelerate", database.folder()}).status, 0);
    database.ask(R"(.alter-merge external table T policy query_acceleration '{"MaxAge": "00:05:00"}')");
    QCOMPARE(requestsOf("T | where n == 1001", "1001"), 0);
}

// It only chooses the credential, and makes no request.
void ObjectStoresTest::tokensOfTheVariablesGoOnlyWhereTheyBelong() {
    const auto sentTo = [](const QString& address, const QString& endpoint) {
        try {
            const objects::SignIn chosen = objects::SignIn::to(ObjectLocation::of(address, endpoint));
            return chosen.sessionToken.isEmpty() ? chosen.credential.secret : chosen.sessionToken;
        } catch (const Failure& failure) {
            return failure.message();
        }
    };
    QCOMPARE(sentTo("az://lake", "https://millrace.blob.core.windows.net"), Azurite::key);
    QCOMPARE(sentTo("az://lake", "https://other.example/millrace"), "");
    QCOMPARE(sentTo("s3://lake", "https://other.example"), qEnvironmentVariable("AWS_SECRET_ACCESS_KEY"));

    const auto restoring = qScopeGuard([] {
        qunsetenv("AWS_SESSION_TOKEN");
        qunsetenv("AWS_ENDPOINT_URL");
    });
    qputenv("AWS_SESSION_TOKEN", "temporary");
    QCOMPARE(sentTo("s3://lake", ""), "temporary");
    qputenv("AWS_ENDPOINT_URL", "https://own.example:9000");
    for (const QString& endpoint : QStringList{"", "https://own.example:9000", minio().url(),
                                               "https://s3.amazonaws.com", "https://s3.eu-west-1.amazonaws.com"}) {
        QCOMPARE(sentTo("s3://lake", endpoint), "temporary");
    }
    for (const QString& host :
         QStringList{"other.example", "s3.amazonaws.com.other.example", "s3-1.eu-west-1.elb.amazonaws.com"}) {
        QVERIFY2(sentTo("s3://lake", "https://" + host).startsWith("AWS_SESSION_TOKEN is not sent to " + host),
                 qPrintable(host));
    }
}

void ObjectStoresTest::theWindowConnectsOnlyWhereItMay() {
    const RemoteLake lake(minio().port());
    objects::requireApprovalsOf(lake.path());
    const auto restoring = qScopeGuard([] { objects::requireApprovalsOf({}); });
    QVERIFY(stored(lake, "T").contains("This workspace wants to connect to s3:" + lake.proxy.url() + "/lake."));
    QCOMPARE(lake.proxy.requests, 0);
    connections::approve(lake.path(), DataSource::s3("lake", lake.proxy.url()), connections::Approval::Connect);
    QCOMPARE(errorsOf(load(lake, numbers(1, 1))), "");
}

const bool objectStoresRegistered = registerSuite<ObjectStoresTest>();

} // namespace millrace::test

#include "object_stores_test.moc"
