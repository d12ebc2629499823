#include "model/edits/destination_edits.h"
#include "model/edits/query_edits.h"
#include "runtime/connectors/delta/log.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/foreign_table.h"
#include "tests/runtime/support/kql_database.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {

class StoredTypesTest : public QObject {
    Q_OBJECT

private slots:
    void timesDurationsAndZonesComeBack();
    void kqlAndSqlReadThem();
    void aTableWithoutMTypesTakesAppendsAndUpserts();
    void aColumnOfTimesTakesNothingElse();
    void errorRowsAndParquetFilesKeepThem();
    void aNumberIsNotRoundedToFit();
    void aZeroDoesNotTakeTheSignOfAnother();
    void untypedDecimalsKeepTheirDigits();
};

namespace {

const QString columns = "type table [t = nullable time, d = nullable duration, z = nullable datetimezone]";
const QString first = "{#time(1, 2, 3.25), #duration(-1, -2, 0, -0.0000001), #datetimezone(2020, 1, 1, 1, 0, 0, 2, 0)}";
const QString firstBack =
    "{#time(1, 2, 3.25), #duration(-1, -2, 0, -0.0000001), #datetimezone(2019, 12, 31, 23, 0, 0, 0, 0)}";
const QString second = "{#time(23, 59, 59.9999999), #duration(0, 0, 1, 30), null}";

QString tableOf(const QString& rows, const QString& type = columns) {
    return "#table(" + type + ", {" + rows + "})";
}

} // namespace

void StoredTypesTest::timesDurationsAndZonesComeBack() {
    const QString rows = first + ", " + second + ", {#time(0, 0, 0), null, null}, {null, null, null}";
    for (const QString& type : {columns, QString(R"({"t", "d", "z"})")}) {
        const TestWorkspace workspace;
        QCOMPARE(errorsOf(load(workspace, tableOf(rows, type))), "");
        const QString back = tableOf(QString(rows).replace(first, firstBack));
        QCOMPARE(stored(workspace, "T"), back);
        const QString read = R"(DeltaLake.Table("Lake.Lakehouse/Tables/T"))";
        QCOMPARE(evaluate(read, m::Folding::Never, workspace.path()), back);

        configure(workspace, "'fastCopyThresholdMb': 0");
        QCOMPARE(errorsOf(load(workspace, read + "[[t], [d]]")), "");
        QCOMPARE(errorsOf(load(workspace, read)), "");
        QVERIFY(stored(workspace, "T").contains("{#time(23, 59, 59.9999999), #duration(0, 0, 1, 30)}"));
    }
}

void StoredTypesTest::kqlAndSqlReadThem() {
    TestDatabase database;
    QCOMPARE(errorsOf(load(database, tableOf(first + ", " + second))), "");
    database.ask(".create external table S kind=delta ('Lake.Lakehouse/Tables/T')");
    QCOMPARE(database.ask("S | where t > 12h | project t, d").section(" | ", 0, 0), "t:timespan, d:timespan");
    QCOMPARE(database.rows("S | where t == 1d - 1tick and d == 90s | count"), "1");
    QCOMPARE(database.rows("S | where z == datetime(2019-12-31 23:00) | count"), "1");
    QCOMPARE(runMillrace({"sql", database.path("Lake.Lakehouse"), "-e",
                          "SELECT hour(t) h, d FROM T WHERE d > INTERVAL 1 MINUTE", "--format", "csv"})
                 .output,
             "h,d\n23,PT1M30S\n");
}

void StoredTypesTest::aTableWithoutMTypesTakesAppendsAndUpserts() {
    const TestWorkspace workspace;
    ForeignTable(tableFolder(workspace))
        .describe({"t string", "d long", "z timestamp"})
        .add("a.parquet", "SELECT unnest(['01:02:03.25', 'noon']) t, 5::BIGINT d, NULL::TIMESTAMPTZ z")
        .commit();
    QCOMPARE(errorsOf(load(workspace, tableOf(second), "Append")), "");
    configure(workspace, "'queries': {'T': {'upsertKeys': ['t']}}");
    QCOMPARE(errorsOf(load(workspace, tableOf(first), "Append")), "");
    QCOMPARE(stored(workspace, "T", true).section("], ", 1),
             "{{\"01:02:03.25\", -936000000001, #datetime(2019, 12, 31, 23, 0, 0)}, "
             "{\"23:59:59.9999999\", 900000000, null}, {\"noon\", 5, null}})");
    configure(workspace, "'queries': {}");
    QCOMPARE(errorsOf(load(workspace, tableOf(first))), "");
    QCOMPARE(stored(workspace, "T"), tableOf(firstBack));
}

void StoredTypesTest::aColumnOfTimesTakesNothingElse() {
    const TestWorkspace workspace;
    configure(workspace, "'queries': {'T': {'upsertKeys': ['t', 'd', 'z']}}");
    for (const QString& rows : {first + ", " + second, first}) {
        QCOMPARE(errorsOf(load(workspace, tableOf(rows), "Append")), "");
    }
    const QString error = errorsOf(load(workspace, tableOf(R"({"noon", 5, null})", R"({"t", "d", "z"})"), "Append"));
    QVERIFY2(
        error.contains("'t' is string in the query and time in the table; 'd' is long in the query and duration in"),
        qPrintable(error));
    QCOMPARE(stored(workspace, "T", true), tableOf(firstBack + ", " + second));
}

void StoredTypesTest::errorRowsAndParquetFilesKeepThem() {
    const TestWorkspace workspace;
    const Dataflow dataflow =
        withDestination(emptyDataflow(workspace.path("D.Dataflow")).withNewQuery("Q", tableOf(first + ", " + second)),
                        "Q", {Address{.file = "x.parquet"}});
    dataflow.save();
    QCOMPARE(errorsOf(refresh(dataflow.folder(), {}, {})), "");
    QCOMPARE(evaluate(R"(Parquet.Document(File.Contents("x.parquet")))", m::Folding::Auto, workspace.path()),
             tableOf(firstBack + ", " + second));

    configure(workspace, "'queries': {'T': {'errorRows': 'setAside'}}");
    QCOMPARE(errorsOf(load(workspace, "Table.AddColumn(" + tableOf(first) + R"(, "n", each error "no", type text))")),
             "");
    QVERIFY2(stored(workspace, "T_errors").contains(firstBack.chopped(1)), qPrintable(stored(workspace, "T_errors")));
}

void StoredTypesTest::aNumberIsNotRoundedToFit() {
    const std::vector<std::array<QString, 4>> cases = {
        // The table's type, the query's, a value that fits, and one that does not.
        {"double", "Int64.Type", "9007199254740992", "9007199254740993"},
        {"double", "Decimal.Type", "0.5", R"(Decimal.From("0.1234567890123456789"))"},
        {"float", "number", "0.1", "0.123456789012"},
        {"float", "Int64.Type", "16777216", "16777217"},
        {"decimal(19,4)", "number", "1.2345", "1.23456"},
    };
    for (const auto& [stores, declared, fits, other] : cases) {
        const TestWorkspace workspace;
        ForeignTable(tableFolder(workspace)).describe({"n " + stores}).commit();
        const QString type = "type table [n = " + declared + "]";
        QCOMPARE(errorsOf(load(workspace, tableOf('{' + fits + '}', type), "Append")), "");
        const QString error = errorsOf(load(workspace, tableOf('{' + other + '}', type), "Append"));
        QVERIFY2(error.contains("Row 1 has an error in the column 'n'"), qPrintable(other + error));
    }
}

void StoredTypesTest::aZeroDoesNotTakeTheSignOfAnother() {
    const TestWorkspace workspace;
    QCOMPARE(
        errorsOf(load(workspace, "#table(type table [x = number], List.Repeat({{-1 / #infinity}, {0}, {0.5}}, 100))")),
        "");
    QCOMPARE(runMillrace({"sql", workspace.path("Lake.Lakehouse"), "--format", "csv", "-e",
                          "SELECT count(*) AS n FROM T WHERE x = 0 AND NOT signbit(x)"})
                 .output,
             "n\n200\n");
}

void StoredTypesTest::untypedDecimalsKeepTheirDigits() {
    const TestWorkspace workspace;
    QCOMPARE(errorsOf(load(workspace, R"(#table({"n"}, {{Decimal.From("1234567890.123456789012")}, {3}, {null}}))")),
             "");
    QVERIFY2(stored(workspace, "T").endsWith("{{1234567890.123456789012}, {3}, {null}})"),
             qPrintable(stored(workspace, "T")));
    QVERIFY(errorsOf(load(workspace, R"(#table({"n"}, {{0.5}, {9007199254740993}}))")).contains("would lose digits"));
}

const bool storedTypesRegistered = registerSuite<StoredTypesTest>();

} // namespace millrace::test

#include "stored_types_test.moc"
