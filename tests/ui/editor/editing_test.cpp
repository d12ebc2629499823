#include "model/dataflow/dataflow.h"
#include "tests/support/suite.h"
#include "tests/ui/support/test_window.h"
#include "ui/kit/code/code_editor.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {
namespace {

using test::TestWindow;

constexpr auto members = R"m(
shared Numbers = let
  Source = #table(type table [N = number, T = text], {{1, "<b>one</b>"}, {2, ""}, {3, null}}),
  Kept = Table.SelectRows(Source, each [N] > 1)
in
  Kept;
shared Faulty = Table.AddColumn(Numbers, "E", each error "No such price");
shared Broken = let Fine = 1, Lost = Missing + Fine, Last = Lost in Last;
shared Slow = Function.InvokeAfter(() => 1, #duration(0, 0, 10, 0));
)m";

class EditingTest : public QObject {
    Q_OBJECT

    std::unique_ptr<test::TestWorkspace> workspace_;
    QString folder_;

private slots:
    void init() {
        workspace_ = std::make_unique<test::TestWorkspace>();
        folder_ = workspace_->addDataflow("Sales", members);
    }

    void aStepShowsItsFormulaAndItsRows() {
        const TestWindow window(folder_);
        QTRY_COMPARE(window.cell("Preview", 0, 0), "2");
        QCOMPARE(window.visible<CodeEditor>()->text(), "Table.SelectRows(Source, each [N] > 1)");
        QVERIFY(window.labels().contains("2 columns, 2 rows"));
        window.clickMenuBar("View", {"Step indicators"});
        QTRY_VERIFY(window.cell("Applied steps", 1, 0, Qt::ToolTipRole).contains("fold", Qt::CaseInsensitive));

        window.clickRow("Applied steps", "Source");
        QTRY_COMPARE(window.cell("Preview", 0, 1), "<b>one</b>");
        QCOMPARE(window.cell("Preview", 1, 1), "(empty)");
        QCOMPARE(window.cell("Preview", 2, 1), "null");
        QVERIFY(window.cell("Preview", 0, 0, Qt::TextAlignmentRole).toInt() & Qt::AlignRight);
        QVERIFY(window.cell("Preview", 0, 1, Qt::TextAlignmentRole).toInt() & Qt::AlignLeft);
    }

    void anErrorCellSaysWhy() {
        const TestWindow window(folder_);
        window.clickRow("Queries", "Faulty");
        QTRY_COMPARE(window.cell("Preview", 1, 2), "Error");
        auto* grid = window.visible<QTableView>("Preview");
        QTest::mouseClick(grid->viewport(), Qt::LeftButton, {}, grid->visualRect(grid->model()->index(1, 2)).center());
        QVERIFY(window.labels().contains(QRegularExpression("Row 2 of “E”: .*No such price")));
    }

    void aFailingQueryGetsABadgeAndLeadsToItsCause() {
        const TestWindow window(folder_);
        window.clickRow("Queries", "Broken");
        QTRY_VERIFY(window.cell("Queries", 2, 0, Qt::ToolTipRole).contains("Missing"));
        window.click("Go to error");
        QCOMPARE(window.visible<CodeEditor>()->text(), "Missing + Fine");
    }

    void theFormulaBarEditsAStepAndUndoTakesItBack() {
        const TestWindow window(folder_);
        window.type("Formula", "Table.FirstN(Source, 1)");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
        QTRY_COMPARE(window.cell("Preview", 0, 0), "1");
        QVERIFY(window.isWindowModified());

        window.click("Undo");
        QTRY_COMPARE(window.cell("Preview", 0, 0), "2");
        QVERIFY(!window.isWindowModified());
    }

    void aSyntaxErrorIsShownAtItsPositionAndNeverSaved() {
        const TestWindow window(folder_);
        window.click("Advanced editor");
        QVERIFY(window.visible<CodeEditor>()->text().startsWith("let\n  Source"));
        window.type("Advanced editor", "let A = 1 + , B = 2 in A");
        window.click("Save");
        QVERIFY2(window.labels().contains("Line 1, column 13: "), qPrintable(window.labels()));
        QVERIFY(test::contentsOf(folder_ + "/mashup.pq").endsWith(members));

        QTest::keyClicks(QApplication::focusWidget(), "41"); // The caret was left at the error.
        window.click("Save");
        QTRY_COMPARE(window.cell("Preview", 0, 0), "42");
        QVERIFY(!window.labels().contains("Line 1"));
        QVERIFY(test::contentsOf(folder_ + "/mashup.pq").contains("shared Numbers = let A = 1 + 41, B = 2 in A;"));
    }

    void positionsHoldBeyondAscii() {
        const TestWindow window(folder_);
        window.type("Formula", "(\"");
        QWidget* editor = QApplication::focusWidget();
        QKeyEvent accents(QEvent::KeyPress, Qt::Key_Eacute, Qt::NoModifier, "é😀");
        QApplication::sendEvent(editor, &accents);
        QTest::keyClicks(editor, "\" & )");
        QTest::keyClick(editor, Qt::Key_Return);
        QTest::keyClicks(editor, "\"!\""); // Lands where the error was.
        QTest::keyClick(editor, Qt::Key_Return);
        QTRY_COMPARE(window.cell("Preview", 0, 0), "é😀!");
    }

    void stagingIsSwitchedAndSaved() {
        const TestWindow window(folder_);
        QVERIFY(window.cell("Queries", 0, 0, Qt::ToolTipRole).contains("Staged"));
        window.click("Enable staging");
        QVERIFY(!window.cell("Queries", 0, 0, Qt::ToolTipRole).contains("Staged"));
        window.click("Save");
        QVERIFY(!Dataflow::load(folder_).query("Numbers").staged);
    }

    void aSlowPreviewShowsProgressAndCanBeLeft() {
        const TestWindow window(folder_);
        window.clickRow("Queries", "Slow");
        QTRY_VERIFY(window.visible<QProgressBar>() != nullptr);
        for (QPushButton* button : window.findChildren<QPushButton*>()) {
            if (button->isVisible() && button->text() == "Cancel") {
                QTest::mouseClick(button, Qt::LeftButton);
            }
        }
        QVERIFY(window.labels().contains("The preview was cancelled"));
        window.clickRow("Queries", "Numbers");
        QTRY_COMPARE(window.cell("Preview", 1, 0), "3");
        Job::waitForAll(); // Ten minutes, had the delay not been stopped.
    }
};

const bool registered = test::registerSuite<EditingTest>();

} // namespace
} // namespace millrace::ui

#include "editing_test.moc"
