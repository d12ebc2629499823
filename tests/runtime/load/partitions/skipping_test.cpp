#include "runtime/load/partitions/overview.h"
#include "tests/runtime/load/partitions/outcomes.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

class SkippingTest : public QObject {
    Q_OBJECT

private slots:
    void onlyChangedFilesAreLoaded();
    void aChangeToAnythingElseReloads();
    void chosenPartitionsReplaceOnlyTheirFiles();
    void aBucketIsReloadedWhenItsMaximumOrCountMoves();
    void rowsOlderThanTheWindowStay();
    void aWindowHasNoCapOnItsBuckets();
    void stateSurvivesACheckpoint();
};

namespace {

const QString numbers = combined(R"({{"n", Int64.Type}})");

class Folder : public TestWorkspace {
public:
    Folder() {
        write("in/a.csv", "n\n1\n2\n");
        write("in/b.csv", "n\n3\n");
        partition(*this, "{'by': 'file'}");
    }
};

/// The values of T's column n, in order.
QString held(const TestWorkspace& workspace) {
    return evaluate(R"(List.Sort(Lakehouse.Contents(){0}[Data]{[lakehouseId = "Lake"]}[Data]{[Id = "T"]}[Data][n]))",
                    m::Folding::Auto, workspace.path());
}

/// Orders of so many years ago, with their n and the number of their last change.
class Orders : public TestWorkspace {
public:
    void set(const std::vector<std::array<int, 3>>& rows) const {
        QString text = "day,n,changed\n";
        for (const auto& [age, n, changed] : rows) {
            text += QString("%1-01-01,%2,%3\n").arg(year - age).arg(n).arg(changed);
        }
        write("in/orders.csv", text.toUtf8());
    }

    /// The partitions are named by their ages.
    QString refreshed(const QString& settings = {}, const RefreshOptions& options = {}) const {
        const QString attribute =
            R"([BindToDefaultDestination = true, IncrementalRefreshSettings = [FilterColumnName = "day",
            WindowSize = 2, WindowUnit = "Year", BucketUnit = "Year", BookmarkColumnName = "changed")" +
            settings + "]]";
        QString outcome = partitionsIn(refresh(dataflow(attribute + " shared T = " + m + ';'), options, {}));
        for (int age = 0; age < 9; ++age) {
            outcome.replace(QString::number(year - age), QString::number(age));
        }
        return outcome;
    }

    const int year = QDate::currentDate().year();
    const QString m = combined(R"({{"day", type date}, {"n", Int64.Type}, {"changed", Int64.Type}})");
};

const bool registered = registerSuite<SkippingTest>();

} // namespace

void SkippingTest::onlyChangedFilesAreLoaded() {
    const Folder folder;
    QCOMPARE(partitionsIn(load(folder, numbers)), "a.csv: 2, b.csv: 1");
    QCOMPARE(partitionsIn(load(folder, numbers)), "a.csv: unchanged, b.csv: unchanged");
    QCOMPARE(QDir(tableFolder(folder) + "/_delta_log").entryList({"*.json"}).size(), 1);
    folder.write("in/b.csv", "n\n4\n");
    folder.write("in/0.csv", "n\n5\n");
    QCOMPARE(partitionsIn(load(folder, numbers)), "0.csv: 1, a.csv: unchanged, b.csv: 1");
    QCOMPARE(held(folder), "{1, 2, 4, 5}");
    QFile::remove(folder.path("in/a.csv"));
    QCOMPARE(partitionsIn(load(folder, numbers)), "0.csv: unchanged, b.csv: unchanged");
    QCOMPARE(held(folder), "{4, 5}");
    QCOMPARE(partitionsIn(refresh(folder.path("Test.Dataflow"), {.full = true}, {})), "0.csv: 1, b.csv: 1");
}

void SkippingTest::aChangeToAnythingElseReloads() {
    const Folder folder;
    const auto refreshed = [&](const QString& formula, const QString& factor = "1") {
        const QString members = R"(shared Factor = 1 meta [IsParameterQuery = true, Type = type number];
            shared Rate = Number.From(Text.FromBinary(File.Contents("rate.txt")));
            [Load] shared T = Table.TransformColumns()" +
                                numbers + R"(, {"n", each )" + formula + ", type number});";
        return partitionsIn(refresh(folder.dataflow(members), {.parameters = {{"Factor", factor}}}, {}));
    };
    const QString all = "a.csv: 2, b.csv: 1";
    folder.write("rate.txt", "2");
    QCOMPARE(refreshed("_ * Factor"), all);
    QCOMPARE(refreshed("_ * Factor", "3"), all);
    QCOMPARE(held(folder), "{3, 6, 9}");
    for (const QString formula : {"_ * Rate", "List.Sum(List.Transform({_}, (n) => n * Rate))"}) {
        folder.write("rate.txt", "2");
        QCOMPARE(refreshed(formula), all);
        QCOMPARE(refreshed(formula), "a.csv: unchanged, b.csv: unchanged");
        folder.write("rate.txt", "5");
        QCOMPARE(refreshed(formula), all);
        QCOMPARE(held(folder), "{5, 10, 15}");
    }
    for (int run = 0; run < 2; ++run) {
        QCOMPARE(refreshed("Date.Year(DateTime.LocalNow())"), all);
    }
}

void SkippingTest::chosenPartitionsReplaceOnlyTheirFiles() {
    const Folder folder;
    partition(folder, "{'by': 'custom', 'list': [{'name': 'Low', 'filter': 'each [n] < 3'}]}");
    const QString path = folder.dataflow("[Load] shared T = " + numbers + ';');
    const auto paths = [&] {
        const Dataflow dataflow = Dataflow::load(path);
        QMap<QString, QStringList> all;
        for (const auto& each : partitions::storedPartitions(dataflow, dataflow.query("T"),
                                                             testHost(m::Folding::Auto, dataflow.workspace()))) {
            all[each.state.label] = each.paths;
        }
        return all;
    };
    QCOMPARE(partitionsIn(refresh(path, {}, {})), "Low: 2, Remainder: 1");
    const auto before = paths();
    folder.write("in/a.csv", "n\n0\n9\n");
    QCOMPARE(partitionsIn(refresh(path, {.partitions = {"Low"}}, {})), "Low: 1, Remainder: unchanged");
    QCOMPARE(held(folder), "{0, 3}");
    QCOMPARE(paths()["Remainder"], before["Remainder"]);
    QVERIFY(paths()["Low"] != before["Low"]);
    QVERIFY(errorsOf(refresh(path, {.partitions = {"High"}}, {})).contains("Low and T - Remainder"));
}

void SkippingTest::aBucketIsReloadedWhenItsMaximumOrCountMoves() {
    const Orders orders;
    orders.set({{2, 1, 1}, {1, 2, 1}, {1, 3, 2}, {0, 4, 1}});
    QCOMPARE(orders.refreshed(", ConsiderOnlyConcludedPeriods = true"), "2: 1, 1: 2");
    QCOMPARE(orders.refreshed(), "2: unchanged, 1: unchanged, 0: 1");
    orders.set({{2, 7, 3}, {1, 3, 2}, {0, 4, 1}});
    QCOMPARE(orders.refreshed(), "2: 1, 1: 1, 0: unchanged");
    orders.set({{2, 7, 3}, {0, 4, 1}});
    QCOMPARE(orders.refreshed(), "2: unchanged, 0: unchanged");
    QCOMPARE(held(orders), "{4, 7}");
}

void SkippingTest::rowsOlderThanTheWindowStay() {
    const Orders orders;
    orders.set({{6, 1, 1}, {5, 2, 1}, {0, 3, 1}});
    QCOMPARE(errorsOf(load(orders, orders.m)), "");
    orders.set({{5, 9, 2}, {0, 4, 2}});
    QVERIFY2(orders.refreshed().endsWith("0: 1"), qPrintable(orders.refreshed()));
    QCOMPARE(held(orders), "{1, 2, 4}");
    QCOMPARE(orders.refreshed({}, {.full = true}), "6: unchanged, 5: 1, 0: 1");
    QCOMPARE(held(orders), "{1, 4, 9}");
}

void SkippingTest::aWindowHasNoCapOnItsBuckets() {
    const TestWorkspace workspace;
    QByteArray text = "day\n";
    for (int age = 0; age < 70; ++age) {
        text += QDate::currentDate().addDays(-age).toString(Qt::ISODate).toUtf8() + '\n';
    }
    workspace.write("in/days.csv", text);
    const RunRecord run = refresh(workspace.dataflow(R"([BindToDefaultDestination = true, IncrementalRefreshSettings =
        [FilterColumnName = "day", WindowSize = 1, WindowUnit = "Year", BucketUnit = "Day"]] shared T = )" +
                                                     combined(R"({{"day", type date}})") + ';'),
                                  {}, {});
    QCOMPARE(partitionsIn(run).count(": 1"), 70);
}

void SkippingTest::stateSurvivesACheckpoint() {
    const Folder folder;
    load(folder, numbers);
    for (int n = 10; QDir(tableFolder(folder) + "/_delta_log").entryList({"*checkpoint*"}).isEmpty() && n < 200; ++n) {
        folder.write("in/b.csv", "n\n" + QByteArray::number(n));
        QCOMPARE(partitionsIn(load(folder, numbers)), "a.csv: unchanged, b.csv: 1");
    }
    QVERIFY(QFile::exists(tableFolder(folder) + "/_delta_log/_last_checkpoint"));
    QCOMPARE(partitionsIn(load(folder, numbers)), "a.csv: unchanged, b.csv: unchanged");
}

} // namespace millrace::test

#include "skipping_test.moc"
