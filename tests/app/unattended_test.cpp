#include "tests/support/program.h"
#include "tests/support/servers/mail_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class UnattendedTest : public QObject {
    Q_OBJECT

private slots:
    void aFailureAndARecoveryAreToldWithoutDataOrSecrets();
    void teamsIsSentACard();
    void whatCannotBeSentIsSaidWithoutTheAddress();
    void environmentsAreSavedListedAndRemoved();
};

namespace {

const QString hookPath = "/services/T0/hook-4d5e6f7a8b";

void setRecipients(const TestWorkspace& workspace, const QString& members) {
    workspace.write(".millrace/notifications.json",
                    QString("{'formatVersion': 1, " + members + '}').replace('\'', '"').toUtf8());
}

QString webhook(const QString& url, const QString& format = "slack") {
    return "'webhook': {'url': '" + url + "', 'format': '" + format + "'}";
}

QString mailThrough(const QString& server) {
    return "'mail': {'server': '" + server +
           "', 'from': 'millrace@example.com', 'to': ['a@example.com', 'b@example.com']}";
}

/// Every query fails while in.csv has its bad rows, with a message that quotes a cell or the token.
void writeDataflow(const TestWorkspace& workspace, bool isBad) {
    workspace.write("in.csv", isBad ? "n\ncell-one\ncell-one\n" : "n\n1\n2\n");
    workspace.write("in/" + QString(isBad ? "cell-two.csv" : "good.csv"), isBad ? "n\nx\n" : "n\n1\n");
    QFile::remove(workspace.path(isBad ? "in/good.csv" : "in/cell-two.csv"));
    workspace.write("Test.Dataflow/millrace.json",
                    R"({"queries": {"<!channel> & é": {"checks": [{"kind": "unique", "columns": ["n"]}]},
        "Parts": {"partitions": {"by": "file"}}}})");
    workspace.dataflow(R"(shared Token = "none" meta [IsParameterQuery = true, Type = type text];
        [Load] shared #"<!channel> & é" = Table.PromoteHeaders(Csv.Document(File.Contents("in.csv")));
        [Load] shared Typed = let Source = #"<!channel> & é", Numbers = Table.TransformColumnTypes(Source, {"n", type number}) in Numbers;
        [Load] shared Raised = if #"<!channel> & é"{0}[n] = "1" then Typed else error Error.Record(#"<!channel> & é"{0}[n], Token);
        [Load] shared Parts = Table.TransformColumnTypes(Table.ExpandTableColumn(Table.AddColumn(Folder.Files("in"), "Data",
            each Table.PromoteHeaders(Csv.Document([Content])))[[Data]], "Data", {"n"}), {"n", type number});)");
}

QByteArray unfolded(QByteArray mail) {
    return QByteArray::fromPercentEncoding(mail.replace("=\r\n", ""), '=');
}

const bool registered = registerSuite<UnattendedTest>();

} // namespace

void UnattendedTest::aFailureAndARecoveryAreToldWithoutDataOrSecrets() {
    const TestWorkspace workspace;
    const WebServer hook([](const Asked&) { return Answer{"ok"}; });
    const MailServer mail;
    const GivenCredential credential("smtp://" + mail.address(), "'user': 'bot', 'password': 'pass-1a2b3c4d'");
    setRecipients(workspace, webhook(hook.url(hookPath)) + ", " + mailThrough(mail.address()));
    const auto refresh = [&](bool isBad, const QStringList& more = {}) {
        writeDataflow(workspace, isBad);
        return runMillrace(QStringList{"refresh", workspace.path(), "--set", "Token=tok-0f1e2d3c4b"} + more);
    };
    QCOMPARE(refresh(false).status, 0);
    QCOMPARE(refresh(true, {"--trigger", "window"}).status, 1);
    QCOMPARE(refresh(true, {"--scratch"}).status, 1);
    QCOMPARE(hook.asked().size() + mail.mails().size(), 0U);

    const Finished failed = refresh(true, {"--trigger", "schedule"});
    QVERIFY(failed.errors.contains("cell-one") && failed.errors.contains("cell-two"));
    QCOMPARE(refresh(false, {"--query", "Test/Typed"}).status, 0);
    QCOMPARE(hook.asked().size(), 1U);
    refresh(false);
    refresh(false);
    QCOMPARE(hook.asked().size(), 2U);
    QCOMPARE(mail.mails().size(), 2U);

    const auto textOf = [&](size_t call) {
        return QJsonDocument::fromJson(hook.asked()[call].body)["text"].toString();
    };
    QCOMPARE(hook.asked()[0].target, hookPath);
    QVERIFY2(textOf(0).contains("the refresh failed\nRun 4 started") &&
                 textOf(0).contains(R"(The step "Numbers" of "Typed" failed.)") &&
                 textOf(0).contains("Test/&lt;!channel&gt; &amp; é: failed") &&
                 textOf(0).contains(R"("n is unique" failed: 2 of 2 rows fail.)"),
             qPrintable(textOf(0)));
    QVERIFY(textOf(1).contains("the refresh works again"));
    const MailServer::Mail first = mail.mails()[0];
    QCOMPARE(first.signIn, QByteArray("\0bot\0pass-1a2b3c4d", 18));
    QCOMPARE(first.recipients.join(), "<a@example.com><b@example.com>");
    QVERIFY2(first.content.contains("multipart/alternative; boundary=") &&
                 first.content.contains(": the refresh failed\r\n"),
             first.content);
    QVERIFY(unfolded(first.content).contains(">Test/&lt;!channel&gt; &amp; é</td>"));
    const QByteArray sent =
        hook.asked()[0].body + hook.asked()[1].body + unfolded(first.content) + unfolded(mail.mails()[1].content);
    for (const char* secret : {"cell-", "0f1e2d3c", "1a2b3c4d", "4d5e6f7a"}) {
        QVERIFY2(!sent.contains(secret), secret);
    }
}

void UnattendedTest::teamsIsSentACard() {
    const TestWorkspace workspace;
    const WebServer hook([](const Asked&) { return Answer{.status = 202}; });
    setRecipients(workspace, webhook(hook.url(hookPath), "teams"));
    QCOMPARE(runMillrace({"notify", workspace.path()}).status, 0);
    const QJsonValue card = QJsonDocument::fromJson(hook.asked().at(0).body)["attachments"][0]["content"];
    QCOMPARE(card["type"], "AdaptiveCard");
    QVERIFY(card["body"][0]["inlines"][0]["text"].toString().endsWith(": a test"));
}

void UnattendedTest::whatCannotBeSentIsSaidWithoutTheAddress() {
    const TestWorkspace workspace;
    const WebServer refusing([](const Asked&) { return Answer{.status = 403}; });
    const MailServer mail;
    const QString closed = "127.0.0.1:" + QString::number(freePort());
    writeDataflow(workspace, true);
    for (const auto& [members, message] : std::initializer_list<std::pair<QString, const char*>>{
             {webhook(refusing.url(hookPath)) + ", " + mailThrough(mail.address()),
              "was not called. The server answered 403."},
             {webhook("http://" + closed + hookPath), "was not called. Failed to connect"},
             {webhook("http://example.invalid" + hookPath), "must start with https://"},
             {mailThrough(closed), "The mail could not be sent"},
             {mailThrough(closed).replace("a@example.com", "a@example.com\\r\\nBcc: c@example.com"),
              "is no mail address"}}) {
        setRecipients(workspace, members);
        const Finished run = runMillrace({"refresh", workspace.path("Test.Dataflow")});
        QVERIFY2(run.errors.contains(message) && !run.errors.contains("4d5e6f7a"), qPrintable(run.errors));
    }
    QCOMPARE(mail.mails().size(), 1U);
}

void UnattendedTest::environmentsAreSavedListedAndRemoved() {
    const TestWorkspace workspace;
    const auto env = [&](const QStringList& arguments) {
        const Finished done = runMillrace(QStringList{"env", workspace.path()} + arguments);
        return (done.output + done.errors).simplified();
    };
    QCOMPARE(env({"prod", "--set", "A=1=2", "--set", "B=x"}), "");
    QCOMPARE(env({"dev", "--set", "A=0"}), "");
    QCOMPARE(env({}), "dev A prod A, B");
    QCOMPARE(env({"prod", "--unset", "B"}), "");
    QCOMPARE(env({"prod"}), "A 1=2");
    QCOMPARE(env({"dev", "--remove"}), "");
    QCOMPARE(env({}), "prod A");
    const QString dataflow = workspace.dataflow("shared a = 1 meta [IsParameterQuery = true];");
    QVERIFY(runMillrace({"refresh", dataflow, "--env", "prod"}).errors.contains("no dataflow has a parameter of that"));
    QVERIFY(env({"a b; c", "--set", "A=1"}).contains("one word"));
    workspace.dataflow(
        R"(shared A = "" meta [IsParameterQuery = true, Type = type text]; [Load] shared T = #table({"a"}, {{A}});)");
    QCOMPARE(runMillrace({"refresh", workspace.path(), "--env", "prod", "--json"}).json()["environment"], "prod");
    QVERIFY(runMillrace({"sql", workspace.path("Lake.Lakehouse"), "-e", "FROM T"}).output.contains("1=2"));
}

} // namespace millrace::test

#include "unattended_test.moc"
