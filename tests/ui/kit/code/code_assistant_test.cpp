#include "tests/support/suite.h"
#include "tests/ui/support/test_window.h"
#include "ui/kit/code/code_editor.h"
#include "ui/kit/theme/theme.h"

#include <QTest>
#include <Qsci/qsciscintillabase.h>
#include <QtWidgets>

namespace millrace::ui {

// Declared first, because moc loses its way in raw strings.
class CodeAssistantTest : public QObject {
    Q_OBJECT

private slots:
    void aStepIsWrittenFromSuggestions();
    void aSuggestionIsChosenByArrowsOrByAClick();
    void enterDoesNotTurnDataIntoAColumnName();
    void escapeClosesTheListBeforeItDiscards();
    void theSignatureFollowsTheCaret();
    void aMistakeIsUnderlinedWhileItIsTyped();
    void theAdvancedEditorKnowsItsOwnStepsAndEveryColumn();
    void tokensHaveTheirColours();
};

namespace {

using test::TestWindow;

constexpr auto members = R"m(shared Sales = let
  Source = #table({"Region", "Unit price"}, {{"R", 5}, {"S", 20}}),
  #"Renamed columns" = Table.RenameColumns(Source, {"Region", "Rayon"}),
  Kept = Table.FirstN(#"Renamed columns", 2)
in
  Kept;)m";

class TypingWindow : private test::TestWorkspace, public TestWindow {
public:
    TypingWindow() : TestWindow(addDataflow("D", members)) {}

    CodeEditor& editor() const { return *visible<CodeEditor>(); }
    QString firstSuggestion() const { return cell("Suggestions", 0); }
    QString signature() const {
        return visible<QLabel>("Signature") == nullptr ? "" : visible<QLabel>("Signature")->text();
    }

    /// The characters, all ASCII, for which Scintilla's answer to a question passes.
    template <typename Passes>
    QString charactersWhere(unsigned int question, Passes passes) const {
        const auto* scintilla = visible<QsciScintillaBase>();
        QString found;
        for (int at = 0; at < editor().text().size(); ++at) {
            if (passes(*scintilla, scintilla->SendScintilla(question, at))) {
                found += editor().text().at(at);
            }
        }
        return found;
    }

    QString underlined() const {
        return charactersWhere(QsciScintillaBase::SCI_INDICATORALLONFOR,
                               [](const QsciScintillaBase& /*editor*/, long marks) { return marks != 0; });
    }

    QString writtenIn(Tone tone) const {
        return charactersWhere(QsciScintillaBase::SCI_GETSTYLEAT, [&](const QsciScintillaBase& editor, long style) {
            const auto bgr = static_cast<QRgb>(editor.SendScintilla(QsciScintillaBase::SCI_STYLEGETFORE, style));
            return QColor(qBlue(bgr), qGreen(bgr), qRed(bgr)) == color(tone);
        });
    }
};

void keys(const QString& text) {
    QTest::keyClicks(QApplication::focusWidget(), text);
}

void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    QTest::keyClick(QApplication::focusWidget(), key, modifiers);
}

} // namespace

void CodeAssistantTest::aStepIsWrittenFromSuggestions() {
    const TypingWindow window;
    window.type("Formula", "table.selectrows");
    press(Qt::Key_Return);
    keys("(Ren");
    press(Qt::Key_Tab);
    keys(", each [un");
    QTRY_COMPARE(window.firstSuggestion(), "Unit price");
    press(Qt::Key_Tab);
    keys(" > 10)");
    QCOMPARE(window.editor().text(), R"m(Table.SelectRows(#"Renamed columns", each [Unit price] > 10))m");
    press(Qt::Key_Return);
    QTRY_COMPARE(window.cell("Preview", 0, 0), "S");
}

void CodeAssistantTest::aSuggestionIsChosenByArrowsOrByAClick() {
    const TypingWindow window;
    window.type("Formula", "Source[");
    QTRY_COMPARE(window.firstSuggestion(), "Rayon");
    press(Qt::Key_Down);
    press(Qt::Key_Down);
    press(Qt::Key_Return);
    keys(" & List.Fir");
    window.clickRow("Suggestions", "List.FirstN");
    QCOMPARE(window.editor().text(), "Source[Unit price] & List.FirstN");
    QVERIFY(window.editor().hasFocus());
}

void CodeAssistantTest::enterDoesNotTurnDataIntoAColumnName() {
    const TypingWindow window;
    window.type("Formula", R"m(Text.Lower(""))m");
    press(Qt::Key_Left);
    press(Qt::Key_Left);
    keys("R");
    QTRY_COMPARE(window.firstSuggestion(), "Rayon");
    press(Qt::Key_Return);
    QTRY_COMPARE(window.cell("Preview", 0, 0), "r");
}

void CodeAssistantTest::escapeClosesTheListBeforeItDiscards() {
    const TypingWindow window;
    window.type("Formula", "Sou");
    press(Qt::Key_Escape);
    QVERIFY(window.firstSuggestion().isNull());
    press(Qt::Key_Space, Qt::ControlModifier);
    QCOMPARE(window.firstSuggestion(), "Source");
    press(Qt::Key_Escape);
    QCOMPARE(window.editor().text(), "Sou");
    press(Qt::Key_Escape);
    QVERIFY(window.editor().text().startsWith("Table.FirstN"));
}

void CodeAssistantTest::theSignatureFollowsTheCaret() {
    const TypingWindow window;
    window.type("Formula", "Text.Start(1,");
    QVERIFY2(window.signature().contains(">count as number</b>"), qPrintable(window.signature()));
    press(Qt::Key_Left);
    QVERIFY(window.signature().contains(">text as nullable text</b>"));
    press(Qt::Key_End);
    keys(" 2)");
    QCOMPARE(window.signature(), "");
}

void CodeAssistantTest::aMistakeIsUnderlinedWhileItIsTyped() {
    const TypingWindow window;
    window.type("Formula", "(Sorce)");
    QTRY_VERIFY(window.labels().contains("Line 1, column 2: The name 'Sorce' wasn't recognized. Did you mean Source?"));
    QCOMPARE(window.underlined(), "Sorce");
    window.type("Formula", "Cube.Measures()");
    QTRY_VERIFY(window.labels().contains("'Cube.Measures' is part of Power Query, but Millrace does not have it."));
    window.type("Formula", R"m({#table({}, {}), #date(2024, 1, 1), #shared, #sections, Int64.Type, Sales})m");
    QTRY_VERIFY(!window.labels().contains("Line 1"));
    QCOMPARE(window.underlined(), "");
}

void CodeAssistantTest::theAdvancedEditorKnowsItsOwnStepsAndEveryColumn() {
    const TypingWindow window;
    QTest::keyClick(window.windowHandle(), Qt::Key_E, Qt::ControlModifier);
    window.type("Advanced editor", "let Mine = [");
    QTRY_COMPARE(window.cell("Suggestions", 2), "Rayon");
    QCOMPARE(window.firstSuggestion(), "Region");
    press(Qt::Key_Return); // Breaks the line, since this is a record.
    keys("A = 7] in Min");
    press(Qt::Key_Return);
    QCOMPARE(window.editor().text(), "let Mine = [\nA = 7] in Mine");
    press(Qt::Key_Return, Qt::ControlModifier);
    QTRY_COMPARE(window.cell("Preview", 0, 1), "7");
}

void CodeAssistantTest::tokensHaveTheirColours() {
    const TypingWindow window;
    window.type("Formula", R"m(each Text.Start("if",12)&[if]//if)m");
    QTRY_COMPARE(window.writtenIn(Tone::Muted), "//if");
    QCOMPARE(window.writtenIn(Tone::Violet), "each");
    QCOMPARE(window.writtenIn(Tone::Accent).trimmed(), "Text.Start");
    QCOMPARE(window.writtenIn(Tone::Warning), R"m("if")m");
    QCOMPARE(window.writtenIn(Tone::Blue), "12");
}

const bool registered = test::registerSuite<CodeAssistantTest>();

} // namespace millrace::ui

#include "code_assistant_test.moc"
