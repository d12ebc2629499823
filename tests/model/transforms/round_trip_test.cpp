#include "model/m/parser.h"
#include "model/transforms/literals.h"
#include "model/transforms/transform.h"
#include "tests/model/failure_of.h"
#include "tests/support/random_values.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::transforms {
namespace {

std::optional<RecognizedStep> readText(const QString& m, const QString& name = {}) {
    const syntax::DocumentPtr parsed = syntax::parse(m);
    return read(*parsed, *std::get<syntax::ExpressionPtr>(parsed->root), name);
}

class RoundTripTest : public QObject {
    Q_OBJECT

private slots:
    void everyFormReadsWhatItWrote() {
        QRandomGenerator random(4);
        for (const Transform& transform : catalog()) {
            for (int round = 0; round < 40; ++round) {
                const Written written = write(transform, test::randomValues(transform.fields, random));
                if (!written.problem.isEmpty()) {
                    QFAIL(qPrintable(transform.id + ": " + written.problem));
                }
                const QString form = transform.form.isEmpty() ? transform.id : transform.form;
                const std::optional<RecognizedStep> reading = readText(written.m, transform.stepName);
                QVERIFY2(reading && reading->transform->id == form, qPrintable(transform.id + ": " + written.m));
                QVERIFY2(reading->values == written.used, qPrintable(transform.id + ": " + written.m));
            }
        }
    }

    void readsStepsWrittenElsewhere_data() {
        QTest::addColumn<QString>("m");
        QTest::addColumn<QString>("form");
        QTest::addColumn<QString>("rewritten");
        const auto add = [](const char* form, const QString& m, const QString& rewritten) {
            QTest::newRow(qPrintable(m)) << m << form << rewritten;
        };
        add("changeType", R"(Table.TransformColumnTypes(#"S",{{"a", type nullable text},{"b",Int64.Type}}, "de-DE"))",
            R"(Table.TransformColumnTypes(#"S", {{"a", type text}, {"b", Int64.Type}}, "de-DE"))");
        add("changeType", R"(Table.TransformColumnTypes(S,{{"b",Int64.Type}} meta [Lossless=true], "de-DE"))",
            R"(Table.TransformColumnTypes(S, {{"b", Int64.Type}} meta [Lossless = true], "de-DE"))");
        add("removeColumns", R"(Table.RemoveColumns(S, "a"))", R"(Table.RemoveColumns(S, {"a"}))");
        add("renameColumns", R"(Table.RenameColumns(S,{"a","b"}))", R"(Table.RenameColumns(S, {{"a", "b"}}))");
        add("sort", R"(Table.Sort(S, {"a", {"b", Order.Descending}}))",
            R"(Table.Sort(S, {{"a", Order.Ascending}, {"b", Order.Descending}}))");
        add("trim", R"(Table.TransformColumns(S,{{"a", Text.Trim, type text}}))",
            R"(Table.TransformColumns(S, {{"a", each Text.Trim(_), type nullable text}}))");
        add("filterRows", "Table.SelectRows(S, each [#\"a b\"]>1\n  and not Text.Contains([c],\"x\"))",
            R"(Table.SelectRows(S, each [a b] > 1 and not Text.Contains([c], "x")))");
        add("groupBy",
            R"(Table.Group(S, {"k"}, {{"n", each Table.RowCount(_), type number}, {"s", each List.Sum([v]), type number}}))",
            R"(Table.Group(S, {"k"}, {{"n", each Table.RowCount(_), Int64.Type}, {"s", each List.Sum([v]), type nullable number}}))");
        add("merge", R"(Table.NestedJoin(S, "k", Other, "j", "Other"))",
            R"(Table.NestedJoin(S, {"k"}, Other, {"j"}, "Other", JoinKind.LeftOuter))");
        add("splitByDelimiter",
            R"(Table.SplitColumn(S, "a", Splitter.SplitTextByDelimiter(",", QuoteStyle.Csv), {"b", "c"}))",
            R"(Table.SplitColumn(S, "a", Splitter.SplitTextByDelimiter(",", QuoteStyle.Csv), {"b", "c"}, null, ExtraValues.Ignore))");
        add("expandRecord", R"(Table.ExpandRecordColumn(S,"a",{"b"},{"c"}))",
            R"(Table.ExpandRecordColumn(S, "a", {"b"}, {"c"}))");
        add("removeTop", "Table.RemoveFirstN(S,3)", "Table.Skip(S, 3)");
        add("indexColumn", R"(Table.AddIndexColumn(S, "i", 1))", R"(Table.AddIndexColumn(S, "i", 1, 1, Int64.Type))");
        add("conditionalColumn",
            R"(Table.AddColumn(S, "c", each if ([a] > 1) then "x" else if [a] = null then [b] else 0))",
            R"(Table.AddColumn(S, "c", each if [a] > 1 then "x" else if [a] = null then [b] else 0))");
        add("customColumn", R"(Table.AddColumn(S,"c",each [a]*[b]))", R"(Table.AddColumn(S, "c", each [a]*[b]))");
    }

    void readsStepsWrittenElsewhere() {
        const QFETCH(QString, m);
        const std::optional<RecognizedStep> reading = readText(m);
        QVERIFY(reading);
        QTEST(reading->transform->id, "form");
        QTEST(write(*reading->transform, reading->values).m, "rewritten");
    }

    void leavesAloneWhatAFormWouldChange() {
        for (const char* m : {
                 "Table.SelectRows(S, each [a] = 1 or [b] = 2 and [c] = 3)",
                 "Table.SelectRows(S, each ([a] = 1 or [b] = 2) and [c] = 3)",
                 "Table.SelectRows(S, each [a] = 1 + 2)",
                 "Table.SelectRows(S, each [a] = [b]?)",
                 R"(Table.SelectRows(S, each Text.Contains([a], "x", Comparer.FromCulture("tr-TR"))))",
                 R"(Table.RemoveColumns(S, {"a"}, MissingField.Ignore))",
                 R"(Table.TransformColumns(S, {{"a", Text.Trim}, {"b", Text.Upper}}))",
                 "Table.FirstN(S, each [a] > 1)",
                 "Table.FirstN(S, 1.5)",
             }) {
            QVERIFY2(!readText(m), m);
        }
    }

    void readsAStepOfManyColumns() {
        QStringList names;
        for (int number = 0; number < 900; ++number) {
            names << "c" + QString::number(number);
        }
        const Written written =
            write(transformNamed("changeType"), {{"input", "S"}, {"changes", rowsFor(names, {{"type", "Date"}})}});
        QCOMPARE(readText(written.m).value().values, written.used);
    }

    void aFormulaCannotReachOutOfItsPlace() {
        const Values values{{"input", "S"}, {"name", "c"}, {"formula", "1), Table.Skip(S"}};
        QVERIFY(write(transformNamed("customColumn"), values).problem.startsWith("Formula: "));
    }

    void valuesAreTypedAsTheGridShowsThem_data() {
        QTest::addColumn<QString>("typed");
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("m");
        const auto add = [](const QString& typed, const QString& type, const QString& m) {
            QTest::newRow(qPrintable(type + ' ' + typed)) << typed << type << m;
        };
        add("12", "text", "\"12\"");
        add("-1.5", "Currency.Type", "-1.5");
        add("null", "text", "null");
        add("007", "any", "\"007\"");
        add("true", "any", "true");
        add("2024-02-29", "date", "#date(2024, 2, 29)");
        add("2024-02-29 08:30:01.5", "datetime", "#datetime(2024, 2, 29, 8, 30, 1.5)");
        add("2024-02-29 08:30:00 -03:30", "datetimezone", "#datetimezone(2024, 2, 29, 8, 30, 0, -3, -30)");
        add("08:05:00", "time", "#time(8, 5, 0)");
        add("-1.02:00:00", "duration", "#duration(-1, -2, 0, 0)");
    }

    void valuesAreTypedAsTheGridShowsThem() {
        const QFETCH(QString, typed);
        const QFETCH(QString, type);
        const QFETCH(QString, m);
        QCOMPARE(literalFor(typed, type), m);
        QCOMPARE(typedFor(m).text, typed);
    }

    void aMistypedValueSaysWhatIsExpected() {
        QCOMPARE(test::failureOf([] { literalFor("2023-02-29", "date"); }),
                 "“2023-02-29” is not a date, such as 2026-01-31.");
        QCOMPARE(test::failureOf([] { literalFor("1,5", "number"); }), "“1,5” is not a number, such as 1234.5.");
    }
};

const bool registered = test::registerSuite<RoundTripTest>();

} // namespace
} // namespace millrace::transforms

#include "round_trip_test.moc"
