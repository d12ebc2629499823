#include "model/runs/comparison.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/history/connection.h"
#include "runtime/load/history/history.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/program.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QDirIterator>
#include <QJsonObject>
#include <QStandardPaths>
#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class SecretsTest : public QObject {
    Q_OBJECT

private slots:
    void aTokenReachesNoFileAndNoOutput_data();
    void aTokenReachesNoFileAndNoOutput();
    void aTokenReachesNoReport();
    void aTokenInAnAddressReachesNoTable();
    void errorsStillNameTheirCause();
    void aComparisonTellsWhatChanged();
    void aRetryHasTheValuesOrAsksForThem();
    void kqlKeepsNoObfuscatedString();
    void aReleasedHistoryLosesItsSecretsAndNothingElse();
};

namespace {

const QString token = "Zq7-hush.Xk29+Lm/Pw4sT0kEn";
const QString parameter = R"( meta [IsParameterQuery = true, Type = "Text"];)";

bool leaks(const QByteArray& bytes) {
    return bytes.contains("hush") || bytes.contains("Pw4sT0kEn");
}

/// The files that Millrace wrote and that hold some of the token.
QStringList leakingFiles(const TestWorkspace& workspace) {
    QStringList files;
    for (const QString& folder : {workspace.path(), qEnvironmentVariable("XDG_CONFIG_HOME")}) {
        for (QDirIterator all(folder, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); all.hasNext();) {
            if (const QString file = all.next(); !file.endsWith(".pq") && !file.endsWith("token.txt")) {
                files << (leaks(contentsOf(file)) ? QStringList(file) : QStringList());
            }
        }
    }
    return files;
}

QStringList filesOpenToOthers(const TestWorkspace& workspace) {
    QStringList files{".millrace", ".millrace/history.sqlite", ".millrace/logs/run-1.log"};
    files.removeIf([&](const QString& file) {
        return QFile::exists(workspace.path(file)) && (QFile::permissions(workspace.path(file)) & 0x77) == 0;
    });
    return files;
}

QStringList leakingReports(const TestWorkspace& workspace, const QStringList& runs) {
    QStringList endings{"html", "json", "csv", "trace.json", "svg"};
    const QTemporaryDir folder;
    endings.removeIf([&](const QString& ending) {
        const QString file = folder.filePath("run." + ending);
        return runMillrace(QStringList{"report", workspace.path(), "--out", file} + runs).status == 0 &&
               !leaks(contentsOf(file));
    });
    return endings;
}

/// Answers /ok, and else fails with all that it was sent.
Answer echo(const Asked& asked) {
    return asked.target.startsWith("/ok") ? Answer{"1"}
                                          : Answer{(asked.target + asked.headers.values().join(' ')).toUtf8(), 404};
}

const bool registered = registerSuite<SecretsTest>();

} // namespace

void SecretsTest::aTokenReachesNoFileAndNoOutput_data() {
    QTest::addColumn<QString>("members");
    QTest::addColumn<QString>("set");
    const auto row = [](const char* name, const QString& t, const QString& others = {}, const QString& set = {}) {
        QTest::newRow(name) << others + "[Load] shared T = " + t + ';' << set;
    };
    const QString ok = R"(Csv.Document(Web.Contents("URL/ok", [Headers = [Authorization = "Bearer " & %1]])))";
    const QString raised =
        R"(error Text.FromBinary(Web.Contents("URL", [ManualStatusHandling = {404}, Headers = [K = %1]])))";
    row("header", ok.arg("\"TOKEN\""));
    row("query", R"(Csv.Document(Web.Contents("URL/ok?key=TOKEN")))");
    row("path", R"(Csv.Document(Web.Contents("URL/botTOKEN/get")))");
    row("encoded path", R"(Csv.Document(Web.Contents("URL/it's " & Uri.EscapeDataString("TOKEN"))))");
    row("password in an address", R"(Csv.Document(Web.Contents("http://me:hush@127.0.0.1:1")))");
    row("pieces", R"(Csv.Document(Web.Contents("URL/" & "hu" & "sh" & "/x", [Headers = [K = "hush"]])))");
    row("comment", "/* TOKEN */ #table({\"a\"}, {{1}}) // TOKEN\n");
    row("unused query", "#table({\"a\"}, {{1}})", "shared Old = \"TOKEN\";");
    row("default", ok.arg("P"), "shared P = \"TOKEN\"" + parameter);
    row("other query", ok.arg("Keys{0}[k]"), R"(shared Keys = #table({"k"}, {{"TOKEN"}});)");
    row("set", ok.arg("P"), "shared P = \"none\"" + parameter, "P=TOKEN");
    row("set, short", "Number.From(P)", "shared P = \"none\"" + parameter, "P=hush");
    row("set, misspelt", ok.arg("P"), "shared P = \"none\"" + parameter, "Q=TOKEN");
    row("set, wrong type", "P", "shared P = 1 meta [IsParameterQuery = true, Type = \"Number\"];", "P=TOKEN");
    row("type error", R"(Web.Contents("URL", [Headers = "Bearer TOKEN"]))");
    row("error cut short", R"(Web.Contents("URL", [Headers = Text.Repeat("-", 88) & "TOKEN"]))");
    row("function", R"(Get("TOKEN"))", R"(shared Get = (key) => Web.Contents("URL", [Headers = key]);)");
    row("list", R"(List.Transform({"TOKEN"}, each Web.Contents("URL", [Query = _])){0})");
    row("syntax error", R"(Web.Contents("URL", [Headers = [K "TOKEN"]]))");
    row("echo", raised.arg("\"TOKEN\""));
    row("echo of a file", raised.arg(R"(Text.FromBinary(File.Contents("token.txt")))"));
    row("echo of a credential", raised.arg("\"\"").replace("K =", "Signs ="));
    row("address as a file", R"(File.Contents("URL/a?key=TOKEN"))");
    row("address as a server", R"(PostgreSQL.Database("me:TOKEN@127.0.0.1:1", "sales"))");
    row("connection string", R"(Odbc.Query("dsn=None;token=TOKEN", "SELECT 1"))");
    row("SQL", R"(Table.SelectRows(Csv.Document(File.Contents("big.csv")), each [Column1] <> "TOKEN"))");
}

void SecretsTest::aTokenReachesNoFileAndNoOutput() {
    QFETCH(QString, members);
    QFETCH(QString, set);
    const WebServer server(echo);
    const GivenCredential given(members.contains("Signs") ? server.url() : "http://127.0.0.1:1",
                                "'token': '" + token + '\'');
    const TestWorkspace workspace;
    workspace.write("token.txt", token.toUtf8());
    workspace.write("big.csv", QByteArray("some text\n").repeated(members.contains("big.csv") ? 200'000 : 1));
    const QString dataflow = workspace.dataflow(members.replace("URL", server.url()).replace("TOKEN", token));
    const QStringList command = QStringList{"refresh", dataflow, "--json"} +
                                (set.isEmpty() ? QStringList() : QStringList{"--set", set.replace("TOKEN", token)});
    for (const QStringList& arguments :
         {command, command + QStringList("--no-history"), QStringList{"runs", workspace.path(), "--json"}}) {
        const Finished done = runMillrace(arguments);
        QVERIFY2(done.output.contains("formatVersion") && !leaks((done.output + done.errors).toUtf8()),
                 qPrintable(done.output + done.errors));
    }
    QCOMPARE(leakingFiles(workspace), QStringList());
    QCOMPARE(filesOpenToOthers(workspace), QStringList());
}

void SecretsTest::aTokenReachesNoReport() {
#ifdef MILLRACE_NO_WINDOW
    QSKIP("This build has no window to draw with.");
#endif
    const WebServer server(echo);
    const TestWorkspace workspace;
    for (const QString& value : {token, token + '2'}) {
        const QString dataflow = workspace.dataflow("shared P = \"\"" + parameter + "shared T = Web.Contents(\"" +
                                                        server.url('/' + value) + "\", [Headers = [K = P]]);",
                                                    {"T"});
        QVERIFY(errorsOf(refresh(dataflow, {.parameters = {{"P", value}}}, {})).contains("answered 404"));
    }
    QCOMPARE(leakingReports(workspace, {"2", "--compare", "1"}), QStringList());
}

void SecretsTest::aTokenInAnAddressReachesNoTable() {
    const WebServer server(echo);
    const TestWorkspace workspace;
    workspace.write("in/a.csv", "1");
    workspace.write("in/b.csv", "2");
    const QString dataflow = workspace.dataflow(
        R"([Load] shared T = Table.AddColumn(Table.Combine(List.Transform(Folder.Files("in")[Content], Csv.Document)),
            "Rate", each Text.FromBinary(Web.Contents(")" +
        server.url("/ok/" + token) + R"(" & [Column1])), type text);)");
    configure(workspace, "'queries': {'T': {'partitions': {'by': 'file'}}}");
    QCOMPARE(errorsOf(refresh(dataflow, {}, {})), "");
    QCOMPARE(leakingFiles(workspace), QStringList());
}

void SecretsTest::errorsStillNameTheirCause() {
    const WebServer server(echo);
    const TestWorkspace workspace;
    const QString dataflow = workspace.dataflow(QString(R"(
        shared Path = "data/orders.csv" META
        shared Key = "some long key" META
        [Load] shared customers = Csv.Document(Web.Contents("URL/customers", [Headers = [K = Key]]));
        [Load] shared File = Csv.Document(File.Contents(Path));
        [Load] shared Column = let
            Source = Csv.Document(Web.Contents("URL/ok")),
            Chosen = Table.SelectColumns(Source, {"Customer number"})
            in Table.AddColumn(Chosen, "More", each Web.Contents("URL/ok/" & [Id]));
        [Load] shared Typed = Number.From(Key);)")
                                                    .replace("URL", server.url())
                                                    .replace("META", parameter));
    const QString errors = errorsOf(refresh(dataflow, {.parameters = {{"Path", "data/january.csv"}}}, {}));
    const QStringList causes{"query \"customers\"", '\'' + server.url("/…': the server answered 404"),
                             "data/january.csv", "Customer number", "\"‹Key›\""};
    for (const QString& cause : causes) {
        QVERIFY2(errors.contains(cause), qPrintable(cause + " is not in " + errors));
    }
}

void SecretsTest::aComparisonTellsWhatChanged() {
    const TestWorkspace workspace;
    const auto run = [&](const QString& region, const QString& key, const QString& given) {
        const QString dataflow = workspace.dataflow("shared P = \"\"" + parameter +
                                                    "shared Same = \"a long text that stays\"; shared Key = \"" + key +
                                                    "\"; shared Short = \"" + region + "\";");
        const RunRecord record = refresh(dataflow, {.parameters = {{"P", given}}}, {});
        return RunAnalysis(History(workspace.path()).existingRun(record.id));
    };
    const RunAnalysis first = run("North", token, token);
    QVERIFY(compare(first, run("North", token, token)).edits.empty());
    const std::vector<Comparison::Edit> edits = compare(first, run("South", token + '2', token + '3')).edits;
    QCOMPARE(edits.size(), 3U);
    QCOMPARE(edits[0].query + edits[1].query, "KeyP");
    QCOMPARE(edits[2].lines, QStringList({"- \"North\"", "+ \"South\""}));
}

void SecretsTest::aRetryHasTheValuesOrAsksForThem() {
    std::atomic<bool> down = true;
    const WebServer server([&](const Asked& asked) { return Answer{asked.target.toUtf8(), down ? 404 : 200}; });
    const TestWorkspace workspace;
    const QString dataflow = workspace.dataflow(
        "shared Key = \"default\"" + parameter + "shared N = 1 meta [IsParameterQuery = true];" +
        "[Load] shared T = Csv.Document(Web.Contents(\"" + server.url("/") + "\" & Key & Text.From(N)));");
    QCOMPARE(runMillrace({"refresh", dataflow, "--set", "Key=hush-hush", "--set", "N=7"}).status, 1);
    QCOMPARE(runMillrace({"refresh", dataflow, "--retry", "1"}).status, 1);
    QCOMPARE(server.asked().at(1).target, "/hush-hush7");

    QVERIFY(QFile::remove(qEnvironmentVariable("XDG_CONFIG_HOME") + "/millrace/history.key"));
    down = false;
    const Finished refused = runMillrace({"refresh", dataflow, "--retry", "2"});
    QCOMPARE(refused.status, 1);
    QVERIFY2(refused.errors.trimmed().endsWith("--retry 2 --set Key=VALUE"), qPrintable(refused.errors));
    QCOMPARE(server.asked().size(), 2U);
    QCOMPARE(runMillrace({"refresh", dataflow, "--retry", "2", "--set", "Key=new"}).status, 0);
    QCOMPARE(server.asked().at(2).target, "/new7");
}

void SecretsTest::kqlKeepsNoObfuscatedString() {
    const TestWorkspace workspace;
    const QString database = createItem(workspace.path(), ItemKind::KqlDatabase, "E");
    for (const QString query : {"print h'TOKEN', 'plain text'", "print 1 H@\"TOKEN\"", "print h'TOKEN",
                                "externaldata(a: string) ['https://a.example/b.csv?sig=TOKEN']"}) {
        runMillrace({"kql", database, "-e", QString(query).replace("TOKEN", token)});
    }
    const std::vector<QueryRecord> queries = History(workspace.path()).queries("E");
    QCOMPARE(queries.size(), 4U);
    QCOMPARE(queries[0].text, "print h\"…\", 'plain text'");
    QCOMPARE(leakingFiles(workspace), QStringList());
}

void SecretsTest::aReleasedHistoryLosesItsSecretsAndNothingElse() {
#ifdef MILLRACE_NO_WINDOW
    QSKIP("This build has no window to draw with.");
#endif
    const TestWorkspace workspace;
    workspace.write(".millrace/history.sqlite",
                    contentsOf(sourcePath("tests/releases/0.1.0/.millrace/history.sqlite")));
    const QString error = "Could not get 'https://example.com/" + token + "': the server answered 404.";
    workspace.write(".millrace/logs/run-1.log", error.toUtf8());
    {
        history::Connection old(workspace.path(".millrace/history.sqlite"));
        old.execute("UPDATE setups SET setup = json_set(setup, '$.queries.Key.m', ?, '$.queries.Typed.m', ?)",
                    {'"' + token + '"' + parameter.chopped(1), "Web.Contents(\"https://example.com/" + token + "\")"});
        old.execute("UPDATE runs SET status = 'failed', request = json_set(request, '$.parameters', json(?))",
                    {R"([{"name": "Key", "value": ")" + token + R"("}, {"name": "Rate", "value": "2"}])"});
        old.execute("UPDATE evaluations SET status = 'failed', error = ?, details = json_set(details, '$.sql[#]', ?)",
                    {error, "SELECT '" + token + '\''});
        old.execute("UPDATE queries SET query_text = ?", {"print h'" + token + '\''});
    }
    QCOMPARE(leakingFiles(workspace).size(), 2);

    QCOMPARE(leakingReports(workspace, {"1"}), QStringList());
    QCOMPARE(leakingFiles(workspace), QStringList());
    QCOMPARE(filesOpenToOthers(workspace), QStringList());
    History history(workspace.path());
    const RunPtr run = history.existingRun(1);
    QCOMPARE(inQueryOrder(*run).size(), 3U);
    QCOMPARE(run->evaluations[0].error, "Could not get 'https://example.com/…': the server answered 404.");
    QCOMPARE(run->setup.queries["Orders"].m, "Typed");
    QCOMPARE(run->request.parameters.at(1).second, "2");
    QCOMPARE(history.parametersForRetry(*run, {}).at(0).second, token);
    QCOMPARE(history.queries("Events").size(), 1U);
}

} // namespace millrace::test

#include "secrets_test.moc"
