#include "ui/sources/import/proposal_pane.h"

#include "model/wording.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>

#include <span>

namespace millrace::ui {
namespace {

using infer::Finding;
using Severity = Finding::Severity;

Glyph glyphOf(Severity severity) {
    return severity == Severity::Problem ? Glyph{"circle-alert", Tone::Danger}
           : severity == Severity::Doubt ? Glyph{"triangle-alert", Tone::Warning}
                                         : Glyph{"info"};
}

QString alternativeLabel(const Finding& finding) {
    switch (finding.setting) {
    case Finding::Setting::Encoding:
        return QObject::tr("Read as %1")
            .arg(finding.alternative == "1200" ? "UTF-16" : "Windows-" + finding.alternative);
    case Finding::Setting::Quotes:
        return QObject::tr("Keep every quote");
    case Finding::Setting::FirstSheet:
        return QObject::tr("Read the first sheet");
    case Finding::Setting::BadFiles:
        return QObject::tr("Set it aside");
    case Finding::Setting::HeaderRow:
        return QObject::tr("Use row %1").arg(finding.alternative);
    default:
        return QObject::tr("Use %1").arg(finding.alternative);
    }
}

QPushButton* smallButton(const QString& text) {
    auto* button = new QPushButton(text);
    button->setAutoDefault(false);
    setLook(button, "compact");
    return button;
}

} // namespace

ProposalPane::ProposalPane(const Dataflow& dataflow)
    : context_{dataflow.workspace(), dataflow.culture()}, status_(new QWidget), glyph_(new GlyphLabel),
      state_(plainLabel({}, "muted")), progress_(new QProgressBar), skip_(smallButton(tr("Skip the check"))) {
    setAccessibleName(tr("Findings"));
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    progress_->setAccessibleName(tr("Rows checked"));
    progress_->setTextVisible(false);
    progress_->setFixedWidth(16 * gap);
    QBoxLayout* layout = row(status_);
    for (QWidget* part : std::initializer_list<QWidget*>{glyph_, state_, progress_, skip_}) {
        layout->addWidget(part);
    }
    layout->addStretch();

    progressTimer_.setInterval(100);
    connect(&progressTimer_, &QTimer::timeout, this, [this] { progress_->setValue(qRound(*done_ * 100)); });
    connect(skip_, &QPushButton::clicked, this, [this] {
        job_.cancel();
        finish("triangle-alert", tr("Only the first rows were checked."));
    });
    connect(&job_, &Job::failed, this, &ProposalPane::fail);
    connect(&job_, &Job::slow, this, [this] {
        if (!checking_) {
            emit slow();
            return;
        }
        state_->setText(tr("Checking every row…"));
        progress_->setValue(0);
        progress_->show();
        skip_->show();
        progressTimer_.start();
    });
    clear();
}

void ProposalPane::propose(const infer::Choices& choices) {
    choices_ = choices;
    proposal_.reset();
    finish({}, {});
    start(infer::Depth::Sample);
}

void ProposalPane::clear() {
    job_.cancel();
    proposal_.reset();
    list({});
    finish({}, {});
}

bool ProposalPane::isReady() const {
    return proposal_ && !checking_ && !proposal_->has(Severity::Problem);
}

void ProposalPane::start(infer::Depth depth) {
    checking_ = depth == infer::Depth::EveryRow;
    done_ = std::make_shared<std::atomic<double>>();
    job_.start(
        [choices = choices_, depth, context = context_, done = done_](const std::stop_token& stop) {
            const auto onProgress = [done](double share) { *done = share; };
            return infer::propose(choices, depth, {context.workspace, context.culture, stop, onProgress});
        },
        [this](infer::Proposal proposal) { take(std::move(proposal)); });
}

void ProposalPane::take(infer::Proposal proposal) {
    proposal_ = std::move(proposal);
    std::erase_if(proposal_->findings, [](const Finding& finding) {
        return finding.setting == Finding::Setting::Part;
    }); // The navigator shows them.
    list(proposal_->findings);
    emit proposed(*proposal_);
    if (proposal_->has(Severity::Problem)) {
        finish({}, {});
    } else if (proposal_->import.format == sources::Format::Parquet) {
        finish("circle-check", tr("Parquet has types of its own."));
    } else if (const std::optional<qint64> rows = proposal_->checkedRows) {
        const QString files = proposal_->files > 1 ? tr(" in %1 files").arg(countText(proposal_->files)) : QString();
        finish("circle-check", tr("Checked %1%2.").arg(countText(*rows, tr("row"), tr("rows")), files));
    } else {
        start(infer::Depth::EveryRow);
    }
}

void ProposalPane::fail(const Failure& failure) {
    if (checking_) {
        proposal_->findings = {{Severity::Problem, Finding::Setting::None, failure.message()}};
        list(proposal_->findings);
        finish({}, {});
    } else {
        clear();
        emit failed(failure);
    }
}

void ProposalPane::list(const std::vector<Finding>& findings) {
    constexpr size_t mostListed = 50;
    constexpr int mostInView = 3;
    constexpr int lineHeight = 4 * gap;
    auto* lines = new QWidget;
    setLook(lines, "surface");
    QBoxLayout* layout = column(lines);
    for (const Finding& finding : std::span(findings).first(std::min(findings.size(), mostListed))) {
        QLabel* text = wrappedLabel(finding.text);
        text->setTextInteractionFlags(Qt::TextSelectableByMouse);
        QBoxLayout* line = row(nullptr);
        line->addStrut(lineHeight);
        line->addWidget(new GlyphLabel(glyphOf(finding.severity)));
        line->addWidget(text, 1);
        if (!finding.alternative.isEmpty() || finding.isOfOneFile()) {
            QPushButton* use = smallButton(alternativeLabel(finding));
            connect(use, &QPushButton::clicked, this, [this, finding] { emit alternativeChosen(finding); });
            line->addWidget(use);
        }
        layout->addLayout(line);
    }
    setWidget(lines);
    setFixedHeight(std::min(layout->count(), mostInView) * lineHeight + gap);
    setVisible(!findings.empty());
}

void ProposalPane::finish(const QString& glyph, const QString& text) {
    checking_ = false;
    progressTimer_.stop();
    progress_->hide();
    skip_->hide();
    glyph_->setGlyph({glyph, glyph == "circle-check" ? Tone::Success : Tone::Warning});
    glyph_->setVisible(!glyph.isEmpty());
    state_->setText(text);
    emit readyChanged(isReady());
}

} // namespace millrace::ui
