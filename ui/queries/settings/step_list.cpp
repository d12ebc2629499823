#include "ui/queries/settings/step_list.h"

#include "model/edits/column_renames.h"
#include "model/edits/fast_copy_edits.h"
#include "model/edits/query_edits.h"
#include "model/edits/step_edits.h"
#include "model/m/printer.h"
#include "ui/kit/dialogs/name_dialog.h"
#include "ui/kit/text/step_wording.h"
#include "ui/queries/properties_dialog.h"
#include "ui/queries/settings/folding_dialog.h"

#include <QMenu>

namespace millrace::ui {
namespace {

constexpr auto gearIcon = "settings";
constexpr auto deleteIcon = "x";
constexpr auto descriptionIcon = "message-square-text";

/// The function that a step calls tells at a glance what kind of step it is.
Glyph stepGlyph(const Step& step) {
    static const QHash<QString, QString> names{
        {"Csv.Document", "file-text"},
        {"Parquet.Document", "file-text"},
        {"Json.Document", "file-text"},
        {"Excel.Workbook", "file-text"},
        {"Folder.Files", "folder"},
        {"Table.SelectRows", "funnel"},
        {"Table.Sort", "arrow-down-up"},
        {"Table.Group", "group"},
        {"Table.NestedJoin", "merge"},
        {"Table.Join", "merge"},
        {"Table.AddColumn", "between-vertical-start"},
        {"Table.AddIndexColumn", "between-vertical-start"},
        {"Table.RenameColumns", "pencil"},
        {"Table.ExpandTableColumn", "unfold-horizontal"},
        {"Table.ExpandRecordColumn", "unfold-horizontal"},
        {"Table.PromoteHeaders", "panel-top"},
        {"Table.TransformColumnTypes", "type"},
    };
    const auto* call = step.value->as<syntax::Invoke>();
    const auto* function = call != nullptr ? call->function->as<syntax::Identifier>() : nullptr;
    const QString name = function != nullptr ? function->name : QString();
    return {names.value(name, name.startsWith("Table.") ? "table-2" : "square-function")};
}

} // namespace

StepList::StepList(EditingSession& session, const QueryStatuses& statuses)
    : EditableRows(tr("Applied steps")), session_(session), document_(session.document), statuses_(statuses) {
    addCommands();
    connect(this, &RowList::chosen, this,
            [this](const QString& step) { document_.select({document_.selection().query, step}); });
    connect(this, &RowList::doubleClicked, this, &StepList::openSettings);
    connect(this, &EditableRows::renamed, this, &StepList::rename);
    connect(this, &EditableRows::badgeClicked, this, &StepList::press);
    connect(this, &EditableRows::menuRequested, this, [this](int row, QMenu* menu) {
        if (row >= 0 && row == position()) {
            fillMenu(*menu);
        }
    });
    connect(this, &EditableRows::dropped, this, [this](const QString& step, int row) {
        if (step == document_.selection().step) {
            moveTo(row > position() ? row - 1 : row);
        }
    });
    connect(&statuses_, &QueryStatuses::changed, this, [this] {
        if (state() != EditingState && document_.dataflow().files() == explainedFiles_ &&
            document_.selection().query == explainedQuery_) {
            showSteps();
        }
    });
    session.actions.bind(Command::StepIndicators, this, [this] { showSteps(); });
    connect(&document_, &Document::changed, this, &StepList::follow);
    connect(&document_, &Document::selectionChanged, this, &StepList::follow);
    follow();
}

void StepList::resizeEvent(QResizeEvent* event) {
    EditableRows::resizeEvent(event);
    scrollTo(currentIndex());
}

void StepList::addCommands() {
    settings_ = addCommand(tr("Edit settings…"), gearIcon, Qt::CTRL | Qt::Key_Return, [this] { openSettings(); });
    addCommand(tr("Rename"), "pencil", Qt::Key_F2, [this] {
        if (position() >= 0) {
            startRename(document_.selection().step);
        }
    });
    addCommand(tr("Properties…"), "message-square-text", {}, [this] {
        if (document_.applyDraft() && position() >= 0) {
            openPropertiesDialog(document_, document_.selection(), this);
        }
    });
    addCommand(tr("Insert step after"), "plus", Qt::Key_Insert, [this] { insertAfter(); });
    up_ = addCommand(tr("Move up"), "arrow-up", Qt::ALT | Qt::Key_Up, [this] { moveTo(position() - 1); });
    down_ = addCommand(tr("Move down"), "arrow-down", Qt::ALT | Qt::Key_Down, [this] { moveTo(position() + 1); });
    extract_ = addCommand(tr("Extract previous…"), "arrow-right-from-line", {}, [this] { extractPrevious(); });
    remove_ = addCommand(tr("Delete"), deleteIcon, Qt::Key_Delete, [this] { remove(false); });
    removeRest_ = addCommand(tr("Delete until end"), "list-x", {}, [this] { remove(true); });
    folding_ = addCommand(tr("Folding and SQL…"), "zap", {}, [this] { showFolding(); });
    split_ = addCommand(tr("Split here for Fast Copy"), "scissors", {}, [this] { splitForFastCopy(); });
}

void StepList::fillMenu(QMenu& menu) {
    menu.addActions(actions());
    for (QAction* first : {up_, remove_, folding_}) {
        menu.insertSeparator(first);
    }
    menu.insertAction(folding_, session_.actions[Command::ShowChanges]);
}

void StepList::follow() {
    if (document_.selection().query == explainedQuery_ && document_.dataflow().files() == explainedFiles_) {
        showSteps();
    } else {
        explain();
    }
}

void StepList::explain() {
    explainedQuery_ = document_.selection().query;
    explainedFiles_ = document_.dataflow().files();
    explanations_.clear();
    forms_.clear();
    job_.cancel();
    const Query* query = document_.selectedQuery();
    descriptions_ = query != nullptr ? stepDescriptions(document_.dataflow(), query->name) : QHash<QString, QString>();
    const std::vector<StepFormProvider>& forms = session_.stepForms;
    for (const Step& step : query != nullptr ? query->steps : std::vector<Step>()) {
        const auto form =
            std::ranges::find_if(forms, [&](const StepFormProvider& provider) { return provider.reads(*query, step); });
        if (form != forms.end()) {
            forms_.insert(step.name, form - forms.begin());
        }
    }
    showSteps();
    if (query == nullptr || query->role != Query::Role::Data) {
        return;
    }
    // If this fails, so does the preview, which says why.
    job_.start([previewer = session_.previewer, dataflow = document_.dataflow(), name = query->name](
                   const std::stop_token& stop) { return previewer.get().explain(dataflow, name, stop); },
               [this](std::vector<StepExplanation> explanations) {
                   explanations_ = std::move(explanations);
                   showSteps();
               });
}

void StepList::showSteps() {
    std::vector<Row> steps;
    const Query* query = document_.selectedQuery();
    if (query != nullptr) {
        std::ranges::transform(
            query->steps, std::back_inserter(steps),
            [this, indicators = showsIndicators()](const Step& step) { return rowOf(step, indicators); });
        if (resultStep(*query).isEmpty()) {
            steps.push_back({.glyph = {"equal"}, .text = tr("Result"), .hint = tr("The expression after “in”")});
        }
    }
    markError(steps);
    addMeasurements(steps);
    const int heightBefore = sizeHintForRow(0);
    setRows(std::move(steps));
    const QString& step = document_.selection().step;
    selectOnly(step);
    if (sizeHintForRow(0) != heightBefore) { // The times of a refresh make the rows taller.
        scrollTo(currentIndex());
    }

    const int at = position();
    settings_->setEnabled(forms_.contains(step));
    folding_->setEnabled(explanationOf(step) != nullptr);
    up_->setEnabled(at > 0);
    down_->setEnabled(at >= 0 && at + 1 < std::ssize(query->steps));
    remove_->setEnabled(at >= 0);
    removeRest_->setEnabled(at > 0);
    extract_->setEnabled(at > 0);
    split_->setVisible(canSplit() && fastCopyBlocker()->step == step);
    emit shown();
}

/// Only the step at fault is red. The preview knows of errors that show only when rows are read.
void StepList::markError(std::vector<Row>& steps) const {
    const std::optional<Failure> failure = statuses_.previewErrorOf(document_.selection().query);
    const auto failing = std::ranges::find(explanations_, StepExplanation::Mode::Fails, &StepExplanation::mode);
    const bool isBlamed = failure && failure->location().query == document_.selection().query;
    if (!isBlamed && failing == explanations_.end()) {
        return;
    }
    const auto cause = std::ranges::find(steps, isBlamed ? failure->location().step : failing->step, &Row::key);
    if (cause != steps.end()) {
        cause->glyph = {"circle-alert", Tone::Danger};
        cause->hint = isBlamed ? failure->message() : failing->reason;
    }
}

bool StepList::showsIndicators() const {
    constexpr qint64 bigBytes = 10'000'000;
    const Query* query = document_.selectedQuery();
    const qint64 least = std::min(bigBytes, document_.dataflow().fastCopyThresholdMb() * qint64(1'000'000));
    const auto isBig = [least](const StepExplanation& step) {
        return (step.sourceBytes > 0 && step.sourceBytes >= least) || step.serverRows || step.whyNotOnCluster;
    };
    if (query == nullptr || statuses_.previewErrorOf(query->name) ||
        std::ranges::count(explanations_, StepExplanation::Mode::Fails, &StepExplanation::mode) > 0) {
        return false;
    }
    return session_.actions[Command::StepIndicators]->isChecked() || query->requiresFastCopy ||
           std::ranges::any_of(explanations_, isBig);
}

void StepList::addMeasurements(std::vector<Row>& steps) const {
    const QString& query = document_.selection().query;
    const std::vector<StepRecord> measured = statuses_.stepsOf(query);
    // So that the steps of a query that takes no time all look quick.
    double longestMs = 50;
    for (const StepRecord& step : measured) {
        longestMs = std::max(longestMs, step.durationMs());
    }
    const StepRecord* before = nullptr;
    for (Row& entry : steps) {
        const StepRecord* step = findStep(measured, query, entry.key.isEmpty() ? resultStepName : entry.key);
        if (step != nullptr) {
            entry.detail = stepFigures(*step, before);
            entry.share = step->durationMs() / longestMs;
            entry.hint = (entry.hint + '\n' + tr("In the last run:") + '\n' + stepDescription(*step, before)).trimmed();
        }
        before = step;
    }
}

const StepExplanation* StepList::fastCopyBlocker() const {
    const auto red = std::ranges::find(explanations_, fastcopy::Verdict::Light::Red,
                                       [](const StepExplanation& step) { return step.fastCopy.light; });
    return red == explanations_.end() ? nullptr : &*red;
}

bool StepList::canSplit() const {
    const StepExplanation* red = fastCopyBlocker();
    return showsIndicators() && red != nullptr && red != explanations_.data() && std::prev(red)->sourceBytes > 0;
}

void StepList::splitForFastCopy() {
    if (canSplit()) {
        const StepRef at{document_.selection().query, fastCopyBlocker()->step};
        document_.tryEdit(
            tr("Split query"), [&](const Dataflow& dataflow) { return withSplit(dataflow, at.query, at.step); }, at);
    }
}

/// A missing badge leaves its place empty, so that each kind stands in a column.
Row StepList::rowOf(const Step& step, bool withIndicators) const {
    Row entry{.key = step.name, .glyph = stepGlyph(step), .text = step.name, .hint = descriptions_.value(step.name)};
    if (step.name == document_.selection().step && position() > 0) {
        entry.badges.push_back({{deleteIcon}, {}});
    }
    if (!entry.hint.isEmpty()) {
        entry.badges.push_back({{descriptionIcon, Tone::Faint}, {}});
    }
    if (forms_.contains(step.name)) {
        entry.badges.push_back({{gearIcon}, tr("Click the gear, or double-click, to change its settings.")});
    }
    if (!withIndicators) {
        return entry;
    }
    const StepExplanation* explanation = explanationOf(step.name);
    entry.badges.push_back(explanation != nullptr ? foldingBadge(*explanation) : Badge());
    if (std::ranges::any_of(explanations_,
                            [](const StepExplanation& each) { return each.whyNotOnCluster.has_value(); })) {
        entry.badges.push_back(explanation != nullptr ? clusterBadge(*explanation) : Badge());
    } else if (document_.dataflow().allowFastCopy()) {
        entry.badges.push_back(explanation != nullptr ? fastCopyBadge(*explanation) : Badge());
    }
    return entry;
}

void StepList::press(const QString& step, const QString& badge) {
    if (step != document_.selection().step) {
        return;
    }
    if (badge == gearIcon) {
        openSettings();
    } else if (badge == deleteIcon) {
        remove(false);
    } else if (badge == descriptionIcon) {
        openPropertiesDialog(document_, document_.selection(), this);
    } else {
        showFolding();
    }
}

int StepList::position() const {
    const Query* query = document_.selectedQuery();
    if (query == nullptr) {
        return -1;
    }
    const auto found = std::ranges::find(query->steps, document_.selection().step, &Step::name);
    return found == query->steps.end() ? -1 : static_cast<int>(found - query->steps.begin());
}

const StepExplanation* StepList::explanationOf(const QString& step) const {
    const auto found = std::ranges::find(explanations_, step, &StepExplanation::step);
    return found == explanations_.end() ? nullptr : &*found;
}

void StepList::openSettings() {
    if (document_.applyDraft() && forms_.contains(document_.selection().step)) {
        const StepRef place = document_.selection();
        session_.stepForms.at(forms_.value(place.step)).open(place);
    }
}

void StepList::showFolding() {
    if (const StepExplanation* explanation = explanationOf(document_.selection().step)) {
        const bool splits = canSplit() && fastCopyBlocker() == explanation;
        openFoldingDialog(*explanation, splits ? split_ : nullptr, this);
    }
}

void StepList::rename(const QString& step, const QString& name) {
    const QString query = document_.selection().query;
    document_.tryEdit(
        tr("Rename step"), [&](const Dataflow& dataflow) { return withStepRenamed(dataflow, query, step, name); },
        StepRef{query, name});
}

void StepList::insertAfter() {
    if (!document_.applyDraft() || position() < 0) {
        return;
    }
    const StepRef after = document_.selection();
    const QString name = document_.dataflow().uniqueStepName(after.query, "Custom");
    const auto insert = [&](const Dataflow& dataflow) {
        return dataflow.withStepAfter(after.query, after.step, name, syntax::quoteIdentifier(after.step));
    };
    if (document_.tryEdit(tr("Insert step"), insert, StepRef{after.query, name})) {
        emit formulaWanted();
    }
}

void StepList::extractPrevious() {
    if (!document_.applyDraft() || position() <= 0) {
        return;
    }
    const StepRef place = document_.selection();
    askName(this,
            {tr("Extract previous"),
             tr("The steps before “%1” become a query of their own, from which this one then starts.").arg(place.step),
             document_.dataflow().uniqueQueryName(tr("%1 source").arg(place.query))},
            [this, place](const QString& name) {
                document_.edit(tr("Extract previous"),
                               withPreviousExtracted(document_.dataflow(), place.query, place.step, name), place);
            });
}

void StepList::moveTo(int target) {
    if (position() < 0) {
        return;
    }
    const StepRef place = document_.selection();
    document_.tryEdit(
        tr("Move step"),
        [&](const Dataflow& dataflow) { return withStepMoved(dataflow, place.query, place.step, target); }, place);
}

void StepList::remove(bool toTheEnd) {
    const int at = position();
    if (at < 0) {
        return;
    }
    const StepRef place = document_.selection();
    const auto without = toTheEnd ? withoutStepsFrom : withoutStepAndItsRenames;
    document_.tryEdit(
        tr("Delete step"), [&](const Dataflow& dataflow) { return without(dataflow, place.query, place.step); },
        StepRef{place.query, at > 0 ? rows().at(at - 1).key : QString()});
}

} // namespace millrace::ui
