#include "ui/options/limit_panel.h"

#include "model/dataflow/dataflow.h"
#include "model/wording.h"
#include "ui/kit/jobs/subcommand.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/options/limit_chart.h"

namespace millrace::ui {
LimitPanel::LimitPanel(const Dataflow& dataflow, MeasureContext measureContext)
    : folder_(dataflow.folder()), measureContext_(std::move(measureContext)), chart_(new LimitChart),
      note_(wrappedLabel({}, "muted")), error_(wrappedLabel({}, "error")), measure_(new QPushButton(tr("Measure"))) {
    measure_->setAutoDefault(false);
    measure_->setToolTip(
        tr("Save, and refresh at several limits into a scratch store. The destinations are not touched."));
    QBoxLayout* line = row(nullptr, 0, 2 * gap);
    line->addWidget(note_, 1);
    line->addWidget(measure_, 0, Qt::AlignTop);
    QBoxLayout* layout = column(this, 0, gap / 2);
    layout->addWidget(chart_);
    layout->addLayout(line);
    layout->addWidget(error_);
    chart_->hide();
    error_->hide();

    connect(measure_, &QPushButton::clicked, this, &LimitPanel::toggleMeasuring);
    connect(chart_, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) {
        if (chart_->axisRect()->rect().contains(event->pos())) {
            emit limitPicked(chart_->limitAt(event->pos()));
        }
    });
    connect(&job_, &Job::failed, this, [this](const Failure& failure) { note_->setText(failure.toString()); });
    load();
}

void LimitPanel::setLimit(int limit) {
    limit_ = limit;
    present();
}

void LimitPanel::load() {
    job_.start([place = QFileInfo(folder_)](
                   const std::stop_token& /*stop*/) { return limitFindings(place.path(), place.completeBaseName()); },
               [this](LimitFindings findings) {
                   findings_ = std::move(findings);
                   present();
               });
}

void LimitPanel::present() {
    const std::vector<Estimate>& curve = findings_.curve;
    chart_->setVisible(!curve.empty() || !findings_.trials.empty());
    chart_->present(findings_, limit_);
    if (measuring_ != nullptr) {
        note_->setText(progress_);
    } else if (curve.empty()) {
        note_->setText(tr("After a refresh on this machine, a curve estimates its duration at each limit."));
    } else {
        const Estimate enough = knee(curve);
        note_->setText(
            tr("An estimate from run %1%5: about %2 at your limit. From %3 on, a higher limit stops helping, "
               "at about %4.")
                .arg(QString::number(findings_.run), durationText(estimateAt(curve, limit_)),
                     QString::number(enough.limit), durationText(enough.durationMs),
                     findings_.trials.empty() ? QString() : tr(", corrected by what was measured")));
    }
}

void LimitPanel::toggleMeasuring() {
    if (measuring_ != nullptr) {
        return endMeasuring({});
    }
    if (!measureContext_.save()) {
        return endMeasuring(tr("The dataflow has to be saved first."));
    }
    error_->hide();
    measure_->setText(tr("Stop"));
    progress_ = tr("Measuring…");
    measuring_ = new Subcommand(measureContext_.program, {"measure", folder_}, this);
    connect(measuring_, &Subcommand::lineWritten, this, [this](const QString& line) {
        progress_ = line;
        load();
    });
    connect(measuring_, &Subcommand::ended, this, &LimitPanel::endMeasuring);
    present();
}

void LimitPanel::endMeasuring(const QString& error) {
    if (Subcommand* ended = std::exchange(measuring_, nullptr)) {
        ended->disconnect(this);
        ended->deleteLater();
    }
    measure_->setText(tr("Measure"));
    error_->setText(error);
    error_->setVisible(!error.isEmpty());
    load();
}

} // namespace millrace::ui
