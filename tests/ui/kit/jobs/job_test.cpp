#include "ui/kit/jobs/job.h"

#include "tests/support/suite.h"

#include <QSignalSpy>
#include <QTest>
#include <QThread>

namespace millrace::ui {
namespace {

int untilStopped(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        QThread::msleep(1);
    }
    return -1;
}

void settle() {
    Job::waitForAll();
    QCoreApplication::processEvents();
}

class JobTest : public QObject {
    Q_OBJECT

private slots:
    void worksOnAWorkerWithADeepStackAndAnswersHere() {
        Job job;
        QThread* worker = nullptr;
        QThread* receiver = nullptr;
        job.start([](const std::stop_token&) { return QThread::currentThread(); },
                  [&](QThread* answer) {
                      worker = answer;
                      receiver = QThread::currentThread();
                  });
        QTRY_COMPARE(receiver, thread());
        QVERIFY(worker != thread());
        QCOMPARE(worker->stackSize(), 64U << 20);
    }

    void aLateAnswerToAnOldQuestionIsDropped() {
        Job job;
        QList<int> answers;
        const auto keep = [&answers](int answer) { answers << answer; };
        job.start(untilStopped, keep);
        job.start([](const std::stop_token&) { return 1; }, keep);
        Job::waitForAll(); // The answer 1 is now queued, but not delivered.
        job.start([](const std::stop_token&) { return 2; }, keep);
        settle();
        QCOMPARE(answers, QList<int>{2});
    }

    void destroyingAJobStopsItsWork() {
        bool answered = false;
        Job().start(untilStopped, [&answered](int) { answered = true; });
        settle();
        QVERIFY(!answered);
    }

    void onlySlowWorkShowsProgress() {
        Job job;
        QSignalSpy slow(&job, &Job::slow);
        job.start([](const std::stop_token&) { return 0; }, [](int) {});
        settle();
        QVERIFY(!slow.wait(300));
        job.start(untilStopped, [](int) {});
        QVERIFY(slow.wait());
    }

    void aFailureKeepsItsPlace() {
        Job job;
        QString query;
        connect(&job, &Job::failed, [&query](const Failure& failure) { query = failure.location().query; });
        job.start([](const std::stop_token&) -> int { throw Failure("No.", {.query = "Sales"}); }, [](int) {});
        QTRY_COMPARE(query, "Sales");
    }
};

const bool registered = test::registerSuite<JobTest>();

} // namespace
} // namespace millrace::ui

#include "job_test.moc"
