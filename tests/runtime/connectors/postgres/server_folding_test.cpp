#include "model/m/parser.h"
#include "runtime/query/duckdb/execution.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/evaluator/evaluator.h"
#include "runtime/query/remote/reading.h"
#include "tests/runtime/support/database_chains.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/runtime/support/random_chain.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QTest>

namespace millrace::test {
namespace {

class ServerFoldingTest : public QObject {
    Q_OBJECT

    PostgresServer server_;
    GivenCredential given_{server_.source(), PostgresServer::credential()};

    QString document(const QString& m) const;
    QString sqlOf(const QString& m, bool* wholly = nullptr) const;
    void checkAlike(const QString& m) const;

private slots:
    void initTestCase();
    void aStepRunsOnTheServer_data();
    void aStepRunsOnTheServer();
    void whatTheServerWouldRefuseRunsHere();
    void aFilterPassesAColumnThatIsComputedHere();
    void randomChainsAgree();
    void hardValuesGiveWhatMDoes_data();
    void hardValuesGiveWhatMDoes();
    void noStepUsesAValueThatIsAnError_data();
    void noStepUsesAValueThatIsAnError();
    void aSumThatOverflowsIsLoaded();
    void randomChainsOfHardValuesAgree();
};

// Every column has nulls, ties and the values on which M and PostgreSQL differ. The index tempts the server to give
// rows in another order than they are stored in.
constexpr const char* tables = R"(
CREATE TYPE mood AS ENUM ('sad', 'b');
CREATE TABLE a AS SELECT i AS id,
    (ARRAY[1, 2, -3, NULL, 0])[1 + i % 5] AS n,
    (ARRAY[1, 2.5, 'NaN', NULL, 'Infinity', -1, 0]::float8[])[1 + i % 7] AS x,
    (ARRAY[1, 2.5, NULL, -0.1])[1 + i % 4]::numeric(9, 2) AS d,
    (ARRAY['a', 'B', 'b', '', NULL, 'é', '😀', 'ｚ', 'a%', 'it''s\', 'a '])[1 + i % 11] AS t,
    (ARRAY[date '2020-01-31', '2021-06-13', NULL])[1 + i % 3] AS day,
    (ARRAY[true, false, NULL, true, true, false])[1 + i % 6] AS f,
    (ARRAY['sad', 'b', NULL]::mood[])[1 + i % 3] AS e,
    (ARRAY[1.5, 100000000000000000000.5, NULL])[1 + i % 3] AS u,
    (ARRAY[timestamptz '2020-01-31 23:30Z', NULL])[1 + i % 2] AS z
FROM generate_series(60, 1, -1) i;
ALTER TABLE a ADD PRIMARY KEY (id);
CREATE TABLE b AS SELECT n::int8 AS k, t::varchar COLLATE "POSIX" AS s, x AS y FROM a WHERE id % 4 = 0 UNION ALL SELECT 9, 'z', 9;
CREATE TABLE hard (id int, x float8, zero float8, day date, d numeric(38, 18));
INSERT INTO hard VALUES (1, 1e308, '-0', '2020-01-31', 1.14), (2, 1e308, 0, 'infinity', 'NaN'), (3, -1e308, 0, NULL, 2);
CREATE TABLE late AS SELECT id, day, d FROM hard WHERE id < 3; ALTER TABLE late ADD PRIMARY KEY (day);
ALTER DATABASE postgres SET enable_seqscan = off; ALTER DATABASE postgres SET jit = off)";

const QStringList conditions{"[id] > 20",
                             "[n] = null",
                             "[n] <> 1",
                             "[n] < 1.5",
                             "not ([n] >= 2)",
                             "[x] > 1",
                             "[x] <= [n]",
                             "[x] = [x]",
                             "[x] <> 2.5",
                             "[x] <> #nan",
                             "[d] = 2.5",
                             "[d] > [n]",
                             "[n] = [d]",
                             R"([t] = "b")",
                             R"([t] <> "it's\")",
                             R"([t] > "B")",
                             R"([t] < "ｚ")",
                             R"([t] = [e])",
                             R"([e] > "c")",
                             R"(Text.Contains([t], "%"))",
                             R"(Text.StartsWith([t], "a"))",
                             R"(Text.EndsWith([t], "\"))",
                             "[day] >= #date(2021, 1, 1)",
                             "Date.Year([day]) = 2020",
                             "[f]",
                             "[f] or [n] > 1",
                             "not ([f] and [n] > 1)",
                             "([n] ?? 7) * 2 + 1 > 4",
                             "[id] / 4 > 3",
                             "(if [n] = 1 then [id] else 0) > 30",
                             "[u] > 2",
                             "[z] < #datetimezone(2020, 2, 1, 1, 0, 0, 1, 0)",
                             R"(List.Contains({"a", null}, [t]))",
                             R"([t] & "x" = "ax")"};

const QStringList keys{"n", "x", "d", "t", "day", "f", "e"};

/// The SQL type of each column of a random chain, and its values.
const std::vector<std::pair<QString, QStringList>> hardColumns = {
    {"int8",
     {"0", "1", "2", "-3", "9007199254740992", "9007199254740993", "9223372036854775807", "-9223372036854775808"}},
    {"float8",
     {"0", "-0", "0.1", "1.14", "2", "9007199254740992", "1e308", "1.7e308", "-1e308", "5e-324", "NaN", "Infinity",
      "-Infinity"}},
    {"text",
     {"", "a", "A", "a ", "12", "é", "～", "😀", "\uE000", "\uD7FF", "\U0010FFFF", "\U0010FFFFa", "\uFFFF", "?"}},
    {"date", {"2020-01-31", "2020-02-29", "0001-01-01", "9999-12-31", "1582-10-10"}},
    {"bool", {"t", "f"}},
    {"numeric", {"1", "1.00", "2.5", "9007199254740993", "100000000000000000000.5"}},
    {"numeric(19, 4)", {"0", "0.1", "0.2", "1.14", "2", "922337203685477.5807", "922337203685477.5806"}},
    {"numeric(38, 18)", {"0.1", "1.14", "1.140000000000000001", "2", "9007199254740993.5", "-0.000000000000000001"}},
    {"timestamp", {"2020-01-31", "2020-01-31 00:00:00.000001", "0001-01-01", "9999-12-31 23:59:59.999999"}},
    {"timestamptz",
     {"2020-01-31 12:00Z", "2020-01-31 17:30+05:30", "0001-01-01 00:00Z", "9999-12-31 23:59:59.999999Z"}},
    {"interval", {"0", "0.000001 seconds", "-36 hours", "1 day", "24 hours"}},
    {"time", {"00:00", "00:00:00.000001", "23:59:59.999999"}}};

/// SQL that makes a table of such values, each column from a few neighbours among them.
QString hardTable(const QString& name, QRandomGenerator& random) {
    QStringList definitions;
    QList<QStringList> values;
    for (const auto& [type, ofType] : hardColumns) {
        definitions << engine::quoteName(chainColumns[definitions.size()]) + ' ' + type;
        values << ofType;
    }
    return "CREATE TABLE " + name + " (" + definitions.join(", ") + ");" + insertion(name, randomRows(values, random));
}

QString ServerFoldingTest::document(const QString& m) const {
    return "let Db = " + server_.m() +
           R"(, A = Db{[Item = "a"]}[Data], B = Db{[Item = "b"]}[Data], Hard = Db{[Item = "hard"]}[Data] in )" + m;
}

QString ServerFoldingTest::sqlOf(const QString& m, bool* wholly) const {
    m::Evaluator evaluator(syntax::parse(document(m)), testHost(m::Folding::Auto));
    const m::Value table = evaluator.evaluate();
    if (wholly != nullptr) {
        *wholly = remote::runsOnServer(table.table());
    }
    return plan::foldedSql(table.table());
}

void ServerFoldingTest::checkAlike(const QString& m) const {
    const QString expected = evaluate(document(m), m::Folding::Never);
    QVERIFY2(expected.startsWith("#table"), qPrintable(m + '\n' + expected));
    const QString folded = evaluate(document(m), m::Folding::Auto);
    QVERIFY2(folded == expected, qPrintable(m + '\n' + folded.left(1500) + '\n' + expected.left(1500)));
}

void ServerFoldingTest::initTestCase() {
    server_.run(tables);
}

void ServerFoldingTest::aStepRunsOnTheServer_data() {
    QTest::addColumn<QString>("m");
    const auto add = [](const QString& m) { QTest::newRow(qUtf8Printable(m)) << m; };
    for (const QString& condition : conditions) {
        add("Table.SelectRows(A, each " + condition + ')');
    }
    for (const QString& key : keys) {
        add("Table.Sort(A, \"" + key + "\")");
        add("Table.Sort(A, {\"" + key + "\", Order.Descending})");
        add("Table.Distinct(A, \"" + key + "\")");
        add("Table.Group(A, \"" + key +
            R"(", {{"c", Table.RowCount}, {"s", each List.Sum([n])}, {"m", each List.Max([x])},
                {"l", each List.Min([x])}, {"a", each List.Average([id])}, {"first", each List.Min([day])}}))");
    }
    for (const QString kind : {"Inner", "LeftOuter", "RightOuter", "FullOuter", "LeftAnti", "RightAnti"}) {
        for (const QString pair :
             {R"("n", B, "k")", R"("t", B, "s")", R"("id", B, "y")", R"({"n", "x"}, B, {"k", "y"})"}) {
            add("Table.ExpandTableColumn(Table.NestedJoin(A, " + pair + ", \"B\", JoinKind." + kind +
                R"(), "B", {"k", "s"}))");
        }
    }
    add("Table.Range(Table.SelectRows(A, each [id] > 9), 5, 7)");
    add(R"(Table.TransformColumnTypes(A[[n], [d], [u]], {{"n", type number}, {"u", type number}}))");
    add(R"(Table.SelectRows(Value.NativeQuery(Db, "SELECT id, t FROM a ORDER BY id;", null, [EnableFolding = true]), each [t] > "a"))");
}

void ServerFoldingTest::aStepRunsOnTheServer() {
    QFETCH(QString, m);
    bool wholly = false;
    const QString sql = sqlOf(m, &wholly);
    QVERIFY2(wholly, qPrintable(sql));
    checkAlike(m);
}

void ServerFoldingTest::whatTheServerWouldRefuseRunsHere() {
    for (const char* formula : {"[id] / [n]", "[x] * 1e308", "if [f] then 1 else 2", "[t] < 1", "[t] = \"#(0000)\""}) {
        checkAlike(
            QString("Table.ReplaceErrorValues(Table.AddColumn(A, \"v\", each %1), {\"v\", \"error\"})").arg(formula));
    }
}

void ServerFoldingTest::aFilterPassesAColumnThatIsComputedHere() {
    const QString m = R"(Table.SelectRows(Table.AddColumn(A, "up", each Text.Upper([t])), each [id] > 33))";
    QVERIFY2(sqlOf(m).section(';', 0, 0).contains("> '33'"), qPrintable(sqlOf(m)));
    checkAlike(m);
}

void ServerFoldingTest::randomChainsAgree() {
    QRandomGenerator random(qEnvironmentVariableIntValue("MILLRACE_SEED"));
    const auto any = [&](const QStringList& all) { return all[random.bounded(all.size())]; };
    for (int round = 0; round < 40 && !QTest::currentTestFailed(); ++round) {
        QString m = "A";
        for (int step = 0; step < 4; ++step) {
            const QString key = '"' + any(keys) + '"';
            m = any({"Table.SelectRows(@, each " + any(conditions) + ')',
                     "Table.Sort(@, {" + key + ", Order.Descending})", "Table.Sort(@, " + key + ')', "Table.Skip(@, 3)",
                     "Table.FirstN(@, 25)", "Table.Distinct(@, {" + key + ", \"id\"})",
                     R"(Table.TransformColumns(@, {"t", Text.Lower, type text}))",
                     R"(Table.RemoveColumns(Table.Join(@, "n", B, "k", JoinKind.LeftOuter), {"k", "s", "y"}))"})
                    .replace("@", m);
        }
        checkAlike(round % 2 == 0 ? m : "Table.Group(" + m + ", \"" + any(keys) + R"(", {"c", Table.RowCount}))");
    }
}

void ServerFoldingTest::hardValuesGiveWhatMDoes_data() {
    QTest::addColumn<QString>("m");
    QTest::addColumn<QString>("expected");
    const auto add = [](const char* m, const char* expected) { QTest::newRow(m) << m << expected; };
    add("Table.SelectRows(Hard, each null)[id]", "{}");
    add("Table.RowCount(Table.SelectRows(Hard, each 1 > null))", "0");
    add(R"(Table.Group(Hard, {}, {"s", each List.Sum([x])})[s])", "{#infinity}");
    add(R"(Table.Group(Hard, {}, {"s", each List.Average([x])})[s])", "{#infinity}");
    add(R"(Table.RowCount(Table.SelectRows(Table.Group(Hard, {}, {"s", each List.Sum([x])}), each [s] > 0)))", "1");
    add(R"(1 / Table.Group(Hard, "zero", {"c", Table.RowCount})[zero]{0})", "-#infinity");
    add(R"(1 / Table.Group(Table.Sort(Hard, {"id", Order.Descending}), "zero", {"c", Table.RowCount})[zero]{0})",
        "#infinity");
    add("Table.SelectRows(Table.FirstN(Hard, 1), each [d] = 1.14)[id]", "{1}");
    add("Table.SelectRowsWithErrors(Hard)[id]", "{2}");
    add("Table.RemoveRowsWithErrors(Hard)[id]", "{1, 3}");
    add(R"(Table.ReplaceErrorValues(Hard, {"day", null})[day])", "{#date(2020, 1, 31), null, null}");
    add(R"(List.Transform({0..2}, (i) => try Table.AddColumn(Hard, "y", each Date.Year([day]))[y]{i} otherwise "error"))",
        R"({2020, "error", null})");
}

void ServerFoldingTest::hardValuesGiveWhatMDoes() {
    QFETCH(QString, m);
    QFETCH(QString, expected);
    QCOMPARE(evaluate(document(m), m::Folding::Never), expected);
    QCOMPARE(evaluate(document(m), m::Folding::Auto), expected);
}

void ServerFoldingTest::noStepUsesAValueThatIsAnError_data() {
    QTest::addColumn<QString>("steps");
    for (const char* steps :
         {"Table.SelectRows(T, each [day] > #date(2021, 1, 1))[[id]]",
          "Table.SelectRows(T, each [day] < #date(2021, 1, 1))[[id]]", "Table.SelectRows(T, each [d] <> null)[[id]]",
          "Table.SelectRows(T, each [d] * 2 > 5)[[id]]", "Table.SelectRows(T, each List.Contains({2}, [d]))[[id]]",
          R"(Table.Sort(T, "day")[[id]])", R"(Table.Distinct(T, "d")[[id]])",
          R"(Table.Group(T, "day", {"n", Table.RowCount})[[n]])", R"(Table.Group(T, {}, {"s", each List.Sum([d])}))",
          R"(Table.Group(T, {}, {"s", each List.Min([day])}))",
          R"(Table.Join(T, "day", Table.PrefixColumns(T, "b"), "b.day")[[id]])"}) {
        QTest::newRow(steps) << steps;
    }
}

void ServerFoldingTest::noStepUsesAValueThatIsAnError() {
    QFETCH(QString, steps);
    for (const QString table : {"Hard", R"(Db{[Item = "late"]}[Data])"}) {
        const QString m = document("let T = " + table + " in " + steps);
        const QString rowWise = evaluate(m, m::Folding::Never);
        QVERIFY2(rowWise.contains("cannot hold in M"), qPrintable(rowWise));
        QCOMPARE(evaluate(m, m::Folding::Auto), rowWise);
    }
}

void ServerFoldingTest::aSumThatOverflowsIsLoaded() {
    const TestWorkspace workspace;
    QCOMPARE(errorsOf(load(workspace, document(R"(Table.Group(Hard, {}, {"s", each List.Sum([x])}))"))), "");
    QVERIFY2(stored(workspace, "T").contains("{{#infinity}}"), qPrintable(stored(workspace, "T")));
}

void ServerFoldingTest::randomChainsOfHardValuesAgree() {
    QRandomGenerator random(1);
    QStringList names;
    QString sql;
    while (names.size() < 24) {
        const QString name = "hard" + QString::number(names.size());
        sql += hardTable(name, random);
        names << "Db{[Item = \"" + name + "\"]}[Data]";
    }
    server_.run(sql);
    compareRandomChains(server_.m(), names);
}

const bool registered = registerSuite<ServerFoldingTest>();

} // namespace
} // namespace millrace::test

#include "server_folding_test.moc"
