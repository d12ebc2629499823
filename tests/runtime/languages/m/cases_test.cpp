#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/kql_database.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

namespace millrace::test {
namespace {

struct Case {
    int line = 0;
    QString source;
    QString expected; ///< With its `=>` or `!>`.
};

std::vector<Case> readCases(const QString& text) {
    std::vector<Case> cases;
    bool open = false;
    int number = 0;
    for (const QString& line : text.split('\n')) {
        ++number;
        const bool comment = !open && (line.startsWith("# ") || line == "#");
        if (line.isEmpty() || comment) {
            open = false;
            continue;
        }
        const bool continuesResult = open && !cases.back().expected.isEmpty() && line.startsWith(' ');
        if (!open || (!cases.back().expected.isEmpty() && !continuesResult)) {
            cases.push_back({number});
        }
        open = true;
        if (continuesResult) {
            cases.back().expected += ' ' + line.trimmed();
        } else if (line.startsWith("=> ") || line.startsWith("!> ")) {
            cases.back().expected = line;
        } else {
            cases.back().source += line + '\n';
        }
    }
    return cases;
}

bool meets(const QString& actual, const QString& expected) {
    return expected.startsWith('!') ? actual.startsWith('!') && actual.contains(expected.mid(3))
                                    : actual == expected.mid(3);
}

} // namespace

class CasesTest : public QObject {
    Q_OBJECT

private slots:
    void run_data() {
        QTest::addColumn<QString>("path");
        for (const QFileInfo& file : QDir(sourcePath("tests/cases")).entryInfoList({"*.txt"})) {
            QTest::newRow(qPrintable(file.fileName())) << file.filePath();
        }
        for (const QFileInfo& file : QDir(sourcePath("tests/cases/kql")).entryInfoList({"*.txt"})) {
            QTest::newRow(qPrintable("kql/" + file.fileName())) << file.filePath();
        }
    }

    void run() {
        QFETCH(QString, path);
        QFile file(path);
        QVERIFY(file.open(QIODevice::ReadOnly));
        const std::vector<Case> cases = readCases(QString::fromUtf8(file.readAll()));
        QVERIFY(!cases.empty());
        const bool ofKql = path.section('/', -2, -2) == "kql";
        TestDatabase database;
        int failures = 0;
        for (const auto& [line, source, expected] : cases) {
            for (const m::Folding folding :
                 ofKql ? QList{m::Folding::Always} : QList{m::Folding::Never, m::Folding::Always}) {
                const QString actual = ofKql ? database.ask(source) : evaluate(source, folding);
                if (expected.size() <= 3 || !meets(actual, expected)) {
                    ++failures;
                    qWarning().noquote() << QString("line %1, %2\n")
                                                    .arg(line)
                                                    .arg(folding == m::Folding::Never ? "row-wise" : "folded") +
                                                source + expected + "\ngot " + actual;
                    break;
                }
            }
        }
        QCOMPARE(failures, 0);
    }
};

const bool casesRegistered = registerSuite<CasesTest>();

} // namespace millrace::test

#include "cases_test.moc"
