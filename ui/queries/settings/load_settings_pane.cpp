#include "ui/queries/settings/load_settings_pane.h"

#include "model/dataflow/settings.h"
#include "model/edits/fast_copy_edits.h"
#include "model/edits/query_edits.h"
#include "model/wording.h"
#include "ui/document/destination_label.h"
#include "ui/kit/actions/actions.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/kit/widgets/run_on_box.h"
#include "ui/queries/settings/step_list.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <QSpinBox>

namespace millrace::ui {

namespace {

/// Itself, or through a function or an unstaged query that it names.
bool usesWeb(const Dataflow& dataflow, const Query& query) {
    const auto callsWeb = [&](const QString& name) { return dataflow.queryText(name).contains("Web."); };
    return callsWeb(query.name) || std::ranges::any_of(query.references, [&](const QString& name) {
               return !dataflow.query(name).staged && callsWeb(name);
           });
}

} // namespace

LoadSettingsPane::LoadSettingsPane(EditingSession& session, StepList& steps)
    : document_(session.document), steps_(steps), staging_(new QCheckBox(tr("Enable staging"))),
      stagingEffect_(wrappedLabel({}, "note")), required_(new QCheckBox(tr("Require fast copy"))),
      fastCopyEffect_(wrappedLabel({}, "note")),
      split_(new QPushButton(icon({"scissors"}), ' ' + tr("Split at that step"))), requestsRow_(new QWidget),
      requests_(new QSpinBox), runOnRow_(new QWidget), runOn_(new RunOnBox),
      destinations_(new RowList(tr("Data destination"))),
      addDestination_(new QPushButton(icon({"plus"}), ' ' + tr("Add destination"))),
      partitions_(new RowList(tr("Partitioning"))), checks_(new RowList(tr("Checks and time limit"))) {
    staging_->setToolTip(tr("Keep this query's rows during a refresh, so that the queries that use it "
                            "read them instead of evaluating it again."));
    required_->setToolTip(tr("Use Fast Copy whatever the size of the source, and fail at once if a step blocks it."));
    split_->setToolTip(tr("Move the steps before it to a staged query that Fast Copy can run."));
    setLook(split_, "compact");
    destinations_->setSelectionMode(QAbstractItemView::NoSelection);
    partitions_->setSelectionMode(QAbstractItemView::NoSelection);
    checks_->setSelectionMode(QAbstractItemView::NoSelection);

    QBoxLayout* switches = column(nullptr, 0, gap / 4);
    switches->setContentsMargins(2 * gap, 3 * gap / 2, gap, gap / 2);
    switches->addWidget(staging_);
    switches->addWidget(stagingEffect_);
    switches->addSpacing(gap);
    switches->addWidget(required_);
    switches->addWidget(fastCopyEffect_);
    QBoxLayout* splitting = row(nullptr);
    splitting->setContentsMargins(3 * gap, gap / 4, 0, 0);
    splitting->addWidget(split_, 0, Qt::AlignLeft);
    switches->addLayout(splitting);
    requests_->setAccessibleName(tr("Web requests at once"));
    requests_->setRange(1, Settings::mostRequestsAtOnce);
    requests_->setKeyboardTracking(false);
    requestsRow_->setToolTip(
        tr("For a step that makes a request for each row, in a refresh. The source's connection limit still holds."));
    QBoxLayout* requesting = row(requestsRow_);
    requesting->setContentsMargins(0, gap, gap, 0);
    requesting->addWidget(plainLabel(requests_->accessibleName()), 1);
    requesting->addWidget(requests_);
    switches->addWidget(requestsRow_);
    runOn_->setAccessibleName(tr("Run on"));
    QBoxLayout* placing = row(runOnRow_);
    placing->setContentsMargins(0, gap, gap, 0);
    placing->addWidget(plainLabel(runOn_->accessibleName()), 1);
    placing->addWidget(runOn_);
    switches->addWidget(runOnRow_);
    QBoxLayout* adding = row(nullptr);
    adding->setContentsMargins(2 * gap, 0, 2 * gap, 0);
    adding->addWidget(addDestination_);
    setLook(this, "top-rule");
    setAttribute(Qt::WA_StyledBackground);
    QBoxLayout* layout = column(this);
    layout->addLayout(switches);
    layout->addWidget(paneTitle(tr("Data destination")));
    layout->addWidget(destinations_);
    layout->addLayout(adding);
    layout->addWidget(partitions_);
    layout->addWidget(checks_);
    layout->addSpacing(gap);

    connect(staging_, &QCheckBox::clicked, this, [this](bool staged) {
        document_.setStaged(staged);
        showQuery();
    });
    connect(required_, &QCheckBox::clicked, this, [this](bool required) {
        document_.tryEdit(tr("Require fast copy"), [&](const Dataflow& dataflow) {
            return withFastCopyRequired(dataflow, document_.selection().query, required);
        });
        showQuery();
    });
    connect(requests_, &QSpinBox::valueChanged, this, [this](int count) {
        document_.tryEdit(
            tr("Change web requests at once"),
            [&](const Dataflow& dataflow) {
                return dataflow.withSettings(
                    dataflow.settings().withRequestsAtOnce(document_.selection().query, count));
            },
            document_.selection());
    });
    connect(runOn_, &QComboBox::activated, this, [this] {
        document_.tryEdit(
            tr("Change where it runs"),
            [&](const Dataflow& dataflow) {
                return dataflow.withSettings(
                    dataflow.settings().withRunOn(document_.selection().query, runOn_->runOn()));
            },
            document_.selection());
    });
    connect(split_, &QPushButton::clicked, &steps_, &StepList::splitForFastCopy);
    const QAction* wizard = session.actions[Command::SetDestination];
    connect(destinations_, &RowList::chosen, wizard, &QAction::trigger);
    connect(addDestination_, &QPushButton::clicked, wizard, &QAction::trigger);
    connect(partitions_, &RowList::chosen, this, [&actions = session.actions](const QString& key) {
        actions[key == "incremental" ? Command::IncrementalRefresh : Command::Partitions]->trigger();
    });
    connect(checks_, &RowList::chosen, this, [&actions = session.actions](const QString& key) {
        actions[key == "checks" ? Command::Checks : Command::TimeLimit]->trigger();
    });
    connect(&steps_, &StepList::shown, this, &LoadSettingsPane::showQuery);
    showQuery();
}

void LoadSettingsPane::showQuery() {
    if (const Query* query = document_.selectedQuery()) {
        staging_->setChecked(query->staged);
        stagingEffect_->setText(stagingEffect(*query));
        required_->setChecked(query->requiresFastCopy);
        fastCopyEffect_->setText(fastCopyEffect(*query));
        split_->setVisible(steps_.canSplit());
        const QSignalBlocker quiet(requests_);
        requests_->setValue(query->requestsAtOnce);
        requestsRow_->setVisible(query->requestsAtOnce > 1 || usesWeb(document_.dataflow(), *query));
        runOn_->setRunOn(query->runOn);
        runOnRow_->setVisible(query->runOn || !document_.dataflow().settings().cluster().url.isEmpty());
        showDestinations(*query);
        showPartitions(*query);
        showChecks(*query);
    }
}

QString LoadSettingsPane::stagingEffect(const Query& query) const {
    const qsizetype users = dependentsOf(document_.dataflow(), query.name).size();
    if (users > 0) {
        const QString count = countText(users, tr("query"), tr("queries"));
        return query.staged ? tr("Evaluated once, for %1.").arg(count) : tr("Evaluated again by %1.").arg(count);
    }
    if (query.staged) {
        return tr("No other query reads its copy.");
    }
    return query.destinations.empty() ? tr("A refresh does not evaluate it.")
                                      : tr("Loads straight to its destination.");
}

QString LoadSettingsPane::fastCopyEffect(const Query& query) const {
    constexpr qint64 megabyte = 1'000'000;
    const Dataflow& dataflow = document_.dataflow();
    const QString fails = query.requiresFastCopy ? tr(" A refresh will fail.") : QString();
    if (!dataflow.allowFastCopy()) {
        return tr("Turned off in Options > Scale.") + fails;
    }
    if (const StepExplanation* blocker = steps_.showsIndicators() ? steps_.fastCopyBlocker() : nullptr) {
        const bool isSource = blocker == steps_.explanations().data();
        return (isSource ? blocker->fastCopy.reason : tr("“%1” blocks it.").arg(blocker->step)) + fails;
    }
    const std::vector<StepExplanation>& steps = steps_.explanations();
    if (!steps.empty() && steps.back().whyNotOnCluster == QString()) {
        return tr("The cluster runs it.");
    }
    if (steps.empty() || steps.back().fastCopy.light != fastcopy::Verdict::Light::Green) {
        return tr("A bulk path for big sources.");
    }
    if (const std::optional<qint64> rows = steps.back().serverRows) {
        return query.requiresFastCopy || *rows >= fastcopy::leastServerRows ? tr("Fast Copy runs it.")
                                                                            : tr("Starts at 5 million rows.");
    }
    const qint64 bytes = steps.back().sourceBytes;
    return query.requiresFastCopy || bytes >= dataflow.fastCopyThresholdMb() * megabyte
               ? tr("Fast Copy runs it: %1.").arg(sizeText(bytes))
               : tr("Starts at %1 MB. This is %2.").arg(countText(dataflow.fastCopyThresholdMb()), sizeText(bytes));
}

void LoadSettingsPane::showDestinations(const Query& query) {
    std::vector<Row> rows;
    for (const Destination& destination : query.destinations) {
        const DestinationLabel label = labelOf(document_.dataflow(), destination, query.name);
        rows.push_back({.key = destination.query,
                        .glyph = label.glyph,
                        .text = label.place,
                        .detail = label.method,
                        .trailing = destination.isDefault ? tr("default") : QString(),
                        .hint = label.place + '\n' + label.method + '\n' + tr("Click to change or remove it.")});
    }
    const int shown = std::min(static_cast<int>(rows.size()), 3);
    destinations_->setRows(std::move(rows));
    destinations_->setFixedHeight(std::max(0, shown * destinations_->sizeHintForRow(0)));
    destinations_->setVisible(shown > 0);
    addDestination_->setVisible(shown == 0);
}

void LoadSettingsPane::showChecks(const Query& query) {
    QStringList texts;
    std::ranges::transform(query.checks, std::back_inserter(texts), &Check::text);
    const std::optional<int> seconds = query.timeLimitSeconds;
    checks_->setRows(
        {{.key = "checks",
          .glyph = {"shield-check", texts.isEmpty() ? Tone::Faint : Tone::Accent},
          .text = tr("Checks: %1").arg(texts.size() > 1 ? countText(texts.size()) : texts.value(0, tr("none"))),
          .hint = texts.isEmpty() ? tr("Click to say what its rows must satisfy.") : texts.join('\n')},
         {.key = "limit",
          .glyph = {"timer", seconds ? Tone::Accent : Tone::Faint},
          .text = tr("Time limit: %1").arg(seconds ? durationText(1000.0 * *seconds) : tr("none")),
          .hint = tr("Click to set it, or how often the query is tried again.")}});
    checks_->setFixedHeight(2 * checks_->sizeHintForRow(0));
}

void LoadSettingsPane::showPartitions(const Query& query) {
    Row entry{.key = "partitions",
              .glyph = {"table-rows-split", Tone::Faint},
              .text = tr("Partitions: none"),
              .hint = tr("Click to load this query in parts, side by side.")};
    if (query.incremental) {
        entry = {"incremental", {"calendar-clock", Tone::Accent}, tr("Incremental: %1").arg(query.incremental->text())};
        entry.hint = entry.text;
    } else if (query.partitioning) {
        entry.glyph.tone = Tone::Accent;
        entry.text = tr("Partitions: %1").arg(query.partitioning->text());
        entry.hint = entry.text;
    }
    partitions_->setRows({entry});
    partitions_->setFixedHeight(partitions_->sizeHintForRow(0));
}

} // namespace millrace::ui
