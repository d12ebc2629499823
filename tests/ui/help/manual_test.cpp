#include "ui/help/manual.h"

#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"
#include "tests/ui/support/test_window.h"

#include <QTest>

namespace millrace::test {

class ManualTest : public QObject {
    Q_OBJECT

private slots:
    void listsEveryPage();
    void everyLinkLeadsSomewhere();
    void opensAtWhatIsOnScreen();
};

namespace {

QStringList captures(const QString& pattern, const QString& file) {
    QStringList found;
    const QRegularExpression expression(pattern, QRegularExpression::MultilineOption);
    for (const QRegularExpressionMatch& match : expression.globalMatch(QString(contentsOf(file)))) {
        found << match.captured(1);
    }
    return found;
}

bool leadsSomewhere(const QString& link, const QString& from) {
    const QString path = link.section('#', 0, 0);
    const QString file = path.isEmpty() ? from : QFileInfo(from).dir().filePath(path);
    const QString anchor = link.section('#', 1);
    return anchor.isEmpty() ? QFile::exists(file)
                            : std::ranges::any_of(captures("^#+ (.+)", file), [&](const QString& heading) {
                                  return ui::manual::anchorOf(heading) == anchor;
                              });
}

} // namespace

void ManualTest::listsEveryPage() {
    QStringList listed;
    for (const ui::manual::Page& page : ui::manual::pages()) {
        QVERIFY(QFile::exists(':' + page.url.path()));
        listed << page.url.fileName();
    }
    listed.sort();
    QCOMPARE(listed, QDir(sourcePath("docs")).entryList({"*.md"}, QDir::Files, QDir::Name));
}

void ManualTest::everyLinkLeadsSomewhere() {
    QStringList files{sourcePath("README.md")};
    for (const ui::manual::Page& page : ui::manual::pages()) {
        files << sourcePath("docs/" + page.url.fileName());
    }
    QStringList broken;
    for (const QString& file : files) {
        for (const QString& link : captures(R"(\[[^\]\[]+\]\(([\w./#-]+)\))", file)) {
            if (!leadsSomewhere(link, file)) {
                broken << QFileInfo(file).fileName() + ": " + link;
            }
        }
    }
    QCOMPARE(broken.join(", "), "");
}

void ManualTest::opensAtWhatIsOnScreen() {
    const TestWorkspace workspace;
    TestWindow window(workspace.addDataflow("Sales", "shared A = 1;"));
    window.click("Recent runs");
    QTest::keyClick(&window, Qt::Key_F1);
    QTRY_VERIFY(window.visible<QTextBrowser>("Page") != nullptr);
    auto* page = window.visible<QTextBrowser>("Page");
    QVERIFY(page->toPlainText().startsWith("The timeline and reports"));

    window.clickRow("Contents", "M functions");
    window.fill("Find on this page", "Table.Unpivot");
    QTest::keyClick(window.visible<QLineEdit>("Find on this page"), Qt::Key_Return);
    QCOMPARE(page->textCursor().selectedText(), "Table.Unpivot");
    QVERIFY(page->verticalScrollBar()->value() > 0);

    window.click("Back");
    QCOMPARE(page->source().fileName(), "runs.md");
    page->setSource(ui::manual::urlOf("runs.md#reports"));
    QVERIFY(page->verticalScrollBar()->value() > 0);
}

const bool registered = registerSuite<ManualTest>();

} // namespace millrace::test

#include "manual_test.moc"
