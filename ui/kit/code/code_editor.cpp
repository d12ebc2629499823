#include "ui/kit/code/code_editor.h"

#include "ui/kit/code/code_assistant.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <Qsci/qscicommandset.h>
#include <Qsci/qsciscintilla.h>

#include <array>
#include <locale>

namespace millrace::ui {
namespace {

using Sci = QsciScintillaBase;

/// A Scintilla style's number is its place here. Each has a twin that looks the same, a whole table further on.
constexpr std::array styleTones{Tone::Text,    Tone::Muted,  Tone::Violet, Tone::Blue,
                                Tone::Warning, Tone::Accent, Tone::Danger};

/// The font would draw `<>` as a diamond and `=>` as an arrow, but it cannot join characters of different styles.
void breakLigatures(const QByteArray& bytes, QByteArray& styles) {
    for (qsizetype at = 1; at < std::min(bytes.size(), styles.size()); at += 2) {
        if (std::ispunct(bytes[at], std::locale::classic())) {
            styles[at] = static_cast<char>(styles[at] + styleTones.size());
        }
    }
}

/// Scintilla binds letters to commands that nobody expects here, and would keep them from the window's shortcuts.
void releaseShortcuts(QsciScintilla& editor) {
    for (const auto command : {QsciCommand::LineTranspose, QsciCommand::LineCut, QsciCommand::LineCopy,
                               QsciCommand::LineDelete, QsciCommand::ZoomIn, QsciCommand::ZoomOut}) {
        editor.standardCommands()->find(command)->setKey(0);
    }
    editor.standardCommands()
        ->find(QsciCommand::Redo)
        ->setAlternateKey((Qt::CTRL | Qt::SHIFT | Qt::Key_Z).toCombined());
}

} // namespace

CodeEditor::CodeEditor(const Language& language)
    : language_(language), editor_(new QsciScintilla), assistant_(new CodeAssistant(*editor_, language)) {
    editor_->setUtf8(true);
    editor_->setWrapMode(QsciScintilla::WrapWhitespace);
    editor_->setWrapIndentMode(QsciScintilla::WrapIndentIndented);
    editor_->setAutoIndent(true);
    editor_->setIndentationsUseTabs(false);
    editor_->setTabWidth(2);
    editor_->setExtraAscent(1);
    editor_->setExtraDescent(1);
    editor_->setMarginWidth(1, 0);
    editor_->setBraceMatching(QsciScintilla::NoBraceMatch);
    editor_->SendScintilla(Sci::SCI_SETLEXER, Sci::SCLEX_CONTAINER);
    editor_->installEventFilter(this);
    releaseShortcuts(*editor_);
    column(this)->addWidget(editor_);
    setFocusProxy(editor_);

    connect(editor_, &Sci::SCN_STYLENEEDED, this, &CodeEditor::highlight);
    connect(editor_, &QsciScintilla::textChanged, this, [this] {
        if (!replacing_) {
            emit edited();
        }
    });
    connect(editor_, &QsciScintilla::cursorPositionChanged, this, &CodeEditor::caretMoved);
    connect(assistant_, &CodeAssistant::checked, this, &CodeEditor::checked);
    restyle();
    setFormulaMode(true);
}

void CodeEditor::setFormulaMode(bool formula) {
    formula_ = formula;
    editor_->setAccessibleName(formula ? tr("Formula") : language_.editorName);
    editor_->setMarginLineNumbers(0, !formula);
    editor_->setMarginWidth(0, formula ? 0 : 4 * gap);
    editor_->SendScintilla(Sci::SCI_SETMARGINLEFT, 0, static_cast<long>(formula ? 0 : gap));
}

QString CodeEditor::text() const {
    return editor_->text();
}

syntax::Span CodeEditor::selection() const {
    return {assistant_->offsetOf(editor_->SendScintilla(Sci::SCI_GETSELECTIONSTART)),
            assistant_->offsetOf(editor_->SendScintilla(Sci::SCI_GETSELECTIONEND))};
}

void CodeEditor::setText(const QString& text) {
    if (text != editor_->text()) {
        const QScopedValueRollback replacing(replacing_, true);
        editor_->setEolMode(text.contains("\r\n") ? QsciScintilla::EolWindows : QsciScintilla::EolUnix);
        assistant_->dismiss();
        clearError();
        editor_->setText(text);
        editor_->SendScintilla(Sci::SCI_EMPTYUNDOBUFFER);
    }
}

void CodeEditor::insert(const QString& text) {
    editor_->replaceSelectedText(text);
    editor_->setFocus();
}

void CodeEditor::setNames(const completion::Names& names) {
    assistant_->setNames(names);
}

const std::vector<completion::Diagnostic>& CodeEditor::diagnostics() const {
    return assistant_->diagnostics();
}

void CodeEditor::check() {
    assistant_->check();
}

void CodeEditor::moveCaret(int offset) {
    assistant_->moveCaret(offset);
}

void CodeEditor::markError(const Location& location, bool moveCaret) {
    assistant_->underline({completion::diagnosticAt(text(), location, {})});
    if (moveCaret) {
        assistant_->moveCaret(diagnostics().front().offset);
    }
}

void CodeEditor::clearError() {
    assistant_->underline({});
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
    auto* key = dynamic_cast<QKeyEvent*>(event);
    if (key != nullptr && event->type() == QEvent::ShortcutOverride) {
        // With no typing left to undo or redo, those keys belong to the document.
        return (key->matches(QKeySequence::Undo) && !editor_->isUndoAvailable()) ||
               (key->matches(QKeySequence::Redo) && !editor_->isRedoAvailable());
    }
    if (event->type() == QEvent::FocusIn) {
        emit entered();
    }
    if (key == nullptr || event->type() != QEvent::KeyPress) {
        return QWidget::eventFilter(watched, event);
    }
    if (assistant_->handleKey(*key) || handleKey(*key)) {
        return true;
    }
    if (key->text().size() > 1) {
        // Scintilla drops an emoji, and throws if one key brings several characters, as a compose sequence may.
        editor_->replaceSelectedText(key->text());
    } else {
        static_cast<QObject*>(editor_)->event(key); // Now, so that the assistant sees what it did.
    }
    assistant_->afterKey(*key);
    return true;
}

bool CodeEditor::handleKey(const QKeyEvent& key) {
    const bool enter = key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
    const Qt::KeyboardModifiers modifiers = key.modifiers();
    const bool shifted = modifiers.testFlag(Qt::ShiftModifier);
    if (enter && (modifiers.testFlag(Qt::ControlModifier) || (shifted ? language_.submitsOnShiftEnter : formula_))) {
        assistant_->dismiss();
        emit submitted();
    } else if (key.key() == Qt::Key_Escape && formula_) {
        emit escaped();
    } else if (key.key() == Qt::Key_Escape ||
               (formula_ && (key.key() == Qt::Key_Tab || key.key() == Qt::Key_Backtab))) {
        focusNextPrevChild(key.key() != Qt::Key_Backtab);
    } else {
        return false;
    }
    return true;
}

void CodeEditor::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        restyle();
    }
    QWidget::changeEvent(event);
}

void CodeEditor::restyle() {
    editor_->setFont(codeFont());
    editor_->SendScintilla(Sci::SCI_STYLESETBACK, Sci::STYLE_DEFAULT, color(Tone::Surface));
    editor_->SendScintilla(Sci::SCI_STYLESETFONT, Sci::STYLE_DEFAULT, codeFont().family().toUtf8().constData());
    editor_->SendScintilla(Sci::SCI_STYLESETSIZEFRACTIONAL, Sci::STYLE_DEFAULT,
                           std::lround(codeFont().pointSizeF() * 100));
    editor_->SendScintilla(Sci::SCI_STYLECLEARALL);
    for (std::size_t style = 0; style < 2 * styleTones.size(); ++style) {
        editor_->SendScintilla(Sci::SCI_STYLESETFORE, style, color(styleTones.at(style % styleTones.size())));
    }
    editor_->setMarginsBackgroundColor(color(Tone::Surface));
    editor_->setMarginsForegroundColor(color(Tone::Faint));
    editor_->setCaretForegroundColor(color(Tone::Text));
    editor_->setSelectionBackgroundColor(color(Tone::AccentSoft));
    editor_->resetSelectionForegroundColor();
    assistant_->restyle();
}

void CodeEditor::highlight() {
    const QString text = editor_->text();
    const QStringView view(text);
    QByteArray styles;
    int styled = 0;
    for (const auto& [end, tone] : language_.colorSpans(text)) {
        const auto style = std::ranges::find(styleTones, tone) - styleTones.begin();
        styles.append(byteCount(view.sliced(styled, end - styled)), static_cast<char>(style));
        styled = end;
    }
    styles.append(byteCount(view.sliced(styled)), '\0');
    breakLigatures(text.toUtf8(), styles);
    editor_->SendScintilla(Sci::SCI_STARTSTYLING, 0);
    editor_->SendScintilla(Sci::SCI_SETSTYLINGEX, static_cast<std::uintptr_t>(styles.size()), styles.constData());
}

} // namespace millrace::ui
