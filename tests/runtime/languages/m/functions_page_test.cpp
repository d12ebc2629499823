#include "runtime/languages/kql/library/library.h"
#include "runtime/languages/m/reference_page.h"
#include "runtime/languages/m/standard.h"
#include "tests/support/suite.h"

#include <QDirIterator>
#include <QFile>
#include <QRegularExpression>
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

    void everyFunctionIsNamedInATest() {
        QSet<QString> named;
        for (QDirIterator files(test::sourcePath("tests"), {"*.txt", "*_test.cpp"}, QDir::Files,
                                QDirIterator::Subdirectories);
             files.hasNext();) {
            static const QRegularExpression name(R"(#\w+|\w+(\.\w+)+)");
            for (const QRegularExpressionMatch& match :
                 name.globalMatch(QString::fromUtf8(test::contentsOf(files.next())))) {
                named << match.captured();
            }
        }
        QStringList untested;
        for (const auto [name, entry] : m::standardLibrary().entries().asKeyValueRange()) {
            if (entry.value.is(m::Kind::Function) && !named.contains(name)) {
                untested << name;
            }
        }
        QCOMPARE(untested.join(", "), "");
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
