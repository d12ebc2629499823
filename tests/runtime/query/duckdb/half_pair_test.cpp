#include "model/dataflow/address.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"

#include <QDirIterator>
#include <QTest>

namespace millrace::test {

/// Text that was cut in the middle of a surrogate pair.
class HalfPairTest : public QObject {
    Q_OBJECT

private slots:
    void noDestinationTakesIt_data();
    void noDestinationTakesIt();
    void itMayBeThereBeforeTheLastStep();
    void stagingKeepsIt();
    void rowsThatWereGivenAreNotGivenAgain();
};

namespace {

constexpr int lastRow = 40'000;

/// Large enough to fold. Only its last name starts with a pair.
QString names(const TestWorkspace& workspace) {
    QByteArray lines;
    for (int row = 1; row < lastRow; ++row) {
        lines += QByteArray::number(row) + ",?name\n";
    }
    workspace.write("names.csv", lines + "40000,\xF0\x9F\x98\x80\n");
    return R"(Csv.Document(File.Contents(")" + workspace.path("names.csv") + R"("), {"id", "name"}))";
}

QString initials(const TestWorkspace& workspace) {
    return "Table.TransformColumns(" + names(workspace) + R"(, {"name", each Text.Start(_, 1)}))";
}

} // namespace

void HalfPairTest::noDestinationTakesIt_data() {
    QTest::addColumn<QString>("place");
    QTest::addColumn<QString>("settings");
    QTest::addColumn<bool>("staged");
    const QString file = R"([Kind = "Manual", UpdateMethod = [Kind = "Replace"], TypeSettings = [Kind = "File"]])";
    for (const bool staged : {false, true}) {
        const char* how = staged ? "staged" : "direct";
        QTest::addRow("table %s", how) << navigationTo({.store = "Lake", .table = "T"}) << R"([Kind = "Automatic"])"
                                       << staged;
        QTest::addRow("SQLite %s", how) << navigationTo(
                                               {.store = "t.db", .table = "T", .database = Address::Database::Sqlite})
                                        << R"([Kind = "Automatic"])" << staged;
        for (const char* name : {"t.csv", "t.xlsx", "t.parquet"}) {
            QTest::addRow("%s %s", name, how) << QString(R"(File.Contents("%1"))").arg(name) << file << staged;
        }
    }
}

void HalfPairTest::noDestinationTakesIt() {
    QFETCH(QString, place);
    QFETCH(QString, settings);
    QFETCH(bool, staged);
    const TestWorkspace workspace;
    const auto send = [&](const QString& m) {
        const QString members =
            R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To", IsNewTarget = true], Settings = )" +
            settings + "]}] shared T = " + m + "; shared To = " + place + ';';
        return errorsOf(refresh(workspace.dataflow(members, staged ? QStringList("T") : QStringList()), {}, {}));
    };
    const QString inCell = send(initials(workspace));
    QVERIFY2(inCell.contains("Row 40000 has an error in the column 'name'") && inCell.contains("#(D83D)"),
             qPrintable(inCell));
    const QString inName = send(R"~(#table({"#(D83D)"}, {{1}}))~");
    QVERIFY2(inName.contains("half of a character"), qPrintable(inName));
}

void HalfPairTest::itMayBeThereBeforeTheLastStep() {
    const TestWorkspace workspace;
    const QString marked = "Table.AddColumn(" + names(workspace) + R"(, "asks", each Text.Start([name], 1) = "?"))";
    QCOMPARE(errorsOf(load(workspace, marked)), "");
    const QString table = navigationTo({.store = "Lake", .table = "T"});
    QCOMPARE(evaluate("let t = " + table + " in {Table.RowCount(t), Table.SelectRows(t, each not [asks])[id]}",
                      m::Folding::Auto, workspace.path()),
             R"({40000, {"40000"}})");
}

void HalfPairTest::stagingKeepsIt() {
    const TestWorkspace workspace;
    const QString members = "shared S = " + initials(workspace) +
                            R"(; [Load] shared T = #table({"code"}, {{Character.ToNumber(List.Last(S[name]))}});)";
    QCOMPARE(errorsOf(refresh(workspace.dataflow(members, {"S"}), {}, {})), "");
    QVERIFY2(stored(workspace, "T").contains("{{55357}}"), qPrintable(stored(workspace, "T")));
}

void HalfPairTest::rowsThatWereGivenAreNotGivenAgain() {
    const QString rows = R"~(Table.TransformColumns(Table.FromColumns({{1..300000}}, {"n"}),
                                {"n", each Text.Start(if _ = 299999 then "#(0001F600)" else Text.From(_), 1)}))~";
    QCOMPARE(
        evaluate("let all = List.Buffer(" + rows + "[n]) in {List.Count(all), List.LastN(all, 3)}", m::Folding::Always),
        R"~({300000, {"2", "#(D83D)", "3"}})~");
}

const bool halfPairRegistered = registerSuite<HalfPairTest>();

} // namespace millrace::test

#include "half_pair_test.moc"
