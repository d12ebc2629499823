#include "ui/console/sql_editor.h"

#include "ui/kit/theme/theme.h"

#include <QRegularExpression>
#include <QSyntaxHighlighter>
#include <QTextDocumentFragment>

#include <array>

namespace millrace::ui {

class SqlEditor::Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override {
        // A group for each tone.
        static const QRegularExpression tokens(
            R"((--.*)|('[^']*'?)|("[^"]*"?)|(\b\d[\d.]*)|\b(select|from|where|group|order|by|having|limit|offset|with|as|on|)"
            R"(join|left|right|full|inner|outer|cross|using|union|except|intersect|all|distinct|and|or|not|in|is|null|like|)"
            R"(between|case|when|then|else|end|asc|desc|over|partition|qualify|true|false|describe|summarize)\b|(\w+)(?=\())",
            QRegularExpression::CaseInsensitiveOption);
        constexpr std::array tones{Tone::Muted, Tone::Warning, Tone::Text, Tone::Blue, Tone::Violet, Tone::Accent};
        for (const QRegularExpressionMatch& token : tokens.globalMatch(text)) {
            setFormat(static_cast<int>(token.capturedStart()), static_cast<int>(token.capturedLength()),
                      color(tones.at(token.lastCapturedIndex() - 1)));
        }
    }
};

SqlEditor::SqlEditor() : highlighter_(new Highlighter(document())) {
    setAccessibleName("SQL");
    setFont(codeFont());
    setTabChangesFocus(true);
    setLook(this, "bare");
}

QString SqlEditor::statement() const {
    return textCursor().hasSelection() ? textCursor().selection().toPlainText() : toPlainText();
}

void SqlEditor::keyPressEvent(QKeyEvent* event) {
    const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (enter && event->modifiers().testFlag(Qt::ControlModifier)) {
        emit submitted();
    } else {
        QPlainTextEdit::keyPressEvent(event);
    }
}

void SqlEditor::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        highlighter_->rehighlight();
    }
    QPlainTextEdit::changeEvent(event);
}

} // namespace millrace::ui
