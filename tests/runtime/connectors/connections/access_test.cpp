#include "runtime/connectors/connections/access.h"
#include "runtime/query/engine/engine.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/suite.h"

#include <QTest>

#include <latch>
#include <thread>

namespace millrace::test {
namespace {

using connections::Access;

const DataSource first{"odbc:dsn=First"};
const DataSource second{"odbc:dsn=Second"};

m::Host hostWithLimitsOfOne() {
    m::Host host = testHost(m::Folding::Always);
    host.access = Access({{first.name, 1}, {second.name, 1}}).forQuery();
    return host;
}

class AccessTest : public QObject {
    Q_OBJECT

private slots:
    void aQueryReleasesWhatItWouldWaitFor() {
        m::Host host = hostWithLimitsOfOne();
        const m::ContextScope scope(host);
        Access::Permit open = connections::accessOf(host).take(first, [&] { open.reset(); });
        QVERIFY(!connections::accessOf(host).takeIfFree(first, {}));
        const Access::Permit next = connections::accessOf(host).takeBriefly(first);
        QVERIFY(!open);
    }

    void ofTwoQueriesThatWaitForEachOtherOneGivesWay() {
        std::latch bothHold(2);
        std::atomic<int> released = 0;
        const auto query = [&](const DataSource& held, const DataSource& wanted) {
            m::Host host = hostWithLimitsOfOne();
            const m::ContextScope scope(host);
            Access::Permit open = connections::accessOf(host).take(held, [&] {
                ++released;
                open.reset();
            });
            bothHold.arrive_and_wait();
            const Access::Permit other = connections::accessOf(host).takeBriefly(wanted);
        };
        std::jthread one(query, first, second);
        query(second, first);
        one.join();
        QCOMPARE(released.load(), 1);
    }

    void waitingForAPlaceLendsTheTurnInTheEngine() {
        m::Host host = hostWithLimitsOfOne();
        const m::ContextScope scope(host);
        Access::Permit place = connections::accessOf(host).takeBriefly(first);
        std::vector<std::shared_ptr<void>> turns(host.engine->turns() - 1);
        std::ranges::generate(turns, [&] { return host.engine->takeTurn({}, [](bool) {}); });
        std::latch allAreTaken(1);
        const std::jthread waiter([&] {
            m::Host own = hostWithLimitsOfOne();
            const m::ContextScope ownScope(own);
            const auto turn = m::takeEngineTurn(own);
            allAreTaken.count_down();
            const Access::Permit awaited = connections::accessOf(own).takeBriefly(first);
        });
        allAreTaken.wait();
        QVERIFY(m::takeEngineTurn(host));
        place.reset();
    }
};

const bool registered = registerSuite<AccessTest>();

} // namespace
} // namespace millrace::test

#include "access_test.moc"
