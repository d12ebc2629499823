#include "ui/options/scale_page.h"

#include "model/dataflow/metadata.h"
#include "model/dataflow/settings.h"
#include "model/schedule/scheduler.h"
#include "runtime/platform/threads.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QSlider>
#include <QSpinBox>
#include <QThread>

namespace millrace::ui {

namespace {

/// Small limits matter most, so they get half of the slider.
constexpr std::array sliderStops{
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 24, 32, 48, 64, 100, 150, maxConcurrencyLimit};

} // namespace

ScalePage::ScalePage(const Dataflow& dataflow, const MeasureContext& measureContext)
    : limited_(new QCheckBox(tr("Limit number of concurrent evaluations"))), count_(new QSpinBox),
      effect_(wrappedLabel({}, "muted")), estimate_(new LimitPanel(dataflow, measureContext)),
      fastCopy_(new QCheckBox(tr("Allow use of fast copy connectors"))), threshold_(new QSpinBox),
      budgeted_(new QCheckBox(tr("Limit the engine's memory to"))), budget_(new QSpinBox),
      cluster_(new ClusterFields(dataflow)) {
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setAccessibleName(tr("Concurrent evaluations"));
    slider->setRange(0, int(sliderStops.size()) - 1);
    slider->setPageStep(2);
    count_->setAccessibleName(tr("Concurrent evaluations"));
    count_->setRange(1, maxConcurrencyLimit);
    count_->setFixedWidth(10 * gap);
    connect(slider, &QSlider::valueChanged, count_, [this](int stop) { count_->setValue(sliderStops.at(stop)); });
    connect(count_, &QSpinBox::valueChanged, slider, [slider](int count) {
        const QSignalBlocker keepsTheCount(slider);
        slider->setValue(int(std::ranges::lower_bound(sliderStops, count) - sliderStops.begin()));
    });
    count_->setValue(dataflow.maxConcurrency().value_or(QThread::idealThreadCount()));
    limited_->setChecked(dataflow.maxConcurrency().has_value());

    auto* amount = new QWidget;
    QBoxLayout* amountRow = row(amount);
    amountRow->setContentsMargins(3 * gap, 0, 0, 0);
    amountRow->addWidget(plainLabel("1", "muted"));
    amountRow->addWidget(slider, 1);
    amountRow->addWidget(plainLabel(QString::number(maxConcurrencyLimit), "muted"));
    amountRow->addSpacing(gap);
    amountRow->addWidget(count_);
    amount->setEnabled(limited_->isChecked());
    effect_->setContentsMargins(3 * gap, 0, 0, 0);
    effect_->setIndent(0);

    QBoxLayout* layout = column(this, 0, gap);
    layout->addWidget(plainLabel(tr("Scale"), "heading"));
    layout->addSpacing(gap / 2);
    layout->addWidget(cluster_);
    layout->addSpacing(gap / 2);
    layout->addWidget(limited_);
    layout->addWidget(amount);
    layout->addWidget(effect_);
    estimate_->setContentsMargins(3 * gap, 0, 0, 0);
    layout->addWidget(estimate_);
    layout->addSpacing(gap);
    layout->addWidget(fastCopy_);
    layout->addWidget(fastCopyFields(dataflow));
    layout->addSpacing(gap);
    layout->addLayout(memoryFields(dataflow));
    layout->addStretch();
    setFocusProxy(limited_);

    connect(limited_, &QCheckBox::toggled, amount, &QWidget::setEnabled);
    connect(limited_, &QCheckBox::toggled, this, &ScalePage::explain);
    connect(count_, &QSpinBox::valueChanged, this, &ScalePage::explain);
    connect(estimate_, &LimitPanel::limitPicked, this, [this](int limit) {
        limited_->setChecked(true);
        count_->setValue(limit);
    });
    explain();
}

QLayout* ScalePage::memoryFields(const Dataflow& dataflow) {
    const std::optional<int> budget = dataflow.settings().memoryBudgetMb();
    budgeted_->setChecked(budget.has_value());
    budgeted_->setToolTip(
        tr("Work that outgrows it spills to disk. Without a limit, it is half of this machine's memory."));
    budget_->setAccessibleName(tr("Memory budget"));
    budget_->setRange(Settings::leastMemoryBudgetMb, std::numeric_limits<int>::max());
    budget_->setSingleStep(Settings::leastMemoryBudgetMb);
    budget_->setSuffix(" MB");
    budget_->setFixedWidth(14 * gap);
    budget_->setValue(budget.value_or(int(platform::physicalMemory() / 2'000'000)));
    budget_->setEnabled(budget.has_value());
    connect(budgeted_, &QCheckBox::toggled, budget_, &QWidget::setEnabled);
    QBoxLayout* fields = row(nullptr);
    fields->addWidget(budgeted_);
    fields->addWidget(budget_);
    fields->addStretch();
    return fields;
}

QWidget* ScalePage::fastCopyFields(const Dataflow& dataflow) {
    fastCopy_->setChecked(dataflow.allowFastCopy());
    threshold_->setAccessibleName(tr("Size from which Fast Copy starts"));
    threshold_->setRange(0, std::numeric_limits<int>::max());
    threshold_->setSuffix(" MB");
    threshold_->setFixedWidth(14 * gap);
    threshold_->setValue(dataflow.fastCopyThresholdMb());

    auto* fields = new QWidget;
    QBoxLayout* size = row(nullptr);
    size->addWidget(plainLabel(tr("Start by itself for a source of at least")));
    size->addWidget(threshold_);
    size->addStretch();
    QBoxLayout* layout = column(fields, 0, gap);
    layout->setContentsMargins(3 * gap, 0, 0, 0);
    layout->addLayout(size);
    layout->addWidget(
        wrappedLabel(tr("A bulk path for CSV, Parquet and PostgreSQL whose steps only combine files, choose or rename "
                        "columns, promote headers and change types. It gives the same rows."),
                     "muted"));
    fields->setEnabled(fastCopy_->isChecked());
    connect(fastCopy_, &QCheckBox::toggled, fields, &QWidget::setEnabled);
    return fields;
}

Dataflow ScalePage::appliedTo(const Dataflow& dataflow) const {
    const std::optional<int> limit = limited_->isChecked() ? std::optional(count_->value()) : std::nullopt;
    return dataflow
        .withMetadata(dataflow.metadata().withMaxConcurrency(limit).withFastCopyAllowed(fastCopy_->isChecked()))
        .withSettings(cluster_->appliedTo(dataflow.settings())
                          .withFastCopyThreshold(threshold_->value())
                          .withMemoryBudget(budgeted_->isChecked() ? std::optional(budget_->value()) : std::nullopt));
}

void ScalePage::explain() {
    estimate_->setLimit(limited_->isChecked() ? count_->value() : maxConcurrencyLimit);
    if (!limited_->isChecked()) {
        effect_->setText(tr("No limit: up to %1 queries run at once.").arg(maxConcurrencyLimit));
    } else if (count_->value() == 1) {
        effect_->setText(tr("Queries run one after another."));
    } else {
        effect_->setText(tr("Up to %1 queries run at once. The others wait for a slot.").arg(count_->value()));
    }
}

} // namespace millrace::ui
