#include "model/runs/advice/what_if.h"
#include "tests/support/examples/made_runs.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {

class AnalysisTest : public QObject {
    Q_OBJECT

private slots:
    void theCriticalPathFollowsDependenciesAndSlots();
    void statisticsAndTracksAddUp();
    void aPartitionWaitsForItsQueryAndAReaderForAllPartitions();
    void whatIfAgreesWithSchedulesOfDelays();
    void computingQueriesShareTheCores();
    void heavyStatementsTakeTurns();
    void whatWasMeasuredOverrulesTheEstimate();
    void stagingIsNotWritingAndQueueingIsNotRunning();
};

namespace {

/// At a limit of 2:
///
///     slot 0   A 0-400    D 400-600 (reads A)    E 800-1000 (reads D and C)
///     slot 1   B 0-300    C 300-800 (queued)
RunRecord byHand() {
    RunRecord run = runOf({ran("A", {}, 0, 0, 0, 400), ran("B", {}, 1, 0, 0, 300), ran("C", {}, 1, 0, 300, 800),
                           ran("D", {"A"}, 0, 400, 400, 600), ran("E", {"D", "C"}, 0, 800, 800, 1000)},
                          2);
    for (EvaluationRecord& evaluation : run.evaluations) {
        evaluation.details.idleMs = evaluation.endMs.value_or(0) - evaluation.startMs.value_or(0);
    }
    return run;
}

RunRecord computing(int count, int limit, double eachMs, double cpuMs) {
    std::vector<EvaluationRecord> evaluations;
    for (int index = 0; index < count; ++index) {
        const int wave = index / limit;
        evaluations.push_back(ran(QString::number(index), {}, index % limit, 0, wave * eachMs, (wave + 1) * eachMs));
        evaluations.back().details.cpuMs = cpuMs;
    }
    return runOf(evaluations, limit);
}

QString namesOf(const RunAnalysis& analysis, const std::vector<int>& evaluations) {
    QStringList names;
    for (const int evaluation : evaluations) {
        names << analysis.at(evaluation).name();
    }
    return names.join(' ');
}

const bool registered = registerSuite<AnalysisTest>();

} // namespace

void AnalysisTest::theCriticalPathFollowsDependenciesAndSlots() {
    const RunAnalysis analysis = *analysisOf(byHand());
    QCOMPARE(namesOf(analysis, analysis.criticalPath()), "B C E");
    QCOMPARE(analysis.slotFreedBy(2), 1);
    QCOMPARE(analysis.slotFreedBy(3), -1); // It took a slot that was free.
    QCOMPARE(namesOf(analysis, analysis.dependencies(4)), "D C");
}

void AnalysisTest::statisticsAndTracksAddUp() {
    RunRecord run = byHand();
    run.evaluations[3].waits.push_back({WaitCause::Engine, {}, 450, 500});
    const RunAnalysis analysis = *analysisOf(run);
    QCOMPARE(analysis.statistics().durationMs, 1000);
    QCOMPARE(analysis.statistics().peakRunning, 2);
    QCOMPARE(analysis.statistics().averageRunning, 1.55);
    QCOMPARE(analysis.statistics().lostMs(), 350);
    QCOMPARE(analysis.waitedMs(4, WaitCause::Dependency), 800);
    QCOMPARE(analysis.waitedMs(3), 450);
    QVERIFY(analysis.tracks().running.atMs == (std::vector<double>{0, 300, 400, 450, 500, 600, 800, 1000}));
    QVERIFY(analysis.tracks().running.values == (std::vector<double>{2, 2, 2, 1, 2, 1, 1, 0}));
    QCOMPARE(analysis.tracks().queued.at(299), 1);
    QCOMPARE(analysis.tracks().queued.at(300), 0);
}

void AnalysisTest::aPartitionWaitsForItsQueryAndAReaderForAllPartitions() {
    const RunAnalysis analysis = *analysisOf(partitionedRun(5, 2));
    QCOMPARE(namesOf(analysis, analysis.dependencies(2)), "Query0");
    QCOMPARE(namesOf(analysis, analysis.dependencies(12)), "Query0 Query0 - 1 Query0 - 2");
    QCOMPARE(analysis.queries().size(), 5);
}

void AnalysisTest::whatIfAgreesWithSchedulesOfDelays() {
    const WhatIf whatIf(*analysisOf(byHand()));
    QCOMPARE(whatIf.replayedMs(1), 1600);
    QCOMPARE(whatIf.replayedMs(2), 800); // The longest paths go first: A, D and E beside C and B.
    QCOMPARE(whatIf.replayedMs(3), 800);
    QCOMPARE(whatIf.replayedMs({}), 800);
    QCOMPARE(knee(whatIf.curve()).limit, 2);
    QCOMPARE(whatIf.curve().back().limit, 250);
    QCOMPARE(whatIf.durationMs(2), 1000); // What it took.
}

void AnalysisTest::whatWasMeasuredOverrulesTheEstimate() {
    const std::vector<Estimate> curve =
        corrected({{1, 800}, {2, 400}, {4, 200}, {8, 100}}, {{1, 800}, {4, 600}, {4, 50}});
    QCOMPARE(estimateAt(curve, 1), 800);
    QCOMPARE(estimateAt(curve, 4), 600);
    QCOMPARE(estimateAt(curve, 8), 300);
}

void AnalysisTest::stagingIsNotWritingAndQueueingIsNotRunning() {
    RunRecord run = runOf({ran("Staged", {}, 0, 0, 0, 100), ran("Loaded", {}, 1, 0, 0, 200)});
    run.setup.queries = {{"Staged", {.settings = {{"Destination", "None"}}}},
                         {"Loaded", {.settings = {{"Destination", "Lake"}}}}};
    run.evaluations[0].rowsWritten = 5;
    run.evaluations[1].rowsWritten = 7;
    run.evaluations[1].waits = {{WaitCause::Engine, {}, 0, 100}};
    const RunStatistics statistics = analysisOf(run)->statistics();
    QCOMPARE(statistics.rows, 7);
    QCOMPARE(statistics.peakRunning, 1);
    QCOMPARE(statistics.averageRunning, 1);
}

void AnalysisTest::computingQueriesShareTheCores() {
    // Four of one core each, seen one at a time and seen all at once on two cores.
    for (const RunRecord& run : {computing(4, 1, 100, 100), computing(4, 4, 200, 100)}) {
        const WhatIf whatIf(*analysisOf(run));
        QCOMPARE(whatIf.durationMs(1), 400);
        QCOMPARE(whatIf.durationMs(2), 200);
        QCOMPARE(whatIf.durationMs(3), 250); // Three take 150, and the last is then alone.
        QCOMPARE(whatIf.durationMs(16), 200);
        QCOMPARE(knee(whatIf.curve()).limit, 2);
    }
    QCOMPARE(knee(WhatIf(*analysisOf(computing(4, 1, 100, 200))).curve()).limit, 1);
}

void AnalysisTest::heavyStatementsTakeTurns() {
    RunRecord run = computing(4, 1, 100, 10);
    QCOMPARE(WhatIf(*analysisOf(run)).durationMs(4), 100);
    for (EvaluationRecord& evaluation : run.evaluations) {
        evaluation.details.heavy = true;
        evaluation.engine = EngineUsed::Folded;
    }
    QCOMPARE(WhatIf(*analysisOf(run)).durationMs(4), 200);
}

} // namespace millrace::test

#include "analysis_test.moc"
