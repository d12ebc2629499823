#include "model/schedule/scheduler.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QTest>

#include <map>

namespace millrace::test {
namespace {

using Kind = Scheduler::Event::Kind;

/// Drives a scheduler on a virtual clock. Each job takes the time that it is expected to.
class Simulation {
public:
    Simulation(std::vector<Job> jobs, std::optional<int> limit) : jobs_(std::move(jobs)), scheduler_(jobs_, limit) {
        take(scheduler_.begin());
    }

    void finishNext(const QStringList& failing = {}) {
        const auto [time, job] = *running_.begin();
        running_.erase(running_.begin());
        now_ = time;
        take(scheduler_.finish(job, !failing.contains(jobs_[job].query)));
    }

    Simulation& run(const QStringList& failing = {}) {
        while (!scheduler_.done()) {
            finishNext(failing);
        }
        return *this;
    }

    void cancel() { take(scheduler_.cancel()); }
    bool done() const { return scheduler_.done(); }
    double now() const { return now_; }
    int mostAtOnce() const { return mostAtOnce_; }
    QString log() const { return log_.join("; "); }

private:
    void take(const Scheduler::Events& events) {
        for (const Scheduler::Event& event : events) {
            const Job& job = jobs_.at(event.job);
            const QString subject = QString::number(now_) + ' ' + job.query;
            if (event.kind == Kind::Start) {
                running_.emplace(now_ + job.expectedMs, event.job);
                mostAtOnce_ = std::max(mostAtOnce_, static_cast<int>(running_.size()));
                log_ << subject + " starts in " + QString::number(event.slot);
            } else if (event.kind == Kind::Skip) {
                log_ << subject + " skipped for " + jobs_.at(event.cause).query;
            } else {
                log_ << subject + (event.kind == Kind::Ready ? " ready" : " abandoned");
            }
        }
    }

    std::vector<Job> jobs_;
    Scheduler scheduler_;
    std::multimap<double, int> running_;
    QStringList log_;
    double now_ = 0;
    int mostAtOnce_ = 0;
};

/// Ends jobs in any order, and gives the first of the scheduler's promises that is broken.
QString brokenPromise(const std::vector<Job>& jobs, int limit, QRandomGenerator& random) {
    Scheduler scheduler(jobs, limit);
    std::map<int, int> running; // By slot.
    std::set<int> succeeded;
    std::set<int> settled;
    const auto mayStart = [&](int job) {
        return std::ranges::all_of(jobs[job].dependsOn, [&](int needed) { return succeeded.contains(needed); });
    };
    for (Scheduler::Events events = scheduler.begin();;) {
        for (const auto& [kind, job, slot, cause] : events) {
            if (kind != Kind::Ready && !settled.insert(job).second) {
                return "A job started or was skipped twice.";
            }
            if (mayStart(job) == (kind == Kind::Skip)) {
                return "A job did not wait for its dependencies, or was skipped though they succeeded.";
            }
            if (kind == Kind::Start && (slot >= limit || !running.emplace(slot, job).second)) {
                return "A job started past the limit, or in a slot that was taken.";
            }
        }
        for (int job = 0; job < std::ssize(jobs); ++job) {
            if (!settled.contains(job) && mayStart(job) && std::ssize(running) < limit) {
                return "A slot stayed free while a job was ready.";
            }
        }
        if (running.empty()) {
            return scheduler.done() && settled.size() == jobs.size() ? "" : "A job was forgotten.";
        }
        const int job = running.extract(std::next(running.begin(), random.bounded(int(running.size())))).mapped();
        if (random.bounded(15) > 0) {
            succeeded.insert(job);
        }
        events = scheduler.finish(job, succeeded.contains(job));
    }
}

class SchedulerTest : public QObject {
    Q_OBJECT

private slots:
    void aPostponedJobFreesItsSlotAndWaits() {
        using Events = Scheduler::Events;
        Scheduler scheduler({{"Reader", {}, 9}, {"Writer"}, {"Late", {}, 0}}, 1);
        scheduler.begin();
        QVERIFY(scheduler.postpone(0, {1}) == (Events{{Kind::Start, 1, 0}}));
        QVERIFY(scheduler.finish(1, true) == (Events{{Kind::Ready, 0}, {Kind::Start, 0, 0}}));
        QVERIFY(scheduler.postpone(0, {1}) == (Events{{Kind::Ready, 0}, {Kind::Start, 0, 0}}));
        scheduler.finish(0, false);
        QVERIFY(scheduler.postpone(2, {0}) == (Events{{Kind::Skip, 2, -1, 0}}));
        QVERIFY(scheduler.done());
    }

    void keepsToTheLimit() {
        const auto outcome = [](std::size_t count, std::optional<int> limit) {
            Simulation simulation(std::vector<Job>(count, Job{.expectedMs = 1}), limit);
            simulation.run();
            return QString("%1 ms, %2 at once").arg(simulation.now()).arg(simulation.mostAtOnce());
        };
        QCOMPARE(outcome(10, 1), "10 ms, 1 at once");
        QCOMPARE(outcome(10, 3), "4 ms, 3 at once");
        QCOMPARE(outcome(10, 250), "1 ms, 10 at once");
        QCOMPARE(outcome(251, {}), "2 ms, 250 at once");
        QCOMPARE(outcome(0, {}), "0 ms, 0 at once");
    }

    void startsTheLongestRemainingPathFirst() {
        QCOMPARE(Simulation({{"A", {}, 3}, {"B", {}, 3}, {"C", {}, 1}, {"D", {2}, 5}}, 2).run().log(),
                 "0 A ready; 0 B ready; 0 C ready; 0 C starts in 0; 0 A starts in 1; "
                 "1 D ready; 1 D starts in 0; 3 B starts in 1");
    }

    void waitsForEveryDependencyAndTakesTheLowestSlot() {
        QCOMPARE(Simulation({{"Join", {1, 2}, 1}, {"A", {}, 2}, {"B", {}, 7}}, {}).run().log(),
                 "0 A ready; 0 B ready; 0 B starts in 0; 0 A starts in 1; 7 Join ready; 7 Join starts in 0");
    }

    void whatReadsADividedJobWaitsForItsParts() {
        using enum Scheduler::Event::Kind;
        Scheduler scheduler({{"Big", {}, 9}, {"Reader", {0}, 1}}, 1);
        scheduler.begin();
        QCOMPARE(scheduler.divide(0, {2, std::nullopt, 7}), (Scheduler::Events{{Ready, 2}, {Ready, 4}, {Start, 4, 0}}));
        QCOMPARE(scheduler.finish(4, true), (Scheduler::Events{{Start, 2, 0}}));
        QCOMPARE(scheduler.finish(2, true), (Scheduler::Events{{Ready, 1}, {Start, 1, 0}}));
    }

    void aFailureSkipsOnlyItsDependents() {
        const std::vector<Job> jobs{{"A", {}, 2}, {"B", {}, 1}, {"C", {0, 1}, 1}, {"D", {2}, 1}, {"E", {1}, 1}};
        QCOMPARE(Simulation(jobs, 1).run({"A"}).log(),
                 "0 A ready; 0 B ready; 0 A starts in 0; 2 C skipped for A; "
                 "2 D skipped for C; 2 B starts in 0; 3 E ready; 3 E starts in 0");
    }

    void cancellingStartsNothingMore() {
        Simulation simulation({{"A", {}, 2}, {"B", {}, 1}, {"C", {0}, 1}}, 1);
        simulation.cancel();
        simulation.cancel();
        QVERIFY(!simulation.done());
        simulation.finishNext();
        QVERIFY(simulation.done());
        QCOMPARE(simulation.log(), "0 A ready; 0 B ready; 0 A starts in 0; 0 B abandoned; 0 C abandoned");
    }

    void anyGraphKeepsToItsLimitAndItsDependencies() {
        QRandomGenerator random(6);
        for (int round = 0; round < 500; ++round) {
            std::vector<Job> jobs(random.bounded(1, 40));
            const int sparseness = random.bounded(2, 30);
            for (int job = 0; job < std::ssize(jobs); ++job) {
                jobs[job].expectedMs = random.bounded(100);
                for (int other = job + 1; other < std::ssize(jobs); ++other) {
                    if (random.bounded(sparseness) == 0) {
                        jobs[job].dependsOn.push_back(other);
                    }
                }
            }
            QCOMPARE(brokenPromise(jobs, random.bounded(1, 9), random), "");
        }
    }

    void refusesMisuse() {
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, Scheduler({{"A", {1}}, {"B", {0}}}, 1));
        QVERIFY_THROWS_EXCEPTION(std::invalid_argument, Scheduler({{"A", {1}}}, 1));
        QVERIFY_THROWS_EXCEPTION(std::logic_error, Scheduler({{"A"}}, 1).finish(0, true));
    }
};

const bool registered = registerSuite<SchedulerTest>();

} // namespace
} // namespace millrace::test

#include "scheduler_test.moc"
