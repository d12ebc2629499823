#include "model/edits/filter_order.h"
#include "model/edits/lookup_edits.h"
#include "tests/model/dataflow/in_memory.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class RemedyEditsTest : public QObject {
    Q_OBJECT

private slots:
    void onlyASearchByEqualKeysIsALookup();
    void aMergeTakesThePlaceOfTheTable();
    void aFilterPassesOnlyWhatLeavesItsColumnsAlone();
};

namespace {

Dataflow withSteps(const QByteArray& steps) {
    return inMemory("section S; shared U = 0; shared Q = let A = U, " + steps + " in Z;");
}

const bool registered = registerSuite<RemedyEditsTest>();

} // namespace

void RemedyEditsTest::onlyASearchByEqualKeysIsALookup() {
    const auto searched = [](const QByteArray& formula) {
        const Dataflow dataflow = withSteps("Z = Table.AddColumn(A, \"c\", " + formula + ')');
        return tableLookedUp(dataflow.query("Q").steps.back());
    };
    QCOMPARE(searched("(r) => Table.SelectRows(U, each [k] = r[id]){0}[v]"), "U");
    QCOMPARE(searched("each U{[k = [id]]}[v]"), "U");
    QCOMPARE(searched("each Table.SelectRows(U, each [k] = [id])"), ""); // Both are the inner row's.
    QCOMPARE(searched("(r) => Table.SelectRows(U, each [k] = r[id] or [v] = 1)"), "");
    QCOMPARE(searched("(r) => Table.SelectRows(U, each [k] > r[id])"), "");
    QCOMPARE(searched("(r) => let U = F(r[id]) in U{[k = r[id]]}"), "");
    QCOMPARE(searched("(r) => Record.FieldCount(r) + U{[k = r[id]]}[v]"), "");
}

void RemedyEditsTest::aMergeTakesThePlaceOfTheTable() {
    const Dataflow merged =
        withLookupMerged(withSteps(R"(Z = Table.AddColumn(A, "c", each U{[k = [id]]}[v]))"), "Q", "Z");
    QCOMPARE(
        merged.queryText("Q"),
        R"(let A = U, Z = Table.RemoveColumns(Table.AddColumn(Table.NestedJoin(A, {"id"}, U, {"k"}, "Matches of Z", )"
        R"(JoinKind.LeftOuter), "c", each [#"Matches of Z"]{[k = [id]]}[v]), {"Matches of Z"}) in Z)");
    QCOMPARE(tableLookedUp(merged.query("Q").steps.back()), "");
}

void RemedyEditsTest::aFilterPassesOnlyWhatLeavesItsColumnsAlone() {
    const auto passes = [](const QByteArray& step, const QByteArray& test = "[x] > 1") {
        const Dataflow dataflow = withSteps("B = " + step + ", Z = Table.SelectRows(B, each " + test + ')');
        return earliestPlaceOfFilter(dataflow.query("Q"), "Z") == 1;
    };
    QVERIFY(passes(R"(Table.AddColumn(A, "y", F))"));
    QVERIFY(passes(R"(Table.TransformColumns(A, {{"y", F, type text}}))"));
    QVERIFY(passes(R"(Table.NestedJoin(A, {"x"}, U, {"k"}, "y", JoinKind.Inner))"));
    QVERIFY(!passes(R"(Table.AddColumn(A, "x", F))"));
    QVERIFY(!passes(R"(Table.AddColumn(A, Name, F))"));
    QVERIFY(!passes(R"(Table.TransformColumnTypes(A, {{"y", type text}, {"x", type number}}))"));
    QVERIFY(!passes(R"(Table.NestedJoin(A, {"x"}, U, {"k"}, "y", JoinKind.FullOuter))"));
    QVERIFY(!passes(R"(Table.AddIndexColumn(A, "y"))"));
    QVERIFY(!passes("Table.Distinct(A)"));
    QVERIFY(!passes(R"(Table.ReplaceValue(A, null, 2, Replacer.ReplaceValue, {"y", Name}))"));
    QVERIFY(passes("Table.SelectRows(A, each F([y]))"));
    QVERIFY(!passes("Table.SelectRows(A, each [x] <> null)"));
    QVERIFY(!passes("Table.SelectRows(A, each [y])", "Number.From([x]) > 1"));
    QVERIFY(!passes(R"(Table.AddColumn(A, "y", F))", "G(_)"));
    QVERIFY(!passes(R"(Table.AddColumn(A, "y", F))", "[x] < Table.RowCount(B)"));
}

} // namespace millrace::test

#include "remedy_edits_test.moc"
