#include "model/transforms/insertion_point.h"
#include "tests/model/dataflow/in_memory.h"
#include "tests/model/failure_of.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::transforms {
namespace {

Sample sampleWith(const QStringList& selected) {
    return {.columns = {"a", "b", "n"},
            .types = {{"a", "text"}, {"b", "text"}, {"n", "number"}},
            .selected = selected,
            .texts = [](const QString&) { return QStringList{"x;y;z", "p;q r"}; }};
}

Dataflow flowOf(const QByteArray& members) {
    return test::inMemory("section Section1; " + members);
}

/// The query Q after a command on its last step, on one line.
QString after(const QByteArray& steps, const QString& id, const QString& column, const Values& given = {}) {
    const Dataflow dataflow = flowOf("shared Q = let " + steps + " in Last;");
    const InsertionPoint insertion = InsertionPoint::after(dataflow, "Q", "Last");
    const Transform& transform = transformNamed(id);
    Values values = transform.start(insertion.input, sampleWith({column}));
    values.insert(given);
    return insertion.with(transform, transform.finish(values, sampleWith({column})))
        .dataflow.queryText("Q")
        .simplified();
}

class InsertionPointTest : public QObject {
    Q_OBJECT

private slots:
    void stepsOfAKindBecomeOne() {
        QCOMPARE(after(R"(Last = Table.RemoveColumns(S, {"x"}))", "removeColumns", "a"),
                 R"(let Last = Table.RemoveColumns(S, {"x", "a"}) in Last)");
        QCOMPARE(after(R"(Last = Table.RenameColumns(S, {{"x", "a"}}))", "renameColumns", "a",
                       {{"renames", rowsFor({"a"}, {{"name", "y"}})}}),
                 R"(let Last = Table.RenameColumns(S, {{"x", "y"}}) in Last)");
        QCOMPARE(after(R"(Last = Table.Sort(S, {{"b", Order.Ascending}}))", "sortDescending", "a"),
                 R"(let Last = Table.Sort(S, {{"b", Order.Ascending}, {"a", Order.Descending}}) in Last)");
        QCOMPARE(after(R"(Last = Table.TransformColumnTypes(S, {{"n", Int64.Type}}, "de-DE"))", "type:text", "n"),
                 R"(let Last = Table.TransformColumnTypes(S, {{"n", type text}}, "de-DE") in Last)");
    }

    void aLosslessTypeIsWidenedInPlaceAndRoundedApart() {
        const auto step = [](const QByteArray& type) -> QByteArray {
            return "Last = Table.TransformColumnTypes(S, {{\"n\", " + type + "}} meta [Lossless = true])";
        };
        QCOMPARE(after(step("Int64.Type"), "type:number", "n"), "let " + QString(step("type number")) + " in Last");
        QVERIFY(after(step("type number"), "type:Int64.Type", "n").contains("(Last, {{\"n\", Int64.Type}})"));
    }

    void stepsStayApartWhereOneWouldDiffer() {
        QVERIFY(after(R"(Last = Table.TransformColumnTypes(S, {{"n", Int64.Type}}))", "type:date", "n")
                    .endsWith(R"(in #"Changed column type")"));
        QVERIFY(after(R"(Last = Table.RemoveColumns(S, /* old */ {"x"}))", "removeColumns", "a")
                    .contains("/* old */ {\"x\"}"));
        QVERIFY(after(R"(Last = Table.RemoveColumns(S, {"x"}), One = Last, Two = Last)", "removeColumns", "a")
                    .contains(R"(Table.RemoveColumns(Last, {"a"}))"));
    }

    void aResultThatIsNoStepBecomesOne() {
        const InsertionPoint insertion =
            InsertionPoint::after(flowOf("shared Q = let S = T in Table.Skip(S);"), "Q", {});
        QCOMPARE(insertion.input, "Result");
        QVERIFY(insertion.dataflow.queryText("Q").contains("Result = Table.Skip(S)"));
    }

    void offersQueriesThatMakeNoCycleUnderNamesThatReachThem() {
        const Dataflow dataflow = flowOf(R"(shared Q = let Source = 1 in Source; shared Source = 2; shared User = Q;
                                            shared Far = User; shared #"A b" = 3;)");
        QStringList offered;
        for (const Named& named : InsertionPoint::after(dataflow, "Q", "Source").named(Query::Role::Data)) {
            offered << named.m;
        }
        QCOMPARE(offered, QStringList({"Section1!Source", "#\"A b\""}));
    }

    void proposalsFollowUntilTheUserOverridesThem() {
        const Transform& split = transformNamed("splitByDelimiter");
        const Sample sample = sampleWith({"a"});
        Values values = split.start("S", sample);
        QCOMPARE(values["delimiter"], ";");
        QCOMPARE(values["names"].toStringList(), QStringList({"a.1", "a.2", "a.3"}));
        const auto enter = [&](const QString& name, const QVariant& value) {
            Values entered = values;
            entered[name] = value;
            values = split.revise(values, entered, sample);
        };
        enter("delimiter", " ");
        QCOMPARE(values["names"].toStringList(), QStringList({"a.1", "a.2"}));
        enter("names", QStringList{"mine"});
        enter("delimiter", ";");
        QCOMPARE(values["names"].toStringList(), QStringList{"mine"});
    }

    void anExpansionKeepsTheNamesThatItGave() {
        const Transform& expand = transformNamed("expandTable");
        const Sample sample = sampleWith({});
        Values values = expand.resume(
            {{"input", "S"}, {"column", "a"}, {"inner", QStringList{"x"}}, {"names", QStringList{"Mine"}}}, sample);
        values["inner"] = QStringList{"b", "x"};
        QCOMPARE(expand.finish(values, sample)["names"].toStringList(), QStringList({"b.1", "Mine"}));
        values["prefix"] = true;
        QCOMPARE(expand.finish(values, sample)["names"].toStringList(), QStringList({"a.b", "a.x"}));
    }

    void refusesWhatCouldOnlyFail() {
        const auto refusal = [](const QString& id, const Values& given) {
            return test::failureOf([&] { after("Last = S", id, "a", given); });
        };
        QCOMPARE(refusal("duplicateColumn", {{"name", "b"}}), "There is already a column named “b”.");
        QCOMPARE(refusal("renameColumns", {{"renames", rowsFor({"a"}, {{"name", "b"}})}}),
                 "There is already a column named “b”.");
        QCOMPARE(refusal("groupBy", {{"aggregates", rowsFor({"n"}, {{"name", "a"}})}}),
                 "Two columns would be named “a”.");
        QCOMPARE(refusal("chooseColumns", {{"columns", QStringList()}}), "Choose something for “Columns to keep”.");
        QCOMPARE(refusal("customColumn", {}), "Fill in “Formula”.");
        QCOMPARE(refusal("merge", {{"other", "O"}}), "Select the same number of columns in both tables.");
    }
};

const bool registered = test::registerSuite<InsertionPointTest>();

} // namespace
} // namespace millrace::transforms

#include "insertion_point_test.moc"
