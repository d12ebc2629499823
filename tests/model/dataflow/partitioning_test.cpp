#include "model/edits/partition_edits.h"
#include "model/edits/query_edits.h"
#include "model/runs/partition_choice.h"
#include "tests/model/dataflow/in_memory.h"
#include "tests/model/failure_of.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {

class PartitioningTest : public QObject {
    Q_OBJECT

private slots:
    void periodsFollowTheCalendarWithoutGaps();
    void aWindowStartsWithTheBucketThatHoldsItsFirstDay();
    void badSettingsAreRefusedByCause_data();
    void badSettingsAreRefusedByCause();
    void eachKindOfDivisionTakesThePlaceOfTheOther();
    void aPartitionFindsItsQuery();
};

namespace {

Dataflow sales(const QByteArray& partitions = R"({"by": "file"})", const QByteArray& method = "Replace") {
    return inMemory(R"([DefaultOutputDestinationSettings = [DestinationDefinition = [Kind = "Reference",
        QueryName = "To", IsNewTarget = true], UpdateMethod = [Kind = ")" +
                        method + R"("]]] section Section1;
        [BindToDefaultDestination = true] shared Sales = 1;
        shared To = Lakehouse.Contents(){0}[Data]{[lakehouseId = "Lake"]}[Data];)",
                    "{}", R"({"formatVersion": 1, "queries": {"Sales": {"partitions": )" + partitions + "}}}");
}

const bool registered = registerSuite<PartitioningTest>();

} // namespace

void PartitioningTest::periodsFollowTheCalendarWithoutGaps() {
    QStringList labels;
    for (const Period period : {Period::Day, Period::Week, Period::Month, Period::Quarter, Period::Year}) {
        labels << periodLabel(period, periodNumber(period, {2024, 12, 30}));
        for (QDate day(2023, 12, 1); day.year() < 2026; day = day.addDays(1)) {
            const int number = periodNumber(period, day);
            QVERIFY(firstDay(period, number) <= day && day < firstDay(period, number + 1));
        }
    }
    QCOMPARE(labels.join(' '), "2024-12-30 2025-W01 2024-12 2024-Q4 2024");
}

void PartitioningTest::aWindowStartsWithTheBucketThatHoldsItsFirstDay() {
    const Incremental incremental{.windowSize = 45, .windowUnit = Period::Day, .onlyConcluded = true};
    const auto [first, last] = incremental.window({2024, 3, 10});
    QCOMPARE(periodLabel(Period::Month, first), "2024-01");
    QCOMPARE(periodLabel(Period::Month, last), "2024-02");
}

void PartitioningTest::badSettingsAreRefusedByCause_data() {
    QTest::addColumn<QString>("json");
    QTest::addColumn<QString>("cause");
    QTest::newRow("kind") << "{'by': 'hour'}" << "day, week, month";
    QTest::newRow("column") << "{'by': 'month'}" << "need a column";
    QTest::newRow("count") << "{'by': 'range', 'column': 'n', 'count': 10001}" << "1 to 10,000";
    QTest::newRow("no filters") << "{'by': 'custom', 'list': []}" << "1 to 100";
    QTest::newRow("syntax") << "{'by': 'custom', 'list': [{'name': 'A', 'filter': 'each ('}]}" << "\"A\" is not valid";
    QTest::newRow("twice") << "{'by': 'custom', 'list': [{'name': 'A', 'filter': 'f'}, {'name': 'A', 'filter': 'g'}]}"
                           << "Two partitions are named";
}

void PartitioningTest::badSettingsAreRefusedByCause() {
    QFETCH(QString, json);
    QFETCH(QString, cause);
    const QString failure = failureOf([&] { sales(json.replace('\'', '"').toUtf8()); });
    QVERIFY2(failure.contains(cause), qPrintable(failure));
}

void PartitioningTest::eachKindOfDivisionTakesThePlaceOfTheOther() {
    const Incremental incremental{"Day \"A\"", 3, Period::Quarter, Period::Week, "Changed", true, true};
    const Dataflow windowed = withIncremental(sales(), "Sales", incremental);
    QCOMPARE(windowed.query("Sales").incremental, incremental);
    QCOMPARE(windowed.query("Sales").partitioning.value().text(), "by week of Day \"A\"");
    QVERIFY(!windowed.files().settings.value_or("").contains("partitions"));

    const Partitioning ranges{.by = Partitioning::By::Range, .column = "n", .count = 4};
    const Dataflow ranged = withQueryRenamed(withPartitioning(windowed, "Sales", ranges), "Sales", "Orders");
    QVERIFY(!ranged.query("Orders").incremental);
    QCOMPARE(ranged.query("Orders").partitioning, ranges);
    QVERIFY(failureOf([&] {
                withIncremental(sales("{\"by\": \"file\"}", "Append"), "Sales", incremental);
            }).contains("update method is Append"));
}

void PartitioningTest::aPartitionFindsItsQuery() {
    const RunRequest request = withPartitionsResolved(sales(), {.partitions = {"a.csv", "Sales - b.csv"}});
    QCOMPARE(request.partitions.join(", "), "Sales - a.csv, Sales - b.csv");
    QCOMPARE(request.queries, QStringList("Sales"));
    QVERIFY(failureOf([] {
                withPartitionsResolved(sales("{\"by\": \"file\"}", "Append"), {.partitions = {"a.csv"}});
            }).contains("Every refresh loads them all"));
}

} // namespace millrace::test

#include "partitioning_test.moc"
