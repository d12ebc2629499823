#include "model/edits/destination_edits.h"
#include "model/edits/query_edits.h"
#include "runtime/connectors/delta/log.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

class DestinationsTest : public QObject {
    Q_OBJECT

private slots:
    void everyStoreTakesALoadAndGivesItBack();
    void aNameNeverLeadsOutsideItsStore();
    void aTableFolderMayBeALink();
    void aFixedSchemaListsEveryDifference();
    void aMappingChoosesAndRenames();
    void anUpsertReplacesByKey();
    void errorRowsAreSetAside();
    void aFileIsReplacedWholeAndInOrder();
};

namespace {

const QString one = R"(#table({"a"}, {{1}}))";
const Address tableT{.store = "Lake", .table = "T"};

/// Refreshes one query into a destination, and gives the errors.
QString send(const TestWorkspace& workspace, const QString& m, const DestinationChoice& choice) {
    const Dataflow dataflow =
        withDestination(emptyDataflow(workspace.path("D.Dataflow")).withNewQuery("Q", m), "Q", choice);
    dataflow.save();
    return errorsOf(refresh(dataflow.folder(), {}, {}));
}

} // namespace

void DestinationsTest::everyStoreTakesALoadAndGivesItBack() {
    const TestWorkspace workspace;
    QDir(workspace.path()).mkpath("Events.KQLDatabase");
    const std::vector<std::pair<Address, QString>> places{
        {{.store = "Lake", .table = "My table"}, "Lake.Lakehouse/Tables/My table"},
        {{ItemKind::Lakehouse, "Lake", "geo", "T"}, "Lake.Lakehouse/Tables/geo/T"},
        {{ItemKind::Warehouse, "Dw", "sales", "T"}, "Dw.Warehouse/Tables/sales/T"},
        {{ItemKind::KqlDatabase, "Events", {}, "T"}, "Events.KQLDatabase/Tables/T"},
    };
    for (const auto& [address, folder] : places) {
        QCOMPARE(send(workspace, R"(#table({"a b"}, {{7}}))", {address}), "");
        QVERIFY(delta::Snapshot::read(workspace.path(folder)).exists());
        QCOMPARE(evaluate('(' + navigationTo(address) + "){0}[a b]", m::Folding::Auto, workspace.path()), "7");
    }
}

void DestinationsTest::aNameNeverLeadsOutsideItsStore() {
    const TestWorkspace workspace;
    for (const QString name : {"..", "../x", "/tmp/x", "a\\b", ".", "_delta_log"}) {
        for (const Address& address :
             {Address{.store = "Lake", .table = name}, Address{ItemKind::Warehouse, "Dw", name, "T"}}) {
            QVERIFY2(send(workspace, one, {address}).contains("cannot name"), qPrintable(name));
        }
    }
    QVERIFY(send(workspace, one, {Address{.file = "Lake.Lakehouse/Files/../../x.csv"}}).contains("cannot name"));
    QVERIFY(QDir(workspace.path("Lake.Lakehouse")).isEmpty() && QDir(workspace.path("Dw.Warehouse")).isEmpty());
}

void DestinationsTest::aTableFolderMayBeALink() {
    const TestWorkspace workspace;
    QVERIFY(QDir(workspace.path()).mkpath("elsewhere") && QDir(workspace.path()).mkpath("Lake.Lakehouse/Tables"));
    QVERIFY(QFile::link(workspace.path("elsewhere"), tableFolder(workspace)));
    for (int loads = 1; loads <= 2; ++loads) {
        QCOMPARE(errorsOf(load(workspace, one, "Append")), "");
        QCOMPARE(delta::Snapshot::read(workspace.path("elsewhere")).files.size(), loads);
        QVERIFY(QFileInfo(tableFolder(workspace)).isSymLink());
    }
}

void DestinationsTest::aFixedSchemaListsEveryDifference() {
    const TestWorkspace workspace;
    load(workspace, R"(#table({"same", "retyped", "gone"}, {{1, 2, 3}}))");
    const QString before = stored(workspace, "T");
    const QString other = R"(#table({"same", "retyped", "extra"}, {{1, "x", 3}}))";
    for (const UpdateMethod method : {UpdateMethod::Append, UpdateMethod::Replace}) {
        const QString error = send(workspace, other, {tableT, {.method = method, .dynamicSchema = false}});
        QVERIFY2(error.contains("'extra' is not in the table; 'retyped' is string in the query and long in the table; "
                                "'gone' is not in the query"),
                 qPrintable(error));
        QCOMPARE(stored(workspace, "T"), before);
    }
}

void DestinationsTest::aMappingChoosesAndRenames() {
    const TestWorkspace workspace;
    const QString rows = R"(#table({"a", "b", "nested"}, {{1, "x", {}}}))";
    QVERIFY(send(workspace, rows, {tableT, {.allowCreation = false}}).contains("may not create it"));
    QCOMPARE(send(workspace, rows, {tableT, {.mappings = {{"b", "name"}, {"a", "id"}}}}), "");
    QCOMPARE(send(workspace, rows, {tableT, {.method = UpdateMethod::Append, .mappings = {{"a", "id"}}}}), "");
    QCOMPARE(stored(workspace, "T"),
             R"(#table(type table [name = nullable text, id = nullable Int64.Type], {{"x", 1}, {null, 1}}))");
    QVERIFY(send(workspace, rows, {tableT, {.mappings = {{"y", "y"}, {"z", "z"}}}}).contains("maps 'y', 'z'"));
}

void DestinationsTest::anUpsertReplacesByKey() {
    const TestWorkspace workspace;
    configure(workspace, "'queries': {'T': {'upsertKeys': ['k', 'n']}}");
    const auto upsert = [&](const QString& rows) {
        return errorsOf(load(workspace, "#table(type table [k = text, n = Int64.Type, v = text], " + rows + ')'));
    };
    QCOMPARE(upsert(R"({{"a", 1, "old"}, {"a", 2, "old"}, {null, 1, "old"}})"), "");
    QCOMPARE(upsert(R"({{"b", 1, "apart"}})"), "");
    const QString untouched = delta::Snapshot::read(tableFolder(workspace)).order.last();
    QCOMPARE(upsert(R"({{"a", 2, "new"}, {null, 1, "new"}, {"A", 1, "new"}})"), "");
    const QString rows = R"({{null, 1, "new"}, {"A", 1, "new"}, {"a", 1, "old"}, {"a", 2, "new"}, {"b", 1, "apart"}}))";
    QVERIFY2(stored(workspace, "T", true).endsWith(rows), qPrintable(stored(workspace, "T", true)));
    QVERIFY(delta::Snapshot::read(tableFolder(workspace)).files.contains(untouched));

    QVERIFY(upsert(R"({{"c", 1, "x"}, {"c", 1, "y"}})").contains("2 rows with k = c and n = 1"));
    QCOMPARE(upsert("{}"), "");
    QVERIFY(stored(workspace, "T", true).endsWith(rows));
    QVERIFY(errorsOf(load(workspace, one)).contains("goes by 'k', 'n'"));
}

void DestinationsTest::errorRowsAreSetAside() {
    const TestWorkspace workspace;
    configure(workspace, "'queries': {'T': {'errorRows': 'setAside'}}");
    const auto typed = [&](const QString& rows) {
        return load(workspace,
                    R"(Table.TransformColumnTypes(#table({"id", "n"}, )" + rows + R"(), {"n", Int64.Type}))");
    };
    const RunRecord run = typed(R"({{"a", "1"}, {"b", "n/a"}, {"c", "3"}})");
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(run.evaluations.at(0).rowsWritten, 2);
    QCOMPARE(run.evaluations.at(0).rowsSetAside, 1);
    QVERIFY(stored(workspace, "T", true).endsWith(R"({{"a", 1}, {"c", 3}}))"));
    const QString errors = stored(workspace, "T_errors");
    QVERIFY2(errors.contains(R"({{"b", null, 2, "n", "DataFormat.Error: )") && errors.endsWith(R"("n/a"}}))"),
             qPrintable(errors));

    QCOMPARE(typed(R"({{"a", "1"}})").evaluations.at(0).rowsSetAside, 0);
    QVERIFY(stored(workspace, "T_errors").endsWith("{})"));
}

void DestinationsTest::aFileIsReplacedWholeAndInOrder() {
    const TestWorkspace workspace;
    const auto contents = [&](const QString& name) { return contentsOf(workspace.path(name)); };
    const QString rows = R"(#table({"a;b", "n"}, {{"é ""q""", 2}, {null, 1.5}}))";
    const DestinationChoice csv{Address{.file = "Lake.Lakehouse/Files/out/x.csv"}, {}, CsvSettings{";", 1252}};
    QCOMPARE(send(workspace, rows, csv), "");
    const QByteArray written = "\"a;b\";n\n\"\xE9 \"\"q\"\"\";2\n;1.5\n";
    QCOMPARE(contents("Lake.Lakehouse/Files/out/x.csv"), written);
    QVERIFY(send(workspace, R"(#table({"a"}, {{"ok"}, {"漢"}}))", csv).contains("Row 2 has a character"));
    QVERIFY(
        send(workspace, R"(#table({"a"}, {{1}, {error "no"}}))", csv).contains("Row 2 has an error in the column 'a'"));
    QCOMPARE(contents("Lake.Lakehouse/Files/out/x.csv"), written);
    QCOMPARE(QDir(workspace.path("Lake.Lakehouse/Files/out")).entryList(QDir::Files | QDir::Hidden), {"x.csv"});

    QCOMPARE(send(workspace, rows, {Address{.file = "x.parquet"}}), "");
    QCOMPARE(evaluate(R"(Parquet.Document(File.Contents("x.parquet"))[n])", m::Folding::Auto, workspace.path()),
             "{2, 1.5}");
    QVERIFY(send(workspace, rows, {Address{.file = "x.ods"}}).contains("must end in .csv, .parquet or .xlsx"));
}

const bool destinationsRegistered = registerSuite<DestinationsTest>();

} // namespace millrace::test

#include "destinations_test.moc"
