#include "runtime/connections/access.h"
#include "tests/runtime/evaluation.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {
namespace {

class AccessTest : public QObject {
    Q_OBJECT

private slots:
    void lastsAsLongAsItsLastPlaceAndNoLonger() {
        std::weak_ptr<connections::Access> access;
        connections::Access::Place place;
        {
            m::Host host = testHost(m::Folding::Always);
            const m::HostScope scope(host);
            access = host.access;
            place = host.access->takeForReading({"https://example.com"});
        }
        QVERIFY(!access.expired());
        place.reset();
        QVERIFY(access.expired());
    }
};

const bool registered = registerSuite<AccessTest>();

} // namespace
} // namespace millrace::test

#include "access_test.moc"
