#include "ui/document/document.h"

#include "tests/support/suite.h"
#include "tests/ui/support/test_window.h"
#include "ui/document/destination_label.h"

#include <QTest>

namespace millrace::ui {
namespace {

constexpr auto members =
    "shared A = let\n  One = 1, // kept\n  Two = One + 1\nin\n  Two;\nshared B = let X = 5 in X * 2;\n";

class DocumentTest : public QObject {
    Q_OBJECT

    std::unique_ptr<test::TestWorkspace> workspace_;
    QString folder_;

private slots:
    void init() {
        workspace_ = std::make_unique<test::TestWorkspace>();
        folder_ = workspace_->addDataflow("Sales", members);
    }

    void undoingEveryEditRestoresTheFiles() {
        const Dataflow original = Dataflow::load(folder_);
        Document document(original);
        QVERIFY(document.selection() == (StepRef{"A", "Two"}));
        document.setDraft(Draft{{"A", "One"}, "10"});
        QVERIFY(document.applyDraft());
        document.edit("Limit", document.dataflow().withMaxConcurrency(3));
        QVERIFY(document.dataflow().files().mashup.contains("One = 10, // kept"));

        document.undo();
        document.undo();
        QVERIFY(document.dataflow().files() == original.files());
        QVERIFY(!document.isModified());
        QVERIFY(!document.canUndo());
        document.redo();
        QCOMPARE(document.textAt({"A", "One"}), "10");
    }

    void aDraftThatDoesNotParseHoldsTheSelection() {
        Document document(Dataflow::load(folder_));
        document.setDraft(Draft{{"A", "Two"}, "One +"});
        document.selectQuery("B");
        QCOMPARE(document.selection().query, "A");

        document.setDraft(Draft{{"A", "Two"}, "One + 2"});
        document.selectQuery("B");
        QVERIFY(document.selection() == (StepRef{"B", {}})); // Its result is not one of its steps.
        QCOMPARE(document.textAt({"A", "Two"}), "One + 2");
    }

    void theSelectionFollowsTheResult() {
        Document document(Dataflow::load(folder_));
        document.edit("Add", document.dataflow().withQueryText("A", "let Two = 2, Three = 3 in Three"));
        QCOMPARE(document.selection().step, "Three");
        document.undo();
        QCOMPARE(document.selection().step, "Two");
    }

    void editsAndTypingSurviveACrash() {
        {
            Document crashed(Dataflow::load(folder_));
            crashed.edit("Limit", crashed.dataflow().withMaxConcurrency(7));
            crashed.setDraft(Draft{{"B", "X"}, "half typed ("});
        }
        Document document(Dataflow::load(folder_));
        QVERIFY(document.recover());
        QCOMPARE(document.dataflow().maxConcurrency().value_or(0), 7);
        QVERIFY(document.selection() == (StepRef{"B", "X"}));
        QCOMPARE(document.draft().value_or(Draft()).text, "half typed (");
        QVERIFY(!Dataflow::load(folder_).maxConcurrency());
    }

    void recoveredWorkStillNoticesWhatChangedOnDiskMeanwhile() {
        {
            Document crashed(Dataflow::load(folder_));
            crashed.edit("Limit", crashed.dataflow().withMaxConcurrency(7));
        }
        workspace_->addDataflow("Sales", "shared Pulled = 1;");
        Document document(Dataflow::load(folder_));
        QVERIFY(document.recover());
        QVERIFY(document.changedOnDisk());
        document.undo();
        document.checkDisk();
        QVERIFY(document.dataflow().find("Pulled") != nullptr);
        QVERIFY(!document.isModified());
    }

    void nothingIsRecoveredOnceSavedOrAbandoned() {
        Document document(Dataflow::load(folder_));
        document.edit("Limit", document.dataflow().withMaxConcurrency(7));
        document.save();
        QVERIFY(!Document(Dataflow::load(folder_)).recover());
        document.edit("Limit", document.dataflow().withMaxConcurrency(8));
        document.abandon();
        QVERIFY(!Document(Dataflow::load(folder_)).recover());
    }

    void destinationsAreNamedFromTheirNavigation() {
        const Dataflow flights = Dataflow::load(test::sourcePath("resources/samples/Flights.Dataflow"));
        const auto label = [](const Dataflow& dataflow, const QString& name) {
            return labelOf(dataflow, dataflow.query(name).destinations.at(0), name);
        };
        QCOMPARE(label(flights, "LateFlights").place, "Lake › late_flights");
        QCOMPARE(label(flights, "DelayByState").place, "Lake › DelayByState");
        const DestinationLabel appended = label(Dataflow::load(workspace_->addTenQueries(1)), "Query3");
        QCOMPARE(appended.place, "Dw › Query3");
        QVERIFY(appended.method.startsWith("Append"));
    }
};

const bool registered = test::registerSuite<DocumentTest>();

} // namespace
} // namespace millrace::ui

#include "document_test.moc"
