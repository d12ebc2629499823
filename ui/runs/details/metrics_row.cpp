#include "ui/runs/details/metrics_row.h"

#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>

namespace millrace::ui {

MetricsRow::MetricsRow() {
    row(this)->setContentsMargins(2 * gap, 0, 2 * gap, gap);
}

void MetricsRow::setMetrics(const std::vector<RunMetric>& metrics) {
    while (labels_.size() < metrics.size()) {
        const Labels& labels =
            labels_.emplace_back(new ElidedLabel("caption"), new ElidedLabel("figure"), new ElidedLabel());
        auto* tile = new QWidget;
        setLook(tile, "tile");
        tile->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        QBoxLayout* lines = column(tile);
        lines->setContentsMargins(gap + 4, gap - 2, gap, gap - 2);
        for (QLabel* label : {labels.name, labels.value, labels.note}) {
            lines->addWidget(label);
        }
        layout()->addWidget(tile);
    }
    for (size_t index = 0; index < metrics.size(); ++index) {
        const auto& [name, value, note, tone] = metrics[index];
        const Labels& labels = labels_[index];
        labels.name->setText(name);
        labels.value->setText(value);
        labels.value->setAccessibleName(name);
        labels.note->setText(note);
        const char* look = tone == Tone::Muted ? "remark" : tone == Tone::Success ? "better" : "worse";
        if (labels.note->property("look").toByteArray() != look) {
            setLook(labels.note, look);
        }
    }
}

} // namespace millrace::ui
