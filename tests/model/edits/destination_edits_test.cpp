#include "model/dataflow/metadata.h"
#include "model/dataflow/settings.h"
#include "model/edits/destination_edits.h"
#include "model/edits/fast_copy_edits.h"
#include "model/edits/query_edits.h"
#include "tests/model/dataflow/in_memory.h"
#include "tests/model/failure_of.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>
#include <QTest>

namespace millrace::test {

class DestinationEditsTest : public QObject {
    Q_OBJECT

private slots:
    void aDestinationIsWrittenAsFabricDoes();
    void everyChoiceReadsBackAndCanBeRemoved();
    void aComputedNavigationIsKept();
    void stagingFollowsTheKindOfDestination();
    void newQueriesBindToTheDefault();
    void aSplitKeepsWhatEachHalfNeeds();
    void settingsComeAndGoWithTheirFile();
};

namespace {

DestinationChoice automatic(const Address& address) {
    return {address, {.isAutomatic = true}};
}

} // namespace

void DestinationEditsTest::aDestinationIsWrittenAsFabricDoes() {
    const Dataflow flights = Dataflow::load(sourcePath("resources/samples/Flights.Dataflow"));
    const Dataflow bare = withoutDestination(flights, "LateFlights").withStaging("LateFlights", true);
    QVERIFY(!bare.files().mashup.contains("DataDestination"));
    const Dataflow sent = withDestination(bare, "LateFlights", automatic({.store = "Lake", .table = "late_flights"}));
    const auto lines = [](const Dataflow& dataflow) {
        QByteArrayList all = dataflow.files().mashup.split('\n');
        std::ranges::sort(all);
        return all;
    };
    QCOMPARE(lines(sent), lines(flights));
    QVERIFY(sent.query("LateFlights_DataDestination").hidden);
    QVERIFY(!sent.metadata().isStaged("LateFlights_DataDestination") && !sent.files().settings);
}

void DestinationEditsTest::everyChoiceReadsBackAndCanBeRemoved() {
    const Dataflow start = inMemory("section S; [Description = \"d\"] shared A = 1;\n");
    const QString odd = "\"%1 #(x)";
    const Destination manual{.method = UpdateMethod::Append,
                             .dynamicSchema = false,
                             .allowCreation = false,
                             .mappings = {{odd, "b"}, {"c", odd}},
                             .upsertKeys = {odd}};
    const std::vector<DestinationChoice> choices{
        automatic({.store = odd, .table = odd}),
        {Address{ItemKind::Lakehouse, "L", "geo", "t"}, manual, {}, true},
        {Address{ItemKind::Warehouse, "W", "dbo", odd}, {.dynamicSchema = false}},
        automatic({ItemKind::KqlDatabase, odd, {}, "t"}),
        automatic({.file = "/out/" + odd + ".parquet"}),
        {Address{.file = "L.Lakehouse/Files/a/b.csv"}, {}, CsvSettings{"\t", 1252}},
        {Address{.file = "L.Lakehouse/Files/a/b.csv"}, {}, CsvSettings{";", 65001}},
    };
    Dataflow sent = start;
    for (DestinationChoice choice : choices) {
        sent = withDestination(sent, "A", choice);
        choice.settings.query = "A_DataDestination";
        choice.settings.kind = choice.address.value_or(Address()).destinationKind();
        choice.settings.formatQuery = choice.csv ? "A_DestinationFormat" : "";
        QVERIFY2(choiceOf(sent, sent.query("A")) == choice, sent.files().mashup);
        QCOMPARE(sent.queries().size(), choice.csv ? 3U : 2U);
        QVERIFY(withDestination(sent, "A", choice).files() == sent.files());
        QCOMPARE(withoutDestination(sent, "A").files().mashup, start.files().mashup);
    }
    QCOMPARE(suggestedTableName("Größe by state (2)"), "Größe_by_state_2");
}

void DestinationEditsTest::aComputedNavigationIsKept() {
    Dataflow sent = withDestination(inMemory("section S; shared A = 1;"), "A", automatic({.store = "L", .table = "t"}));
    const QString computed = sent.queryText("A_DataDestination").replace("\"t\"", "Text.Upper(\"t\")");
    sent = sent.withQueryText("A_DataDestination", computed);
    QVERIFY(!choiceOf(sent, sent.query("A")).address);
    sent = withDestination(sent, "A", {{}, {.method = UpdateMethod::Append}});
    QCOMPARE(sent.queryText("A_DataDestination"), computed);
    QVERIFY(sent.query("A").destinations.at(0).method == UpdateMethod::Append);
}

void DestinationEditsTest::stagingFollowsTheKindOfDestination() {
    Dataflow dataflow = emptyDataflow("D.Dataflow").withNewQuery("A", "1");
    const auto stagedWith = [&](const Address& address) {
        dataflow = withDestination(dataflow, "A", automatic(address));
        return dataflow.query("A").staged;
    };
    QVERIFY(dataflow.query("A").staged);
    QVERIFY(stagedWith({ItemKind::Warehouse, "W", "dbo", "t"}));
    QVERIFY(!stagedWith({.store = "L", .table = "t"}));
    dataflow = dataflow.withStaging("A", true);
    QVERIFY(stagedWith({.store = "L", .table = "u"}));
}

void DestinationEditsTest::newQueriesBindToTheDefault() {
    const Dataflow start = emptyDataflow("D.Dataflow").withNewQuery("Old", "1");
    Dataflow dataflow = withDefaultDestination(start, {.store = "L"});
    dataflow = withNewQueries(dataflow, {{"New", "Old"}, {"F", "(x) => x"}, {"P", "1 meta [IsParameterQuery = true]"}});
    QCOMPARE(dataflow.files().mashup.count("BindToDefaultDestination"), 1);
    const auto bound = [&] { return dataflow.query("New").destinations.at(0); };
    QVERIFY(bound().method == UpdateMethod::Replace && bound().dynamicSchema && !dataflow.query("New").staged);

    for (const ItemKind kind : {ItemKind::KqlDatabase, ItemKind::Warehouse}) {
        dataflow = withDefaultDestination(dataflow, {kind, "S"});
        QVERIFY(bound().method == UpdateMethod::Append && !bound().dynamicSchema);
        QCOMPARE(addressOf(dataflow, bound(), "New").value_or(Address()).text(), "S › New");
        QCOMPARE(bound().query, "DefaultDestination");
    }
    QVERIFY(dataflow.query("New").staged);
    const Dataflow without = withoutDefaultDestination(dataflow);
    QVERIFY(!without.files().mashup.contains("Default") && without.files().mashup.startsWith(start.files().mashup));
}

void DestinationEditsTest::aSplitKeepsWhatEachHalfNeeds() {
    Dataflow dataflow =
        inMemory("section S; shared Q = let\n  Raw = Read(),\n  Least = 5,\n  // Typed here.\n"
                 "  Typed = Type(Raw),\n  Kept = Keep(Typed, Least),\n  Last = Sort(Kept)\nin\n  Last;");
    dataflow = withFastCopyRequired(withDefaultDestination(dataflow, {.store = "L"}), "Q", true);
    const Dataflow split = withSplit(withBinding(dataflow, "Q"), "Q", "Kept");
    QCOMPARE(split.queryText("Q staged"), "let\n  Raw = Read(),\n  // Typed here.\n  Typed = Type(Raw)\nin\n  Typed");
    QCOMPARE(split.queryText("Q"), "let\n  Least = 5,\n  // Typed here.\n  Source = #\"Q staged\",\n"
                                   "  Kept = Keep(Source, Least),\n  Last = Sort(Kept)\nin\n  Last");
    const Query& part = split.query("Q staged");
    QVERIFY(part.staged && part.requiresFastCopy && part.destinations.empty());
    QVERIFY(!split.query("Q").requiresFastCopy && split.query("Q").destinations.size() == 1);
    QVERIFY(failureOf([&] { withSplit(dataflow, "Q", "Raw"); }).contains("nothing to split off"));
}

void DestinationEditsTest::settingsComeAndGoWithTheirFile() {
    const QTemporaryDir workspace;
    const Dataflow start = emptyDataflow(workspace.filePath("D.Dataflow"));
    QVERIFY(!start.withSettings(start.settings().withFastCopyThreshold(100)).files().settings);
    start.withSettings(start.settings().withFastCopyThreshold(7))
        .withMetadata(start.metadata().withFastCopyAllowed(false))
        .save();
    QCOMPARE(Dataflow::load(start.folder()).fastCopyThresholdMb(), 7);
    QVERIFY(!Dataflow::load(start.folder()).allowFastCopy());
    start.save();
    QVERIFY(Dataflow::load(start.folder()).files() == start.files());
}

const bool destinationEditsRegistered = registerSuite<DestinationEditsTest>();

} // namespace millrace::test

#include "destination_edits_test.moc"
