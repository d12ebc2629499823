#include "tests/runtime/load/partitions/outcomes.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QTest>

/// What incremental refresh does with the rows that are older than its window.
namespace millrace::test {

class IncrementalTest : public QObject {
    Q_OBJECT

private slots:
    void theFirstRefreshLoadsTheHistory();
    void aPeriodThatTheTableLacksIsLoaded();
    void aRowThatMovesStandsOnce();
    void aDoubtfulMoveFailsUntilTheKeyIsChosen();
    void withoutAKeyTheTableKeepsWhatTheSourceLoses();
    void anEditReachesTheHistoryOrSaysWhereItCannot();
    void aValueGivenForOneRunIsNoEdit();
    void anEditThatAddsRowsKeepsThoseThatWerePurged();
    void aRowThatMovesToAnUnconcludedPeriodLeavesItsOldOne();
    void switchingOffNeverDropsHistory();
    void aLongerWindowKeepsHistory();
    void randomChangesLoseAndDoubleNothing();
};

namespace {

struct Order {
    int id = 0;
    int age = 0; ///< In years. Up to 2 is in the window.
    int amount = 0;
};

class Orders : public TestWorkspace {
public:
    /// Each setting of the source counts as a change to all of its rows.
    Orders& with(const std::vector<Order>& orders) {
        QString text = key + ",day,amount,changed\n";
        for (const auto& [id, age, value] : orders) {
            text += QString("%1,%2-01-01,%3,%4\n").arg(id).arg(year - age).arg(value).arg(changes);
        }
        ++changes;
        write("in/orders.csv", text.toUtf8());
        return *this;
    }

    RunRecord run(const RefreshOptions& options = {}) const {
        const QString incremental =
            QString(R"(, IncrementalRefreshSettings = [FilterColumnName = "day", WindowSize = %1,
            WindowUnit = "Year", BucketUnit = "Year", BookmarkColumnName = "changed",
            ConsiderOnlyConcludedPeriods = %2])")
                .arg(window)
                .arg(onlyConcluded);
        const QString typed = combined(R"({{")" + key + R"(", Int64.Type}, {"day", type date}, {"amount", Int64.Type},
            {"changed", Int64.Type}})");
        return refresh(dataflow(R"(shared Rate = 1 meta [IsParameterQuery = true, Type = "Number"];
            [BindToDefaultDestination = true)" +
                                (window > 0 ? incremental : QString()) + "] shared T = Table.TransformColumns(" +
                                typed + R"(, {"amount", each )" + amount + ", Int64.Type});"),
                       options, {});
    }

    /// Its errors, or else the table.
    QString refreshed(const RefreshOptions& options = {}) const {
        const QString errors = errorsOf(run(options));
        return errors.isEmpty() ? held() : errors;
    }

    /// "1@6=10 2@0=20": each row's id, age and amount.
    QString held() const {
        const QString m = QString(R"m(Text.Combine(Table.TransformRows(Table.Sort(
            Lakehouse.Contents(){0}[Data]{[lakehouseId = "Lake"]}[Data]{[Id = "T"]}[Data], {"%1", "day"}),
            each Text.From([%1]) & "@" & Text.From(%2 - Date.Year([day])) & "=" & Text.From([amount])), " "))m");
        return evaluate(m.arg(key).arg(year), m::Folding::Auto, path()).remove('"');
    }

    QString label(int age) const { return QString::number(year - age); }

    const int year = QDate::currentDate().year();
    QString key = "OrderId";
    QString amount = "_ * Rate";
    int window = 2; ///< 0 for no incremental refresh.
    QString onlyConcluded = "false";
    int changes = 0;
};

const bool registered = registerSuite<IncrementalTest>();

} // namespace

void IncrementalTest::theFirstRefreshLoadsTheHistory() {
    Orders orders;
    QCOMPARE(orders.with({{1, 6, 10}, {2, 5, 20}, {3, 0, 30}}).refreshed(), "1@6=10 2@5=20 3@0=30");
    QCOMPARE(partitionsIn(orders.run()).count("unchanged"), 3);
    QCOMPARE(orders.with({{2, 5, 21}, {3, 0, 31}}).refreshed(), "1@6=10 2@5=20 3@0=31");
}

void IncrementalTest::aPeriodThatTheTableLacksIsLoaded() {
    Orders orders;
    orders.with({{3, 0, 30}}).run();
    QCOMPARE(orders.with({{1, 6, 10}, {3, 0, 30}}).refreshed({.full = true}), "1@6=10 3@0=30");
    QCOMPARE(orders.with({{1, 6, 10}, {2, 5, 20}, {3, 0, 30}, {4, 6, 40}}).refreshed(), "1@6=10 2@5=20 3@0=30 4@6=40");
}

void IncrementalTest::aRowThatMovesStandsOnce() {
    Orders orders;
    orders.with({{1, 7, 10}, {2, 6, 20}, {3, 6, 30}, {4, 5, 40}, {5, 0, 50}}).run();
    QCOMPARE(orders.with({{3, 6, 30}, {4, 0, 41}, {5, 0, 50}}).refreshed(), "1@7=10 2@6=20 3@6=30 4@0=41 5@0=50");
    QCOMPARE(orders.with({{3, 1, 30}, {4, 0, 41}, {5, 6, 50}}).refreshed(), "1@7=10 2@6=20 3@1=30 4@0=41 5@6=50");
    const RunRecord run = orders.with({{3, 1, 30}, {4, 0, 41}, {5, 0, 50}}).run({.full = true});
    QVERIFY(warningsOf(run).join('\n').contains("Going by 'OrderId', the source has moved 1 row"));
    QCOMPARE(orders.held(), "1@7=10 2@6=20 3@1=30 4@0=41 5@0=50");
}

void IncrementalTest::aDoubtfulMoveFailsUntilTheKeyIsChosen() {
    for (const auto& [key, setting, after] :
         {std::tuple{"OrderId", "[]", "1@6=10 1@0=99 2@0=20"}, std::tuple{"n", "['n']", "1@0=99 2@0=20"}}) {
        Orders orders;
        orders.key = key;
        const QString before = orders.with({{1, 6, 10}, {2, 0, 20}}).refreshed();
        const QString errors = orders.with({{1, 0, 99}, {2, 0, 20}}).refreshed();
        QVERIFY2(errors.contains("a row with " + orders.key + " = 1 on #date(" + orders.label(6)), qPrintable(errors));
        QCOMPARE(orders.held(), before);
        configure(orders, QString("'queries': {'T': {'rowKeys': %1}}").arg(setting));
        QCOMPARE(orders.refreshed(), after);
    }
}

void IncrementalTest::withoutAKeyTheTableKeepsWhatTheSourceLoses() {
    Orders orders;
    const QString all = orders.with({{1, 6, 1}, {1, 6, 1}, {1, 6, 1}, {1, 0, 1}}).refreshed();
    orders.changes = 0;
    const RunRecord purged = orders.with({{1, 6, 1}, {1, 6, 1}, {1, 0, 1}}).run();
    QCOMPARE(partitionsIn(purged), orders.label(6) + ": 0, " + orders.label(0) + ": unchanged");
    QCOMPARE(warningsOf(purged), QStringList());
    QVERIFY(warningsOf(orders.with({{7, 6, 7}, {1, 0, 1}}).run()).join('\n').contains("In " + orders.label(6)));
    QVERIFY(orders.with({{7, 6, 7}, {7, 6, 7}, {7, 6, 7}, {1, 0, 1}})
                .refreshed()
                .contains("has other rows for " + orders.label(6)));
    QCOMPARE(orders.held(), all);
}

void IncrementalTest::anEditReachesTheHistoryOrSaysWhereItCannot() {
    Orders orders;
    orders.with({{1, 7, 10}, {2, 6, 20}, {3, 6, 30}, {4, 5, 40}, {5, 0, 50}}).run();
    orders.amount = "_ + 1";
    const QStringList warnings = warningsOf(orders.with({{3, 6, 30}, {4, 5, 40}, {5, 0, 50}}).run());
    QCOMPARE(orders.held(), "1@7=10 2@6=20 3@6=31 4@5=41 5@0=51");
    QCOMPARE(warnings.size(), 2);
    QVERIFY(warnings[0].contains(orders.label(6) + " were made by an earlier version"));
    QVERIFY(warnings[1].contains(orders.label(7) + " were made by an earlier version"));
    const RunRecord again = orders.run();
    QCOMPARE(warningsOf(again), warnings.mid(0, 1));
    QCOMPARE(partitionsIn(again).count("unchanged"), 4);
    QCOMPARE(warningsOf(orders.run({.full = true})), QStringList());
}

void IncrementalTest::aValueGivenForOneRunIsNoEdit() {
    Orders orders;
    orders.with({{1, 6, 10}, {2, 0, 20}}).run();
    QCOMPARE(orders.refreshed({.parameters = {{"Rate", "2"}}}), "1@6=10 2@0=40");
    orders.with({{9, 6, 90}, {2, 0, 20}}).run({.parameters = {{"Rate", "2"}}});
    QCOMPARE(orders.with({{1, 6, 10}, {2, 0, 20}}).refreshed(), "1@6=10 2@0=20");
}

void IncrementalTest::anEditThatAddsRowsKeepsThoseThatWerePurged() {
    Orders orders;
    orders.with({{1, 6, 10}, {2, 6, 20}}).run();
    orders.amount = "_ + 1";
    QCOMPARE(orders.with({{2, 6, 20}, {3, 6, 30}, {4, 6, 40}}).refreshed(), "1@6=10 2@6=21 3@6=31 4@6=41");
}

void IncrementalTest::aRowThatMovesToAnUnconcludedPeriodLeavesItsOldOne() {
    Orders orders;
    orders.onlyConcluded = "true";
    orders.with({{1, 6, 10}, {2, 6, 20}, {3, 0, 30}}).run();
    const RunRecord run = orders.with({{1, 0, 10}, {2, 6, 20}, {3, 0, 30}}).run();
    QCOMPARE(partitionsIn(run), orders.label(6) + ": 1, " + orders.label(0) + ": unchanged");
    QCOMPARE(orders.held(), "2@6=20");
    orders.onlyConcluded = "false";
    QCOMPARE(orders.refreshed(), "1@0=10 2@6=20 3@0=30");
}

void IncrementalTest::switchingOffNeverDropsHistory() {
    for (const QString settings :
         {"'keptRuns': 9", "'queries': {'T': {'partitions': {'by': 'year', 'column': 'day'}}}"}) {
        Orders orders;
        configure(orders, settings);
        const QString all = orders.with({{1, 7, 10}, {2, 6, 20}, {3, 6, 30}, {4, 0, 40}}).refreshed();
        orders.window = 0;
        const QString errors = orders.with({{3, 6, 30}, {4, 0, 40}}).refreshed();
        QVERIFY2(errors.contains("would drop 2 rows of it, from " + orders.label(7) + " and " + orders.label(6)),
                 qPrintable(errors));
        QCOMPARE(orders.held(), all);
        orders.window = 2;
        QCOMPARE(orders.refreshed({.partitions = {orders.label(7), orders.label(6)}}), "3@6=30 4@0=40");
        orders.window = 0;
        QCOMPARE(orders.with({{3, 6, 31}}).refreshed(), "3@6=31");
    }
}

void IncrementalTest::aLongerWindowKeepsHistory() {
    Orders orders;
    orders.with({{1, 7, 10}, {2, 6, 20}, {3, 6, 30}, {4, 0, 40}}).run();
    orders.window = 9;
    for (const int amount : {31, 32}) {
        QCOMPARE(orders.with({{3, 6, amount}, {4, 0, 40}}).refreshed(),
                 QString("1@7=10 2@6=20 3@6=%1 4@0=40").arg(amount));
    }
}

// The source adds rows, moves them, and loses old ones. The table must have every row once, where it last stood.
void IncrementalTest::randomChangesLoseAndDoubleNothing() {
    for (const quint32 seed : {1, 2, 3}) {
        QRandomGenerator random(seed);
        Orders orders;
        std::map<int, Order> all;
        std::vector<Order> source;
        for (int turn = 0; turn < 8; ++turn) {
            std::erase_if(source, [&](const Order& order) { return order.age > 2 && random.bounded(5) == 0; });
            for (Order& order : source) {
                order.age = random.bounded(4) == 0 ? random.bounded(8) : order.age;
            }
            for (int added = 0; added < 3; ++added) {
                source.push_back({int(all.size()) + added, turn == 0 ? random.bounded(8) : random.bounded(3), turn});
            }
            QStringList expected;
            for (const Order& order : source) {
                all[order.id] = order;
            }
            for (const auto& [id, order] : all) {
                expected << QString("%1@%2=%3").arg(id).arg(order.age).arg(order.amount);
            }
            QCOMPARE(orders.with(source).refreshed(), expected.join(' '));
        }
    }
}

} // namespace millrace::test

#include "incremental_test.moc"
