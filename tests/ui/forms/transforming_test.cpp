#include "tests/support/suite.h"
#include "tests/ui/support/grid_gestures.h"
#include "ui/kit/code/code_editor.h"
#include "ui/kit/grid/preview_grid.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {
namespace {

using namespace test;
using Part = ColumnHeader::Part;

constexpr int timeoutMs = 20'000;

constexpr auto members = R"m(
shared Orders = let
  Source = #table(type table [Item = text, Qty = number], {{"tea-green", 2}, {"milk", 1}, {"tea-green", 4}, {null, 8}})
in
  Source;
shared Source = #table(type table [Name = text, Price = number], {{"milk", 3}, {"tea-green", 5}, {"jam", 7}});
shared Many = Table.FromColumns({List.Transform({1..2500}, each "v" & Text.From(_))}, {"Code"});
shared Limit = 3 meta [IsParameterQuery = true, Type = type number];
shared Old = let
  Start = Orders,
  Mine = Table.SelectRows( Start, each [Qty]>1 ),
  Last = Table.RemoveColumns(Mine, {"Item"})
in
  Last;
)m";

class TransformingTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TestWorkspace> workspace_;
    std::unique_ptr<TestWindow> window_;

    QString formula() const { return window_->visible<CodeEditor>()->text(); }
    QString rows() const { return rowsShown(*window_); }

    void reopen(const QString& step) const {
        window_->clickRow("Applied steps", step);
        const auto* steps = window_->visible<QAbstractItemView>("Applied steps");
        QTest::mouseDClick(steps->viewport(), Qt::LeftButton, {}, steps->visualRect(steps->currentIndex()).center());
    }

private slots:
    void init() {
        workspace_ = std::make_unique<TestWorkspace>();
        window_ = std::make_unique<TestWindow>(workspace_->addDataflow("Sales", members));
        QCOMPARE(rows(), "Item Qty / tea-green 2 / milk 1 / tea-green 4 / null 8");
    }

    void cleanup() { window_.reset(); }

    void theRibbonFitsAndFollowsTheSelection() {
        for (const char* tab : {"Home", "Add column", "View", "Transform"}) {
            clickTab(*window_, tab);
            for (const QToolButton* button : window_->findChild<QWidget*>("ribbon")
                                                 ->findChild<QStackedWidget*>()
                                                 ->currentWidget()
                                                 ->findChildren<QToolButton*>()) {
                QVERIFY2(button->toolButtonStyle() != Qt::ToolButtonIconOnly, qPrintable(button->text()));
            }
        }
        selectColumns(*window_, {"Item"});
        QVERIFY(!window_->visible<QToolButton>("Number")->isEnabled());
        selectColumns(*window_, {"Qty"});
        window_->clickMenu("Number", {"Multiply"});
        window_->fill("Value", "1,5");
        window_->click("OK");
        QVERIFY(window_->labels().contains("“1,5” is not a number"));
        window_->clickMenu("Kind of Value", {"Select a parameter"});
        window_->click("OK");
        QCOMPARE(formula(), R"(Table.TransformColumns(Source, {{"Qty", each _ * Limit, type nullable number}}))");
        QCOMPARE(rows(), "Item Qty / tea-green 6 / milk 3 / tea-green 12 / null 24");
    }

    void theGridsGesturesWriteSteps() {
        TestWindow::chooseFromMenu([&] { clickHeading(*window_, "Qty", Part::Type); }, {"Text"});
        QCOMPARE(formula(), R"(Table.TransformColumnTypes(Source, {{"Qty", type text}}))");
        chooseForColumn(*window_, "Qty", {"Rename column"});
        QTest::keyClicks(window_->focusWidget(), "N \"x\"");
        QTest::keyClick(window_->focusWidget(), Qt::Key_Return);
        chooseForCell(*window_, 0, "Item", {"Text filters", "Equals"});
        QCOMPARE(rows(), "Item N \"x\" / tea-green 2 / tea-green 4");
        selectColumns(*window_, {"Item"});
        QTest::keyClick(window_->visible<PreviewGrid>(), Qt::Key_Right, Qt::AltModifier);
        QCOMPARE(rows(), "N \"x\" Item / 2 tea-green / 4 tea-green");
        QTest::keyClick(window_->visible<PreviewGrid>(), Qt::Key_Delete);
        QCOMPARE(rows(), "N \"x\" / 2 / 4");
        chooseForCell(*window_, 1, "N \"x\"", {"Drill down"});
        QCOMPARE(rows(), "Value / 4");
    }

    void thePaletteFindsATransform() {
        selectColumns(*window_, {"Item"});
        window_->click("Find a command");
        window_->fill("Command", "split delim");
        QTest::keyClick(window_->visible<QLineEdit>("Command"), Qt::Key_Return);
        window_->pick("Split into", "Rows");
        QCOMPARE(window_->visible<QLineEdit>("Custom delimiter")->text(), "-");
        QVERIFY(window_->visible<QAbstractSpinBox>("Number of columns") == nullptr);
        window_->click("OK");
        QCOMPARE(rows(), "Item Qty / tea 2 / green 2 / milk 1 / tea 4 / green 4 / null 8");
    }

    void theFilterListsValuesAndConditions() {
        clickHeading(*window_, "Item", Part::Button);
        window_->clickRow("Values", "null");
        window_->click("OK");
        QCOMPARE(formula(), "Table.SelectRows(Source, each ([Item] <> null))");

        clickHeading(*window_, "Qty", Part::Button);
        window_->clickMenu("Number filters", {"Is greater than"});
        window_->fill("Value 1", "3");
        window_->click("Add a row");
        window_->fill("Value 2", "1");
        window_->pick("A row has to meet", "Any condition");
        window_->click("OK");
        QCOMPARE(formula(), R"(Table.SelectRows(#"Filtered rows", each [Qty] > 3 or [Qty] = 1))");

        clickHeading(*window_, "Item", Part::Button);
        window_->click("Select all"); // Null is still unticked, so this ticks all.
        window_->click("Select all");
        QVERIFY(!window_->visible<QPushButton>("OK")->isEnabled());
        window_->clickRow("Values", "milk");
        window_->click("OK");
        QCOMPARE(rows(), "Item Qty / milk 1");
        window_->clickRow("Applied steps", "Filtered rows");
        QCOMPARE(formula(), R"(Table.SelectRows(Source, each ([Item] = "milk")))");
    }

    void theFilterSearchesBeyondThePreview() {
        window_->clickRow("Queries", "Many");
        clickHeading(*window_, "Code", Part::Button);
        window_->fill("Search", "V2499");
        QVERIFY(!window_->visible<QPushButton>("OK")->isEnabled());
        window_->click("Load more");
        window_->click("OK");
        QCOMPARE(rows(), "Code / v2499");
    }

    void aMergeCountsItsMatchesAndExpands() {
        window_->clickMenu("Combine", {"Merge queries"});
        window_->pick("Query to merge with", "Source");
        selectColumns(*window_, {"Item"}, "First table");
        selectColumns(*window_, {"Price"}, "Second table");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("No rows match"), timeoutMs);
        selectColumns(*window_, {"Name"}, "Second table");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("3 of 4 rows of the first table, and 2 of 3 rows"),
                                 timeoutMs);
        window_->click("Inner");
        window_->click("OK");
        QCOMPARE(formula(),
                 R"(Table.NestedJoin(Source, {"Item"}, Section1!Source, {"Name"}, "Source", JoinKind.Inner))");

        clickHeading(*window_, "Source", Part::Button);
        window_->clickRow("Columns to expand", "Name");
        window_->click("OK");
        QCOMPARE(rows(), "Item Qty Price / tea-green 2 5 / milk 1 3 / tea-green 4 5");

        reopen("Merged queries");
        QTRY_VERIFY_WITH_TIMEOUT(window_->labels().contains("3 of 4 rows"), timeoutMs);
        QVERIFY(window_->visible<QRadioButton>("Inner")->isChecked());
        window_->click("Left anti");
        window_->click("OK");
        QCOMPARE(rows(), "Item Qty Source / null 8 Table");
    }

    void anAppendCanStartANewQuery() {
        window_->clickMenu("Combine", {"Append queries as new"});
        window_->pick("Query 1", "Old");
        window_->click("OK");
        QCOMPARE(formula(), "Table.Combine({Orders, Old})");
        QVERIFY(rows().endsWith("null 8 / null 2 / null 4 / null 8"));
        window_->click("Undo");
        QCOMPARE(rows(), "Item Qty / tea-green 2 / milk 1 / tea-green 4 / null 8");
    }

    void conditionalAndCustomColumns() {
        clickTab(*window_, "Add column");
        window_->click("Conditional column");
        window_->fill("New column name", "Size");
        window_->pick("Column 1", "Qty");
        window_->pick("Operator 1", "is less than");
        window_->fill("Value 1", "3");
        window_->fill("Output 1", "small");
        window_->clickMenu("Kind of Otherwise", {"Select a column"});
        window_->click("OK");
        QCOMPARE(formula(),
                 R"(Table.AddColumn(Source, "Size", each if [Qty] < 3 then "small" else [Item], type text))");

        rows();
        window_->click("Custom column");
        auto* editor = window_->visible<QDialog>()->findChild<CodeEditor*>();
        QTest::keyClicks(editor->focusProxy(), "2 * ");
        window_->click("OK");
        QVERIFY(window_->labels().contains("Formula: "));
        window_->clickRow("Available columns", "Qty");
        QTest::keyClick(window_->visible<QListWidget>("Available columns"), Qt::Key_Return);
        window_->click("OK");
        QCOMPARE(
            rows(),
            "Item Qty Size Custom / tea-green 2 small 4 / milk 1 small 2 / tea-green 4 tea-green 8 / null 8 null 16");
    }

    void theGearOpensAStepWrittenElsewhere() {
        window_->clickRow("Queries", "Old");
        reopen("Mine");
        window_->click("OK");
        QCOMPARE(formula(), "Table.SelectRows( Start, each [Qty]>1 )");
        reopen("Mine");
        window_->fill("Value 1", "4");
        window_->click("OK");
        QCOMPARE(formula(), "Table.SelectRows(Start, each [Qty] > 4)");

        reopen("Last");
        window_->clickRow("Columns to remove", "Qty");
        window_->clickRow("Columns to remove", "Item");
        window_->click("OK");
        QCOMPARE(rows(), "Item / null");
    }
};

const bool registered = test::registerSuite<TransformingTest>();

} // namespace
} // namespace millrace::ui

#include "transforming_test.moc"
