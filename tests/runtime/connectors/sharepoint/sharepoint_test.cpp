#include "runtime/connectors/web/office_files.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/sharepoint_server.h"
#include "tests/support/suite.h"

#include <QTest>
#include <QUrl>

namespace millrace::test {
namespace {

const QString inFolder = "\"it's 100% #1.csv\", \"é+b.csv\"}";

class SharePointTest : public QObject {
    Q_OBJECT

    SharePointServer server_{
        {{"a.csv", "n\n1"}, {"2024/it's 100% #1.csv", "n\n2"}, {"2024/é+b.csv", "n\n3"}, {"z.txt", "last"}}};
    std::optional<GivenCredential> given_;

    QString run(QString m) const { return evaluate(m.replace("SITE", '"' + server_.site() + '"'), m::Folding::Auto); }

private slots:
    void init();
    void listsAndReadsEveryFile();
    void readsAListInBothStyles();
    void waitsWhenItIsThrottled();
    void saysWhatIsWrong();
    void aWorkbooksAddressLeadsToItsBytes();
};

void SharePointTest::init() {
    given_.emplace(server_.web().url(), "'token': 'token'");
}

void SharePointTest::listsAndReadsEveryFile() {
    QCOMPARE(run("SharePoint.Files(SITE, [ApiVersion = 15])[Name]"), R"({"a.csv", "z.txt", )" + inFolder);
    QCOMPARE(run("List.Transform(SharePoint.Files(SITE)[Content], Text.FromBinary)"),
             R"({"n#(lf)1", "last", "n#(lf)2", "n#(lf)3"})");
    QVERIFY(run("SharePoint.Files(SITE){2}[Folder Path]").contains(server_.site() + "/Shared Documents/2024/"));
    QCOMPARE(run(R"(SharePoint.Contents(SITE){[Name = "Shared Documents"]}[Content]{[Name = "2024"]}[Content][Name])"),
             '{' + inFolder);
}

void SharePointTest::readsAListInBothStyles() {
    QCOMPARE(
        run(R"(let t = SharePoint.Tables(SITE, [Implementation = "2.0", )"
            R"(ViewMode = "Default"]){[Id = "7a26"]}[Items] in {Table.ColumnNames(t), t[Net goal], t{2}[Region]})"),
        R"({{"Title", "Region", "Net goal", "ID"}, {1.5, null, 3}, {[lookupId = 8, lookupValue = "South"]}})");
    QCOMPARE(run(R"(let t = SharePoint.Tables(SITE){[Title = "Sales targets"]}[Items] )"
                 R"(in Table.ToRows(Table.ExpandRecordColumn(t, "Region", {"Title"}, {"r"})[[Id], [Due], [r]]))"),
             R"({{1, #datetime(2024, 3, 31, 0, 0, 0), "North"}, {2, null, null}, {5, null, "South"}})");
}

void SharePointTest::waitsWhenItIsThrottled() {
    server_.throttled = 2;
    QCOMPARE(run("Table.RowCount(SharePoint.Files(SITE))"), "4");
    QCOMPARE(server_.throttled.load(), 0);
}

void SharePointTest::saysWhatIsWrong() {
    QVERIFY(run(R"(SharePoint.Files(SITE & "/Shared Documents"))").contains("that of the site itself"));
    QVERIFY(run(R"(SharePoint.Files(SITE & "2"))").contains("File Not Found."));
    given_.reset();
    QVERIFY(run("SharePoint.Files(SITE)").contains("Give a credential"));
}

void SharePointTest::aWorkbooksAddressLeadsToItsBytes() {
    const auto api = [](const QString& path) {
        return web::downloadAddressOf(QUrl("https://contoso.sharepoint.com" + path)).path();
    };
    const QString byPath =
        "/sites/S/_api/web/GetFileByServerRelativePath(decodedurl='/sites/S/Shared Documents/a.xlsx')/$value";
    QCOMPARE(api("/sites/S/Shared%20Documents/a.xlsx?web=1"), byPath);
    QCOMPARE(api("/:x:/r/sites/S/Shared%20Documents/a.xlsx?d=w1"), byPath);
    QVERIFY(api("/:x:/s/S/EaBc").startsWith("/_api/v2.0/shares/u!"));
    QCOMPARE(web::downloadAddressOf(QUrl("https://example.com/sites/S/a.xlsx")).path(), "/sites/S/a.xlsx");
}

const bool registered = registerSuite<SharePointTest>();

} // namespace
} // namespace millrace::test

#include "sharepoint_test.moc"
