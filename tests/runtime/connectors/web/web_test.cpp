#include "runtime/load/refresh/refresh.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QDirIterator>
#include <QFile>
#include <QSemaphore>
#include <QTest>
#include <QThread>

namespace millrace::test {
namespace {

QString run(const QString& m) {
    return evaluate(m, m::Folding::Auto);
}

QString get(const QString& url, const QString& options = "null") {
    return run("Text.FromBinary(Web.Contents(\"" + url + "\", " + options + "))");
}

Answer ok(const Asked& /*asked*/) {
    return {"ok"};
}

class WebTest : public QObject {
    Q_OBJECT

private slots:
    void sendsItsOptions();
    void refusesBadRequestsBeforeSendingThem();
    void tellsTheStatusAndNotTheQuery();
    void unpacksWhatTheServerCompressed();
    void waitsAsLongAsItIsAskedTo();
    void retriesAreBounded();
    void givesUpOnASilentServer();
    void aDroppedConnectionLeavesTheTableWhole();
    void asksOnceUnlessItIsARetry();
    void aSecretGoesOnlyToItsSource_data();
    void aSecretGoesOnlyToItsSource();
    void aSecretIsWrittenNowhere();
    void keepsToTheConnectionLimit();
};

void WebTest::sendsItsOptions() {
    const WebServer server(ok);
    QCOMPARE(get(server.url("/api?v=1"), R"([RelativePath = "a b/c", Query = [q = "x&y=é+", n = {"1", "2"}],
            Headers = [Accept = "text/csv"], Content = Text.ToBinary("body")])"),
             "\"ok\"");
    const Asked asked = server.asked().at(0);
    QCOMPARE(asked.method + ' ' + asked.target, "POST /api/a%20b/c?v=1&q=x%26y%3D%C3%A9%2B&n=1&n=2");
    QCOMPARE(asked.headers["accept"], "text/csv");
    QCOMPARE(asked.body, "body");
}

void WebTest::refusesBadRequestsBeforeSendingThem() {
    const WebServer server(ok);
    QVERIFY(get("file:///etc/hostname").contains("must start with http"));
    QVERIFY(get(server.url().replace("//", "//me:pw@")).contains("cannot hold a user name"));
    QVERIFY(get(server.url(), R"([Headers = [A = "x#(cr,lf)B: y"]])").contains("a header cannot hold"));
    QVERIFY(get(server.url(), "[Bogus = 1]").contains("Bogus"));
    QVERIFY(server.asked().empty());
}

void WebTest::tellsTheStatusAndNotTheQuery() {
    const WebServer server([](const Asked&) { return Answer{"gone", 404, {{"X-Next", "2"}}}; });
    QCOMPARE(get(server.url("/a?key=hush")),
             "!DataSource.NotFound: Could not get '" + server.url("/a") + "': the server answered 404.");
    QCOMPARE(run("let m = Value.Metadata(Web.Contents(\"" + server.url() +
                 "\", [ManualStatusHandling = {404}])) in {m[Response.Status], m[Headers][#\"X-Next\"]}"),
             R"({404, "2"})");
}

void WebTest::unpacksWhatTheServerCompressed() {
    const QByteArray text = QByteArray("a,b\n").repeated(1000);
    const WebServer server(
        [&](const Asked&) { return Answer{qCompress(text).mid(4), 200, {{"Content-Encoding", "deflate"}}}; });
    QCOMPARE(run("Table.RowCount(Csv.Document(Web.Contents(\"" + server.url() + "\")))"), "1000");
}

void WebTest::waitsAsLongAsItIsAskedTo() {
    const TestWorkspace workspace;
    std::atomic<int> count = 0;
    const WebServer server([&](const Asked&) {
        return ++count == 1 ? Answer{"a much longer text", 429, {{"Retry-After", "1"}}} : Answer{"x"};
    });
    const RunRecord record = load(workspace, "Csv.Document(Web.Contents(\"" + server.url() + "\"))");
    QCOMPARE(errorsOf(record), "");
    QVERIFY(stored(workspace, "T").endsWith(R"({{"x"}}))"));
    const auto& waits = record.evaluations[0].waits;
    const auto wait = std::ranges::find(waits, WaitCause::Retry, &Wait::cause);
    QVERIFY(wait != waits.end() && wait->on == server.url() && *wait->endMs - wait->startMs >= 1000);
}

void WebTest::retriesAreBounded() {
    const WebServer busy([](const Asked&) { return Answer{"", 503, {{"Retry-After", "0"}}}; });
    QVERIFY(get(busy.url()).contains("answered 503"));
    QCOMPARE(busy.asked().size(), 4);

    const WebServer away([](const Asked&) { return Answer{"", 503, {{"Retry-After", "86400"}}}; });
    QVERIFY(get(away.url()).contains("asks to wait 86400 seconds"));
    QCOMPARE(away.asked().size(), 1);

    const WebServer broken([](const Asked&) { return Answer{"", 500}; });
    QVERIFY(get(broken.url(), "[Content = #binary({1})]").contains("answered 500"));
    QCOMPARE(broken.asked().size(), 1);
}

void WebTest::givesUpOnASilentServer() {
    QSemaphore ended;
    const WebServer server([&](const Asked& asked) {
        ended.acquire();
        return ok(asked);
    });
    const QString result = get(server.url(), "[Timeout = #duration(0, 0, 0, 0.2)]");
    ended.release();
    QVERIFY2(result.contains("timed out after 0.2 seconds"), qPrintable(result));
}

void WebTest::aDroppedConnectionLeavesTheTableWhole() {
    const TestWorkspace workspace;
    std::atomic<bool> breaks = false;
    const WebServer server(
        [&](const Asked&) { return Answer{breaks ? "3\n4\n5\n6\n" : "1\n2\n", 200, {{"Retry-After", "0"}}, breaks}; });
    const QString m = "Csv.Document(Web.Contents(\"" + server.url() + "\"))";
    QCOMPARE(errorsOf(load(workspace, m)), "");
    breaks = true;
    QVERIFY(errorsOf(load(workspace, m)).contains("Could not get"));
    QVERIFY(stored(workspace, "T", true).endsWith(R"({{"1"}, {"2"}}))"));
}

void WebTest::asksOnceUnlessItIsARetry() {
    const WebServer server(ok);
    const QString call = "Binary.Length(Web.Contents(\"" + server.url() + "\", [IsRetry = %1]))";
    QCOMPARE(run(call.arg("false") + " + " + call.arg("false") + " + " + call.arg("true")), "6");
    QCOMPARE(server.asked().size(), 2);
}

void WebTest::aSecretGoesOnlyToItsSource_data() {
    QTest::addColumn<QString>("credential");
    QTest::addColumn<QString>("options");
    QTest::addColumn<QString>("sign");
    QTest::newRow("token") << "'token': 'hush'" << "null" << "Bearer hush";
    QTest::newRow("password") << "'user': 'me', 'password': 'hush'" << "null" << "Basic bWU6aHVzaA==";
    QTest::newRow("key") << "'apiKey': 'hush'" << R"([ApiKeyName = "k"])" << "k=hush";
    QTest::newRow("own header") << "'apiKey': 'unused'" << R"([Headers = [#"X-Key" = "hush"]])" << "hush";
}

void WebTest::aSecretGoesOnlyToItsSource() {
    QFETCH(QString, credential);
    QFETCH(QString, options);
    QFETCH(QString, sign);
    const WebServer other(ok);
    const WebServer own([&](const Asked& asked) {
        return Answer{
            "", 302, {{"Location", (asked.target.startsWith("/a") ? "/b" : other.url("/c")) + asked.target.mid(2)}}};
    });
    const GivenCredential given(own.url("/any/path"), credential);
    QCOMPARE(get(own.url("/a"), options), "\"ok\"");
    const auto shows = [&](const Asked& asked) {
        return (asked.target + asked.headers.values().join(' ')).contains(sign);
    };
    QCOMPARE(std::ranges::count_if(own.asked(), shows), 2);
    QVERIFY(!shows(other.asked().at(0)));
}

void WebTest::aSecretIsWrittenNowhere() {
    const TestWorkspace workspace;
    const WebServer server([](const Asked& asked) { return Answer{asked.target.toUtf8(), 403}; });
    const GivenCredential given(server.url(), "'apiKey': 'hush-hush'");
    const RunRecord record =
        load(workspace, "Csv.Document(Web.Contents(\"" + server.url() + R"(", [ApiKeyName = "k"])))");
    QVERIFY(errorsOf(record).contains("Could not sign in to " + server.url()));
    QCOMPARE(server.asked().at(0).target, "/?k=hush-hush");
    int files = 0;
    for (QDirIterator all(workspace.path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); all.hasNext();
         ++files) {
        QFile file(all.next());
        QVERIFY2(file.open(QIODevice::ReadOnly) && !file.readAll().contains("hush-hush"), qPrintable(file.fileName()));
    }
    QVERIFY(files >= 4);
}

void WebTest::keepsToTheConnectionLimit() {
    const TestWorkspace workspace;
    const WebServer server([](const Asked& asked) {
        QThread::msleep(150);
        return ok(asked);
    });
    QString members;
    for (int i = 0; i < 6; ++i) {
        members += QString("[Load] shared Q%1 = Csv.Document(Web.Contents(\"%2/%1\"));").arg(i).arg(server.url());
    }
    const QString dataflow = workspace.dataflow(members);
    configure(workspace, "'connectionLimits': {'" + server.url("/") + "': 2}");
    const RunRecord record = refresh(dataflow, {}, {});
    QCOMPARE(errorsOf(record), "");
    QVERIFY(server.busiest() <= 2);
    QVERIFY(std::ranges::any_of(record.evaluations, [](const EvaluationRecord& each) {
        return std::ranges::count(each.waits, WaitCause::Source, &Wait::cause) > 0;
    }));
}

const bool registered = registerSuite<WebTest>();

} // namespace
} // namespace millrace::test

#include "web_test.moc"
