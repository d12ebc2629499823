#include "ui/options/staging_page.h"

#include "model/wording.h"
#include "runtime/load/staging/staging_area.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace::ui {

StagingPage::StagingPage(QString workspace)
    : workspace_(std::move(workspace)), size_(plainLabel({}, "strong")), note_(wrappedLabel({}, "warning")),
      clear_(new QPushButton(tr("Clear staging"))) {
    clear_->setAutoDefault(false);
    QBoxLayout* amount = row(nullptr);
    amount->addWidget(new GlyphLabel({"layers", Tone::Violet}));
    amount->addWidget(size_, 1);
    amount->addWidget(clear_);
    QBoxLayout* layout = column(this, 0, gap);
    layout->addWidget(plainLabel(tr("Staging"), "heading"));
    layout->addWidget(
        wrappedLabel(tr("A refresh keeps the rows of each staged query here, for the queries that use it. "
                        "Clearing frees the space in the whole workspace, but keeps what another dataflow reads."),
                     "muted"));
    layout->addSpacing(2 * gap);
    layout->addLayout(amount);
    layout->addWidget(note_);
    layout->addWidget(wrappedLabel(tr("A new copy replaces the old one. That of a query which is no longer staged goes "
                                      "after 30 days, and those of a deleted dataflow at once."),
                                   "muted"));
    layout->addStretch();

    connect(clear_, &QPushButton::clicked, this, [this] { measure(true); });
    connect(&job_, &Job::failed, this, [this](const Failure& failure) { note_->setText(failure.toString()); });
    measure(false);
}

void StagingPage::measure(bool clears) {
    size_->setText(clears ? tr("Clearing…") : tr("Measuring…"));
    clear_->setEnabled(false);
    job_.start(
        [workspace = workspace_, clears](const std::stop_token& /*stop*/) {
            const KeptStaging kept = clears ? clearStaging(workspace) : KeptStaging();
            return std::pair(stagingSize(workspace), kept);
        },
        [this](const std::pair<qint64, KeptStaging>& result) {
            const auto& [bytes, kept] = result;
            size_->setText(bytes == 0 ? tr("Nothing is staged") : tr("%1 in this workspace").arg(sizeText(bytes)));
            QStringList notes;
            if (!kept.readByOthers.isEmpty()) {
                notes << tr("Kept for another dataflow to read: %1.").arg(kept.readByOthers.join(", "));
            }
            if (!kept.beingRefreshed.isEmpty()) {
                notes << tr("In use by a refresh, and kept: %1.").arg(kept.beingRefreshed.join(", "));
            }
            note_->setText(notes.join('\n'));
            clear_->setEnabled(bytes > 0);
        });
}

} // namespace millrace::ui
