#include "ui/options/history_page.h"

#include "model/dataflow/settings.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QSpinBox>

namespace millrace::ui {

HistoryPage::HistoryPage(const Dataflow& dataflow) : kept_(new QSpinBox) {
    kept_->setAccessibleName(tr("Runs to keep"));
    kept_->setRange(1, std::numeric_limits<int>::max());
    kept_->setFixedWidth(12 * gap);
    kept_->setValue(dataflow.settings().keptRuns());
    QBoxLayout* amount = row(nullptr);
    amount->addWidget(plainLabel(tr("Keep the last")));
    amount->addWidget(kept_);
    amount->addWidget(plainLabel(tr("runs of this dataflow")), 1);
    QBoxLayout* layout = column(this, 0, gap);
    layout->addWidget(plainLabel(tr("History"), "heading"));
    layout->addSpacing(gap / 2);
    layout->addLayout(amount);
    layout->addWidget(wrappedLabel(tr("Older ones and their logs are removed when the next refresh starts."), "muted"));
    layout->addStretch();
}

Dataflow HistoryPage::appliedTo(const Dataflow& dataflow) const {
    return dataflow.withSettings(dataflow.settings().withKeptRuns(kept_->value()));
}

} // namespace millrace::ui
