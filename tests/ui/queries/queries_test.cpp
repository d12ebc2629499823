#include "model/dataflow/metadata.h"
#include "tests/support/suite.h"
#include "tests/ui/support/list_gestures.h"

#include <QtWidgets>

namespace millrace::ui {
namespace {

using namespace test;

constexpr auto queries = "Queries";
constexpr auto members = R"m(
shared Least = 2 meta [IsParameterQuery = true, IsParameterQueryRequired = true, Type = type number];
shared Numbers = #table(type table [N = number], {{1}, {2}, {3}});
shared Large = let Source = Table.SelectRows(Numbers, each [N] >= Least) in Source;
)m";

class QueriesTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TestWorkspace> workspace_;
    QString folder_;

private slots:
    void init() {
        workspace_ = std::make_unique<TestWorkspace>();
        folder_ = workspace_->addDataflow("Sales", members);
    }

    void referencesFollowARename() {
        const TestWindow window(folder_);
        enter(window, "Name of the query", "All numbers");
        QVERIFY(dataflowIn(window).queryText("Large").contains("#\"All numbers\""));
        chooseFromContextMenu(window, queries, 0, {"Rename query"});
        enter(window, "New name", "Limit");
        QCOMPARE(rowsOf(window, queries), "Limit, All numbers, Large");

        enter(window, "Name of the query", "Large");
        QVERIFY(window.labels().contains("There is already a query named \"Large\""));
        QCOMPARE(window.visible<QLineEdit>("Name of the query")->text(), "Limit");
        window.clickRow(queries, "Large");
        QTRY_VERIFY(window.labels().contains("1 column, 2 rows"));
    }

    void closingAsksAboutANameThatIsStillBeingTyped() {
        TestWindow window(folder_);
        window.fill("Name of the query", "Typed");
        window.answerNext("Save");
        QVERIFY(window.close());
        QVERIFY(Dataflow::load(folder_).find("Typed") != nullptr);
    }

    void aQueryIsDuplicatedAndReferenced() {
        const TestWindow window(folder_);
        chooseFromContextMenu(window, queries, 2, {"Duplicate query"});
        chooseFromContextMenu(window, queries, 2, {"Reference query"});
        QCOMPARE(dataflowIn(window).query("Large (2)").references, (QStringList{"Numbers", "Least"}));
        QCOMPARE(dataflowIn(window).query("Large (3)").references, QStringList{"Large"});
        QTRY_COMPARE(window.cell("Preview", 0), "2");
    }

    void deletingWarnsOfDependents() {
        const TestWindow window(folder_);
        auto* list = window.visible<QListView>(queries);
        list->setFocus();
        QString warning;
        QTimer::singleShot(0, &window, [&] { warning = window.labels(); });
        window.answerNext("Cancel");
        QTest::keyClick(list, Qt::Key_Delete);
        QVERIFY2(warning.contains("That breaks “Large”"), qPrintable(warning));
        QCOMPARE(rowsOf(window, queries), "Least, Numbers, Large");

        QTest::mouseClick(list->viewport(), Qt::LeftButton, Qt::ControlModifier, middleOf(*list, 2));
        press(window, queries, Qt::Key_Delete); // Nothing that stays uses either.
        QCOMPARE(rowsOf(window, queries), "Least");
        press(window, queries, Qt::Key_Delete);
        QVERIFY(window.labels().contains("No queries yet"));
        window.click("Undo");
        window.click("Undo");
        QVERIFY(dataflowIn(window).files().mashup.endsWith(members));
    }

    void groupsAreMadeFilledFoldedAndUndone() {
        const TestWindow window(folder_);
        chooseFromContextMenu(window, queries, 1, {"Move to group", "New group"});
        window.fill("Name", "Raw");
        window.click("OK");
        drag(window, queries, 3, 0);
        QCOMPARE(rowsOf(window, queries), "Raw, Numbers, Large, Least");
        window.clickRow(queries, "Raw");
        QCOMPARE(rowsOf(window, queries), "Raw, Least");
        press(window, queries, Qt::Key_Delete); // No query is highlighted.
        press(window, queries, Qt::Key_F2);
        enter(window, "New name", "Staging");
        press(window, queries, Qt::Key_Right);
        QCOMPARE(rowsOf(window, queries), "Staging, Numbers, Large, Least");
        window.click("Save");
        QCOMPARE(Dataflow::load(folder_).metadata().groups().at(0).name, "Staging");

        chooseFromContextMenu(window, queries, 0, {"Ungroup"});
        QCOMPARE(rowsOf(window, queries), "Least, Numbers, Large");
    }

    void groupsInsideEachOtherHideNoQuery() {
        workspace_->write("Sales.Dataflow/queryMetadata.json", R"({
            "queryGroups": [{"id": "a", "name": "A", "parentId": "b"}, {"id": "b", "name": "B", "parentId": "a"}],
            "queriesMetadata": {"Large": {"queryGroupId": "b"}, "Least": {"queryGroupId": "gone"}}})");
        QCOMPARE(rowsOf(TestWindow(folder_), queries), "A, B, Large, Least, Numbers");
    }

    void queriesAreCopiedIntoAnotherDataflow() {
        workspace_->addDataflow("Vacant", "");
        const TestWindow window(folder_);
        window.clickRow(queries, "Large");
        press(window, queries, Qt::Key_C, Qt::ControlModifier);
        window.clickRow("Workspace", "Vacant");
        window.click("Paste queries");
        QCOMPARE(rowsOf(window, queries), "Least, Numbers, Large");
        QTRY_COMPARE(window.cell("Preview", 1), "3");
    }

    void aListingFromExcelIsPastedAndABrokenOneIsNot() {
        const TestWindow window(folder_);
        QApplication::clipboard()->setText("// Numbers\r\nlet\r\n    Source = 40\r\nin\r\n    Source\r\n\r\n"
                                           "// Answer\r\nNumbers + 2");
        press(window, queries, Qt::Key_V, Qt::ControlModifier);
        QTRY_COMPARE(window.cell("Preview", 0), "42");
        QApplication::clipboard()->setText("let Source = in");
        press(window, queries, Qt::Key_V, Qt::ControlModifier);
        QVERIFY(window.labels().contains("Nothing was pasted"));
        QCOMPARE(rowsOf(window, queries), "Least, Numbers, Large, Numbers (2), Answer");
    }

    void parametersAreManaged() {
        const TestWindow window(folder_);
        window.clickRow(queries, "Large");
        window.click("Parameters");
        QVERIFY(window.labels().contains("Used by “Large”"));
        window.fill("Name", "Minimum");
        window.fill("Current value", "three");
        window.click("New");
        window.fill("Name", "Since");
        window.pick("Type", "Date");
        window.fill("Current value", "2026-01-31");
        window.click("OK");
        QVERIFY(window.labels().contains("takes a number"));
        QCOMPARE(window.visible<QLineEdit>("Name")->text(), "Minimum");
        window.fill("Current value", "3");
        window.click("OK");
        QVERIFY(dataflowIn(window).queryText("Since").startsWith("#date(2026, 1, 31) meta"));
        QTRY_COMPARE(window.cell("Preview", 0), "3");

        window.clickRow(queries, "Minimum");
        enter(window, "Value of the parameter", "1");
        window.clickRow(queries, "Large");
        QTRY_VERIFY(window.labels().contains("1 column, 3 rows"));
    }

    void aFunctionIsCreatedAndInvoked() {
        const TestWindow window(folder_);
        chooseFromContextMenu(window, queries, 2, {"Create function"});
        QVERIFY(window.labels().contains("takes “Least”"));
        window.click("OK");
        window.click("Invoke");
        window.fill("Least", "3");
        window.click("OK");
        QCOMPARE(rowsOf(window, queries), "Least, Numbers, Large, Get Large, Invoked function");
        QTRY_VERIFY(window.labels().contains("1 column, 1 row"));
        QCOMPARE(window.cell("Preview", 0), "3");
    }

    void aCustomFunctionAddsAColumnAndItsGearReopensIt() {
        const TestWindow window(workspace_->addDataflow(
            "Sales", members + QByteArray("shared Scale = (n as number, optional by as number) => n * (by ?? 10);")));
        auto* ribbon = window.visible<QTabBar>("Ribbon");
        QTest::mouseClick(ribbon, Qt::LeftButton, {}, ribbon->tabRect(2).center());
        window.clickMenu("More columns", {"Invoke custom function"});
        window.click("OK");
        QTRY_COMPARE(window.cell("Preview", 2, 1), "30");

        clickBadge(window, 1, "settings");
        QCOMPARE(window.visible<QComboBox>("n")->currentText(), "N");
        window.pick("Kind of by", "Query");
        window.pick("by", "Least");
        window.click("OK");
        QTRY_COMPARE(window.cell("Preview", 2, 1), "6");
        QCOMPARE(rowsOf(window, "Applied steps"), "Source, Invoked custom function");
    }

    void oneOfTwoHundredQueriesIsFoundAndRenamed() {
        QByteArray chain = "shared Q0 = 0;\n";
        for (int number = 1; number < 200; ++number) {
            chain += "shared Q" + QByteArray::number(number) + " = Q" + QByteArray::number(number / 2) + " + 1;\n";
        }
        const TestWindow window(workspace_->addDataflow("Sales", chain));
        window.fill("Find a query", "q99");
        QCOMPARE(rowsOf(window, queries), "Q99");
        window.clickRow(queries, "Q99");
        QTRY_COMPARE(window.cell("Preview", 0), "7");
        enter(window, "Name of the query", "Middle");
        QCOMPARE(window.visible<QListView>(queries)->currentIndex().data().toString(), "Middle");
        QCOMPARE(dataflowIn(window).queryText("Q199"), "Middle + 1");
    }
};

const bool registered = test::registerSuite<QueriesTest>();

} // namespace
} // namespace millrace::ui

#include "queries_test.moc"
