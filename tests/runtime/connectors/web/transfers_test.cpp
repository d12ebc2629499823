#include "model/dataflow/dataflow.h"
#include "runtime/connectors/web/content_decoder.h"
#include "runtime/load/preview/preview.h"
#include "tests/model/failure_of.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/raw_server.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QTest>

#include <zlib.h>

namespace millrace::test {

class TransfersTest : public QObject {
    Q_OBJECT

private slots:
    void onlyAWholeStreamIsComplete_data();
    void onlyAWholeStreamIsComplete();
    void aCompressedAnswerLoadsWholeOrNotAtAll_data() { onlyAWholeStreamIsComplete_data(); }
    void aCompressedAnswerLoadsWholeOrNotAtAll();
    void anAnswerThatIsCutShortIsAnError_data();
    void anAnswerThatIsCutShortIsAnError();
    void anAnswerThatIsNotOfItsCodingIsAnError();
    void aRangeThatIsNotTheOneAskedForIsAnError();
    void aFailingRequestIsSentFourTimesInARun_data();
    void aFailingRequestIsSentFourTimesInARun();
    void previewsShareAFailureUntilTheyAreRefreshed();
    void thePausesGrow();
    void aStrayPercentIsEncodedAlone();
    void theLimitCountsOpenConnections_data();
    void theLimitCountsOpenConnections();
};

namespace {

const QByteArray lines = QByteArray("1,some text\n").repeated(2000);

QByteArray deflated(QByteArray bytes, int windowBits) {
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, windowBits, 8, Z_DEFAULT_STRATEGY);
    QByteArray packed(bytes.size() + 100, 0);
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.chop(stream.avail_out);
    deflateEnd(&stream);
    return packed;
}

QByteArray gzip(const QByteArray& bytes) {
    return deflated(bytes, MAX_WBITS + 16);
}

QByteArray threeBytes(qsizetype value) {
    return QByteArray(1, char(value)) + char(value >> 8) + char(value >> 16);
}

/// These two write one stored block, of up to 64 KB: RFC 7932, 9.2 and RFC 8878, 3.1.1.
QByteArray brotli(const QByteArray& bytes) {
    return threeBytes((bytes.size() - 1) << 4 | 1 << 20) + bytes + '\x03';
}

QByteArray zstd(const QByteArray& bytes) {
    return QByteArray::fromHex("28b52ffd0038") + threeBytes(bytes.size() << 3 | 1) + bytes;
}

/// With no length, so it ends with the connection.
QByteArray closing(const QByteArray& status, const QByteArray& headers, const QByteArray& body) {
    return "HTTP/1.1 " + status + "\r\nConnection: close\r\nRetry-After: 0\r\n" + headers + "\r\n" + body;
}

QByteArray sized(const QByteArray& status, const QByteArray& headers, const QByteArray& body) {
    return "HTTP/1.1 " + status + "\r\nContent-Length: " + QByteArray::number(body.size()) + "\r\n" + headers + "\r\n" +
           body;
}

/// As Azure does for a blob with this content.
QByteArray blobAnswer(const QByteArray& head, const QByteArray& content, qsizetype shift = 0) {
    if (head.startsWith("HEAD")) {
        return sized("200 OK", "ETag: \"1\"\r\n", content).chopped(content.size());
    }
    const auto range = QRegularExpression("bytes=(\\d+)-(\\d+)").match(QString::fromLatin1(head));
    const qsizetype first = range.captured(1).toLongLong();
    const qsizetype last = range.captured(2).toLongLong();
    return sized("206 Partial Content",
                 QString("Content-Range: bytes %1-%2/*\r\n").arg(first + shift).arg(last + shift).toLatin1(),
                 content.mid(first + shift, last - first + 1));
}

QString run(const QString& m) {
    return evaluate(m, m::Folding::Auto);
}

QString csvAt(const QString& url) {
    return "Csv.Document(Web.Contents(\"" + url + "\"))";
}

const bool registered = registerSuite<TransfersTest>();

} // namespace

void TransfersTest::onlyAWholeStreamIsComplete_data() {
    QTest::addColumn<QByteArray>("coding");
    QTest::addColumn<QByteArray>("packed");
    QTest::addColumn<int>("members");
    const auto row = [](const char* name, const QByteArray& coding, const QByteArray& packed, int members = 1) {
        QTest::newRow(name) << coding << packed.repeated(members) << members;
    };
    row("gzip", "gzip", gzip(lines));
    row("gzip members", "x-gzip", gzip(lines), 3);
    row("deflate", "deflate", deflated(lines, MAX_WBITS));
    row("raw deflate", "Deflate", deflated(lines, -MAX_WBITS));
    row("brotli", "br", brotli(lines));
    row("zstd frames", "zstd", zstd(lines), 2);
    row("one in another", "gzip, br", brotli(gzip(lines)));
}

void TransfersTest::onlyAWholeStreamIsComplete() {
    QFETCH(QByteArray, coding);
    QFETCH(QByteArray, packed);
    QFETCH(int, members);
    QByteArray unpacked;
    web::ContentDecoder decoder(coding.split(','), [&](QByteArrayView bytes) { unpacked.append(bytes); });
    for (qsizetype given = 1; given <= packed.size(); ++given) {
        decoder.write(packed.mid(given - 1, 1));
        QCOMPARE(decoder.isComplete(), given % (packed.size() / members) == 0);
    }
    QCOMPARE(unpacked, lines.repeated(members));
}

void TransfersTest::aCompressedAnswerLoadsWholeOrNotAtAll() {
    QFETCH(QByteArray, coding);
    QFETCH(QByteArray, packed);
    QFETCH(int, members);
    const RawServer server([&](const QByteArray& head) {
        const QByteArray headers = "Content-Encoding: " + coding + "\r\n";
        const QByteArray cut = packed.chopped(packed.size() / members / 2);
        return head.startsWith("GET /whole")   ? closing("200 OK", headers, packed)
               : head.startsWith("GET /sized") ? sized("200 OK", headers + "Retry-After: 0\r\n", cut)
                                               : closing("200 OK", headers, cut);
    });
    QCOMPARE(run("Table.RowCount(" + csvAt(server.url("/whole")) + ')'), QString::number(2000 * members));
    for (const char* path : {"/sized", "/closed"}) {
        QCOMPARE(run("Table.RowCount(" + csvAt(server.url(path)) + ')'),
                 "!DataSource.Error: Could not get '" + server.url(path) + "': the answer was cut short.");
    }
}

void TransfersTest::anAnswerThatIsCutShortIsAnError_data() {
    QTest::addColumn<QByteArray>("answer");
    QTest::newRow("length") << closing("200 OK", "Content-Length: 9\r\n", "1\n2\n");
    QTest::newRow("between chunks") << closing("200 OK", "Transfer-Encoding: chunked\r\n", "2\r\n1\n\r\n");
    QTest::newRow("in the headers") << closing("200 OK", "Content-Type: text/csv\r\n", {}).chopped(2);
    QTest::newRow("before the stream") << closing("200 OK", "Content-Encoding: gzip\r\n", {});
    QTest::newRow("a part") << closing("206 Partial Content", "Content-Range: bytes 0-1/9\r\n", "1\n");
}

void TransfersTest::anAnswerThatIsCutShortIsAnError() {
    QFETCH(QByteArray, answer);
    const TestWorkspace workspace;
    QCOMPARE(errorsOf(load(workspace, R"(#table({"Column1"}, {{"old"}}))")), "");
    const RawServer server([&](const QByteArray&) { return answer; });
    const QString errors = errorsOf(load(workspace, csvAt(server.url())));
    QVERIFY2(errors.contains("the answer was cut short"), qPrintable(errors));
    QCOMPARE(server.requests(), 4);
    QVERIFY(stored(workspace, "T").contains("old"));
}

void TransfersTest::anAnswerThatIsNotOfItsCodingIsAnError() {
    const auto outcome = [](const QByteArray& status, const QByteArray& coding, const QByteArray& body) {
        const RawServer server(
            [&](const QByteArray&) { return sized(status, "Content-Encoding: " + coding + "\r\n", body); });
        return run("Binary.Length(Web.Contents(\"" + server.url() + "\"))");
    };
    QVERIFY(outcome("200 OK", "gzip", gzip(lines) + gzip(lines).mid(2)).contains("not valid gzip"));
    QVERIFY(outcome("200 OK", "compress", lines).contains("encoded as 'compress'"));
    QVERIFY(outcome("404 Not Found", "gzip", lines).contains("answered 404"));
    QCOMPARE(outcome("200 OK", "gzip", {}), "0");
    QCOMPARE(outcome("200 OK", "gzip", gzip(lines.repeated(50)) + "\r\n"), QString::number(50 * lines.size()));
}

void TransfersTest::aRangeThatIsNotTheOneAskedForIsAnError() {
    const auto outcome = [](const std::function<QByteArray(const QByteArray&)>& answer) {
        const RawServer server(answer);
        return run("Text.Length(Text.FromBinary(AzureStorage.BlobContents(\"" + server.url("/a/c/f") +
                   "\", [RequestSize = 65536])))");
    };
    const QByteArray content = lines.repeated(8);
    QCOMPARE(outcome([&](const QByteArray& head) { return blobAnswer(head, content); }), "192000");
    QVERIFY(outcome([&](const QByteArray& head) {
                return blobAnswer(head, content, head.contains("bytes=65536-") ? -65536 : 0);
            }).contains("other bytes"));
    QVERIFY(outcome([](const QByteArray&) { return closing("200 OK", {}, {}); }).contains("does not answer as Azure"));
}

void TransfersTest::aFailingRequestIsSentFourTimesInARun_data() {
    QTest::addColumn<QString>("m");
    QTest::addColumn<QByteArray>("status");
    QTest::addColumn<int>("requests");
    QTest::newRow("web") << csvAt("%1") << QByteArray("503 Busy") << 4;
    QTest::newRow("sign-in") << csvAt("%1") << QByteArray("401 Unauthorized") << 1;
    QTest::newRow("listing") << "AzureStorage.DataLake(\"%1\")[[Name]]" << QByteArray("503 Busy") << 4;
    QTest::newRow("blob") << "Csv.Document(AzureStorage.BlobContents(\"%1\"))" << QByteArray("503 Busy") << 4;
}

void TransfersTest::aFailingRequestIsSentFourTimesInARun() {
    QFETCH(QString, m);
    QFETCH(QByteArray, status);
    QFETCH(int, requests);
    const TestWorkspace workspace;
    const RawServer server([&](const QByteArray&) { return closing(status, {}, {}); });
    const QString dataflow = workspace.dataflow("[Load] shared A = " + m.arg(server.url("/a/c/f")) +
                                                "; [Load] shared B = Table.FirstN(A, 1);");
    for (const int runs : {1, 2}) {
        QCOMPARE(errorsOf(refresh(dataflow, {}, {})).count("answered " + status.left(3)), 2);
        QCOMPARE(server.requests(), runs * requests);
    }
}

void TransfersTest::previewsShareAFailureUntilTheyAreRefreshed() {
    const TestWorkspace workspace;
    const RawServer server([](const QByteArray&) { return closing("503 Busy", {}, {}); });
    const Dataflow dataflow = Dataflow::load(workspace.dataflow("shared A = " + csvAt(server.url()) + ';'));
    Previewer previewer;
    const auto fails = [&] {
        return failureOf([&] { previewer.preview(QueryStep{dataflow, "A"}, 10, {}); }).contains("answered 503");
    };
    QVERIFY(fails() && fails());
    QCOMPARE(server.requests(), 4);
    previewer.forget();
    QVERIFY(fails());
    QCOMPARE(server.requests(), 8);
}

void TransfersTest::thePausesGrow() {
    const TestWorkspace workspace;
    int count = 0;
    const RawServer server([&](const QByteArray&) { return sized(++count < 3 ? "500 Down" : "200 OK", {}, "1"); });
    const RunRecord record = load(workspace, csvAt(server.url()));
    QCOMPARE(errorsOf(record), "");
    QList<double> pauses;
    for (const Wait& wait : record.evaluations[0].waits) {
        if (wait.cause == WaitCause::Retry) {
            pauses << wait.endMs.value_or(0) - wait.startMs;
        }
    }
    QVERIFY(pauses.size() == 2 && pauses[0] >= 1000 && pauses[1] >= 3000);
}

void TransfersTest::aStrayPercentIsEncodedAlone() {
    const RawServer server([](const QByteArray& head) {
        return head.startsWith("GET /moved") ? sized("302 Found", "Location: /b%20c%?q=a%26b&r=5%\r\n", {})
                                             : sized("200 OK", {}, head.split(' ').at(1));
    });
    const auto target = [&](const QString& path, const QString& options = "null") {
        return run("Text.FromBinary(Web.Contents(\"" + server.url(path) + "\", " + options + "))");
    };
    const QString expected = "\"/b%20c%25?q=a%26b&r=5%25\"";
    QCOMPARE(target("/b%20c%?q=a%26b&r=5%"), expected);
    QCOMPARE(target("/", "[RelativePath = \"b%20c%?q=a%26b&r=5%\"]"), expected);
    QCOMPARE(target("/b%20c%?q=a%26b", "[Query = [r = \"5%\"]]"), expected);
    QCOMPARE(target("/moved"), expected);
}

void TransfersTest::theLimitCountsOpenConnections_data() {
    QTest::addColumn<QString>("content");
    QTest::addColumn<QString>("source");
    QTest::addColumn<int>("limit");
    const QString blob = "AzureStorage.BlobContents(\"%1/a/c/%3\", [RequestSize = 65536])";
    QTest::newRow("web") << "Web.Contents(\"%1/%3\")" << "%1" << 1;
    QTest::newRow("redirected") << "Web.Contents(\"%2/%3\")" << "%1" << 1;
    QTest::newRow("ranges") << blob << "azure:%1/a" << 1;
    QTest::newRow("ranges, two at once") << blob << "azure:%1/a" << 2;
}

void TransfersTest::theLimitCountsOpenConnections() {
    QFETCH(QString, content);
    QFETCH(QString, source);
    QFETCH(int, limit);
    const QByteArray body = lines.repeated(30);
    const RawServer server([&](const QByteArray& head) {
        return head.contains("x-ms-version") ? blobAnswer(head, body) : sized("200 OK", {}, body);
    });
    const RawServer other(
        [&](const QByteArray&) { return sized("302 Found", "Location: " + server.url("/x\r\n").toLatin1(), {}); });
    content.replace("%1", server.url()).replace("%2", other.url());
    QString members;
    for (const QString name : {"A", "B", "C", "D"}) {
        members += "[Load] shared " + name + " = Csv.Document(" + QString(content).replace("%3", name) + ");";
    }
    const TestWorkspace workspace;
    const QString dataflow = workspace.dataflow(members);
    configure(workspace, "'connectionLimits': {'" + source.arg(server.url()) + "': " + QString::number(limit) + '}');
    const RunRecord record = refresh(dataflow, {}, {});
    QCOMPARE(errorsOf(record), "");
    QCOMPARE(record.evaluations.at(3).rowsWritten, 60'000);
    QVERIFY2(server.mostConnections() <= limit, QByteArray::number(server.mostConnections()));
}

} // namespace millrace::test

#include "transfers_test.moc"
