#pragma once

#include "ui/kit/code/language.h"

#include <QObject>
#include <QTimer>

class QHelpEvent;
class QKeyEvent;
class QsciScintilla;

namespace millrace::ui {

class AssistPopup;

/// Helps with the code in an editor as it is typed: completes names, shows signatures and underlines mistakes.
class CodeAssistant : public QObject {
    Q_OBJECT

public:
    CodeAssistant(QsciScintilla& editor, const Language& language);

    void setNames(const completion::Names& names);
    void restyle();

    /// Sees each key first. True if it took the key.
    bool handleKey(const QKeyEvent& event);
    void afterKey(const QKeyEvent& event);
    void dismiss();

    /// Those that are underlined. They are a pause behind the typing unless `check` is called.
    const std::vector<completion::Diagnostic>& diagnostics() const { return diagnostics_; }
    void check();
    void underline(std::vector<completion::Diagnostic> diagnostics);

    void moveCaret(int offset);

    /// From Scintilla's position.
    int offsetOf(long position) const;

signals:
    void checked();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Assistance : std::uint8_t { Nothing, Signature, Unasked, Everything };

    void refresh();
    void accept();
    void explain(const QHelpEvent& event) const;

    QsciScintilla& editor_;
    const Language& language_;
    AssistPopup* popup_;
    std::optional<completion::Names> names_;
    std::vector<completion::Diagnostic> diagnostics_;
    Assistance assistance_ = Assistance::Nothing;
    syntax::Span replaced_;
    QTimer debounceTimer_;
};

/// Scintilla counts UTF-8 bytes where the lexer counts UTF-16 units.
long byteCount(QStringView text);

} // namespace millrace::ui
