#include "tests/support/suite.h"
#include "tests/ui/support/get_data_gestures.h"
#include "tests/ui/support/grid_gestures.h"
#include "tests/ui/support/list_gestures.h"
#include "ui/kit/grid/preview_grid.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class AcrossStepsTest : public QObject {
    Q_OBJECT

private slots:
    void aRenameCarriesThroughAndIsUndoneAtOnce();
    void aLostColumnIsBlamedOnItsStepAndMended();
    void aFilterRemembersAndIsCleared();
    void theGridShowsMoneyWhitespaceAndChanges();
    void aDescriptionIsFoundBySearching();
    void stepsAndColumnsBecomeQueries();
    void typesAreDetectedInTheDataflowsLocale();
};

namespace {

using Part = ui::ColumnHeader::Part;

constexpr int timeoutMs = 20'000;

constexpr auto members = R"m(
shared Orders = let
  Source = #table(type table [Item = text, Qty = number, Price = Currency.Type],
    {{"tea ", 0.1 + 0.2, 1234.5}, {"jam", 2, 3}, {"oil", 9, 4}}),
  Small = Table.SelectRows(Source, each [Qty] < 5)
in
  Small;
shared Totals = let Source = Orders, Summed = Table.Group(Source, {}, {{"All", each List.Sum([Qty])}}) in Summed;
)m";

class Editing : public TestWorkspace {
public:
    Editing() { rowsShown(window); }

    /// By the ribbon's tab View.
    void toggle(const QString& command) const {
        clickTab(window, "View");
        window.click(command);
    }

    void expect(const QString& text) const {
        QTRY_VERIFY2_WITH_TIMEOUT(window.labels().contains(text), qPrintable(window.labels()), timeoutMs);
    }

    QString text(const QString& query) const { return dataflowIn(window).queryText(query); }

    TestWindow window{addDataflow("Sales", members)};
};

const bool registered = registerSuite<AcrossStepsTest>();

} // namespace

void AcrossStepsTest::aRenameCarriesThroughAndIsUndoneAtOnce() {
    const Editing editing;
    const TestWindow& window = editing.window;
    const QByteArray before = dataflowIn(window).files().mashup;
    window.clickRow("Applied steps", "Source");
    selectColumns(window, {"Qty"});
    QTest::keyClick(window.focusWidget(), Qt::Key_F2);
    QTest::keyClicks(window.focusWidget(), "Units");
    QTest::keyClick(window.focusWidget(), Qt::Key_Return);
    QTRY_VERIFY(editing.text("Orders").contains("[Units] < 5"));
    QVERIFY(editing.text("Totals").contains("List.Sum([Units])"));
    press(window, "Applied steps", Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(dataflowIn(window).files().mashup, before);
}

void AcrossStepsTest::aLostColumnIsBlamedOnItsStepAndMended() {
    const Editing editing;
    const TestWindow& window = editing.window;
    window.clickRow("Applied steps", "Source");
    window.type("Formula", R"(= #table({"Item", "Qtys"}, {{"tea", 1}}))");
    window.clickRow("Applied steps", "Small");
    editing.expect("“Qty” may now be “Qtys”");
    const auto& steps = window.visible<ui::EditableRows>("Applied steps")->rows();
    QVERIFY(steps.at(0).glyph.tone != ui::Tone::Danger && steps.at(1).glyph.tone == ui::Tone::Danger);
    window.click("Use “Qtys”");
    QCOMPARE(rowsShown(window), "Item Qtys / tea 1");
    QVERIFY(editing.text("Totals").contains("[Qtys]"));
}

void AcrossStepsTest::aFilterRemembersAndIsCleared() {
    const Editing editing;
    const TestWindow& window = editing.window;
    const QString before = editing.text("Orders");
    clickHeading(window, "Item", Part::Button);
    window.clickRow("Values", "jam");
    window.click("OK");
    QVERIFY(!rowsShown(window).contains("jam"));
    clickHeading(window, "Item", Part::Button);
    window.clickRow("Values", "jam");
    window.clickRow("Values", "tea ");
    window.click("OK");
    QCOMPARE(rowsShown(window), "Item Qty Price / jam 2 3");
    clickHeading(window, "Item", Part::Button);
    window.click("Clear filter");
    QCOMPARE(editing.text("Orders"), before);
}

void AcrossStepsTest::theGridShowsMoneyWhitespaceAndChanges() {
    const Editing editing;
    const TestWindow& window = editing.window;
    QCOMPARE(window.cell("Preview", 0, 1), "0.3");
    QCOMPARE(window.cell("Preview", 0, 2), "1,234.50");
    editing.toggle("Whitespace");
    QCOMPARE(window.cell("Preview", 0, 0), "tea·");
    editing.toggle("Changes");
    QTRY_COMPARE_WITH_TIMEOUT(window.cell("Changes", 0, 2), "oil", timeoutMs);
    editing.toggle("Changes");
    editing.toggle("Whitespace");
    editing.toggle("Schema view");
    QTRY_COMPARE(window.cell("Schema", 2), "Price");
    editing.toggle("Schema view");
    window.click("Go to column");
    window.fill("Search", "pri");
    confirm(window);
    QCOMPARE(window.visible<ui::PreviewGrid>("Preview")->selectedColumns(), QStringList{"Price"});
}

void AcrossStepsTest::aDescriptionIsFoundBySearching() {
    const Editing editing;
    const TestWindow& window = editing.window;
    chooseFromContextMenu(window, "Applied steps", 1, {"Properties"});
    window.type("Description", "Bulk orders are billed apart");
    confirm(window);
    window.clickRow("Queries", "Totals");
    editing.toggle("Search all queries");
    window.fill("Search for", "billed");
    QCOMPARE(rowsOf(window, "Hits"), "Orders › Small");
    window.click("Go there");
    QTRY_COMPARE(rowsOf(window, "Applied steps"), "Source, Small");
}

void AcrossStepsTest::stepsAndColumnsBecomeQueries() {
    const Editing editing;
    const TestWindow& window = editing.window;
    chooseFromContextMenu(window, "Applied steps", 1, {"Extract previous"});
    confirm(window);
    QCOMPARE(dataflowIn(window).query("Orders").references, QStringList{"Orders source"});
    chooseForColumn(window, "Item", {"Add as new query"});
    QVERIFY(rowsShown(window).endsWith("/ tea  / jam"));
}

void AcrossStepsTest::typesAreDetectedInTheDataflowsLocale() {
    const Editing editing;
    const TestWindow& window = editing.window;
    window.clickRow("Queries", "Totals");
    window.type("Formula", R"(#table({"Day"}, {{"03/04/2026"}}))");
    window.click("Apply");
    window.click("Options");
    window.clickRow("Topics", "Locale");
    auto* locales = window.visible<QComboBox>("Locale of the dataflow");
    window.pick("Locale of the dataflow", locales->itemText(locales->findData("en-GB")));
    confirm(window);
    TestWindow::chooseFromMenu([&] { clickHeading(window, "Day", Part::Type); }, {"Detect data type"});
    QTRY_COMPARE_WITH_TIMEOUT(window.cell("Preview", 0), "2026-04-03", timeoutMs);
}

} // namespace millrace::test

#include "across_steps_test.moc"
