#include "model/m/parser.h"
#include "runtime/languages/m/standard.h"
#include "runtime/query/evaluator/evaluator.h"
#include "runtime/query/plan/nodes.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QTest>

namespace millrace::test {
namespace {

/// Why some step above the tables in memory does not fold, or nothing.
QString whyNot(const m::Table& table) {
    QString reasons = table.node().as<plan::Rows>() ? QString() : table.node().whyNot;
    for (const m::TableRef& input : table.node().inputs) {
        reasons += whyNot(*input);
    }
    return reasons;
}

QString whyNot(const QString& step) {
    const QString source = R"(let
        t = Table.Buffer(#table({"n", "s"}, {{1, "a-b"}, {2, null}})),
        u = Table.PrefixColumns(t, "u"),
        dash = Splitter.SplitTextByDelimiter("-")
        in )";
    m::Evaluator evaluator(syntax::parse(source + step), testHost(m::Folding::Always));
    return whyNot(evaluator.evaluate().table());
}

class TableFoldingTest : public QObject {
    Q_OBJECT

private slots:
    void folds_data() {
        QTest::addColumn<QString>("step");
        QStringList steps{
            R"(Table.DuplicateColumn(t, "s", "copy"))",
            R"(Table.Sort(Table.TransformColumnNames(u, Text.Upper), "U.N"))",
            R"(Table.ExpandTableColumn(Table.AddJoinColumn(t, "n", u, "u.n", "j"), "j", {"u.s"}))",
            R"(Table.Range(Table.RemoveFirstN(t), 1, 1))",
            R"(Table.RemoveRows(t, 1))",
            R"(Table.AlternateRows(t, 0, 1, 1))",
            R"(Table.MinN(Table.MaxN(t, "n", 2), each [s], 1))",
            R"(Table.AddRankColumn(t, "rank", "n", [RankKind = RankKind.Ordinal]))",
            R"(Table.Sort(Table.ReplaceErrorValues(t, {"s", ""}), "s"))",
            R"(Table.SelectRowsWithErrors(Table.RemoveRowsWithErrors(t, {"n"})))",
            R"(Table.Distinct(Table.SplitColumn(t, "s", dash, 2), "s.2"))",
            R"(Table.Sort(Table.CombineColumns(t, {"s"}, Combiner.CombineTextByDelimiter("-"), "c"), "c"))",
            R"(Table.Sort(Table.DemoteHeaders(t), "Column2"))",
            R"(Table.Distinct(t, each Text.Upper([s])))",
            R"(Table.FindText(t, "a"))",
            R"(Table.Partition(t, "n", 2, each _){1})",
        };
        for (int kind = 0; kind <= int(plan::JoinKind::RightSemi); ++kind) {
            steps << QString(R"(Table.Join(t, "n", u, "u.n", %1))").arg(kind);
            steps << QString(R"(Table.ExpandTableColumn(Table.NestedJoin(t, "n", u, "u.n", "j", %1), "j", {"u.s"}))")
                         .arg(kind);
        }
        for (const QString& step : steps) {
            QTest::newRow(qPrintable(step)) << step;
        }
    }

    void folds() {
        QFETCH(QString, step);
        QCOMPARE(whyNot(step), QString());
    }

    /// The plan gives a call's result a storage by the function's name, and a wrong one would make errors of its cells.
    void everyScalarFunctionGivesTheSameFolded() {
        static const QRegularExpression families(
            R"(^(Date\w*|Time|Duration|Number|Text|Int\d+|Byte|Currency|Double)\.)");
        const QString source = R"(let
            t = Table.Buffer(#table({"i", "n", "s", "d", "m", "t", "u"}, {{3, -2.5, "12", #date(2024, 2, 14),
                #datetime(2024, 2, 14, 8, 30, 5.5), #time(8, 30, 5), #duration(1, 2, 3, 4)}})),
            made = Table.AddColumn(t, "r", each %1([%2]%3))
            in Table.Sort(made, "i"){0}[r])";
        for (const auto [name, entry] : m::standardLibrary().entries().asKeyValueRange()) {
            if (!families.match(name).hasMatch() || !entry.value.is(m::Kind::Function) ||
                !entry.value.function().isPure()) {
                continue;
            }
            for (const QChar column : QString("insdmtu")) {
                for (const char* rest : {"", ", 1"}) {
                    const QString m = source.arg(name, column, rest);
                    if (const QString expected = evaluate(m, m::Folding::Never); !expected.startsWith('!')) {
                        QCOMPARE(name + ": " + evaluate(m, m::Folding::Always), name + ": " + expected);
                    }
                }
            }
        }
    }

    void namesTheFunctionThatDoesNotFold() {
        QCOMPARE(whyNot("Table.Skip(Table.Repeat(t, 2))"), "Table.Repeat runs row by row.");
    }
};

const bool tableFoldingRegistered = registerSuite<TableFoldingTest>();

} // namespace
} // namespace millrace::test

#include "table_folding_test.moc"
