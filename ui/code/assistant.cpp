#include "ui/code/assistant.h"

#include "ui/code/assist_popup.h"
#include "ui/theme/controls.h"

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

Assistant::Assistant(QsciScintilla& editor, const Language& language)
    : QObject(&editor), editor_(editor), language_(language), popup_(new AssistPopup(&editor)) {
    editor_.indicatorDefine(QsciScintilla::SquigglePixmapIndicator, errorIndicator);
    editor_.installEventFilter(this);
    editor_.viewport()->installEventFilter(this);
    pause_.setSingleShot(true);
    pause_.setInterval(500);
    connect(&pause_, &QTimer::timeout, this, [this] {
        if (!popup_->suggests()) { // A name that is being completed is no mistake yet.
            check();
        } else {
            pause_.start();
        }
    });
    connect(&editor_, &QsciScintilla::textChanged, &pause_, qOverload<>(&QTimer::start));
    connect(popup_, &AssistPopup::clicked, this, &Assistant::accept);
}

void Assistant::setNames(const completion::Names& names) {
    if (names_ != names) {
        names_ = names;
        pause_.start();
        refresh();
    }
}

void Assistant::restyle() {
    editor_.setIndicatorForegroundColor(color(Tone::Danger), errorIndicator);
}

bool Assistant::handleKey(const QKeyEvent& event) {
    static const QHash<int, int> moves{
        {Qt::Key_Up, -1}, {Qt::Key_Down, 1}, {Qt::Key_PageUp, -7}, {Qt::Key_PageDown, 7}};
    const int key = event.key();
    const bool plain = (event.modifiers() & ~Qt::KeypadModifier) == Qt::NoModifier;
    const bool suggests = plain && popup_->suggests();
    if (key == Qt::Key_Space && event.modifiers().testFlag(Qt::ControlModifier)) {
        offer_ = Offer::Everything;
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

void Assistant::afterKey(const QKeyEvent& event) {
    const bool types = !event.text().isEmpty() && event.text().back().category() != QChar::Other_Control;
    const bool modifies = event.key() == Qt::Key_Shift || event.key() == Qt::Key_AltGr;
    if (types) {
        offer_ = Offer::Unasked;
    } else if (!modifies && event.key() != Qt::Key_Backspace) {
        offer_ = std::min(offer_, Offer::Signature);
    }
    if (!modifies) {
        refresh();
    }
}

void Assistant::dismiss() {
    offer_ = Offer::Nothing;
    popup_->hide();
}

int Assistant::offsetOf(long position) const {
    return static_cast<int>(editor_.text(0, static_cast<int>(position)).size());
}

void Assistant::refresh() {
    if (offer_ == Offer::Nothing) {
        return;
    }
    const QString text = editor_.text();
    const int caret = offsetOf(editor_.SendScintilla(Sci::SCI_GETCURRENTPOS));
    const completion::Names names = names_.value_or(completion::Names());
    completion::Suggestions found;
    if (offer_ != Offer::Signature) {
        found = language_.suggest(text, caret, names, language_.glossary());
    }
    replaced_ = found.replaced;
    const bool finished =
        found.items.size() == 1 && found.items.front().text == text.mid(replaced_.begin, replaced_.length());
    if (offer_ != Offer::Everything && (found.confidence == Confidence::OnRequest || finished)) {
        found.items.clear();
    }
    const long anchor = byteCount(QStringView(text).first(found.items.empty() ? caret : replaced_.begin));
    const QPoint corner(static_cast<int>(editor_.SendScintilla(Sci::SCI_POINTXFROMPOSITION, 0, anchor)),
                        static_cast<int>(editor_.SendScintilla(Sci::SCI_POINTYFROMPOSITION, 0, anchor)));
    popup_->present(language_.signatureAt(text, caret, names, language_.glossary()), std::move(found.items),
                    offer_ == Offer::Everything || found.confidence == Confidence::Likely,
                    {editor_.viewport()->mapToGlobal(corner), QSize(1, editor_.textHeight(0))});
}

void Assistant::accept() {
    const QString text = editor_.text();
    const QString chosen = popup_->current()->text;
    editor_.SendScintilla(Sci::SCI_SETSEL, byteCount(text.left(replaced_.begin)), byteCount(text.left(replaced_.end)));
    editor_.replaceSelectedText(chosen);
    offer_ = std::min(offer_, Offer::Signature);
    refresh();
}

void Assistant::check() {
    const QString text = editor_.text();
    underline(text.trimmed().isEmpty() ? std::vector<completion::Mistake>() : language_.mistakes(text, names_));
    emit checked();
}

void Assistant::underline(std::vector<completion::Mistake> mistakes) {
    pause_.stop();
    mistakes_ = std::move(mistakes);
    const QString text = editor_.text();
    editor_.SendScintilla(Sci::SCI_SETINDICATORCURRENT, errorIndicator);
    editor_.SendScintilla(Sci::SCI_INDICATORCLEARRANGE, 0, static_cast<long>(editor_.length()));
    for (const completion::Mistake& mistake : mistakes_) {
        editor_.SendScintilla(Sci::SCI_INDICATORFILLRANGE, byteCount(QStringView(text).first(mistake.span.begin)),
                              byteCount(QStringView(text).sliced(mistake.span.begin, mistake.span.length())));
    }
}

void Assistant::moveCaret(int offset) {
    dismiss();
    editor_.SendScintilla(Sci::SCI_GOTOPOS, byteCount(editor_.text().left(offset)));
    editor_.setFocus();
}

void Assistant::explain(const QHelpEvent& event) const {
    const long position = editor_.SendScintilla(Sci::SCI_CHARPOSITIONFROMPOINTCLOSE,
                                                static_cast<unsigned long>(event.x()), static_cast<long>(event.y()));
    const int offset = position < 0 ? -1 : offsetOf(position);
    const auto found = std::ranges::find_if(mistakes_, [&](const auto& each) { return each.span.contains(offset); });
    QToolTip::showText(event.globalPos(), found == mistakes_.end() ? QString() : plainToolTip(found->message),
                       &editor_);
}

bool Assistant::eventFilter(QObject* watched, QEvent* event) {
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
