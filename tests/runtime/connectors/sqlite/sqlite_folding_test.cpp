#include "model/m/parser.h"
#include "runtime/query/duckdb/execution.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/remote/reading.h"
#include "tests/runtime/support/database_chains.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/runtime/support/random_chain.h"
#include "tests/runtime/support/sqlite_file.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QTest>

namespace millrace::test {
namespace {

class SqliteFoldingTest : public QObject {
    Q_OBJECT

    TestWorkspace workspace_;

    void change(const QString& file, const QStringList& statements) const;
    QString document(const QString& m) const;
    QString run(const QString& m, m::Folding folding = m::Folding::Auto) const;
    QString sqlOf(const QString& m) const;
    void checkAnsweredBySqlite(const QString& m) const;
    void makeLarge(const QString& file) const;

private slots:
    void initTestCase();
    void aFilterAndAGroupAreOneStatement();
    void aStepRunsInSqlite_data();
    void aStepRunsInSqlite();
    void whatSqliteWouldAnswerDifferentlyRunsHere_data();
    void whatSqliteWouldAnswerDifferentlyRunsHere();
    void aCellOfAnotherTypeIsNeverPassedOver_data();
    void aCellOfAnotherTypeIsNeverPassedOver();
    void aCellOfAnotherTypeThatNoStepUsesStaysAnError();
    void rowsKeepTheirStoredOrder();
    void aFileInUtf16Folds();
    void aStatementTooDeepForSqliteRunsHere();
    void aLargeFileIsReadAsItWasAtFirst();
    void aLargeFileLoadsIntoItself();
    void randomChainsAgree();
};

// Every column has nulls, ties and the values on which M and SQLite differ. The indexes tempt it to give rows in
// another order than they are stored in.
const QStringList tables{
    (R"(CREATE TABLE a (id INT, n INTEGER, x REAL, d DECIMAL(9, 2), t TEXT COLLATE NOCASE, day DATE, at DATETIME, )"
     R"(f BOOLEAN, "true" INT, loose))"),
    R"(WITH RECURSIVE r(i) AS (SELECT 60 UNION ALL SELECT i - 1 FROM r WHERE i > 1) INSERT INTO a SELECT i,
    '[1, 2, -3, null, 0]' ->> (i % 5), '[1, 2.5, 0.1, null, 9e999, -1, 0]' ->> (i % 7), '[1, 2.5, null, -0.1]' ->> (i % 4),
    '["a", "B", "b", "", null, "é", "😀", "ｚ", "a%", "it''s", "A"]' ->> (i % 11),
    '["2020-01-31", "2021-06-13", null, "2020-01-31T00:00:00"]' ->> (i % 4),
    '["2020-01-31 10:00", "2020-01-31T09:00:00.5", null, "2020-01-31T10:00:00"]' ->> (i / 2 % 4),
    '[1, 0, null, "t", 1, "f"]' ->> (i % 6), 0, '[1, "x", null]' ->> (i % 3) FROM r)",
    "CREATE INDEX by_id ON a (id)",
    "CREATE INDEX by_text ON a (t, n)",
    "CREATE TABLE b (k INTEGER, s TEXT, y REAL)",
    "INSERT INTO b SELECT n, t, x FROM a WHERE id % 4 = 0 AND n IS NOT 2 AND t IS NOT 'é' UNION ALL SELECT 9, 'z', 9",
    "CREATE TABLE mixed (id INT, n INT, x REAL, t TEXT, day DATE, d DECIMAL(30, 2), f BOOLEAN)",
    R"(INSERT INTO mixed VALUES (1, 5, 1, 'a', '2020-01-31', 1, 1),
    (2, 'n/a', 'NaN', x'61', '31 Jan', 9007199254740993, 'maybe'),
    (3, 2.5, 2, 'a' || char(0) || 'b', '2021-01-31', 9007199254740992, 0))"};

const QStringList conditions{"[id] > 20",
                             "[n] = null",
                             "[n] <> 1",
                             "[n] < 1.5",
                             "not ([n] >= 2)",
                             "[x] > 1",
                             "[x] = 0.1",
                             "[x] <= [n]",
                             "[x] = [x]",
                             "[x] < #infinity",
                             "Number.Abs([x]) = 1",
                             "[d] = 2.5",
                             "[d] = -0.1",
                             "[d] > [n]",
                             "[n] = [d]",
                             R"([t] = "b")",
                             R"([t] <> "it's")",
                             R"([t] > "B")",
                             R"([t] < "ｚ")",
                             R"(Text.Contains([t], "%"))",
                             R"(Text.Contains([t], ""))",
                             R"(Text.StartsWith([t], "a"))",
                             R"(Text.EndsWith([t], "'s"))",
                             R"(Text.EndsWith([t], ""))",
                             "[day] = #date(2020, 1, 31)",
                             "[day] >= #date(2021, 1, 1)",
                             "Date.Year([day]) = 2020",
                             "Date.QuarterOfYear([day]) = 2",
                             "[at] < #datetime(2020, 1, 31, 10, 0, 0)",
                             "Date.From([at]) = [day]",
                             "[f]",
                             "[f] or [n] > 1",
                             "not ([f] and [n] > 1)",
                             "([n] ?? 7) * 2 + 1 > 4",
                             "[id] / 4 > 3",
                             "(if [n] = 1 then [id] else 0) > 30",
                             "[loose] = null",
                             R"(List.Contains({"a", null}, [t]))",
                             R"([t] & "x" = "ax")"};

/// The declared type of each column of a random chain, and its values in SQL.
const std::vector<std::pair<QString, QStringList>> hardColumns = {
    {"INT",
     {"0", "1", "2", "-3", "9007199254740992", "9007199254740993", "9223372036854775807", "-9223372036854775808"}},
    {"REAL", {"0", "0.1", "1.14", "2", "9007199254740992", "1e308", "1.7e308", "-1e308", "5e-324", "9e999", "-9e999"}},
    {"TEXT COLLATE NOCASE",
     {"''", "'a'", "'A'", "'a '", "12", "'é'", "'～'", "'😀'", "char(57344)", "char(55295)", "char(1114111)",
      "char(65279, 97)", "'?'"}},
    {"DATE", {"'2020-01-31'", "'2020-01-31 00:00'", "'2020-02-29'", "'0001-01-01'", "'9999-12-31'", "'1582-10-10'"}},
    {"BOOLEAN", {"1", "0", "'t'"}},
    {"", {"1", "1.0", "2.5", "'x'", "9007199254740993"}},
    {"DECIMAL(19, 4)", {"0", "0.1", "0.2", "0.1 + 0.2", "0.3", "1.14", "2", "99999999999.9999"}},
    {"DECIMAL(38, 18)", {"0.1", "1.14", "2", "-0.000000000000000001"}},
    {"DATETIME",
     {"'2020-01-31'", "'2020-01-31T00:00:00.0000001'", "'2020-01-31 00:00:00.000'", "'0001-01-01'",
      "'9999-12-31 23:59:59.9999999'"}},
    {"DATETIMEOFFSET", {"'2020-01-31 12:00Z'", "'2020-01-31 17:30+05:30'", "'0001-01-01 00:00Z'"}},
    {"DURATION", {"'PT0S'", "'PT0.000001S'", "'PT-36H'", "'P1D'", "'PT24H'"}},
    {"TIME", {"'00:00'", "'00:00:00'", "'00:00:00.0000001'", "'23:59:59.9999999'"}}};

/// Statements that make a table of such values, each column from a few neighbours among them.
QStringList hardTable(const QString& name, bool hasMisfits, QRandomGenerator& random) {
    const QStringList misfits{"'n/a'", "2.5", "x'ff'", "'NaN'", "9007199254740993", "char(97, 0, 98)"};
    QStringList definitions;
    QList<QStringList> rows(2 + random.bounded(7));
    for (const auto& [type, values] : hardColumns) {
        definitions << engine::quoteName("c" + QString::number(definitions.size())) + ' ' + type;
        const qsizetype first = random.bounded(values.size());
        for (QStringList& row : rows) {
            const bool isMisfit = hasMisfits && random.bounded(25) == 0;
            row << (isMisfit                 ? misfits[random.bounded(misfits.size())]
                    : random.bounded(7) == 0 ? "NULL"
                                             : values[(first + random.bounded(4)) % values.size()]);
        }
    }
    QStringList statements{"CREATE TABLE " + name + " (" + definitions.join(", ") + ')'};
    for (const QStringList& row : std::as_const(rows)) {
        statements << "INSERT INTO " + name + " VALUES (" + row.join(", ") + ')';
    }
    return statements;
}

void SqliteFoldingTest::change(const QString& file, const QStringList& statements) const {
    runSqlite(workspace_.path(file), statements);
}

QString SqliteFoldingTest::document(const QString& m) const {
    return R"(let Db = Sqlite.Database("a.db"), A = Db{[Item = "a"]}[Data], B = Db{[Item = "b"]}[Data], )"
           R"(Mixed = Db{[Item = "mixed"]}[Data] in )" +
           m;
}

QString SqliteFoldingTest::run(const QString& m, m::Folding folding) const {
    return evaluate(document(m), folding, workspace_.path());
}

QString SqliteFoldingTest::sqlOf(const QString& m) const {
    m::Evaluator evaluator(syntax::parse(document(m)), testHost(m::Folding::Auto, workspace_.path()));
    return plan::foldedSql(evaluator.evaluate().table());
}

void SqliteFoldingTest::checkAnsweredBySqlite(const QString& m) const {
    const auto steps = syntax::parse("section S; Result = " + document(m) + ';');
    m::Evaluator rowWise(steps, testHost(m::Folding::Never, workspace_.path()));
    const QStringList expected = exactRows(rowWise, "Result");
    QVERIFY2(expected.value(0).startsWith('['), qPrintable(expected.join('\n')));
    m::Evaluator folded(steps, testHost(m::Folding::Auto, workspace_.path()));
    QCOMPARE(exactRows(folded, "Result"), expected);
    // A refused statement would have stopped the folding.
    QVERIFY2(remote::runsOnServer(folded.member("Result").table()), qPrintable(sqlOf(m)));
}

void SqliteFoldingTest::makeLarge(const QString& file) const {
    change(file, {"CREATE TABLE padding AS SELECT zeroblob(20000000) AS bytes", "CREATE TABLE n (i INT)",
                  "INSERT INTO n VALUES (1), (2), (3)"});
}

void SqliteFoldingTest::initTestCase() {
    change("a.db", tables);
}

void SqliteFoldingTest::aFilterAndAGroupAreOneStatement() {
    const QString m = R"(Table.Group(Table.SelectRows(A, each [id] > 55), "f", {"total", each List.Sum([id])}))";
    const QString sql = sqlOf(m);
    QVERIFY2(sql.startsWith("-- On sqlite:") && sql.contains(" WHERE ") && sql.contains(" GROUP BY "), qPrintable(sql));
    QCOMPARE(run("Table.ToRows(" + m + ')'), "{{true, 175}, {false, 59}, {null, 56}}");
    checkAnsweredBySqlite(m);
}

void SqliteFoldingTest::aStepRunsInSqlite_data() {
    QTest::addColumn<QString>("m");
    const auto add = [](const QString& m) { QTest::newRow(qUtf8Printable(m)) << m; };
    for (const QString& condition : conditions) {
        add("Table.SelectRows(A, each " + condition + ')');
    }
    for (const QString key : {"n", "x", "d", "t", "day", "at", "f"}) {
        add("Table.Sort(A, \"" + key + "\")");
        add("Table.Sort(A, {\"" + key + "\", Order.Descending})");
        add("Table.Distinct(A, \"" + key + "\")");
        add("Table.Group(A, \"" + key +
            R"(", {{"c", Table.RowCount}, {"s", each List.Sum([d])}, {"m", each List.Max([x])},
    {"a", each List.Average([id])}, {"first", each List.Min([at])}, {"u", each List.Count(List.Distinct([t]))}}))");
    }
    for (const QString kind : {"Inner", "LeftOuter", "RightOuter", "LeftAnti", "RightAnti"}) {
        for (const QString pair :
             {R"("n", B, "k")", R"("t", B, "s")", R"("id", B, "y")", R"({"n", "x"}, B, {"k", "y"})"}) {
            add("Table.ExpandTableColumn(Table.NestedJoin(A, " + pair + ", \"B\", JoinKind." + kind +
                R"(), "B", {"k", "s"}))");
        }
    }
    add("A[[t], [id]]");
    add("Table.FirstN(A, 3)");
    add("Table.Skip(Table.Sort(A, \"t\"), 50)");
    add("Table.Range(Table.SelectRows(A, each [id] > 9), 5, 7)");
    add(R"(Table.Sort(Table.AddColumn(A, "same", each Int64.From(2)), "same"))");
    add(R"(Table.Group(Table.AddColumn(A, "z", each -[n]), "z", {"c", Table.RowCount}))");
    add(R"(Table.Group(A, {}, {"s", each List.Sum([x])}))");
}

void SqliteFoldingTest::aStepRunsInSqlite() {
    QFETCH(QString, m);
    checkAnsweredBySqlite(m);
}

void SqliteFoldingTest::whatSqliteWouldAnswerDifferentlyRunsHere_data() {
    QTest::addColumn<QString>("m");
    for (
        const char* m :
        {R"(Table.AddColumn(A, "v", each [id] / [n]))", R"(Table.AddColumn(A, "v", each [x] - [x]))",
         R"(Table.SelectRows(A, each [x] <> #nan))", R"(Table.SelectRows(A, each [loose] = 1))",
         R"(Table.Join(A, "n", B, "k", JoinKind.FullOuter))",
         R"(Table.Group(Table.AddColumn(A, "v", each if [id] > 30 then [x] else -[x]), {}, {"s", each List.Sum([v])}))"}) {
        QTest::newRow(m) << m;
    }
}

void SqliteFoldingTest::whatSqliteWouldAnswerDifferentlyRunsHere() {
    QFETCH(QString, m);
    const QString expected = run(m, m::Folding::Never);
    QVERIFY2(expected.startsWith("#table"), qPrintable(expected));
    QCOMPARE(run(m), expected);
}

void SqliteFoldingTest::aCellOfAnotherTypeIsNeverPassedOver_data() {
    QTest::addColumn<QString>("m");
    QTest::addColumn<QString>("expected");
    const auto add = [](const char* m, const char* expected) { QTest::newRow(m) << m << expected; };
    add("Table.SelectRows(Mixed, each [n] > 3)[id]", "'n/a'");
    add("Table.SelectRows(Table.SelectRows(Mixed, each [n] > 3), each [id] = 1)[id]", "'n/a'");
    add("Table.SelectRows(Mixed, each [f])[id]", "'maybe'");
    add(R"(Table.RowCount(Table.Distinct(Mixed, "day")))", "'31 Jan'");
    add(R"(Table.Sort(Mixed, "day")[id])", "'31 Jan'");
    add(R"(Table.SelectRows(Table.Sort(Mixed, "day"), each null or null))", "'31 Jan'");
    add(R"(Table.Group(Mixed, {}, {"s", each List.Sum([n])})[s]{0})", "'n/a'");
    add("Table.SelectRows(Table.SelectRows(Mixed, each [id] = 1), each [n] > 3)[id]", "{1}");
    add("Table.SelectRows(Mixed, each [x] > 0)[id]", "{1, 3}");
    add(R"(Table.SelectRows(Mixed, each [t] = "a")[id])", "{1, 2}");
    add(R"(Table.SelectRows(Mixed, each Text.EndsWith([t], "b"))[id])", "{3}");
    add(R"(Table.Distinct(Mixed, "d")[id])", "{1, 2, 3}");
    add("Table.RemoveRowsWithErrors(Mixed)[id]", "{1}");
    add(R"(Table.ReplaceErrorValues(Mixed, {"n", 0})[n])", "{5, 0, 0}");
}

void SqliteFoldingTest::aCellOfAnotherTypeIsNeverPassedOver() {
    QFETCH(QString, m);
    QFETCH(QString, expected);
    const QString rowWise = run(m, m::Folding::Never);
    QVERIFY2(rowWise.contains(expected), qPrintable(rowWise));
    QCOMPARE(run(m), rowWise);
}

void SqliteFoldingTest::aCellOfAnotherTypeThatNoStepUsesStaysAnError() {
    checkAnsweredBySqlite("Table.SelectRows(Mixed, each [id] > 1)");
    // Here the engine reads SQLite's rows.
    QCOMPARE(run(R"(Table.ReplaceErrorValues(Table.AddIndexColumn(Mixed, "i"), {"n", 0})[n])", m::Folding::Always),
             "{5, 0, 0}");
}

void SqliteFoldingTest::rowsKeepTheirStoredOrder() {
    change("order.db",
           {"CREATE TABLE keyed (k TEXT COLLATE NOCASE PRIMARY KEY, v INT) WITHOUT ROWID",
            "INSERT INTO keyed VALUES ('b', 1), ('C', 3), ('a', 2)", "CREATE INDEX by_value ON keyed (v)",
            "CREATE TABLE shadowed (rowid INT, v INT)", "INSERT INTO shadowed VALUES (3, 2), (2, 1), (1, 3)",
            "CREATE VIEW seen AS SELECT v FROM shadowed ORDER BY v = 3, v DESC"});
    for (const QString table : {"keyed", "shadowed", "seen"}) {
        const QString rows =
            R"(Table.SelectRows(Sqlite.Database("order.db"){[Item = ")" + table + "\"]}[Data], each [v] > 0)";
        QCOMPARE(run(rows + "[v]"), "{2, 1, 3}");
        if (table != "seen") {
            checkAnsweredBySqlite(rows);
            checkAnsweredBySqlite("Table.Group(" + rows + R"(, "v", {"n", Table.RowCount}))");
        }
    }
}

void SqliteFoldingTest::aFileInUtf16Folds() {
    change(
        "wide.db",
        {"PRAGMA encoding = 'UTF-16le'",
         "CREATE TABLE w AS SELECT CAST(value AS TEXT) AS t FROM json_each('[\"ｚ\", \"😀\", \"ā\", \"b\", \"a\"]')"});
    QCOMPARE(runSqlite(workspace_.path("wide.db"), "PRAGMA encoding"), "UTF-16le");
    checkAnsweredBySqlite(R"(Table.Sort(Table.SelectRows(Sqlite.Database("wide.db"){0}[Data], each [t] > "a"), "t"))");
}

void SqliteFoldingTest::aStatementTooDeepForSqliteRunsHere() {
    QCOMPARE(run("List.Accumulate({1..58}, A, (rows, _) => Table.Skip(rows, 1))[id]"), "{2, 1}");
}

void SqliteFoldingTest::aLargeFileIsReadAsItWasAtFirst() {
    change("large.db", {"PRAGMA journal_mode = WAL"});
    makeLarge("large.db");
    const WebServer deleting([this](const Asked&) {
        change("large.db", {"DELETE FROM n"});
        return Answer{"done"};
    });
    const QString table = R"(Sqlite.Database("large.db"){[Item = "n"]}[Data])";
    QCOMPARE(run("let t = " + table + " in if List.Sum(t[i]) > 0 and Binary.Length(Web.Contents(\"" + deleting.url() +
                 "\")) > 0 then Table.SelectRows(t, each [i] > 1)[i] else 0"),
             "{2, 3}");
    QCOMPARE(run("Table.RowCount(" + table + ')'), "0");
}

void SqliteFoldingTest::aLargeFileLoadsIntoItself() {
    makeLarge("own.db");
    const QString folder = workspace_.dataflow(R"(
    [DataDestinations = {[Definition = [Kind = "Reference", QueryName = "Copy_DataDestination", IsNewTarget = true],
        Settings = [Kind = "Automatic", TypeSettings = [Kind = "Table"]]]}]
    shared Copy = Table.SelectRows(Sqlite.Database("own.db"){[Item = "n"]}[Data], each [i] > 1);
    shared Copy_DataDestination = Sqlite.Database("own.db"){[Item = "copy"]}[Data];)");
    QCOMPARE(errorsOf(refresh(folder, {}, {})), "");
    QCOMPARE(runSqlite(workspace_.path("own.db"), "SELECT i FROM copy"), "2\n3");
}

void SqliteFoldingTest::randomChainsAgree() {
    QRandomGenerator random(1);
    QStringList names;
    QStringList statements{"BEGIN"};
    while (names.size() < 24) {
        const QString name = "hard" + QString::number(names.size());
        statements << hardTable(name, names.size() % 4 == 0, random);
        // SQLite takes names that differ only by case for one.
        names << "Table.RenameColumns(Db{[Item = \"" + name + "\"]}[Data], List.Zip({Table.ColumnNames(Db{[Item = \"" +
                     name + "\"]}[Data]), " + listOf(chainColumns) + "}))";
    }
    change("hard.db", statements << "COMMIT");
    compareRandomChains("Sqlite.Database(\"" + workspace_.path("hard.db") + "\")", names, 200);
}

const bool registered = registerSuite<SqliteFoldingTest>();

} // namespace
} // namespace millrace::test

#include "sqlite_folding_test.moc"
