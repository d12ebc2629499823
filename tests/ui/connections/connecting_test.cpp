#include "tests/support/servers/azurite.h"
#include "tests/support/servers/mariadb_server.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/sharepoint_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"
#include "tests/support/test_workbook.h"
#include "tests/support/test_workspace.h"
#include "tests/ui/support/get_data_gestures.h"
#include "tests/ui/support/list_gestures.h"

#include <QComboBox>
#include <QLineEdit>

namespace millrace::test {
namespace {

constexpr int timeoutMs = 30'000;

class ConnectingTest : public QObject {
    Q_OBJECT

    std::optional<TestWorkspace> workspace_;
    std::optional<TestWindow> window_;

    void open(const QByteArray& members = {}) { window_.emplace(workspace_->addDataflow("Test", members)); }

    QByteArray saved() const {
        window_->click("Save");
        return contentsOf(workspace_->path("Test.Dataflow/mashup.pq"));
    }

    void signIn(const QString& method, const QString& secret) const {
        window_->pick("Sign in", method);
        window_->fill("Secret", secret);
        window_->click("Save in the system keychain");
    }

private slots:
    void init() { workspace_.emplace(); }
    void cleanup() { window_.reset(); }

    void aForeignDataflowAsksBeforeItConnects() {
        const WebServer server([](const Asked& asked) {
            return Answer{"welcome", asked.headers["authorization"] == "Bearer hush" ? 200 : 401};
        });
        open("shared T = try Csv.Document(Web.Contents(\"" + server.url().toUtf8() + "\")) otherwise 0;");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("wants to connect to " + server.url()), timeoutMs);
        QVERIFY(server.asked().empty());
        window_->click("Allow");
        window_->click("Sign in…");
        signIn("Bearer token", "hush");
        window_->fill("Connection limit", "3");
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 0), "welcome", timeoutMs);

        window_->click("Refresh");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("Run 1 succeeded"), timeoutMs);
        QVERIFY(contentsOf(workspace_->path("Test.Dataflow/millrace.json")).contains(server.url().toUtf8() + "\": 3"));
    }

    void getsEveryPageOfAnApiAndReopensItsSettings() {
        const WebServer server([](const Asked& asked) {
            const bool isLast = asked.target.contains("after") || asked.headers["x-team"] != "blue";
            return Answer{isLast ? "{\"rows\": [{\"n\": 2}]}"
                                 : "{\"next\": \"/orders?after=1\", \"rows\": [{\"n\": 1}]}",
                          200,
                          {{"Content-Type", "application/json"}}};
        });
        open();
        window_->clickMenu("Get data", {"Web"});
        window_->fill("Address", server.url());
        window_->fill("Address part 1", "/orders");
        window_->fill("Header name 1", "X-Team");
        window_->fill("Header 1", "blue");
        window_->click("Connect");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("The answer has more pages"), timeoutMs);
        window_->click("OK");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 1), "2", timeoutMs);
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 1), "2", timeoutMs);
        clickBadge(*window_, 0, "settings");
        QTRY_VERIFY(window_->visible<QLineEdit>("Header 1") != nullptr);
        QCOMPARE(window_->visible<QLineEdit>("Header 1")->text(), "blue");
        QCOMPARE(window_->visible<QComboBox>("Paging")->currentText(), "Next link");
    }

    void getsAFileFromTheWeb() {
        const WebServer server(
            [](const Asked&) { return Answer{R"([{"n": 7}])", 200, {{"Content-Type", "application/json"}}}; });
        open();
        window_->clickMenu("Get data", {"Web"});
        window_->fill("Address", server.url("/api/orders"));
        window_->click("Connect");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 0), "7", timeoutMs);
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 0), "7", timeoutMs);
        QVERIFY(saved().contains("shared orders = let\n  Source = Json.Document(Web.Contents(\"" +
                                 server.url("/api/orders").toUtf8()));
    }

    void combinesAFolderOfAzureStorage() {
        const Azurite azure;
        azure.addContainer("sales");
        azure.upload("sales/in/a.csv", "n;t\n1;x\n");
        azure.upload("sales/in/b.csv", "n;t\n2;y\n");
        open();
        window_->clickMenu("Get data", {"Azure storage"});
        window_->fill("Account or address", azure.url());
        signIn("Account key", Azurite::key);
        window_->click("Connect");
        window_->clickRow("Navigator", "sales");
        window_->click("OK");
        window_->clickRow("Navigator", "sales/in");
        window_->click("OK");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 1, 2), "y", timeoutMs);
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 1, 0), "in/b.csv", timeoutMs);
        QVERIFY(!saved().contains(Azurite::key.toUtf8()));
    }

    void goesFromPostgresToSqlite() {
        const PostgresServer server;
        server.run("CREATE TABLE a AS SELECT 1 n; CREATE TABLE orders AS SELECT 'pears' fruit");
        open();
        window_->clickMenu("Get data", {"PostgreSQL database"});
        window_->fill("Server", server.address());
        window_->fill("Database", "postgres");
        window_->click("Connect");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("Could not sign in"), timeoutMs);
        signIn("Name and password", PostgresServer::password);
        window_->fill("User name", PostgresServer::user);
        window_->click("Connect");
        window_->clickRow("Navigator", "public.orders");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 0), "pears", timeoutMs);
        confirm(*window_);

        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("Starts at 5 million rows."), timeoutMs);
        window_->click("Add destination");
        window_->pick("Store", "SQLite database");
        window_->fill("SQLite file", "out.db");
        window_->click("OK");
        QVERIFY(window_->labels().contains("Type a name for the table."));
        window_->fill("Table", "fruit");
        confirm(*window_);
        window_->click("Refresh");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("Run 1 succeeded"), timeoutMs);

        window_->clickMenu("Get data", {"SQLite database"});
        choosePath(*window_, workspace_->path("out.db"));
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 0), "pears", timeoutMs);
        confirm(*window_);
        QVERIFY(saved().contains(R"(Sqlite.Database("out.db"))"));
    }

    void encryptionIsChosenForEachSource() {
        const PostgresServer server;
        server.run("CREATE TABLE orders AS SELECT 'pears' fruit");
        const GivenCredential given(server.source(), PostgresServer::credential());
        open();
        window_->clickMenu("Get data", {"PostgreSQL database"});
        window_->fill("Server", server.address());
        window_->fill("Database", "postgres");
        window_->pick("Encryption", "Required");
        window_->click("Connect");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("offers no encryption"), timeoutMs);
        window_->pick("Encryption", "Optional");
        window_->click("Connect");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 0), "pears", timeoutMs);
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 0), "pears", timeoutMs);

        window_->clickMenu("Get data", {"Data sources"});
        window_->pick("Encryption", "Required");
        confirm(*window_);
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("offers no encryption"), timeoutMs);
    }

    void aNativeQueryIsAskedAbout() {
        workspace_->write("a.db", "");
        open(R"(shared T = Sqlite.Database("a.db", [Query = "SELECT 'ran'"]);)");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("wants to run its own SQL"), timeoutMs);
        window_->click("Allow");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 0), "ran", timeoutMs);
    }

    void aGearReopensADatabase() {
        const MariaDbServer server;
        server.run("CREATE TABLE a SELECT 'apples' fruit; CREATE TABLE b SELECT 'pears' fruit");
        open();
        window_->clickMenu("Get data", {"MySQL or MariaDB database"});
        window_->fill("Server", server.address());
        window_->fill("Database", "shop");
        window_->click("Connect");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 0), "apples", timeoutMs);
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 0), "apples", timeoutMs);

        clickBadge(*window_, 1, "settings");
        window_->click("Connect");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 0), "apples", timeoutMs);
        window_->clickRow("Navigator", window_->cell("Navigator", 1));
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 0), "pears", timeoutMs);

        window_->click("Add destination");
        window_->pick("Store", "MySQL or MariaDB database");
        window_->fill("Server", server.address());
        window_->fill("Database", "shop");
        window_->fill("Table", "c");
        confirm(*window_);
        window_->click("Refresh");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("Run 1 succeeded"), timeoutMs);
        QCOMPARE(server.run("SELECT * FROM c"), "pears");
    }

    void signsInToSharePointWithACode() {
        const SharePointServer site({{"in/a.csv", "n\n1"}, {"in/b.csv", "n\n2"}, {"other.csv", "n\n9"}});
        const WebServer provider([](const Asked& asked) {
            return Answer{
                asked.target == "/device"
                    ? R"({"device_code": "d", "user_code": "ABC", "verification_uri": "http://127.0.0.1/code", "interval": 1})"
                    : R"({"access_token": "token", "refresh_token": "r"})"};
        });
        open();
        window_->clickMenu("Get data", {"SharePoint files"});
        window_->fill("Address of the site", site.site());
        window_->pick("Sign in", "Work account");
        window_->pick("Provider", "Another");
        window_->fill("Application id", "app");
        window_->fill("Token URL", provider.url("/token"));
        window_->fill("Device URL", provider.url("/device"));
        window_->click("Save in the system keychain");
        window_->click("With a code…");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("Signed in."), timeoutMs);
        window_->click("Connect");
        window_->clickRow("Navigator", "Shared Documents/in");
        window_->click("OK");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 1, 1), "2", timeoutMs);
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 1, 0), "b.csv", timeoutMs);
        QVERIFY(window_->cell("Preview", 2, 0).isEmpty());
        clickBadge(*window_, 0, "settings");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 1, 1), "2", timeoutMs);
        confirm(*window_);

        window_->clickMenu("Get data", {"SharePoint list"});
        window_->fill("Address of the site", site.site());
        window_->click("Connect");
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Sample", 2), "Q3", timeoutMs);
        confirm(*window_);
        window_->click("Refresh");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("Run 1 succeeded"), timeoutMs);
    }

    void importsAWorkbookAndMapsItsFolder() {
        workspace_->write("data/orders.csv", "pears");
        TestWorkbook{.sheets = {{"Sheet1", sheetData({{"1"}})}},
                     .section =
                         R"(section Section1; shared Orders = Csv.Document(File.Contents("\\files\sales\Orders.csv"));
        shared Rates = Excel.CurrentWorkbook(); shared Leads = Salesforce.Data();)"}
            .write(workspace_->path("Month end.xlsx"));
        open();
        window_->clickMenuBar("File", {"Import"});
        choosePath(*window_, workspace_->path("Month end.xlsx"));
        window_->fill(R"(\\files\sales)", "data");
        window_->takePicture("needs-attention");
        window_->fill(R"(\\files\sales)", "nowhere");
        window_->click("OK");
        QVERIFY(window_->labels().contains("There is no folder nowhere."));
        window_->fill(R"(\\files\sales)", "data");
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 0), "pears", timeoutMs);
    }

    void importsATemplateAndBindsIt() {
        const QString guid = "0f5e7c1a-1111-4222-8333-444455556666";
        const QString mashup = QString("section Section1;\r\nshared T = Lakehouse.Contents(){[workspaceId = "
                                       "\"%1\"]}[Data]{[lakehouseId = \"%1\"]}[Data];\r\n"
                                       "shared U = Salesforce.Data();\r\n")
                                   .arg(guid);
        writeZip(workspace_->path("Sales.pqt"), {{"MashupDocument.pq", mashup}});
        open();
        window_->clickMenuBar("File", {"Import"});
        choosePath(*window_, workspace_->path("Sales.pqt"));
        QTRY_VERIFY(window_->labels().contains("Salesforce.Data\nUsed by “U”"));
        window_->pick(guid, "Lake");
        confirm(*window_);
        QTRY_COMPARE_WITH_TIMEOUT(window_->cell("Preview", 0), "Files", timeoutMs);
        QCOMPARE(contentsOf(workspace_->path("Sales.Dataflow/mashup.pq")), mashup.toUtf8());
    }
};

const bool registered = registerSuite<ConnectingTest>();

} // namespace
} // namespace millrace::test

#include "connecting_test.moc"
