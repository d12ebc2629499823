#include "model/edits/query_edits.h"

#include "model/dataflow/metadata.h"
#include "model/edits/clipboard.h"
#include "tests/model/dataflow/in_memory.h"
#include "tests/model/failure_of.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QTest>

namespace millrace::test {
namespace {

Dataflow flights() {
    return Dataflow::load(sourcePath("resources/samples/Flights.Dataflow"));
}

QJsonValue entryOf(const Dataflow& dataflow, const QString& query) {
    return QJsonDocument::fromJson(dataflow.files().metadata)["queriesMetadata"][query];
}

class QueryEditsTest : public QObject {
    Q_OBJECT

private slots:
    void aNewQueryComesLastWithItsMetadata() {
        const Dataflow dataflow =
            inMemory("section S;\r\nshared A = 1; // end").withNewQuery("My query", "1 +\n2 // c");
        QCOMPARE(dataflow.files().mashup,
                 "section S;\r\nshared A = 1; // end\r\nshared #\"My query\" = 1 +\r\n2 // c\r\n;\r\n");
        QCOMPARE(entryOf(dataflow, "My query")["queryName"].toString(), "My query");
        QCOMPARE(entryOf(dataflow, "My query")["queryId"].toString().size(), 36);
        QCOMPARE(dataflow.uniqueQueryName("A"), "A (2)");
        QVERIFY(failureOf([&] { dataflow.withNewQuery("A", "2"); }).contains("already a query"));
        QVERIFY(!failureOf([&] { dataflow.withNewQuery("B", "1; shared C = 2"); }).isEmpty());
    }

    void earlierStepsAndPartsBecomeQueries() {
        const Dataflow dataflow = inMemory("section S; shared Q = let A = F(), B = G(A), C = H(B) in C;");
        const Dataflow split = withPreviousExtracted(dataflow, "Q", "C", "Start");
        QCOMPARE(split.query("Start").steps.back().name, "B");
        QCOMPARE(split.query("Q").references, QStringList{"Start"});
        QVERIFY(!split.queryText("Q").contains("G(A)"));
        QCOMPARE(withPartAsQuery(dataflow, "Q", {}, "[n]", "Ns").query("Ns").references, QStringList{"Q"});
    }

    void aDescriptionIsKeptWithItsQuery() {
        const QString text = "Says \"why\"\nin two lines";
        const Dataflow described = withQueryDescription(flights(), "LateFlights", text);
        QCOMPARE(described.query("LateFlights").description, text);
        QVERIFY(withQueryDescription(described, "LateFlights", {}).files() == flights().files());
    }

    void aHelperThatIsNoTableGetsNoDestination() {
        const Dataflow added =
            withNewQueries(flights(), {{"Rate", "0.21"}, {"Codes", "let S = {1, 2} in S"}, {"Rows", "Flights"}});
        QVERIFY(added.query("Rate").destinations.empty() && added.query("Codes").destinations.empty());
        QCOMPARE(added.query("Rows").destinations.size(), 1U);
    }

    void renamingThereAndBackRestoresEveryFile() {
        DataflowFiles files = flights().files();
        files.settings = "{\"queries\": {\"LateFlights\": {\"errorRows\": \"fail\"}}}";
        const Dataflow original = Dataflow::fromFiles("D.Dataflow", files);
        for (const Query& query : original.queries()) {
            const Dataflow renamed = withQueryRenamed(original, query.name, "New \"name\"");
            QVERIFY(!renamed.find(query.name));
            QVERIFY(withQueryRenamed(renamed, "New \"name\"", query.name).files() == files);
        }
        const Dataflow late = withQueryRenamed(original, "LateFlights", "Late");
        QCOMPARE(late.query("Late").destinations.at(0).query, "Late_DataDestination");
        QVERIFY(late.query("Late_DataDestination").hidden);
        QVERIFY(!late.query("Late").staged);
        QCOMPARE(entryOf(late, "Late")["queryId"], entryOf(original, "LateFlights")["queryId"]);
        QCOMPARE(*late.files().settings, QByteArray(*files.settings).replace("LateFlights", "Late"));
        QCOMPARE(withQueryRenamed(original, "DefaultDestination", "X").query("DelayByState").destinations.at(0).query,
                 "X");
    }

    void renamingFollowsScopesAndCapturesNothing() {
        const Dataflow dataflow = inMemory("section S; A = 1; B = let A = A, C = A in C; D = let Z = 2 in A + Z + S!A; "
                                           "E = [A] & \"A\" & List.Sum(@A);");
        QCOMPARE(withQueryRenamed(dataflow, "A", "Z").files().mashup,
                 "section S; Z = 1; B = let A = Z, C = A in C; D = let Z = 2 in S!Z + Z + S!Z; E = [A] & \"A\" & "
                 "List.Sum(@Z);");
        QVERIFY(failureOf([&] { withQueryRenamed(dataflow, "A", "List.Sum"); }).contains("library"));
        QVERIFY(failureOf([&] { withQueryRenamed(dataflow, "A", "B"); }).contains("already a query"));
    }

    void aDuplicateHasTheStepsAndAReferenceTheResult() {
        const Dataflow grouped = flights().withGroup({"LateFlights"}, "G");
        const Dataflow both = withReference(withDuplicate(grouped, "LateFlights", "Copy"), "LateFlights", "Ref");
        QCOMPARE(both.queryText("Copy"), both.queryText("LateFlights"));
        QVERIFY(both.query("Copy").destinations.at(0).isDefault);
        QCOMPARE(both.query("Ref").references, QStringList{"LateFlights"});
        QCOMPARE(both.metadata().groupOf("Ref"), both.metadata().groups().at(0).id);
    }

    void deletingTakesAQuerysOwnLinesOnly() {
        const Dataflow dataflow =
            inMemory("section S;\nA = 1; // on A\n// about B\n[X = 1]\nB = 2; // on B\n\n// about C\nC = B;\n");
        QCOMPARE(withoutQuery(dataflow, "B").files().mashup, "section S;\nA = 1; // on A\n\n// about C\nC = B;\n");
        QCOMPARE(dependentsOf(dataflow, "B"), QStringList{"C"});
        QVERIFY(withoutQuery(flights().withNewQuery("N", "1"), "N").files() == flights().files());
        QVERIFY(!withoutQuery(flights(), "LateFlights").find("LateFlights_DataDestination"));
        QVERIFY(withoutQuery(flights(), "DelayByState").find("DefaultDestination"));
    }

    void groupsAreKeptInFabricsKeys() {
        const Dataflow dataflow = flights().withGroup({"Flights"}, "Raw").withGroup({"Airports"}, "Raw");
        const QJsonValue group = QJsonDocument::fromJson(dataflow.files().metadata)["queryGroups"][0];
        QCOMPARE(group["name"].toString(), "Raw");
        QCOMPARE(entryOf(dataflow, "Airports")["queryGroupId"], group["id"]);
        QCOMPARE(dataflow.metadata().groups().size(), 1U);
        QVERIFY(dataflow.files().metadata.contains("\n  \"queryGroups\": [\n    {\n      \""));
        QCOMPARE(dataflow.metadata().withGroupRenamed(group["id"].toString(), "In").groups().at(0).name, "In");
        QVERIFY(failureOf([&] { dataflow.metadata().withNewGroup("Raw"); }).contains("already a group"));
    }

    void ungroupingMovesUpALevel() {
        const Dataflow dataflow = inMemory(
            "section S; A = 1;",
            QByteArray(
                "{'queryGroups': [{'id': '1'}, {'id': '2', 'parentId': '1'}, {'id': '3', 'parentId': '2', 'own': 7}],"
                "'queriesMetadata': {'A': {'queryGroupId': '2'}}}")
                .replace('\'', '"'));
        const Metadata rest = dataflow.metadata().withoutGroup("2");
        QCOMPARE(rest.groupOf("A"), "1");
        QCOMPARE(rest.groups().at(1).parent, "1");
        QVERIFY(rest.bytes().contains("\"own\":7"));
    }

    void aListingFromPowerBiIsPasted() {
        const Pasted pasted =
            withPasted(inMemory("section S; shared Rate = 1;"),
                       "// Rate\r\n2 meta [IsParameterQuery=true]\r\n\r\n// Net sales\r\nlet\r\n\r\n"
                       "// not a name\r\n    Source = Rate * 2\r\nin\r\n    Source\r\n\r\n// the end");
        QCOMPARE(pasted.added, (QStringList{"Rate (2)", "Net sales"}));
        QCOMPARE(pasted.dataflow.query("Net sales").references, QStringList{"Rate (2)"});
        QVERIFY(pasted.dataflow.queryText("Net sales").contains("// not a name"));
        QVERIFY(pasted.dataflow.query("Rate (2)").parameter);
    }

    void anExpressionOrASectionIsPasted() {
        const Dataflow empty = emptyDataflow("E.Dataflow");
        QCOMPARE(withPasted(empty, " let A = \";\" in A ").dataflow.queryText("Query"), "let A = \";\" in A");
        QCOMPARE(withPasted(empty, "shared A = 1; shared B = A;").added, (QStringList{"A", "B"}));
        QCOMPARE(withPasted(empty, flights().document()->text).added,
                 (QStringList{"Flights", "Airports", "DelayByState", "LateFlights"}));
        QVERIFY(failureOf([&] { withPasted(empty, "// A\n1\n\n// B\nlet x = in x"); }).contains("query \"B\""));
        QVERIFY(!failureOf([&] { withPasted(empty, {}); }).isEmpty());
    }

    void aCopyBringsWhatItUsesUnlessThatIsThere() {
        const QString text = copiedText(flights(), {"LateFlights"});
        QCOMPARE(withPasted(emptyDataflow("E.Dataflow"), text).added, (QStringList{"Flights", "LateFlights"}));
        QCOMPARE(withPasted(flights(), text).added, QStringList{"LateFlights (2)"});
        const Pasted other = withPasted(flights().withQueryText("Flights", "1"), text);
        QCOMPARE(other.dataflow.query("LateFlights (2)").references, QStringList{"Flights (2)"});
    }
};

const bool registered = registerSuite<QueryEditsTest>();

} // namespace
} // namespace millrace::test

#include "query_edits_test.moc"
