#include "ui/forms/split_part_counter.h"

#include "model/wording.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace::ui {

SplitPartCounter::SplitPartCounter(FormEvaluator evaluator, std::function<void(qint64)> changed)
    : evaluator_(std::move(evaluator)), changed_(std::move(changed)), state_(wrappedLabel({}, "muted")),
      skip_(new QPushButton(tr("Skip the check"))) {
    setLook(skip_, "compact");
    skip_->setAutoDefault(false);
    QSizePolicy policy = skip_->sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    skip_->setSizePolicy(policy);
    QBoxLayout* layout = row(this);
    layout->addWidget(state_, 1);
    layout->addWidget(skip_);
    skip_->hide();
    hide();

    connect(&job_, &Job::slow, skip_, &QWidget::show);
    connect(&job_, &Job::failed, this, [this](const Failure& failure) {
        finish(tr("Not every row could be checked. %1").arg(failure.message()), 0);
    });
    connect(skip_, &QPushButton::clicked, this, [this] { finish(tr("Only the first rows were checked."), 0); });
}

void SplitPartCounter::count(const QString& probe) {
    if (std::exchange(probe_, probe) == probe) {
        return;
    }
    setVisible(!probe.isEmpty());
    if (probe.isEmpty()) {
        finish({}, 0);
        return;
    }
    counting_ = true;
    state_->setText(tr("Checking every row…"));
    changed_(0);
    job_.start(
        [evaluator = evaluator_, probe](const std::stop_token& stop) { return evaluator.evaluate(probe, 1, stop); },
        [this](const Preview& found) {
            const qint64 most = found.rows.at(0).at(0).literal.toLongLong();
            finish(most > 1 ? tr("The longest row has %1 pieces.").arg(countText(most))
                            : tr("No row has more than one piece."),
                   most);
        });
}

void SplitPartCounter::finish(const QString& text, qint64 most) {
    job_.cancel();
    counting_ = false;
    state_->setText(text);
    skip_->hide();
    changed_(most);
}

} // namespace millrace::ui
