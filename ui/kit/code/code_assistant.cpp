#include "ui/kit/code/code_assistant.h"

#include "ui/kit/code/assist_popup.h"
#include "ui/kit/widgets/labels.h"

#include <QKeyEvent>
#include <QToolTip>
#include <Qsci/qsciscintilla.h>

namespace millrace::ui {
namespace {

using Confidence = completion::Suggestions::Confidence;
using Sci = QsciScintillaBase;

constexpr int errorIndicator = 8;

} // namespace

long byteCount(QStringView text) {
    return static_cast<long>(text.toUtf8().size());
}

CodeAssistant::CodeAssistant(QsciScintilla& editor, const Language& language)
    : QObject(&editor), editor_(editor), language_(language), popup_(new AssistPopup(&editor)) {
    editor_.indicatorDefine(QsciScintilla::SquigglePixmapIndicator, errorIndicator);
    editor_.installEventFilter(this);
    editor_.viewport()->installEventFilter(this);
    debounceTimer_.setSingleShot(true);
    debounceTimer_.setInterval(500);
    connect(&debounceTimer_, &QTimer::timeout, this, [this] {
        if (!popup_->suggests()) { // A name that is being completed is no mistake yet.
            check();
        } else {
            debounceTimer_.start();
        }
    });
    connect(&editor_, &QsciScintilla::textChanged, &debounceTimer_, qOverload<>(&QTimer::start));
    connect(popup_, &AssistPopup::clicked, this, &CodeAssistant::accept);
}

void CodeAssistant::setNames(const completion::Names& names) {
    if (names_ != names) {
        names_ = names;
        debounceTimer_.start();
        refresh();
    }
}

void CodeAssistant::restyle() {
    editor_.setIndicatorForegroundColor(color(Tone::Danger), errorIndicator);
}

bool CodeAssistant::handleKey(const QKeyEvent& event) {
    static const QHash<int, int> moves{
        {Qt::Key_Up, -1}, {Qt::Key_Down, 1}, {Qt::Key_PageUp, -7}, {Qt::Key_PageDown, 7}};
    const int key = event.key();
    const bool plain = (event.modifiers() & ~Qt::KeypadModifier) == Qt::NoModifier;
    const bool suggests = plain && popup_->suggests();
    if (key == Qt::Key_Space && event.modifiers().testFlag(Qt::ControlModifier)) {
        assistance_ = Assistance::Everything;
        refresh();
    } else if (key == Qt::Key_Escape && popup_->isVisible()) {
        dismiss();
    } else if (suggests && moves.contains(key)) {
        popup_->moveBy(moves[key]);
    } else if (suggests && key == Qt::Key_Tab) {
        popup_->moveBy(0);
        accept();
    } else if (suggests && (key == Qt::Key_Return || key == Qt::Key_Enter) && popup_->current() != nullptr &&
               editor_.text().mid(replaced_.begin, replaced_.length()) != popup_->current()->text) {
        accept();
    } else {
        return false;
    }
    return true;
}

void CodeAssistant::afterKey(const QKeyEvent& event) {
    const bool types = !event.text().isEmpty() && event.text().back().category() != QChar::Other_Control;
    const bool modifies = event.key() == Qt::Key_Shift || event.key() == Qt::Key_AltGr;
    if (types) {
        assistance_ = Assistance::Unasked;
    } else if (!modifies && event.key() != Qt::Key_Backspace) {
        assistance_ = std::min(assistance_, Assistance::Signature);
    }
    if (!modifies) {
        refresh();
    }
}

void CodeAssistant::dismiss() {
    assistance_ = Assistance::Nothing;
    popup_->hide();
}

int CodeAssistant::offsetOf(long position) const {
    return static_cast<int>(editor_.text(0, static_cast<int>(position)).size());
}

void CodeAssistant::refresh() {
    if (assistance_ == Assistance::Nothing) {
        return;
    }
    const QString text = editor_.text();
    const int caret = offsetOf(editor_.SendScintilla(Sci::SCI_GETCURRENTPOS));
    const completion::Names names = names_.value_or(completion::Names());
    completion::Suggestions found;
    if (assistance_ != Assistance::Signature) {
        found = language_.suggest(text, caret, names, language_.glossary());
    }
    replaced_ = found.replaced;
    const bool finished =
        found.items.size() == 1 && found.items.front().text == text.mid(replaced_.begin, replaced_.length());
    if (assistance_ != Assistance::Everything && (found.confidence == Confidence::OnRequest || finished)) {
        found.items.clear();
    }
    const long anchor = byteCount(QStringView(text).first(found.items.empty() ? caret : replaced_.begin));
    const QPoint corner(static_cast<int>(editor_.SendScintilla(Sci::SCI_POINTXFROMPOSITION, 0, anchor)),
                        static_cast<int>(editor_.SendScintilla(Sci::SCI_POINTYFROMPOSITION, 0, anchor)));
    popup_->present(language_.signatureAt(text, caret, names, language_.glossary()), std::move(found.items),
                    assistance_ == Assistance::Everything || found.confidence == Confidence::Likely,
                    {editor_.viewport()->mapToGlobal(corner), QSize(1, editor_.textHeight(0))});
}

void CodeAssistant::accept() {
    const QString text = editor_.text();
    const QString chosen = popup_->current()->text;
    editor_.SendScintilla(Sci::SCI_SETSEL, byteCount(text.left(replaced_.begin)), byteCount(text.left(replaced_.end)));
    editor_.replaceSelectedText(chosen);
    assistance_ = std::min(assistance_, Assistance::Signature);
    refresh();
}

void CodeAssistant::check() {
    const QString text = editor_.text();
    underline(text.trimmed().isEmpty() ? std::vector<completion::Diagnostic>() : language_.diagnostics(text, names_));
    emit checked();
}

void CodeAssistant::underline(std::vector<completion::Diagnostic> diagnostics) {
    debounceTimer_.stop();
    diagnostics_ = std::move(diagnostics);
    const QString text = editor_.text();
    editor_.SendScintilla(Sci::SCI_SETINDICATORCURRENT, errorIndicator);
    editor_.SendScintilla(Sci::SCI_INDICATORCLEARRANGE, 0, static_cast<long>(editor_.length()));
    for (const completion::Diagnostic& diagnostic : diagnostics_) {
        editor_.SendScintilla(Sci::SCI_INDICATORFILLRANGE, byteCount(QStringView(text).first(diagnostic.span.begin)),
                              byteCount(QStringView(text).sliced(diagnostic.span.begin, diagnostic.span.length())));
    }
}

void CodeAssistant::moveCaret(int offset) {
    dismiss();
    editor_.SendScintilla(Sci::SCI_GOTOPOS, byteCount(editor_.text().left(offset)));
    editor_.setFocus();
}

void CodeAssistant::explain(const QHelpEvent& event) const {
    const long position = editor_.SendScintilla(Sci::SCI_CHARPOSITIONFROMPOINTCLOSE,
                                                static_cast<unsigned long>(event.x()), static_cast<long>(event.y()));
    const int offset = position < 0 ? -1 : offsetOf(position);
    const auto found = std::ranges::find_if(diagnostics_, [&](const auto& each) { return each.span.contains(offset); });
    QToolTip::showText(event.globalPos(), found == diagnostics_.end() ? QString() : plainToolTip(found->message),
                       &editor_);
}

bool CodeAssistant::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::ToolTip && watched != &editor_) {
        explain(*static_cast<QHelpEvent*>(event));
        return true;
    }
    if (type == QEvent::FocusOut || type == QEvent::Hide || type == QEvent::MouseButtonPress) {
        dismiss();
    }
    return false;
}

} // namespace millrace::ui
