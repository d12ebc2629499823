#include "model/dataflow/dataflow.h"
#include "tests/support/suite.h"
#include "tests/ui/support/test_window.h"
#include "ui/kit/theme/theme.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {
namespace {

using test::TestWindow;
using test::TestWorkspace;

double luminance(Tone tone) {
    const auto linear = [](double part) {
        return part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
    };
    const QColor value = color(tone);
    return 0.2126 * linear(value.redF()) + 0.7152 * linear(value.greenF()) + 0.0722 * linear(value.blueF());
}

double contrast(Tone one, Tone other) {
    return (std::max(luminance(one), luminance(other)) + 0.05) / (std::min(luminance(one), luminance(other)) + 0.05);
}

class WindowTest : public QObject {
    Q_OBJECT

private slots:
    void theSamplesOpenAndAreRemembered() {
        const QTemporaryDir folder;
        TestWindow window({});
        QVERIFY(window.visible<QAbstractButton>("Open the samples") != nullptr);
        window.openSamples(folder.filePath("Samples"));
        QTRY_VERIFY_WITH_TIMEOUT(window.labels().contains("1,000+ rows"), 20'000);
        QVERIFY(window.windowTitle().contains("Flights"));
        window.clickRow("Workspace", "Ten queries");
        QTRY_COMPARE(window.cell("Preview", 0, 0), "1");
        QVERIFY(window.minimumSizeHint().width() <= 1024 && window.minimumSizeHint().height() <= 600);

        QTest::keyClick(&window, Qt::Key_W, Qt::ControlModifier);
        window.clickRow("Recent workspaces", "Samples");
        QTRY_VERIFY(window.windowTitle().contains("Flights"));
    }

    void aDataflowThatDoesNotLoadSaysWhere() {
        const TestWorkspace workspace;
        const TestWindow window(workspace.addDataflow("Sales", "shared Orders = let\n  A = 1 + ,\n  B = 2\nin B;"));
        QVERIFY2(window.labels().contains("mashup.pq:3:11, query \"Orders\""), qPrintable(window.labels()));
        QVERIFY(window.labels().contains("  A = 1 + ,\n          ^"));
        QVERIFY(!window.visible<QAbstractButton>("Refresh")->isEnabled());

        workspace.addDataflow("Sales", "shared Orders = 7;");
        window.click("Try again");
        QTRY_COMPARE(window.cell("Preview", 0, 0), "7");
    }

    void closingAsksBeforeLosingAnything() {
        const TestWorkspace workspace;
        const QString folder = workspace.addDataflow("Sales", "shared A = 1;");
        TestWindow window(folder);
        window.type("Formula", "2");
        window.answerNext("Cancel");
        QVERIFY(!window.close());
        window.answerNext("Save");
        QVERIFY(window.close());
        QCOMPARE(Dataflow::load(folder).queryText("A"), "2");

        TestWindow second(folder);
        second.type("Formula", "3");
        second.answerNext("Don't save");
        QVERIFY(second.close());
        QVERIFY(!TestWindow(folder).isWindowModified());
        QCOMPARE(Dataflow::load(folder).queryText("A"), "2");
    }

    void aWindowThatNeverClosedLeavesItsWork() {
        const TestWorkspace workspace;
        const QString folder = workspace.addDataflow("Sales", "shared A = 1;");
        TestWindow(folder).type("Formula", "20 + 2");
        const TestWindow window(folder);
        QVERIFY(window.labels().contains("recovered"));
        window.click("Apply");
        QTRY_COMPARE(window.cell("Preview", 0, 0), "22");
    }

    void savingAsksBeforeOverwritingAnotherProgramsChange() {
        const TestWorkspace workspace;
        const QString folder = workspace.addDataflow("Sales", "shared A = 1;");
        const TestWindow window(folder);
        window.type("Formula", "2");
        workspace.addDataflow("Sales", "shared A = 100;");
        window.answerNext("Cancel");
        window.click("Save");
        QCOMPARE(Dataflow::load(folder).queryText("A"), "100");
        window.answerNext("Overwrite");
        window.click("Save");
        QCOMPARE(Dataflow::load(folder).queryText("A"), "2");
    }

    void bothThemesAreLegibleAndTheChoiceIsRemembered() {
        const TestWorkspace workspace;
        for (const Theme theme : {Theme::Dark, Theme::Light}) {
            const TestWindow choosing(workspace.path());
            choosing.clickMenuBar("View", {theme == Theme::Dark ? "Dark theme" : "Light theme"});
            QCOMPARE(currentTheme(), theme);

            applyTheme(theme == Theme::Dark ? Theme::Light : Theme::Dark);
            const TestWindow window({});
            QCOMPARE(currentTheme(), theme);
            for (const Tone tone : {Tone::Text, Tone::Muted, Tone::Accent, Tone::Success, Tone::Warning, Tone::Danger,
                                    Tone::Blue, Tone::Violet}) {
                QVERIFY2(contrast(tone, Tone::Surface) >= 4.5, qPrintable(color(tone).name()));
            }
            QVERIFY(contrast(Tone::OnAccent, Tone::Accent) >= 4.5);
        }
    }
};

const bool registered = test::registerSuite<WindowTest>();

} // namespace
} // namespace millrace::ui

#include "window_test.moc"
