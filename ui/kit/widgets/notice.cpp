#include "ui/kit/widgets/notice.h"

#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QProgressBar>

namespace millrace::ui {

Notice::Notice()
    : glyph_(new GlyphLabel({}, 4 * gap)), title_(wrappedLabel({}, "heading")), text_(wrappedLabel({}, "muted")),
      code_(plainLabel({}, "code")), progress_(new QProgressBar), buttons_(row(nullptr, gap)) {
    setLook(this, "surface");
    title_->setAlignment(Qt::AlignCenter);
    text_->setAlignment(Qt::AlignCenter);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    code_->setFont(codeFont());
    progress_->setRange(0, 0);
    progress_->setTextVisible(false);
    progress_->setFixedWidth(24 * gap);
    code_->hide();
    progress_->hide();
    buttons_->setAlignment(Qt::AlignHCenter);

    auto* middle = new QWidget;
    middle->setMaximumWidth(80 * gap);
    QBoxLayout* layout = column(middle, 0, gap);
    layout->addStretch(2);
    layout->addWidget(glyph_, 0, Qt::AlignHCenter);
    layout->addWidget(title_);
    layout->addWidget(text_);
    layout->addWidget(code_, 0, Qt::AlignHCenter);
    layout->addWidget(progress_, 0, Qt::AlignHCenter);
    layout->addLayout(buttons_);
    layout->addStretch(3);
    row(this, gap)->addWidget(middle);
}

void Notice::present(const Content& content) {
    glyph_->setGlyph(content.glyph);
    title_->setText(content.title);
    text_->setText(shortenedMessage(content.text));
    text_->setVisible(!content.text.isEmpty());
    code_->setText(content.code);
    code_->setVisible(!content.code.isEmpty());
    progress_->setVisible(content.busy);
    replaceButtons(buttons_, content.remedies, "");
}

QString Notice::text() const {
    return title_->text() + '\n' + text_->text();
}

} // namespace millrace::ui
