#include "model/runs/retry.h"
#include "model/runs/run_json.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QTest>

namespace millrace::test {
namespace {

template <typename Enum>
QString wordsThatReadBack(Enum last, std::optional<Enum> (*fromString)(const QString&)) {
    QStringList words;
    for (int number = 0; number <= static_cast<int>(last); ++number) {
        const auto value = static_cast<Enum>(number);
        if (fromString(millrace::toString(value)) == value) {
            words << millrace::toString(value);
        }
    }
    return words.join('|');
}

class RunRecordTest : public QObject {
    Q_OBJECT

private slots:
    void wordsGoBothWays() {
        QCOMPARE(wordsThatReadBack(Status::Unchanged, statusFromString),
                 "waiting|running|succeeded|failed|cancelled|interrupted|skipped|unchanged");
        QCOMPARE(wordsThatReadBack(Trigger::Schedule, triggerFromString), "window|command|schedule");
        QCOMPARE(wordsThatReadBack(WaitCause::Source, waitCauseFromString), "dependency|slot|engine|source");
        QCOMPARE(wordsThatReadBack(EngineUsed::RowWise, engineFromString), "fast-copy|folded|mixed|row-wise");
        QVERIFY(!statusFromString("Failed"));
    }

    void jsonHasEveryKeyAndNullForWhatHasNotHappened() {
        const EvaluationRecord evaluation{
            .query = "Sales",
            .status = Status::Running,
            .dependsOn = {"Orders"},
            .waits = {{WaitCause::Dependency, "Orders", 0, 1.5}, {WaitCause::Slot, {}, 1.5, 2}},
            .engine = EngineUsed::Folded,
            .slot = 0,
            .readyMs = 1.5,
            .startMs = 2,
            .phases = {{"write", 3}},
            .rowsWritten = 5'000'000'000};
        const RunRecord run{.id = 7,
                            .dataflow = "Sales",
                            .startedAt = QDateTime::fromString("2026-01-31T09:00:00+01:00", Qt::ISODate),
                            .concurrencyLimit = 4,
                            .evaluations = {evaluation}};
        const QByteArray expected =
            QByteArray("{'formatVersion': 1, 'id': 7, 'dataflow': 'Sales', 'startedAt': '2026-01-31T08:00:00.000Z',"
                       "'status': 'running', 'trigger': 'command', 'durationMs': null, 'cpuMs': null,"
                       "'concurrencyLimit': 4, 'cores': null, 'scratch': false, 'error': null, 'divisions': [], "
                       "'dataflows': ['Sales'], 'changed': false, 'environment': null, 'evaluations': "
                       "[{'dataflow': 'Sales', 'query': 'Sales', "
                       "'partition': null,"
                       "'status': 'running', 'dependsOn': ['Orders'], 'waits': ["
                       "{'cause': 'dependency', 'on': 'Orders', 'startMs': 0, 'endMs': 1.5},"
                       "{'cause': 'slot', 'on': null, 'startMs': 1.5, 'endMs': 2}],"
                       "'engine': 'folded', 'slot': 0, 'readyMs': 1.5, 'startMs': 2, 'endMs': null,"
                       "'phases': [{'name': 'write', 'startMs': 3, 'endMs': null}],"
                       "'rowsWritten': 5000000000, 'rowsSetAside': 0, 'bytesWritten': 0, 'cpuMs': 0, 'warnings': [], "
                       "'filesSetAside': [], 'checks': [], 'emptied': [], 'reason': null, 'cluster': null, "
                       "'spentMs': null, 'steps': [], 'sources': [], 'error': null}]}")
                .replace('\'', '"');
        QCOMPARE(QJsonDocument(toJson(run)).toJson(), QJsonDocument::fromJson(expected).toJson());
    }

    void aRetryNeverLoadsAQueryTwice() {
        RunRecord run{.status = Status::Failed,
                      .evaluations = {{.query = "A", .status = Status::Succeeded},
                                      {.query = "B", .status = Status::Failed},
                                      {.query = "C", .status = Status::Skipped}},
                      .request = {.parameters = {{"Year", "2020"}}}};
        const RunRequest retry{{"B", "C"}, {{"Year", "2020"}}, true, {"A"}};
        QVERIFY(retryOf(run) == retry);

        run.request = retry;
        run.evaluations[0].status = Status::Failed; // While it was only staged.
        QVERIFY(retryOf(run) == retry);
        run.status = Status::Succeeded;
        QVERIFY(!retryOf(run));
    }

    void aRetryLeavesOutWhatLaterRunsLoaded() {
        const RunRecord run{
            .id = 2,
            .status = Status::Failed,
            .evaluations = {{.query = "A", .status = Status::Failed}, {.query = "B", .status = Status::Failed}}};
        const auto left = [&](const RunRecord& other) {
            return retryOf(run, {other}).value_or(RunRequest()).queries.join(' ');
        };
        QCOMPARE(left({.id = 1, .status = Status::Succeeded}), "A B");
        QCOMPARE(left({.id = 3, .status = Status::Succeeded}), "");
        const RunRecord onlyStagedA{.id = 3,
                                    .status = Status::Failed,
                                    .evaluations = {{.query = "A", .status = Status::Succeeded}},
                                    .request = {.loaded = {"A"}}};
        QCOMPARE(left(onlyStagedA), "A B");
        QCOMPARE(left({.id = 3, .dataflow = "Other", .status = Status::Succeeded}), "A B");
        QCOMPARE(left({.id = 3, .status = Status::Succeeded, .request = {.queries = {"B"}}}), "A");
        QCOMPARE(left({.id = 3, .status = Status::Succeeded, .request = {.parameters = {{"Year", "2020"}}}}), "A B");
        QCOMPARE(
            left({.id = 3, .status = Status::Failed, .evaluations = {{.query = "A", .status = Status::Succeeded}}}),
            "B");
    }
};

const bool registered = registerSuite<RunRecordTest>();

} // namespace
} // namespace millrace::test

#include "run_record_test.moc"
