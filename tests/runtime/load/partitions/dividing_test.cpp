#include "runtime/load/partitions/overview.h"
#include "tests/runtime/load/partitions/outcomes.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

class DividingTest : public QObject {
    Q_OBJECT

private slots:
    void everyRowLandsInOnePartition_data();
    void everyRowLandsInOnePartition();
    void anyQueryGivesItsUnpartitionedAnswer_data();
    void anyQueryGivesItsUnpartitionedAnswer();
    void rangesOfAStagedColumnKeepItsNegativeZero();
    void readersAndFilesGetTheRowsInOrder();
    void whatCannotBeDividedIsRefusedByName();
    void allPartitionsCommitOrNone();
    void appendingOnlyDividesTheWork();
    void errorRowsAreSetAside();
};

namespace {

const QString types = R"({{"id", Int64.Type}, {"day", type date}, {"tag", type text}})";
const QString csv =
    R"(Table.TransformColumnTypes(Table.PromoteHeaders(Csv.Document(File.Contents("all.csv"))), )" + types + ')';
const QString byMonth = "{'by': 'month', 'column': 'day'}";
const QString byFile = "{'by': 'file'}";
const QString byRange = "{'by': 'range', 'column': 'id', 'count': 3}";
const QString byFilter = "{'by': 'custom', 'list': [{'name': 'Low', 'filter': 'each [id] < 3'}, "
                         "{'name': 'This year', 'filter': 'each Date.Year([day]) = 2024'}]}";

/// The same six rows as one CSV file, as two in a folder, and as a Parquet table.
class Sales : public TestWorkspace {
public:
    Sales() {
        const QByteArray header = "id,day,tag\n";
        const QByteArray first = "1,2024-03-31,a\n2,2023-12-31,b\n3,2024-01-01,a\n";
        const QByteArray second = "4,,c\n5,2024-03-01,b\n6,2024-04-01,a\n";
        write("all.csv", header + first + second);
        write("in/a.csv", header + first);
        write("in/b.csv", header + second);
        refresh(dataflow("[Load] shared Raw = " + csv + ';'), {}, {});
    }
};

const QString table = R"(Lakehouse.Contents(){0}[Data]{[lakehouseId = "Lake"]}[Data]{[Id = "Raw"]}[Data])";

const bool registered = registerSuite<DividingTest>();

} // namespace

void DividingTest::everyRowLandsInOnePartition_data() {
    QTest::addColumn<QString>("json");
    QTest::addColumn<QString>("expected");
    const auto period = [](const char* name, const char* expected) {
        QTest::newRow(name) << QString(byMonth).replace("month", name) << expected + QString(", Remainder: 1");
    };
    period("day", "2023-12-31: 1, 2024-01-01: 1, 2024-03-01: 1, 2024-03-31: 1, 2024-04-01: 1");
    period("week", "2023-W52: 1, 2024-W01: 1, 2024-W09: 1, 2024-W13: 1, 2024-W14: 1");
    period("month", "2023-12: 1, 2024-01: 1, 2024-03: 2, 2024-04: 1");
    period("quarter", "2023-Q4: 1, 2024-Q1: 3, 2024-Q2: 1");
    period("year", "2023: 1, 2024: 4");
    QTest::newRow("range") << byRange << "1 to 2: 2, 3 to 4: 2, 5 to 6: 2";
    QTest::newRow("overlapping filters") << byFilter << "Low: 2, This year: 3, Remainder: 1";
    QTest::newRow("file") << byFile << "a.csv: 3, b.csv: 3";
}

void DividingTest::everyRowLandsInOnePartition() {
    QFETCH(QString, json);
    QFETCH(QString, expected);
    const Sales sales;
    partition(sales, json);
    for (const QString& source :
         json == byFile ? QStringList(combined(types)) : QStringList{csv, combined(types), table}) {
        const QString folder = sales.dataflow("[Load] shared T = " + source + ';');
        for (const bool fold : {true, false}) {
            QCOMPARE(partitionsIn(refresh(folder, {.full = true, .fold = fold}, {})), expected);
            QCOMPARE(stored(sales, "T", true), stored(sales, "Raw", true));
        }
        const Dataflow dataflow = Dataflow::load(folder);
        QStringList counted;
        for (const auto& count : partitions::countPartitions(dataflow, dataflow.query("T"),
                                                             testHost(m::Folding::Auto, dataflow.workspace()))) {
            counted << count.label + ": " + QString::number(count.rows);
        }
        QCOMPARE(counted.join(", "), expected);
    }
}

void DividingTest::anyQueryGivesItsUnpartitionedAnswer_data() {
    QTest::addColumn<QString>("m");
    QTest::newRow("row-wise")
        << R"(Table.AddColumn(S, "n", each List.Accumulate({1..[id]}, 0, (a, b) => a + b), type number))";
    QTest::newRow("untyped") << R"(Table.AddColumn(S, "n", each if [id] = 6 then List.Sum({1..[id]}) else null))";
    QTest::newRow("group")
        << R"(Table.Group(S, "tag", {{"id", each List.Sum([id]), Int64.Type}, {"day", each List.Max([day]), type nullable date}}))";
    QTest::newRow("index") << R"(Table.AddIndexColumn(Table.Sort(S, {{"id", Order.Descending}}), "n"))";
    QTest::newRow("fill") << R"(Table.FillDown(S, {"day"}))";
    QTest::newRow("distinct") << R"(Table.Distinct(S, {"tag"}))";
    QTest::newRow("first") << "Table.FirstN(S, 4)";
    QTest::newRow("moved key") << R"(Table.TransformColumns(S, {"day", each Date.AddDays(_, 1), type nullable date}))";
    QTest::newRow("join")
        << R"(Table.Join(S, "tag", #table(type table [t = text], {{"a"}, {"a"}, {"z"}}), "t", JoinKind.FullOuter))";
    QTest::newRow("empty") << "Table.SelectRows(S, each [id] > 9)";
}

void DividingTest::anyQueryGivesItsUnpartitionedAnswer() {
    QFETCH(QString, m);
    const Sales sales;
    for (const QString& source : {csv, table}) {
        const QString query = "let S = " + source + " in " + m + ';';
        const QString folder = sales.dataflow("[Load] shared T = " + query + "[Load] shared Whole = " + query);
        for (const QString& json : {byMonth, byRange, byFilter}) {
            partition(sales, json);
            QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
            QCOMPARE(stored(sales, "T", true), stored(sales, "Whole", true));
        }
    }
}

// A staged copy marks each -0 in a further column, which is not the one to skip row groups by.
void DividingTest::rangesOfAStagedColumnKeepItsNegativeZero() {
    const Sales sales;
    const QString folder = sales.dataflow("shared S = Table.AddColumn(" + csv +
                                          R"(, "x", each ([id] - 3) * -1.5, type number);
                                          [Load] shared T = S; [Load] shared Whole = S;)");
    partition(sales, "{'by': 'range', 'column': 'x', 'count': 2}");
    const RunRecord run = refresh(folder, {}, {});
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(partitionsIn(run).count(": 3"), 2);
    QCOMPARE(stored(sales, "T", true), stored(sales, "Whole", true));
}

void DividingTest::readersAndFilesGetTheRowsInOrder() {
    const Sales sales;
    const QString members = "[Load] shared T = Table.AddColumn(" + combined(types) +
                            R"(, "n", each List.Count({1..[id]}), type number);
        [Load] shared Reader = #table({"ids"}, {{Text.Combine(List.Transform(T[n], Text.From))}});)";
    for (const QString& json : {byMonth, byFile, byFile}) {
        partition(sales, json);
        QCOMPARE(errorsOf(refresh(sales.dataflow(members, {"T"}), {}, {})), "");
        QVERIFY2(stored(sales, "Reader").contains("\"123456\""), qPrintable(stored(sales, "Reader")));
    }
}

void DividingTest::whatCannotBeDividedIsRefusedByName() {
    const Sales sales;
    const auto refuses = [&](const QString& json, const QString& m, const QString& cause) {
        partition(sales, json);
        const QString errors = errorsOf(load(sales, m));
        return errors.contains(cause) ? QString() : "Instead: " + errors;
    };
    QCOMPARE(refuses(byFile, "let S = " + combined(types) + R"(, Numbered = Table.AddIndexColumn(S, "n") in Numbered)",
                     "\"Numbered\" needs the rows of all files"),
             "");
    QCOMPARE(refuses(byFile, table, "combines files itself"), "");
    QCOMPARE(refuses("{'by': 'month', 'column': 'tag'}", csv, "need dates"), "");
    QCOMPARE(refuses("{'by': 'month', 'column': 'when'}", csv, "no column 'when'"), "");
    QCOMPARE(refuses("{'by': 'custom', 'list': [{'name': 'A', 'filter': 'each [nope] = 1'}]}", csv, "\"A\" fails"), "");
    QVERIFY(!QDir(tableFolder(sales) + "/_delta_log").exists());
}

void DividingTest::allPartitionsCommitOrNone() {
    const Sales sales;
    partition(sales, byMonth);
    QCOMPARE(errorsOf(load(sales, csv)), "");
    QCOMPARE(QDir(tableFolder(sales) + "/_delta_log").entryList({"*.json"}).size(), 1);
    const QStringList files = QDir(tableFolder(sales)).entryList(QDir::Files | QDir::Hidden);
    QCOMPARE(files.size(), 5);
    const RunRecord failed =
        load(sales, "Table.AddColumn(" + csv +
                        R"(, "n", each if List.Count({1..[id]}) = 6 then error "April" else 1, type number))");
    QCOMPARE(toString(failed.status), "failed");
    QVERIFY2(errorsOf(failed).contains("April"), qPrintable(errorsOf(failed)));
    QVERIFY(
        std::ranges::none_of(inQueryOrder(failed), [](const auto* each) { return each->status == Status::Succeeded; }));
    QCOMPARE(stored(sales, "T", true), stored(sales, "Raw", true));
    QCOMPARE(QDir(tableFolder(sales)).entryList(QDir::Files | QDir::Hidden), files);
}

void DividingTest::appendingOnlyDividesTheWork() {
    const Sales sales;
    partition(sales, byFile);
    for (int run = 0; run < 2; ++run) {
        QCOMPARE(partitionsIn(load(sales, combined(types), "Append")), "a.csv: 3, b.csv: 3");
    }
    QCOMPARE(stored(sales, "T").count("#date"), 10);
    QVERIFY(errorsOf(refresh(sales.path("Test.Dataflow"), {.partitions = {"a.csv"}}, {})).contains("is Append"));

    configure(sales, "'queries': {'T': {'upsertKeys': ['id'], 'partitions': " + byMonth + "}}");
    QDir(tableFolder(sales)).removeRecursively();
    for (int run = 0; run < 2; ++run) {
        QCOMPARE(errorsOf(load(sales, csv, "Append")), "");
    }
    QCOMPARE(stored(sales, "T", true), stored(sales, "Raw", true));
}

void DividingTest::errorRowsAreSetAside() {
    const Sales sales;
    sales.write("in/c.csv", "id,day,tag\nseven,2024-01-05,a\n8,2024-01-06,a\n");
    configure(sales, "'queries': {'T': {'errorRows': 'setAside', 'partitions': " + byFile + "}}");
    QCOMPARE(partitionsIn(load(sales, combined(types))), "a.csv: 3, b.csv: 3, c.csv: 1");
    sales.write("in/a.csv", "id,day,tag\none,2024-01-05,a\n");
    QCOMPARE(partitionsIn(load(sales, combined(types))), "a.csv: 0, b.csv: unchanged, c.csv: unchanged");
    const QString errors = stored(sales, "T_errors");
    QVERIFY2(errors.contains("seven") && errors.contains("one"), qPrintable(errors));
}

} // namespace millrace::test

#include "dividing_test.moc"
