#include "runtime/query/engine/statement.h"
#include "tests/support/suite.h"

#include <QTest>

#include <atomic>
#include <thread>

namespace millrace::engine {
namespace {

/// Never ends, and takes long enough over a batch to be caught in the middle of one.
class SlowFeed final : public Feed {
public:
    SlowFeed() { columns = {{"n", m::PhysicalType::Integer}}; }

    Reader open(const std::vector<int>& /*wanted*/) override {
        return [this](std::span<Vector> vectors) {
            ++reading;
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            vectors[0].setAllNull();
            --reading;
            return batchSize;
        };
    }

    std::atomic<int> reading = 0;
};

class StatementTest : public QObject {
    Q_OBJECT

private slots:
    void endsItsTasksWhenAnExceptionDestroysIt() {
        const auto engine = std::make_shared<Engine>();
        int caughtReading = 0;
        for (int round = 0; round < 10; ++round) {
            const auto feed = std::make_shared<SlowFeed>();
            try {
                Statement statement(engine, {});
                statement.start("FROM " + statement.add(feed));
                for (int batch = 0; batch < 1000 && feed->reading == 0; ++batch) {
                    statement.fetch();
                }
                caughtReading += feed->reading;
                throw Cancelled();
            } catch (const Cancelled&) {
                QCOMPARE(feed->reading.load(), 0);
            }
        }
        if (caughtReading == 0) {
            QSKIP("No thread of the engine read beside this one.");
        }
    }
};

const bool registered = test::registerSuite<StatementTest>();

} // namespace
} // namespace millrace::engine

#include "statement_test.moc"
