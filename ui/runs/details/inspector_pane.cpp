#include "ui/runs/details/inspector_pane.h"

#include "model/runs/advice/what_if.h"
#include "ui/kit/text/step_wording.h"
#include "ui/kit/theme/status_style.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/row_list.h"
#include "ui/runs/details/failed_rows_dialog.h"
#include "ui/runs/details/query_trend.h"
#include "ui/runs/details/text_dialog.h"
#include "ui/runs/timeline/run_wording.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace::ui {
namespace {

QPushButton* smallButton(const QString& text) {
    auto* button = new QPushButton(text);
    setLook(button, "compact");
    return button;
}

/// A long word, such as a path, does not widen the pane.
QLabel* flowingLabel(const QString& text, const char* look = "") {
    QLabel* label = wrappedLabel(text, look);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

void showIfAny(QLabel* label, const QString& text) {
    label->setText(text);
    label->setVisible(!text.isEmpty());
}

} // namespace

InspectorPane::InspectorPane()
    : hint_(wrappedLabel(tr("Select a bar to see what it waited for and what it did."), "muted")),
      glyph_(new GlyphLabel), name_(flowingLabel({}, "strong")), status_(wrappedLabel({}, "remark")),
      waits_(flowingLabel({})), error_(flowingLabel({}, "error")), factNames_(plainLabel({}, "muted")),
      factValues_(plainLabel({})), checks_(new RowList(tr("Checks of the run"))),
      steps_(new RowList(tr("Slowest steps"))), sources_(flowingLabel({}, "muted")), trend_(new QueryTrend),
      open_(smallButton(tr("Open query"))), sql_(smallButton(tr("Show SQL"))), selection_(buildSelection()),
      noAdvice_(wrappedLabel({}, "muted")), cards_(column(nullptr, 0, gap)) {
    setObjectName("findings");
    setAccessibleName(tr("Selection and advice"));
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(30 * gap);
    auto* content = new QWidget;
    setLook(content, "surface");
    QBoxLayout* layout = column(content, gap + 4, gap);
    layout->addWidget(hint_);
    layout->addWidget(selection_);
    layout->addSpacing(gap);
    layout->addWidget(plainLabel(tr("Advice"), "caption"));
    layout->addWidget(noAdvice_);
    layout->addLayout(cards_);
    layout->addStretch();
    setWidget(content);

    checks_->setSelectionMode(QAbstractItemView::NoSelection);
    connect(checks_, &RowList::chosen, this, [this](const QString& key) {
        if (const CheckResult check = shown_.details.checks.at(key.toInt()); !check.file.isEmpty()) {
            openFailedRows(shown_.query, check, this);
        }
    });
    steps_->setSelectionMode(QAbstractItemView::NoSelection);
    connect(steps_, &RowList::chosen, this, [this](const QString& key) {
        const StepRecord step = shown_.details.profile.steps.at(key.toInt());
        emit stepActivated(step.query, step.name);
    });
    connect(open_, &QPushButton::clicked, this, [this] { emit queryActivated(shown_.query); });
    connect(sql_, &QPushButton::clicked, this,
            [this] { openText(tr("SQL"), shown_.name(), shown_.details.sql.join(";\n\n"), this); });
}

QWidget* InspectorPane::buildSelection() {
    QBoxLayout* title = row(nullptr);
    title->addWidget(glyph_, 0, Qt::AlignTop);
    title->addWidget(name_, 1);
    factValues_->setAlignment(Qt::AlignRight | Qt::AlignTop);
    factNames_->setAlignment(Qt::AlignTop);
    QBoxLayout* facts = row(nullptr);
    facts->addWidget(factNames_);
    facts->addWidget(factValues_, 1);
    QBoxLayout* buttons = row(nullptr);
    buttons->addWidget(open_);
    buttons->addWidget(sql_);
    buttons->addStretch();
    auto* selection = new QWidget;
    QBoxLayout* layout = column(selection, 0, gap);
    layout->addLayout(title);
    for (QLabel* label : {status_, error_, waits_}) {
        layout->addWidget(label);
    }
    layout->addWidget(checks_);
    layout->addLayout(facts);
    for (QWidget* part : std::initializer_list<QWidget*>{steps_, sources_, trend_}) {
        layout->addWidget(part);
    }
    layout->addLayout(buttons);
    return selection;
}

void InspectorPane::showEvaluation(const TimelinePtr& timeline, int evaluation, const std::vector<RunPtr>& past) {
    hint_->setVisible(evaluation < 0);
    selection_->setVisible(evaluation >= 0);
    if (evaluation < 0) {
        return;
    }
    const RunAnalysis& analysis = *timeline->analysis;
    shown_ = analysis.at(evaluation);
    glyph_->setGlyph(statusGlyph(shown_.status));
    name_->setText(shown_.name());
    status_->setText(statusText(shown_.status) +
                     (analysis.isCritical(evaluation) ? tr(", on the critical path") : QString()));
    const bool failed = shown_.status == Status::Failed;
    const QString message = shown_.error.value_or(QString());
    showIfAny(error_, failed ? message : QString());
    const QString reason =
        shown_.details.reason.isEmpty() ? QString() : tr("Why it ran: %1").arg(shown_.details.reason);
    showIfAny(
        waits_,
        (QStringList(reason) << waitsOf(analysis, evaluation) << (failed ? QString() : message)).join('\n').trimmed());
    showChecks();
    QStringList names;
    QStringList values;
    for (const auto& [name, value] : factsOf(*timeline, evaluation)) {
        names << name;
        values << value;
    }
    showIfAny(factNames_, names.join('\n'));
    showIfAny(factValues_, values.join('\n'));
    showSteps();
    QStringList sources;
    for (const SourceRecord& source : shown_.details.profile.sources) {
        sources << source.name + '\n' + sourceFigures(source);
    }
    showIfAny(sources_, sources.mid(0, 4).join('\n'));
    std::vector<RunPtr> runs{{timeline->analysis, &analysis.run()}};
    runs.insert(runs.end(), past.begin(), past.end());
    trend_->setPoints(trendOf(shown_.query, runs), analysis.run().id);
    sql_->setVisible(!shown_.details.sql.isEmpty());
}

void InspectorPane::showChecks() {
    std::vector<Row> rows;
    for (const CheckResult& check : shown_.details.checks) {
        rows.push_back({.key = QString::number(rows.size()),
                        .glyph = check.passed ? Glyph{"shield-check", Tone::Success} : Glyph{"shield-x", Tone::Danger},
                        .text = check.text,
                        .detail = check.finding,
                        .trailing = check.file.isEmpty() ? QString() : tr("Show rows"),
                        .hint = (check.text + '\n' + check.finding).trimmed()});
    }
    checks_->setRows(std::move(rows));
    int height = 0;
    for (int row = 0; row < std::ssize(checks_->rows()); ++row) {
        height += checks_->sizeHintForRow(row);
    }
    checks_->setFixedHeight(height);
    checks_->setVisible(height > 0);
}

void InspectorPane::showSteps() {
    constexpr size_t most = 3;
    const std::vector<StepRecord>& steps = shown_.details.profile.steps;
    const double wholeMs = std::max(1.0, shown_.details.profile.spent().total());
    std::vector<Row> rows;
    for (size_t i = 0; i < steps.size(); ++i) {
        const StepRecord* before = i > 0 && steps[i - 1].query == steps[i].query ? &steps[i - 1] : nullptr;
        if (steps[i].durationMs() >= 0.02 * wholeMs) {
            rows.push_back({.key = QString::number(i),
                            .glyph = {"table-2"},
                            .text = steps[i].name,
                            .detail = stepFigures(steps[i], before),
                            .hint = stepDescription(steps[i], before),
                            .share = steps[i].durationMs() / wholeMs});
        }
    }
    std::ranges::stable_sort(rows, std::greater(), &Row::share);
    rows.resize(std::min(rows.size(), most));
    const int count = int(rows.size());
    steps_->setRows(std::move(rows));
    steps_->setFixedHeight(std::max(0, count * steps_->sizeHintForRow(0)));
    steps_->setVisible(count > 0);
}

void InspectorPane::showAdvice(const RunRecord& run, const std::vector<Advice>& advice, bool editable) {
    showIfAny(noAdvice_,
              !advice.empty()                 ? QString()
              : run.status == Status::Running ? tr("It comes when the run has ended.")
              : ranOnCluster(run)
                  ? tr("Millrace cannot see how busy the cluster was, so it cannot tell what would be faster.")
                  : tr("Nothing in this run's numbers calls for a change."));
    if (const std::pair next(advice, editable); std::exchange(advised_, next) == next) {
        return;
    }
    while (const std::unique_ptr<QLayoutItem> item{cards_->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    // A trial loads everything, with the saved parameters, so it cannot be compared with a run that did not.
    const bool isComparable = run.request.parameters.empty() && run.request.partitions.isEmpty() &&
                              std::ranges::count(run.evaluations, Status::Unchanged, &EvaluationRecord::status) == 0;
    for (const Advice& each : advice) {
        cards_->addWidget(cardOf(each, editable, isComparable));
    }
}

QWidget* InspectorPane::cardOf(const Advice& advice, bool editable, bool canTry) {
    QBoxLayout* title = row(nullptr);
    title->addWidget(new GlyphLabel({"lightbulb", Tone::Accent}), 0, Qt::AlignTop);
    title->addWidget(flowingLabel(advice.title, "strong"), 1);
    auto* card = new QWidget;
    setLook(card, "advice");
    QBoxLayout* layout = column(card, gap + 2, gap - 2);
    layout->addLayout(title);
    layout->addWidget(flowingLabel(advice.evidence));
    QBoxLayout* buttons = nullptr;
    const auto addButton = [&](QPushButton* button, const Fix& fix, void (InspectorPane::*signal)(const Fix&)) {
        connect(button, &QPushButton::clicked, this, [this, fix, signal] { emit(this->*signal)(fix); });
        // Two fit side by side.
        if (buttons == nullptr || buttons->count() > 2) {
            layout->addLayout(buttons = row(nullptr));
            buttons->addStretch();
        }
        buttons->insertWidget(buttons->count() - 1, button);
    };
    for (const Fix& fix : editable ? advice.fixes : std::vector<Fix>()) {
        if (canTry && fix.edits() && advice.gainMs > 0) {
            QPushButton* trial = smallButton(tr("Try it"));
            trial->setToolTip(tr("%1, refresh into a scratch store, and compare the two runs.").arg(fix.label));
            addButton(trial, fix, &InspectorPane::fixTried);
        }
        addButton(smallButton(fix.label), fix, &InspectorPane::fixChosen);
    }
    return card;
}

} // namespace millrace::ui
