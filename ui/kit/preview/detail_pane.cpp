#include "ui/kit/preview/detail_pane.h"

#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/tool_button.h"

#include <QAction>
#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>
#include <QToolButton>

namespace millrace::ui {

DetailPane::DetailPane(const QString& closeLabel)
    : glyph_(new GlyphLabel), title_(new ElidedLabel("strong")), buttons_(row(nullptr, 0, gap / 2)),
      bodies_(new QStackedWidget), status_(new QWidget), note_(wrappedLabel({}, "muted")), progress_(new QWidget) {
    setLook(this, "surface");
    auto* close = new QAction(icon({"x"}), closeLabel, this);
    auto* bar = new QWidget;
    bar->setFixedHeight((4 * gap) + (gap / 2));
    setLook(bar, "sub-title");
    QBoxLayout* barLayout = row(bar);
    barLayout->setContentsMargins(2 * gap, 0, gap, 0);
    barLayout->addWidget(glyph_);
    barLayout->addWidget(title_, 1);
    barLayout->addLayout(buttons_);
    barLayout->addWidget(toolButton(close, Qt::ToolButtonIconOnly));

    auto* busy = new QProgressBar;
    busy->setRange(0, 0);
    busy->setTextVisible(false);
    busy->setFixedWidth(24 * gap);
    auto* cancel = new QPushButton(tr("Stop reading"));
    setLook(cancel, "compact");
    QBoxLayout* progressLayout = row(progress_, 0, 2 * gap);
    progressLayout->addWidget(busy);
    progressLayout->addWidget(cancel);
    note_->setAlignment(Qt::AlignCenter);
    QBoxLayout* statusLayout = column(status_, gap, gap);
    statusLayout->addStretch();
    statusLayout->addWidget(note_);
    statusLayout->addWidget(progress_, 0, Qt::AlignHCenter);
    statusLayout->addStretch();
    bodies_->addWidget(status_);
    bodies_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    bodies_->setMinimumHeight(6 * gap);

    QBoxLayout* layout = column(this);
    layout->addWidget(bar);
    layout->addWidget(bodies_, 1);

    connect(close, &QAction::triggered, this, &DetailPane::closed);
    connect(cancel, &QPushButton::clicked, this, [this] {
        job_.cancel();
        showNote(tr("Reading was stopped."));
        emit cancelled();
    });
    connect(&job_, &Job::slow, this, [this] {
        showNote(tr("Reading…"));
        progress_->show();
    });
    connect(&job_, &Job::failed, this, [this](const Failure& failure) { showNote(failure.message()); });
}

QSize DetailPane::sizeHint() const {
    return {0, 24 * gap};
}

void DetailPane::setTitle(const Glyph& glyph, const QString& text) {
    constexpr qsizetype longest = 300;
    glyph_->setGlyph(glyph);
    title_->setText(text.left(longest));
}

QToolButton* DetailPane::addButton(QAction* action) {
    QToolButton* button =
        toolButton(action, action->icon().isNull() ? Qt::ToolButtonTextOnly : Qt::ToolButtonTextBesideIcon);
    buttons_->addWidget(button);
    return button;
}

void DetailPane::addBody(QWidget* body) {
    bodies_->addWidget(body);
}

void DetailPane::showBody(QWidget* body) {
    bodies_->setCurrentWidget(body);
}

void DetailPane::showNote(const QString& text) {
    constexpr qsizetype longest = 400;
    note_->setText(text.left(longest));
    progress_->hide();
    showBody(status_);
}

void DetailPane::hideEvent(QHideEvent* event) {
    if (isHidden()) { // And not merely behind another page, from which it will come back as it is.
        job_.cancel();
    }
    QWidget::hideEvent(event);
}

} // namespace millrace::ui
