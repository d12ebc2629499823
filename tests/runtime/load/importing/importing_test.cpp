#include "model/dataflow/metadata.h"
#include "model/dataflow/settings.h"
#include "model/fabric/bindings.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/languages/check/attention.h"
#include "runtime/languages/check/check.h"
#include "runtime/load/importing/importing.h"
#include "runtime/load/refresh/refresh.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"
#include "tests/support/test_workbook.h"

#include <QDir>
#include <QTest>

namespace millrace::test {
namespace {

QByteArray json(QByteArray text) {
    return text.replace('\'', '"');
}

class ImportingTest : public QObject {
    Q_OBJECT

    std::optional<TestWorkspace> workspace_;
    QStringList notes_;

    Dataflow import(const QString& path) {
        const importing::Result result = importing::importInto(workspace_->path(), workspace_->path(path));
        notes_ = result.notes;
        return Dataflow::load(result.folder);
    }

    /// Refreshes, and gives the rows of a table of the lakehouse that the import has made.
    QString loaded(const Dataflow& dataflow, const QString& table) const {
        const QString errors = errorsOf(refresh(dataflow.folder(), {}, {}));
        return errors + evaluate(R"(let t = Lakehouse.Contents(){0}[Data]{[lakehouseId = ")" + dataflow.name() +
                                     R"("]}[Data]{[Id = ")" + table +
                                     R"("]}[Data] in Table.ToRows(Table.Sort(t, Table.ColumnNames(t))))",
                                 m::Folding::Auto, workspace_->path());
    }

    static QString groupOf(const Dataflow& dataflow, const QString& query) {
        const auto groups = dataflow.metadata().groups();
        const auto found = std::ranges::find_if(
            groups, [&](const auto& group) { return group.id == dataflow.metadata().groupOf(query); });
        return found == groups.end() ? QString() : found->name;
    }

    QString refusalOf(const QString& path) {
        try {
            import(path);
            return "It was imported.";
        } catch (const Failure& failure) {
            return listItems(workspace_->path()).size() == 2 ? failure.toString() : "It left something behind.";
        }
    }

private slots:
    void init();
    void aWorkbookKeepsWhatIsLoadedAndIsRead();
    void aProjectKeepsGroupsParametersAndDescriptions();
    void aModelsPartitionsBecomeOurs();
    void aGen1DataflowKeepsItsEntities();
    void looseFilesAreQueriesThatDoNotRun();
    void aFolderOfWindowsIsMappedOnce();
    void aBadContainerIsRefused_data();
    void aBadContainerIsRefused();
    void aNameCannotClimbOut();
};

void ImportingTest::init() {
    workspace_.emplace();
}

void ImportingTest::aWorkbookKeepsWhatIsLoadedAndIsRead() {
    TestWorkbook{
        .sheets =
            {{"S",
              sheetData({{"n"}, {"1"}, {"2"}}),
              {},
              R"(<table name="In" displayName="In" ref="A1:A3"><tableColumns><tableColumn name="n"/></tableColumns></table>)"}},
        .section = "section Section1;\r\nshared Raw = Excel.CurrentWorkbook(){[Name = \"In\"]}[Content];\r\nshared Big "
                   "= Table.SelectRows(Raw, each [n] > 1);",
        .queryEntries = R"(<Item><ItemPath>Section1/Big</ItemPath><Entry Type="FillEnabled" Value="l1"/></Item>)"}
        .write(workspace_->path("Book.xlsx"));
    QVERIFY(importing::holdsQueries(workspace_->path("Book.xlsx")));
    const Dataflow dataflow = import("Book.xlsx");
    QCOMPARE(loaded(dataflow, "Big"), "{{2}}");
    QVERIFY(dataflow.query("Raw").destinations.empty());
    QVERIFY(unmetRequirementsOf(dataflow).empty());
    QFile::remove(workspace_->path("Book.xlsx"));
    QVERIFY(unmetRequirementsOf(dataflow).at(0).kind == Requirement::Kind::Workbook);
}

void ImportingTest::aProjectKeepsGroupsParametersAndDescriptions() {
    workspace_->write("p/Sales.pbip", json("{'artifacts': [{'report': {'path': 'Sales.Report'}}]}"));
    workspace_->write("p/Sales.Report/definition.pbir",
                      json("{'datasetReference': {'byPath': {'path': '../Sales.SemanticModel'}}}"));
    workspace_->write("p/Sales.SemanticModel/definition/model.tmdl",
                      "model Model\n\tculture: nl-NL\n\nqueryGroup Facts\n");
    workspace_->write("p/Sales.SemanticModel/definition/expressions.tmdl",
                      "expression Least = 2 meta [IsParameterQuery = true, Type = \"Number\"]\n");
    workspace_->write(
        "p/Sales.SemanticModel/definition/tables/a.tmdl",
        "\xEF\xBB\xBF/// All orders\r\ntable 'Ann''s orders'\r\n\tmeasure Total = SUM([n])\r\n\tpartition p = "
        "m\r\n\t\tqueryGroup: Facts\r\n\t\tsource =\r\n"
        "\t\t\t\tlet\r\n\t\t\t\t    Source = #table({\"n\"}, {{Least}}) // Why not\r\n\r\n\t\t\t\tin Source\r\n"
        "table Calendar\r\n\tpartition c = calculated\r\n\t\tsource = CALENDARAUTO()\r\n");
    const Dataflow dataflow = import("p/Sales.pbip");
    QCOMPARE(dataflow.culture() + ' ' + groupOf(dataflow, "Ann's orders") + ' ' +
                 dataflow.query("Ann's orders").description,
             "nl-NL Facts All orders");
    QVERIFY(dataflow.query("Least").parameter.has_value());
    QVERIFY(notes_.join(' ').contains("Calendar"));
    QCOMPARE(errorsOf(refresh(dataflow.folder(), {}, {})), "");
}

void ImportingTest::aModelsPartitionsBecomeOurs() {
    workspace_->write(
        "model.bim",
        json(
            R"({'model': {'expressions': [{'name': 'All', 'expression': '#table({\'y\'}, {{1}, {2}, {3}})'}], 'tables': [
        {'name': 'Alike', 'partitions': [
        {'name': 'one', 'source': {'type': 'm', 'expression': ['let R = Table.SelectRows(All, each [y] = 1)', 'in R']}},
        {'name': 'two', 'source': {'type': 'm', 'expression': 'let R = Table.SelectRows(All, each [y] = 2) in R'}}]},
        {'name': 'Overlapping', 'partitions': [
        {'name': 'low', 'source': {'type': 'm', 'expression': 'let R = Table.SelectRows(All, each [y] <= 2) in R'}},
        {'name': 'high', 'source': {'type': 'm', 'expression': 'let R = Table.SelectRows(All, each [y] >= 2) in R'}}]},
        {'name': 'Unlike', 'partitions': [
        {'name': 'first', 'source': {'type': 'm', 'expression': 'Table.FirstN(All, 1)'}},
        {'name': 'last', 'source': {'type': 'm', 'expression': 'Table.LastN(All, 1)'}}]}]}})"));
    const Dataflow dataflow = import("model.bim");
    QCOMPARE(dataflow.query("Alike").partitioning.value_or(Partitioning()).filters.size(), 2);
    QCOMPARE(loaded(dataflow, "Alike"), "{{1}, {2}}");
    QCOMPARE(loaded(dataflow, "Overlapping"), "{{1}, {2}, {2}, {3}}");
    QCOMPARE(loaded(dataflow, "Unlike"), "{{1}, {3}}");
}

void ImportingTest::aGen1DataflowKeepsItsEntities() {
    workspace_->write("model.json",
                      json(R"({'name': 'Old', 'culture': 'de-DE', 'entities': [{'name': 'B', 'description': 'Kept'}],
        'annotations': [{'name': 'pbi:QueryGroups', 'value': '[{\'id\': \'g\', \'name\': \'Raw\'}]'}],
        'pbi:mashup': {'document': 'section Section1; shared A = 7; shared B = #table({\'n\'}, {{A}});',
        'queriesMetadata': {'A': {'queryName': 'A', 'queryGroupId': 'g'}, 'B': {'queryName': 'B', 'loadEnabled': true}}}})"));
    const Dataflow dataflow = import("model.json");
    QCOMPARE(groupOf(dataflow, "A") + dataflow.query("B").description + dataflow.culture(), "RawKeptde-DE");
    QCOMPARE(loaded(dataflow, "B"), "{{7}}");
}

void ImportingTest::looseFilesAreQueriesThatDoNotRun() {
    const WebServer server([](const Asked&) { return Answer(); });
    workspace_->write("q/Get it.pq", "Web.Contents(\"" + server.url().toUtf8() + "\") // No line ends this");
    workspace_->write("q/more/Rows.pq", "Csv.Document(#\"Get it\")");
    const Dataflow dataflow = import("q");
    QCOMPARE(dataflow.queries().size(), 2);
    QVERIFY(unmetRequirementsOf(dataflow).empty() && checkDataflow(dataflow.folder()).empty());
    QVERIFY(server.asked().empty());
}

void ImportingTest::aFolderOfWindowsIsMappedOnce() {
    workspace_->write(
        "q.pq",
        R"(section S; shared A = Csv.Document(File.Contents("C:\Data\In\A.csv")); shared B = Folder.Files("c:\data\out");)");
    workspace_->write("here/in/a.csv", "1");
    workspace_->write("here/Out/b.csv", "2");
    const Dataflow dataflow = import("q.pq");
    const std::vector<Requirement> unmet = unmetRequirementsOf(dataflow);
    QCOMPARE(unmet.size(), 1);
    QVERIFY(errorsOf(refresh(dataflow.folder(), {}, {})).contains("Needs attention"));
    Bindings bindings(workspace_->path());
    bindings.mapFolder(unmet[0].subject, "here");
    bindings.save();
    QVERIFY(unmetRequirementsOf(dataflow).empty());
    QCOMPARE(errorsOf(refresh(dataflow.folder(), {}, {})), "");
}

void ImportingTest::aBadContainerIsRefused_data() {
    QTest::addColumn<QString>("file");
    QTest::addColumn<QString>("member");
    QTest::addColumn<QString>("content");
    QTest::addColumn<QString>("why");
    const auto add = [](const char* file, const QString& member, const QString& content, const char* why) {
        QTest::newRow(file) << file << member << content << why;
    };
    add("bomb.pbit", "DataModelSchema", QString(65 << 20, ' '), "more than 64 MB");
    add("bomb.xlsx", "customXml/item1.xml", QString(65 << 20, ' '), "more than 64 MB");
    add("short.pbix", "DataMashup", "\1\1\1\1\x7f\x7f\x7f\x7f", "damaged");
    add("model.pbix", "DataModel", "x", "save it as a project");
    add("plain.xlsx", "xl/workbook.xml", "<a/>", "has no queries");
    add("text.pbit", {}, "text", "not a Power BI file");
    add("deep.bim", {}, QString(100'000, '['), "nested");
    add("deep.pq", {}, QString(100'000, '('), "deep");
    add("out.pbip", {}, R"({"artifacts": [{"report": {"path": "../../elsewhere"}}]})", "outside its own folder");
}

void ImportingTest::aBadContainerIsRefused() {
    QFETCH(QString, file);
    QFETCH(QString, member);
    QFETCH(QString, content);
    QFETCH(QString, why);
    member.isEmpty() ? workspace_->write(file, content.toUtf8())
                     : writeZip(workspace_->path(file), {{member, content}});
    const QString refusal = refusalOf(file);
    QVERIFY2(refusal.contains(why), qPrintable(refusal));
}

void ImportingTest::aNameCannotClimbOut() {
    workspace_->write("model.json", json("{'name': '../out', 'pbi:mashup': {'document': 'section S; shared A = 1;'}}"));
    QCOMPARE(import("model.json").folder(), workspace_->path("model.Dataflow"));
}

const bool registered = registerSuite<ImportingTest>();

} // namespace
} // namespace millrace::test

#include "importing_test.moc"
