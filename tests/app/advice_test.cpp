#include "tests/support/examples/planted_causes.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QTest>

namespace millrace::test {
namespace {

class PlantedAdviceTest : public QObject {
    Q_OBJECT

    std::optional<PlantedCauses> planted_;

private slots:
    void theTopAdviceNamesThePlantedCause_data() {
        QTest::addColumn<int>("number");
        int number = 0;
        for (const PlantedCause& cause : planted_.emplace().all()) {
            QTest::newRow(qPrintable(cause.name)) << number++;
        }
    }

    void theTopAdviceNamesThePlantedCause() {
        QFETCH(int, number);
        const PlantedCauses& planted = planted_.value();
        const PlantedCause cause = planted.all().at(number);
        const Finished refreshed = runMillrace({"refresh", planted.write(cause)});
        QVERIFY2(refreshed.status == 0, qPrintable(refreshed.errors));
        QCOMPARE(runMillrace({"report", planted.workspace(), "last", "--out", planted.reportFile()}).status, 0);
        const QString wrong =
            PlantedCauses::wrongAdvice(cause, QJsonDocument::fromJson(contentsOf(planted.reportFile())));
        QVERIFY2(wrong.isEmpty(), qPrintable(wrong));
    }

    void cleanupTestCase() { planted_.reset(); }
};

const bool registered = registerSuite<PlantedAdviceTest>();

} // namespace
} // namespace millrace::test

#include "advice_test.moc"
