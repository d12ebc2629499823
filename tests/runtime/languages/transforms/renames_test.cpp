#include "model/edits/column_renames.h"
#include "runtime/load/preview/preview.h"
#include "tests/model/dataflow/in_memory.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class RenamesTest : public QObject {
    Q_OBJECT

private slots:
    void theRowsStayAsTheyWere_data();
    void theRowsStayAsTheyWere();
    void aMappedColumnKeepsItsPlaceInTheDestination();
    void deletingTheRenameBringsTheOldNameBack();
    void aMissingColumnHasALikelySuccessor();
};

namespace {

const Previewer& previewer() {
    static const auto* const shared = new Previewer;
    return *shared;
}

/// Such as "a b / 1 2".
QString rowsOf(const Dataflow& dataflow, const QString& query) {
    const Preview preview = previewer().preview(QueryStep{dataflow, query, {}}, 100, {});
    QStringList words;
    std::ranges::transform(preview.columns, std::back_inserter(words), &PreviewColumn::name);
    for (const std::vector<PreviewCell>& row : preview.rows) {
        words << "/";
        std::ranges::transform(row, std::back_inserter(words), &PreviewCell::text);
    }
    return words.join(' ');
}

/// Q's step T has the column `name`, as has the query Other, which has nothing to do with it, the column Old.
Dataflow withColumn(const QString& name, const QString& later, const QString& attributes = {}) {
    return inMemory(QString(R"(section S;
        Other = #table({"k", "Old"}, {{"a", 100}});
        Twice = (rows) => Table.AddColumn(rows, "twice", each [Old] * 2);
        Q = let T = #table({"k", "%1"}, {{"a", 1}, {"b", 2}, {"a", 4}}), Kept = Table.SelectRows(T, each [Old] < 9) in Kept;
        %3 shared Later = %2;)")
                        .arg(name, later, attributes)
                        .toUtf8());
}

Dataflow renamed(const QString& later, const QString& attributes = {}) {
    const Dataflow dataflow = withColumn("New one", later, attributes);
    return withRenamesCarried(dataflow, "Q", "T", {{"Old", "New one"}},
                              [](const QString&, const QString&, const QString&) { return std::nullopt; });
}

const bool registered = registerSuite<RenamesTest>();

} // namespace

void RenamesTest::theRowsStayAsTheyWere_data() {
    QTest::addColumn<QString>("names");
    const auto add = [](const char* m, const QString& names) { QTest::newRow(m) << names; };
    add(R"(Table.Sort(Q, {{"Old", Order.Descending}}))", "k New one");
    add(R"(Table.TransformColumnTypes(Q, {{"Old", type text}}))", "k New one");
    add(R"(Table.ReplaceValue(Q, 1, 7, Replacer.ReplaceValue, {"Old"}))", "k New one");
    add(R"(Table.AddColumn(Q, "c", each if [k] = "Old" then 0 else [Old] + 1))", "k New one c");
    add(R"(Table.AddColumn(Q, "c", (row) => row[Old] + List.Sum(Q[Old]) + Other{0}[Old]))", "k New one c");
    add(R"(Table.Group(Q, {"k"}, {{"Old", each List.Sum([Old])}}))", "k Old");
    add(R"(Table.SelectRows(Table.Group(Q, {"k"}, {{"Old", each List.Sum([Old])}}), each [Old] > 2))", "k Old");
    add(R"(Table.Pivot(Q, {"a", "b"}, "k", "Old", List.Sum))", "a b");
    add(R"(Table.SelectRows(Table.RenameColumns(Q, {{"Old", "Third"}}), each [Third] > 1))", "k Third");
    add(R"(Table.AddColumn(Table.RemoveColumns(Q, {"Old"}), "Old", each 1)[[Old]])", "Old");
    add(R"(Table.ExpandTableColumn(Table.NestedJoin(Other, {"k"}, Q, {"k"}, "n"), "n", {"Old"}, {"n.Old"}))",
        "k Old n.Old");
    add(R"(Table.NestedJoin(Q, {"Old"}, Other, {"Old"}, "n"))", "k New one n");
    add(R"(Table.Combine({Q, Other}))", "k New one");
    add(R"(Twice(Q))", "k Old twice");
    add(R"(Table.FromRecords({Q{[Old = 2]}}))", "k New one");
}

void RenamesTest::theRowsStayAsTheyWere() {
    const QFETCH(QString, names);
    const QString before = rowsOf(withColumn("Old", QTest::currentDataTag()), "Later");
    QCOMPARE(rowsOf(renamed(QTest::currentDataTag()), "Later"), names + before.mid(before.indexOf(" /")));
}

void RenamesTest::aMappedColumnKeepsItsPlaceInTheDestination() {
    const QString mapping =
        R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "Other", IsNewTarget = true],
        Settings = [Kind = "Manual", ColumnSettings = [Mappings = {[SourceColumnName = "Old", DestinationColumnName = "Old"]}],
        UpdateMethod = [Kind = "Replace"], TypeSettings = [Kind = "Table"]]]}])";
    QVERIFY(renamed("Q", mapping)
                .files()
                .mashup.contains(R"(SourceColumnName = "New one", DestinationColumnName = "Old")"));
}

void RenamesTest::deletingTheRenameBringsTheOldNameBack() {
    const Dataflow dataflow = inMemory(
        R"(section S; A = let T = #table({"a"}, {{1}}), R = Table.RenameColumns(T, {{"a", "b"}}) in R; B = A[[b]];)");
    QCOMPARE(rowsOf(withoutStepAndItsRenames(dataflow, "A", "R"), "B"), "a / 1");
}

void RenamesTest::aMissingColumnHasALikelySuccessor() {
    const Dataflow dataflow =
        inMemory(R"(section S; A = Table.RenameColumns(x, {{"Qty", "Units"}}); B = A[Qty] & A[k];)");
    QCOMPARE(likelyColumn(dataflow, "B", "Qty", {"k", "Price", "Units"}), "Units");
    QCOMPARE(likelyColumn(dataflow, "B", "Custmer", {"k", "Customer", "Price"}), "Customer");
    QCOMPARE(likelyColumn(dataflow, "B", "Zone", {"k", "Customer", "Price"}), "");
}

} // namespace millrace::test

#include "renames_test.moc"
