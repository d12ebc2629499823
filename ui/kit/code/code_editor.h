#pragma once

#include "ui/kit/code/language.h"

#include <QWidget>

class QsciScintilla;

namespace millrace::ui {

class CodeAssistant;

/// Edits M or KQL, with colours, completion and underlined mistakes. As a formula bar Enter submits; as a full editor
/// it numbers its lines and Ctrl+Enter submits.
class CodeEditor : public QWidget {
    Q_OBJECT

public:
    explicit CodeEditor(const Language& language = Language::m());

    void setFormulaMode(bool formula);

    QString text() const;

    /// Empty at the caret if nothing is selected.
    syntax::Span selection() const;

    /// Does not count as an edit, and leaves the caret alone if the text is the same.
    void setText(const QString& text);

    /// Replaces the selection, as if it were typed.
    void insert(const QString& text);

    /// What to complete besides the library. Until this is called, no name counts as unknown.
    void setNames(const completion::Names& names);

    /// What is underlined, as of the last `checked`.
    const std::vector<completion::Diagnostic>& diagnostics() const;

    /// Looks for mistakes now, and not at the next pause in the typing.
    void check();
    void moveCaret(int offset);

    /// Underlines the token at a line and column of the text.
    void markError(const Location& location, bool moveCaret);
    void clearError();

signals:
    void entered();
    void edited();
    void caretMoved();
    void checked();
    void submitted();
    void escaped();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    bool handleKey(const QKeyEvent& key);
    void restyle();
    void highlight();

    const Language& language_;
    QsciScintilla* editor_;
    CodeAssistant* assistant_;
    bool formula_ = true;
    bool replacing_ = false;
};

} // namespace millrace::ui
