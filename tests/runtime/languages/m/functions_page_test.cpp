#include "runtime/languages/kql/library/library.h"
#include "runtime/languages/m/reference_page.h"
#include "tests/support/suite.h"

#include <QFile>
#include <QTest>

namespace millrace {
namespace {

class FunctionsPageTest : public QObject {
    Q_OBJECT

private slots:
    void isUpToDate() {
        QFile page(test::sourcePath("docs/functions.md"));
        QVERIFY(page.open(QIODevice::ReadOnly | QIODevice::Text));
        QVERIFY2(page.readAll() == m::referencePage().toUtf8(),
                 "The page is out of date. Run: installer/run functions > docs/functions.md");
    }

    void isUpToDateForKql() {
        QFile page(test::sourcePath("docs/kql-functions.md"));
        QVERIFY(page.open(QIODevice::ReadOnly | QIODevice::Text));
        QVERIFY2(page.readAll() == kql::Library::standard().page().toUtf8(),
                 "The page is out of date. Run: installer/run functions --kql > docs/kql-functions.md");
    }
};

const bool registered = test::registerSuite<FunctionsPageTest>();

} // namespace
} // namespace millrace

#include "functions_page_test.moc"
