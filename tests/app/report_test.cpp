#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QTest>
#include <QXmlStreamReader>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class ReportTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase();
    void thePageStandsAloneAndEscapesUsersText();
    void picturesAreWhatTheirNamesSay();
    void csvNeverHoldsAFormula();
    void jsonAndTheTraceHoldTheRun();
    void mistakesAreNamedAndWriteNothing();
    void aRunThatNeverStartedHasAReportToo();
};

namespace {

const QString hostile = "=1+<b>&\"x\"\x01";

const TestWorkspace& workspace() {
    static const TestWorkspace shared;
    return shared;
}

QByteArray report(const QString& name, const QStringList& options = {}) {
    QFile file(workspace().path(name));
    const Finished done =
        runMillrace(QStringList{"report", workspace().path(), "last", "--out", file.fileName()} + options);
    if (done.status != 0 || !done.errors.isEmpty() || !file.open(QIODevice::ReadOnly)) {
        throw std::runtime_error(done.errors.toStdString());
    }
    return file.readAll();
}

const bool registered = registerSuite<ReportTest>();

} // namespace

void ReportTest::initTestCase() {
    const QString folder = workspace().dataflow(R"m(
        shared #"=1+<b>&""x""#(0001)" = #table({"a"}, {{1}});
        [Load] shared Good = Function.InvokeAfter(() => #"=1+<b>&""x""#(0001)", #duration(0, 0, 0, 0.05));
        [Load] shared Bad = error "@<script>alert(1)</script>";)m",
                                                {hostile});
    QCOMPARE(runMillrace({"refresh", folder, "--concurrency", "1"}).status, 1);
    QCOMPARE(runMillrace({"refresh", folder}).status, 1);
}

void ReportTest::thePageStandsAloneAndEscapesUsersText() {
    const QString html = QString::fromUtf8(report("a.html"));
    for (const char* part :
         {"Test: run 2 failed", "<svg", "Peak parallelism", "CPU cores", "Errors", "Sources and destinations",
          "<details>", "class=\"delay\"", "Concurrency limit", "=1+&lt;b&gt;&amp;&quot;x&quot;", "@&lt;script&gt;"}) {
        QVERIFY2(html.contains(part), part);
    }
    for (const char* part : {"<script>alert", "1+<b>", "src=", "<link", "url(", "<image"}) {
        QVERIFY2(!html.contains(part), part);
    }
    const QString compared = QString::fromUtf8(report("b.HTML", {"--compare", "1"}));
    QVERIFY(compared.contains("<td>Concurrency limit</td><td>1</td><td>None</td>"));
    QVERIFY(compared.contains("Change per query"));
}

void ReportTest::picturesAreWhatTheirNamesSay() {
    QXmlStreamReader svg(report("a.svg", {"--by", "slot"}));
    QStringList texts;
    while (!svg.atEnd()) {
        texts << (svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : QString());
    }
    QCOMPARE(svg.errorString(), "");
    QVERIFY(texts.contains("Slot 1"));
    QVERIFY(report("b.svg").contains("=1+&lt;b&gt;&amp;&quot;x&quot; <"));
    QVERIFY(report("a.png").startsWith("\x89PNG"));
    const QByteArray pdf = report("a.pdf", {"--compare", "1"});
    QVERIFY(pdf.startsWith("%PDF") && pdf.contains("/Type /Font") && !pdf.contains("/Subtype /Image"));
}

void ReportTest::csvNeverHoldsAFormula() {
    const QByteArrayList lines = report("a.csv").split('\n');
    QCOMPARE(lines.size(), 5);
    QVERIFY2(lines[1].startsWith("2,Test,\"'=1+<b>&\"\"x\"\"\x01\",,succeeded,"), lines[1]);
    QCOMPARE(lines[0].count(','), QByteArray(lines[2]).replace("Replace, dynamic", "").count(','));
}

void ReportTest::jsonAndTheTraceHoldTheRun() {
    const QJsonDocument json = QJsonDocument::fromJson(report("a.json", {"--compare", "1"}));
    QCOMPARE(json["id"], 2);
    QCOMPARE(json["criticalPath"], (QJsonArray{hostile, "Good"}));
    QCOMPARE(json["changes"]["settings"][0]["before"], "1");

    QStringList complete;
    for (const QJsonValue event : QJsonDocument::fromJson(report("a.trace.json"))["traceEvents"].toArray()) {
        if (event["ph"] == "X" && event["dur"].toDouble(-1) >= 0 && event["ts"].isDouble() && event["pid"] == 2) {
            complete << event["name"].toString();
        }
    }
    for (const QString& name : QStringList{hostile, "Good", "Bad", "write", "wait: dependency"}) {
        QVERIFY2(complete.contains(name), qPrintable(name));
    }
}

void ReportTest::mistakesAreNamedAndWriteNothing() {
    const auto errorOf = [](const QString& place, const QString& run, const QString& file) {
        const Finished done = runMillrace({"report", place, run, "--out", workspace().path(file)});
        return QString("%1 %2").arg(QFile::exists(workspace().path(file)) ? -1 : done.status).arg(done.errors);
    };
    const QString path = workspace().path();
    QVERIFY(errorOf(path, "9", "x.html").contains(QRegularExpression("^1 .*no run 9")));
    QVERIFY(errorOf(path, "last", "x.doc").contains(QRegularExpression("^1 .*must end in")));
    QVERIFY(errorOf(path, "last", "absent/x.pdf").contains(QRegularExpression("^1 .*could not be written")));
    QVERIFY(errorOf(path + "/Lake.Lakehouse", "last", "x.html").contains(QRegularExpression("^1 .*no runs yet")));
    QVERIFY(errorOf(path, "newest", "x.html").startsWith("2 "));
}

void ReportTest::aRunThatNeverStartedHasAReportToo() {
    const TestWorkspace broken;
    QCOMPARE(runMillrace({"refresh", broken.dataflow("shared T = (;")}).status, 1);
    for (const char* file : {"a.html", "a.pdf", "a.png", "a.svg", "a.csv", "a.json", "a.trace.json"}) {
        QCOMPARE(runMillrace({"report", broken.path(), "last", "--out", broken.path(file)}).status, 0);
    }
}

} // namespace millrace::test

#include "report_test.moc"
