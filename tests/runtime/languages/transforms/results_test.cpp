#include "model/transforms/filters.h"
#include "model/transforms/probes.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::transforms {
namespace {

/// `Show` spells a table as "a b / 1 2 / 3 4", a nested table as its row count and an error as "!".
constexpr auto tables = R"m(let
  S = #table(type table [k = text, t = text, n = number], {{"a", "x-y", 2}, {"b", null, 1}, {"a", "p-q-r", 4}}),
  O = #table(type table [j = text, w = number], {{"a", 10}, {"c", 30}}),
  Faulty = #table({"k", "n"}, {{"a", error "no"}, {"", null}}),
  Nested = #table({"k", "c", "r", "l"}, {{"a", O, [u = 1, k = 2], {1, 2}}}),
  One = #table(type table [t = text, n = number, d = datetime], {{" aB#(tab)c-d;e", -12.56, #datetime(2024, 2, 14, 8, 30, 5)}}),
  Cell = each if _ = null then "null" else if _ is table then "<" & Text.From(Table.RowCount(_)) & ">"
    else if _ is datetime then DateTime.ToText(_, "yyyy-MM-dd HH:mm") else if _ is list or _ is record then "..." else Text.From(_),
  Line = (cells) => Text.Combine(List.Transform(List.Positions(cells), each try Cell(cells{_}) otherwise "!"), " "),
  Show = each if _ is table then Text.Combine(List.Transform({Table.ColumnNames(_)} & Table.ToRows(_), Line), " / ")
    else Line(if _ is list then _ else {_})
in )m";

/// The command `id` with some columns selected and some values entered.
struct Case {
    QString id;
    QStringList selected;
    Values entered;
    QString rows;
    QString input = "S";
};

Values list(const QString& field, const QStringList& names) {
    return {{field, names}};
}

std::vector<Case> columnCases() {
    const Values multiply{{"formula", "[n] * 2"}, {"type", "Whole number"}};
    const QVariantList clauses{
        Values{{"column", "n"}, {"test", "is greater than"}, {"value", "3"}, {"result", "\"big\""}},
        Values{{"column", "k"}, {"test", "begins with"}, {"value", "\"a\""}, {"result", "[t]"}}};
    return {
        {"chooseColumns", {}, list("columns", {"k", "n"}), "k n / a 2 / b 1 / a 4"},
        {"removeOtherColumns", {"n"}, {}, "n / 2 / 1 / 4"},
        {"removeColumns", {"k", "t"}, {}, "n / 2 / 1 / 4"},
        {"renameColumns", {"j"}, {{"renames", rowsFor({"j"}, {{"name", "J"}})}}, "J w / a 10 / c 30", "O"},
        {"reorderColumns", {"w"}, {}, "w j / 10 a / 30 c", "O"},
        {"moveToEnd", {"j"}, {}, "w j / 10 a / 30 c", "O"},
        {"duplicateColumn", {"j"}, {}, "j w j - Copy / a 10 a / c 30 c", "O"},
        {"replaceValues", {"t"}, {{"old", "\"-\""}, {"new", "\"+\""}}, "k t n / a x+y 2 / b null 1 / a p+q+r 4"},
        {"replaceValues", {"t"}, {{"old", "null"}, {"new", "\"?\""}}, "k t n / a x-y 2 / b ? 1 / a p-q-r 4"},
        {"replaceValues", {"w"}, {{"old", "10"}, {"new", "null"}}, "j w / a null / c 30", "O"},
        {"replaceErrors", {"n"}, {{"replacements", rowsFor({"n"}, {{"value", "0"}})}}, "k n / a 0 /  null", "Faulty"},
        {"fillDown", {"t"}, {}, "k t n / a x-y 2 / b x-y 1 / a p-q-r 4"},
        {"fillUp", {"t"}, {}, "k t n / a x-y 2 / b p-q-r 1 / a p-q-r 4"},
        {"expandList", {"l"}, {}, "k c r l / a <2> ... 1 / a <2> ... 2", "Nested"},
        {"extractValues", {"l"}, {}, "k c r l / a <2> ... 1,2", "Nested"},
        {"expandTable",
         {"c"},
         {{"inner", QStringList{"w"}}, {"prefix", true}},
         "k c.w r l / a 10 ... ... / a 30 ... ...",
         "Nested"},
        {"expandRecord", {"r"}, list("inner", {"u", "k"}), "k c u k.1 l / a <2> 1 2 ...", "Nested"},
        {"changeType", {"v"}, {{"culture", "de-DE"}}, "v / 1234.5", R"(#table({"v"}, {{"1.234,5"}}))"},
        {"splitByDelimiter", {"t"}, {}, "k t.1 t.2 t.3 n / a x y null 2 / b null null null 1 / a p q r 4"},
        {"splitByDelimiter", {"t"}, {{"at", "The left-most"}}, "k t.1 t.2 n / a x y 2 / b null null 1 / a p q-r 4"},
        {"splitByDelimiter", {"t"}, {{"at", "The right-most"}}, "k t.1 t.2 n / a x y 2 / b null null 1 / a p-q r 4"},
        {"splitByDelimiter", {"t"}, {{"into", "Rows"}}, "k t n / a x 2 / a y 2 / b null 1 / a p 4 / a q 4 / a r 4"},
        {"splitByDelimiter", {"t"}, list("names", {"a", "b"}), "k a b n / a x y 2 / b null null 1 / a ! ! 4"},
        {"splitByDelimiter", {"v"}, {}, R"(v.1 v.2 / 5"" nail 3)", R"(#table({"v"}, {{"5"" nail,3"}}))"},
        {"splitByLength", {"w"}, {}, "j w.1 w.2 / a 1 0 / c 3 0", "O"},
        {"splitByLength",
         {"t"},
         {{"at", "Once, from the right"}},
         "k t.1 t.2 n / a x- y 2 / b null null 1 / a p-q- r 4"},
        {"splitByLength",
         {"t"},
         {{"at", "Repeatedly"}, {"count", 2}},
         "k t.1 t.2 t.3 n / a x- y null 2 / b null null null 1 / a p- q- r 4"},
        {"splitByPositions", {"w"}, {{"into", "Rows"}}, "j w / a 1 / a 0 / c 3 / c 0", "O"},
        {"mergeColumns", {"w", "j"}, {{"separator", ":"}}, "Merged / 10:a / 30:c", "O"},
        {"addMergedColumn", {"w", "j"}, {{"separator", ""}}, "j w Merged / a 10 10a / c 30 30c", "O"},
        {"indexColumn", {}, {{"start", 5}, {"increment", -2}}, "j w Index / a 10 5 / c 30 3", "O"},
        {"indexFrom0", {}, {}, "j w Index / a 10 0 / c 30 1", "O"},
        {"indexFrom1", {}, {}, "j w Index / a 10 1 / c 30 2", "O"},
        {"conditionalColumn", {}, {{"clauses", clauses}}, "k t n Custom / a x-y 2 x-y / b null 1 null / a p-q-r 4 big"},
        {"customColumn", {}, multiply, "k t n Custom / a x-y 2 4 / b null 1 2 / a p-q-r 4 8"},
    };
}

std::vector<Case> rowCases() {
    const QString first = " / a x-y 2";
    const QString second = " / b null 1";
    const QString third = " / a p-q-r 4";
    const QString head = "k t n";
    const QString dates =
        R"(#table({"d"}, {{#date(2001, 1, 1)}, {Date.AddDays(Date.From(DateTime.FixedLocalNow()), -1)}}))";
    return {
        {"filterRows", {}, filterByList("t", {"null", "\"x-y\""}, true), head + first + second},
        {"filterRows", {}, filterByList("t", {"\"x-y\""}, false), head + second + third},
        {"filterRows", {}, filterBy("t", "contains", "\"q\""), head + third},
        {"filterRows", {}, filterBySearch("t", "-Q", {}), head + third},
        {"filterRows", {}, filterBySearch("t", "-", {"\"x-y\""}), head + third},
        {"filterRows", {}, filterBy("k", "does not end with", "\"a\""), head + second},
        {"filterRows", {}, filterBy("n", "is less than or equal to", "2"), head + first + second},
        {"filterRows",
         {},
         {{"clauses", rowsFor({"d"}, {{"test", "is in the year"}, {"year", 2001}})}},
         "d / 1/1/2001",
         dates},
        {"sort", {"t"}, {}, head + second + third + first},
        {"sortAscending", {"k", "t"}, {}, head + third + first + second},
        {"sortDescending", {"n"}, {}, head + third + first + second},
        {"keepTop", {}, {{"count", 2}}, head + first + second},
        {"keepBottom", {}, {}, head + third},
        {"removeTop", {}, {}, head + second + third},
        {"removeBottom", {}, {}, head + first + second},
        {"keepRange", {}, {{"skip", 1}}, head + second},
        {"keepBlank", {}, {}, "k n /  null", R"(#table({"k", "n"}, {{"", null}, {"", 0}}))"},
        {"removeBlank", {}, {}, "k n /  0", R"(#table({"k", "n"}, {{"", null}, {"", 0}}))"},
        {"keepDuplicates", {"k"}, {}, head + first + third},
        {"keepDuplicates", {}, {}, "j w / a 10 / a 10", "O & Table.FirstN(O, 1)"},
        {"removeDuplicates", {"k"}, {}, head + first + second},
        {"removeDuplicates", {}, {}, head + first + second + third, "S & S"},
        {"keepErrors", {"n"}, {}, "k n / a !", "Faulty"},
        {"removeErrors", {}, {}, "k n /  null", "Faulty"},
        {"promoteHeaders", {}, {}, "a 10 / c 30", "O"},
        {"demoteHeaders", {}, {}, "Column1 Column2 / j w / a 10 / c 30", "O"},
        {"reverseRows", {}, {}, head + third + second + first},
    };
}

std::vector<Case> tableCases() {
    QVariantList aggregates;
    for (const char* operation : {"Count rows", "Sum", "Average", "Median", "Min", "Max", "Count distinct values",
                                  "Count distinct rows", "All rows"}) {
        aggregates << Values{{"operation", operation}, {"column", "n"}};
    }
    const auto joining = [](const QString& kind) {
        return Values{{"other", "O"}, {"otherColumns", QStringList{"j"}}, {"kind", kind}};
    };
    const Values appending{{"tables", QVariantList{Values{{"table", "O"}}}}};
    const QString keys = R"(#table({"k"}, {{"a"}, {"b"}}))";
    const QString pairs = R"(Table.RemoveColumns(S, {"t"}))";
    const QString unpivoted = "j Attribute Value / a w 10 / c w 30";
    return {
        {"groupBy",
         {"k"},
         {{"aggregates", aggregates}},
         "k Count Sum of n Average of n Median of n Min of n Max of n Distinct n Distinct rows Rows / a 2 6 3 3 2 4 2 "
         "2 <2> / b 1 1 1 1 1 1 1 1 <1>"},
        {"groupBy", {}, {}, "Count / 3"},
        {"pivot", {"k"}, {{"values", "n"}}, "a b / 6 1", pairs},
        {"pivot", {"w"}, {{"values", "j"}, {"function", "Don't aggregate"}}, "10 30 / a c", "O"},
        {"unpivot", {"w"}, {}, unpivoted, "O"},
        {"unpivotOthers", {"j"}, {}, unpivoted, "O"},
        {"unpivotOnly", {"w"}, {}, unpivoted, "O"},
        {"transpose", {}, {}, "Column1 Column2 / a c / 10 30", "O"},
        {"merge", {"k"}, joining("Left outer"), "k O / a <1> / b <0>", keys},
        {"merge", {"k"}, joining("Right outer"), "k O / a <1> / null <1>", keys},
        {"merge", {"k"}, joining("Full outer"), "k O / a <1> / b <0> / null <1>", keys},
        {"merge", {"k"}, joining("Left anti"), "k O / b <0>", keys},
        {"merge", {"k"}, joining("Right anti"), "k O / null <1>", keys},
        {"mergeAsNew", {"k"}, joining("Inner"), "k O / a <1>", keys},
        {"append", {}, appending, "k j w / a null null / b null null / null a 10 / null c 30", keys},
        {"appendAsNew", {}, appending, "j w / a 10 / c 30 / a 10 / c 30", "O"},
        {"drillCell", {"t"}, {{"row", 2}}, "p-q-r"},
        {"drillItem", {}, {{"row", 1}}, "6", "{5, 6}"},
        {"drillColumn", {"n"}, {}, "2 1 4"},
        {"listToTable", {}, {}, "Column1 / 5 / 6", "{5, 6}"},
        {"recordToTable", {}, {}, "Name Value / x 1", "[x = 1]"},
    };
}

std::vector<Case> typeCases() {
    const std::vector<std::array<QString, 3>> conversions{
        {"text", "1.50", "1.5"},
        {"number", "\"1,000.5\"", "1000.5"},
        {"Currency.Type", "1.23456", "1.2346"},
        {"Int64.Type", "2.5", "2"},
        {"Percentage.Type", "\"12%\"", "0.12"},
        {"datetime", "\"2024-02-14 08:30\"", "2024-02-14 08:30"},
        {"date", "45000", "3/15/2023"},
        {"time", "0.5", "12:00 PM"},
        {"datetimezone", "\"2024-02-14T08:30:00+01:00\"", "2/14/2024 8:30:00 AM +01:00"},
        {"duration", "1.5", "1.12:00:00"},
        {"logical", "1", "true"},
        {"binary", "\"QUI=\"", "QUI="},
        {"any", "\"01\"", "01"}};
    std::vector<Case> cases;
    for (const auto& [type, value, result] : conversions) {
        cases.push_back({"type:" + type, {"v"}, {}, "v / " + result, "#table({\"v\"}, {{" + value + "}})"});
    }
    return cases;
}

/// Here `rows` is the one cell that the function gives.
std::vector<Case> cellCases() {
    const auto on = [](const QString& column) {
        return [column](const QString& id, const QString& cell, const Values& entered = {}) {
            return Case{id, {column}, entered, cell, "One"};
        };
    };
    const auto text = on("t");
    const auto number = on("n");
    const auto date = on("d");
    const Values five{{"operand", "5"}};
    const Values dash{{"delimiter", "-"}};
    return {
        text("lower", " ab\tc-d;e"),
        text("upper", " AB\tC-D;E"),
        text("proper", " Ab\tC-D;E"),
        text("trim", "aB\tc-d;e"),
        text("clean", " aBc-d;e"),
        text("prefix", "> aB\tc-d;e", {{"affix", ">"}}),
        number("suffix", "-12.56 m", {{"affix", " m"}}),
        text("length", "9"),
        text("firstCharacters", " a", {{"count", 2}}),
        number("lastCharacters", "6"),
        text("textRange", "B", {{"start", 2}}),
        text("textBefore", " aB\tc", dash),
        text("textAfter", "d;e", dash),
        text("textBetween", "d", {{"start", "-"}, {"end", ";"}}),
        number("add", "-7.5600000000000005", five),
        number("subtract", "-17.560000000000002", five),
        number("multiply", "-62.800000000000004", five),
        number("divide", "-2.512", five),
        number("integerDivide", "-2", five),
        number("modulo", "-2.5600000000000005", five),
        number("round", "-12.6", {{"digits", 1}}),
        number("roundUp", "-12"),
        number("roundDown", "-13"),
        number("absolute", "12.56"),
        number("sign", "-1"),
        {"isEven", {"w"}, {}, "true", "O"},
        {"isOdd", {"w"}, {}, "false", "O"},
        date("Date.Year", "2024"),
        date("Date.QuarterOfYear", "1"),
        date("Date.Month", "2"),
        date("Date.MonthName", "February"),
        date("Date.WeekOfYear", "7"),
        date("Date.Day", "14"),
        date("Date.DayOfWeek", "3"),
        date("Date.DayOfWeekName", "Wednesday"),
        date("Date.DayOfYear", "45"),
        date("DateTime.Date", "2/14/2024"),
        date("DateTime.Time", "8:30 AM"),
        date("Time.Hour", "8"),
        date("Time.Minute", "30"),
        date("Time.Second", "5"),
        date("Date.StartOfYear", "2024-01-01 00:00"),
        date("Date.EndOfYear", "2024-12-31 23:59"),
        date("Date.StartOfQuarter", "2024-01-01 00:00"),
        date("Date.EndOfQuarter", "2024-03-31 23:59"),
        date("Date.StartOfMonth", "2024-02-01 00:00"),
        date("Date.EndOfMonth", "2024-02-29 23:59"),
        date("Date.StartOfWeek", "2024-02-11 00:00"),
        date("Date.EndOfWeek", "2024-02-17 23:59"),
    };
}

/// Without its quotes, or with both answers if folding changes it.
QString shown(const QString& m) {
    const QString text = tables + ("Show(" + m + ')');
    const QString folded = test::evaluate(text, m::Folding::Always);
    const QString rowWise = test::evaluate(text, m::Folding::Never);
    return folded == rowWise && folded.startsWith('"') ? folded.mid(1).chopped(1).replace("#(tab)", "\t")
                                                       : folded + " or " + rowWise;
}

QString stepFor(const Case& given, const QString& id) {
    static const QHash<QString, QString> types{{"k", "text"},   {"t", "text"},   {"j", "text"},
                                               {"n", "number"}, {"w", "number"}, {"d", "datetime"}};
    Sample sample{.columns = shown("Table.ColumnNames(" + given.input + ')').split(' '), .selected = given.selected};
    for (const QString& name : sample.columns) {
        sample.types.insert(name, types.value(name, "any"));
    }
    sample.texts = [](const QString& name) { return name == "t" ? QStringList{"x-y", "p-q-r"} : QStringList(); };
    const Transform& transform = transformNamed(id);
    const Values start = transform.start(given.input, sample);
    Values entered = start;
    entered.insert(given.entered);
    return write(transform, transform.finish(transform.revise(start, entered, sample), sample)).m;
}

class ResultsTest : public QObject {
    Q_OBJECT

    std::vector<Case> cases_;

private slots:
    void initTestCase() {
        for (const auto family : {columnCases, rowCases, tableCases, typeCases}) {
            std::ranges::copy(family(), std::back_inserter(cases_));
        }
    }

    void everyTransformHasACase() {
        const std::vector<Case> onCells = cellCases();
        for (const Transform& transform : catalog()) {
            const auto isIts = [&](const Case& given) {
                return transform.id == given.id || transform.id == "add:" + given.id;
            };
            QVERIFY2(std::ranges::any_of(cases_, isIts) || std::ranges::any_of(onCells, isIts),
                     qPrintable(transform.id));
        }
    }

    void aStepGivesItsRows_data() {
        QTest::addColumn<QString>("m");
        QTest::addColumn<QString>("rows");
        for (const Case& given : cases_) {
            QTest::newRow(qPrintable(given.id + ' ' + QString::number(&given - cases_.data())))
                << stepFor(given, given.id) << given.rows;
        }
        for (const Case& given : cellCases()) {
            QTest::newRow(qPrintable(given.id))
                << stepFor(given, given.id) + "{0}[" + given.selected.front() + ']' << given.rows;
            QTest::newRow(qPrintable("add:" + given.id))
                << "List.Last(Record.FieldValues(" + stepFor(given, "add:" + given.id) + "{0}))" << given.rows;
        }
        const Values merge{
            {"input", "S"}, {"columns", QStringList{"k"}}, {"other", "O"}, {"otherColumns", QStringList{"j"}}};
        QTest::newRow("match counts") << matchCountsProbe(merge) << "3 1 2 1";
        const Transform& split = transformNamed("splitByDelimiter");
        const Sample sample{.selected = {"t"}, .texts = [](const QString&) { return QStringList{"x-y"}; }};
        QTest::newRow("most pieces") << piecesProbe(split, split.start("S", sample), sample) << "3";
        QTest::newRow("searched dates") << distinctValuesProbe("One", "d", "02-14 08") << "d / 2024-02-14 08:30";
        QTest::newRow("distinct values") << distinctValuesProbe("Faulty & S", "n", {}) << "n / null / 2 / 1 / 4";
        QTest::newRow("searched values") << distinctValuesProbe("S", "t", "Q") << "t / p-q-r";
    }

    void aStepGivesItsRows() {
        const QFETCH(QString, m);
        QTEST(shown(m), "rows");
    }

    void everyConditionCanBeEvaluated() {
        for (const QString& test : testsFor("date", false)) {
            const Case given{"filterRows", {}, filterBy("d", test, "#datetime(2024, 1, 1, 0, 0, 0)"), {}, "One"};
            const QString count = shown("Table.RowCount(" + stepFor(given, given.id) + ')');
            const bool kept = test == "does not equal" || test.startsWith("is greater");
            QVERIFY2(count == (kept ? "1" : "0"), qPrintable(test + ": " + count));
        }
    }
};

const bool registered = test::registerSuite<ResultsTest>();

} // namespace
} // namespace millrace::transforms

#include "results_test.moc"
