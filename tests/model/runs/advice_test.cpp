#include "model/runs/advice/advice.h"
#include "model/runs/advice/trend.h"
#include "model/runs/comparison.h"
#include "tests/support/examples/made_runs.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {

class AdviceTest : public QObject {
    Q_OBJECT

private slots:
    void aLimitThatHoldsBackDelaysIsTheBottleneck();
    void busyCoresAreNoCaseForAHigherLimit();
    void onlyTheLastOfAChainIsWorthStaging();
    void aStepCountsOnlyIfTheRunWouldGainATenth();
    void anUnusualRunNamesTheStepThatMoved();
    void aComparisonHasStepsAndSettingsThatOnlyOneRunHad();
    void partitionsAreSuggestedOnlyWhereTheyHelp();
    void poorPartitionsAreNamed();
    void aComparisonNamesWhatDiffered();
};

namespace {

/// Four queries of a second each.
RunRecord queued(int limit, double cpuMs) {
    std::vector<EvaluationRecord> evaluations;
    for (int index = 0; index < 4; ++index) {
        const int wave = index / limit;
        evaluations.push_back(ran(QString("Q%1").arg(index), {}, index % limit, 0, wave * 1000, (wave + 1) * 1000));
        evaluations.back().details.cpuMs = cpuMs;
    }
    return runOf(evaluations, limit);
}

QString kindsFor(const std::vector<EvaluationRecord>& evaluations) {
    QStringList kinds;
    for (const Advice& advice : adviceFor(*analysisOf(runOf(evaluations)))) {
        kinds << advice.kind;
    }
    return kinds.join(' ');
}

/// Row-wise partitions of these sizes, `atOnce` at a time, which keep both cores busy.
std::vector<EvaluationRecord> partitionsOf(const std::vector<qint64>& sizes, int atOnce) {
    std::vector<EvaluationRecord> evaluations;
    for (int index = 0; index < std::ssize(sizes); ++index) {
        const int wave = index / atOnce;
        EvaluationRecord& part =
            evaluations.emplace_back(ran("T", {}, index % atOnce, 0, wave * 1000, (wave + 1) * 1000));
        part.partition = QString("T - %1").arg(index);
        part.engine = EngineUsed::RowWise;
        part.rowsWritten = sizes[index];
        part.details.cpuMs = 2000.0 / atOnce;
    }
    return evaluations;
}

const bool registered = registerSuite<AdviceTest>();

} // namespace

void AdviceTest::aLimitThatHoldsBackDelaysIsTheBottleneck() {
    const std::vector<Advice> advice = adviceFor(*analysisOf(queued(1, 0)));
    QCOMPARE(advice.size(), 1U);
    QCOMPARE(advice[0].evidence, "At a limit of 1, evaluations waited 6.0 s in all for a slot. A limit of 4 would save "
                                 "about 3.0 s of 4.0 s, and a higher one little more.");
    QCOMPARE(advice[0].fixes.at(0).number, 4);
    QVERIFY(adviceFor(*analysisOf(queued(4, 0))).empty());
}

void AdviceTest::busyCoresAreNoCaseForAHigherLimit() {
    QCOMPARE(adviceFor(*analysisOf(queued(1, 1000))).at(0).fixes.at(0).number, 2);
    const std::vector<Advice> advice = adviceFor(*analysisOf(queued(2, 1000)));
    QCOMPARE(advice.size(), 1U);
    QCOMPARE(advice[0].kind, "cores");
    QVERIFY(advice[0].evidence.contains("2.0 of 2 cores"));
    QVERIFY(advice[0].fixes.empty());
}

void AdviceTest::onlyTheLastOfAChainIsWorthStaging() {
    std::vector<EvaluationRecord> readers;
    for (int index = 0; index < 4; ++index) {
        EvaluationRecord& reader = readers.emplace_back(ran(QString("Q%1").arg(index), {}, index, 0, 0, 2000));
        addStep(reader, "Source", Work::Transform, 1).query = "Literal";
        addStep(reader, "Source", Work::Transform, 999).query = "Raw";
        addStep(reader, "Cleaned", Work::Transform, 1000).query = "Clean";
        reader.details.cpuMs = 1000;
    }
    RunRecord run = runOf(readers);
    run.setup.queries = {{"Literal", {}}, {"Raw", {}}, {"Clean", {.references = {"Raw"}}}};
    const std::vector<Advice> advice = adviceFor(*analysisOf(run));
    QCOMPARE(std::ranges::count(advice, "staging", &Advice::kind), 1);
    QCOMPARE(advice[0].title, "\"Clean\" was evaluated 4 times");
    QVERIFY(advice[0].fixes == std::vector{(Fix{Fix::Action::EnableStaging, "Enable staging", "Clean"})});
}

void AdviceTest::aStepCountsOnlyIfTheRunWouldGainATenth() {
    const auto adviceBeside = [](double otherMs) {
        std::vector evaluations{ran("Paused", {}, 0, 0, 0, 5000), ran("Other", {}, 1, 0, 0, otherMs)};
        addStep(evaluations[0], "Waited", Work::Delay, 5000);
        return adviceFor(*analysisOf(runOf(evaluations)));
    };
    QVERIFY(adviceBeside(4600).empty());
    const Advice advice = adviceBeside(2000).at(0);
    QCOMPARE(advice.step, "Waited");
    QCOMPARE(advice.gainMs, 3000);
}

void AdviceTest::anUnusualRunNamesTheStepThatMoved() {
    const auto runWith = [](double mergeMs, qint64 kept) {
        EvaluationRecord evaluation = ran("T", {}, 0, 0, 0, 3100 + mergeMs);
        addStep(evaluation, "Source", Work::Source, 3000, 1000);
        addStep(evaluation, "Kept", Work::Transform, 100, kept);
        addStep(evaluation, "Merged", Work::Transform, mergeMs, kept).folded = true;
        evaluation.rowsWritten = kept;
        return std::make_shared<const RunRecord>(runOf({evaluation}));
    };
    const std::vector<RunPtr> usual{runWith(100, 500), runWith(120, 480), runWith(90, 510)};
    QVERIFY(unusualIn(RunAnalysis(runWith(200, 450)), usual).empty());
    QVERIFY(unusualIn(RunAnalysis(runWith(2500, 5)), {usual[0], usual[1]}).empty());
    const std::vector<Advice> advice = unusualIn(RunAnalysis(runWith(2500, 5)), usual);
    QCOMPARE(
        advice.at(0).evidence,
        "It gave 5 rows, and usually gives 500. They first fall short at the step \"Kept\", with 5 in place of 500.");
    QCOMPARE(advice.at(1).evidence,
             "It took 5.6 s, and usually takes 3.2 s. The step \"Merged\" went from 100 ms to 2.5 s.");

    RunRecord onCluster = *runWith(2500, 5);
    onCluster.evaluations[0].engine = EngineUsed::Cluster;
    const std::vector<Advice> fromCluster = adviceFor(RunAnalysis(std::make_shared<const RunRecord>(onCluster)), usual);
    QCOMPARE(fromCluster.size(), 2);
    QCOMPARE(fromCluster[0].evidence, advice[0].evidence);
    QCOMPARE(fromCluster[1].evidence, "It took 5.6 s, and usually takes 3.2 s.");
}

void AdviceTest::aComparisonHasStepsAndSettingsThatOnlyOneRunHad() {
    RunRecord before = runOf({ran("T", {}, 0, 0, 0, 900)});
    RunRecord after = before;
    addStep(before.evaluations[0], "Same", Work::Transform, 100, 10);
    addStep(before.evaluations[0], "Changed", Work::Transform, 800, 10);
    addStep(after.evaluations[0], "Same", Work::Transform, 100, 10);
    addStep(after.evaluations[0], "Changed", Work::Transform, 300, 20);
    before.setup.queries = {{"T", {}}};
    after.setup.queries = {{"T", {.settings = {{"Partitions", "By file"}}}}};
    const Comparison comparison = compare(*analysisOf(before), *analysisOf(after));
    QVERIFY(comparison.settings == (std::vector<Comparison::Setting>{{"T", "Partitions", "None", "By file"}}));
    QCOMPARE(comparison.steps.size(), 1U);
    QCOMPARE(comparison.steps[0].changeMs(), -500);
}

void AdviceTest::partitionsAreSuggestedOnlyWhereTheyHelp() {
    const auto kinds = [](EngineUsed engine, double cpuMs, qint64 rows) {
        EvaluationRecord whole = ran("T", {}, 0, 0, 0, 5000);
        whole.engine = engine;
        whole.details.cpuMs = cpuMs;
        whole.rowsWritten = rows;
        return kindsFor({whole}).split(' ').filter("partitions").join(' ');
    };

    QCOMPARE(kinds(EngineUsed::RowWise, 5000, 1), "");
    QCOMPARE(kinds(EngineUsed::Folded, 10'000, 100'000), "no-partitions");
    QCOMPARE(kinds(EngineUsed::Folded, 10'000, 20'000'000), "partitions");
}

void AdviceTest::poorPartitionsAreNamed() {
    QVERIFY(!kindsFor(partitionsOf(std::vector<qint64>(8, 50'000), 2)).contains(QRegularExpression("skew|partitions")));
    QVERIFY(kindsFor(partitionsOf({900'000, 10, 10, 10}, 2)).contains("skew"));
    QVERIFY(kindsFor(partitionsOf(std::vector<qint64>(60, 10), 2)).contains("tiny-partitions"));
    QVERIFY(kindsFor(partitionsOf(std::vector<qint64>(8, 50'000), 8)).contains("crowded-partitions"));
}

void AdviceTest::aComparisonNamesWhatDiffered() {
    RunRecord before =
        runOf({ran("A", {}, 0, 0, 0, 100), ran("B", {}, 0, 0, 100, 900), ran("Gone", {}, 0, 0, 900, 950)}, 1);
    RunRecord after = runOf({ran("A", {}, 0, 0, 0, 200), ran("B", {}, 1, 0, 0, 300)});
    before.setup.queries = {
        {"A", {.m = "let\r\n  x = 1,\r\n  y = 2,\r\n  z = 3\r\nin z", .settings = {{"Staging", "Off"}}}},
        {"B", {.m = "1"}}};
    after.setup.queries = {
        {"A", {.m = "let\n  x = 5,\n  y = 2,\n  w = 0,\n  z = 3\nin z", .settings = {{"Staging", "On"}}}},
        {"B", {.m = "1"}}};
    const Comparison comparison = compare(*analysisOf(before), *analysisOf(after));
    QCOMPARE(comparison.queries.at(0).name, "B");
    QCOMPARE(comparison.queries.at(0).changeMs(), -500);
    QVERIFY(!comparison.queries.at(2).after);
    const std::vector<Comparison::Setting> settings{{{}, "Concurrency limit", "1", "None"},
                                                    {"A", "Staging", "Off", "On"}};
    QVERIFY(comparison.settings == settings);
    QCOMPARE(comparison.edits.size(), 1U);
    QCOMPARE(comparison.edits[0].lines, (QStringList{"-   x = 1,", "+   x = 5,", "+   w = 0,"}));
    QCOMPARE(changeText(800, 300), "−500 ms (−63%)");
}

} // namespace millrace::test

#include "advice_test.moc"
