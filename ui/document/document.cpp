#include "ui/document/document.h"

#include "model/dataflow/folder.h"
#include "model/edits/linked_functions.h"
#include "ui/document/recovery.h"

namespace millrace::ui {
namespace {

const Step* findStep(const Query& query, const QString& name) {
    const auto found = std::ranges::find(query.steps, name, &Step::name);
    return found == query.steps.end() ? nullptr : &*found;
}

} // namespace

QString resultStep(const Query& query) {
    const auto* let = query.value->as<syntax::Let>();
    if (let == nullptr) {
        return query.steps.empty() ? QString() : query.steps.back().name;
    }
    const auto* result = let->body->as<syntax::Identifier>();
    return result != nullptr && findStep(query, result->name) != nullptr ? result->name : QString();
}

/// Dataflows are cheap values, so an edit simply keeps both. Undoing it also goes back to where it was made.
class Document::Edit : public QUndoCommand {
public:
    Edit(Document& document, const QString& label, Dataflow after, StepRef selectionAfter)
        : QUndoCommand(label), document_(document), before_(document.dataflow_), after_(std::move(after)),
          selectionBefore_(document.selection_), selectionAfter_(std::move(selectionAfter)) {}

    void undo() override { document_.show(before_, selectionBefore_); }
    void redo() override { document_.show(after_, selectionAfter_); }

private:
    Document& document_;
    Dataflow before_;
    Dataflow after_;
    StepRef selectionBefore_;
    StepRef selectionAfter_;
};

Document::Document(Dataflow dataflow) : dataflow_(std::move(dataflow)), saved_(dataflow_.files()) {
    selection_ = nearest({});
}

void Document::edit(const QString& label, const Dataflow& edited, std::optional<StepRef> select) {
    push(label, withLinksFollowed(edited, dataflow_), std::move(select));
}

void Document::push(const QString& label, const Dataflow& edited, std::optional<StepRef> select) {
    if (edited.files() != dataflow_.files()) {
        edits_.push(new Edit(*this, label, edited, select ? *select : following(edited)));
        keepForRecovery();
    }
}

bool Document::tryEdit(const QString& label, const std::function<Dataflow(const Dataflow&)>& change,
                       std::optional<StepRef> select) {
    if (!applyDraft()) {
        return false;
    }
    try {
        edit(label, change(dataflow_), std::move(select));
    } catch (const Failure& failure) {
        emit editRefused(failure);
        return false;
    }
    return true;
}

void Document::setStaged(bool staged) {
    tryEdit(staged ? tr("Enable staging") : tr("Disable staging"),
            [&](const Dataflow& dataflow) { return dataflow.withStaging(selection_.query, staged); });
}

bool Document::canUndo() const {
    return draft_ || edits_.canUndo();
}

bool Document::canRedo() const {
    return !draft_ && edits_.canRedo();
}

void Document::undo() {
    if (applyDraft()) {
        edits_.undo();
        keepForRecovery();
    }
}

void Document::redo() {
    if (canRedo()) {
        edits_.redo();
        keepForRecovery();
    }
}

void Document::select(const StepRef& place) {
    if (applyDraft()) {
        selection_ = nearest(place);
    }
    emit selectionChanged(); // Also when refused, so that the list that asked goes back.
}

void Document::selectQuery(const QString& query) {
    if (applyDraft() && dataflow_.find(query) != nullptr) {
        selection_ = {query, resultStep(*dataflow_.find(query))};
    }
    emit selectionChanged();
}

QString Document::textAt(const StepRef& place) const {
    const Query* query = dataflow_.find(place.query);
    if (query == nullptr) {
        return {};
    }
    const Step* step = findStep(*query, place.step);
    return step != nullptr ? dataflow_.document()->textOf(step->value->span) : dataflow_.queryText(query->name);
}

void Document::setDraft(std::optional<Draft> draft) {
    if (draft && draft->text == textAt(draft->place)) {
        draft.reset();
    }
    if (draft != draft_) {
        draft_ = std::move(draft);
        keepForRecovery();
        emit draftChanged();
    }
}

bool Document::applyDraft() {
    if (!draft_) {
        return true;
    }
    const StepRef place = draft_->place;
    const QString text =
        draft_->text.trimmed().startsWith('=') ? syntax::withoutLeadingEquals(draft_->text).trimmed() : draft_->text;
    try {
        const Dataflow edited = place.step.isEmpty() ? dataflow_.withQueryText(place.query, text)
                                                     : dataflow_.withStepText(place.query, place.step, text);
        draft_.reset();
        edit(tr("Edit %1").arg(place.query), edited);
    } catch (const Failure& failure) {
        emit draftRejected(failure);
        return false;
    }
    keepForRecovery();
    emit draftChanged();
    return true;
}

bool Document::isModified() const {
    return draft_ || dataflow_.files() != saved_;
}

bool Document::changedOnDisk() const {
    try {
        return folder::read(dataflow_.folder()) != saved_;
    } catch (const Failure&) {
        return true;
    }
}

void Document::checkDisk() {
    try {
        if (changedOnDisk() && (!isModified() || (!draft_ && folder::read(dataflow_.folder()) == dataflow_.files()))) {
            reload();
        }
    } catch (const Failure&) {
        // What is open stays open. Asking to reload shows the reason.
    }
    emit diskChecked(changedOnDisk());
}

void Document::reload() {
    const Dataflow onDisk = Dataflow::load(dataflow_.folder());
    if (!applyDraft()) {
        return;
    }
    saved_ = onDisk.files();
    push(tr("Reload from disk"), onDisk);
    keepForRecovery();
    emit reloaded();
}

void Document::save() {
    dataflow_.save();
    saved_ = dataflow_.files();
    keepForRecovery();
}

bool Document::recover() {
    const std::optional<UnsavedWork> work = readRecovery(dataflow_);
    if (!work) {
        return false;
    }
    // The files may have changed since the crash, which a save has to notice.
    if (work->dataflow.files() != work->saved && work->dataflow.files() != saved_) {
        saved_ = work->saved;
        push(tr("Recover unsaved work"), work->dataflow);
    }
    if (work->draft && exists(work->draft->place)) {
        select(work->draft->place);
        setDraft(work->draft);
    }
    keepForRecovery();
    return isModified();
}

void Document::abandon() {
    removeRecovery(dataflow_);
}

void Document::show(const Dataflow& dataflow, const StepRef& place) {
    dataflow_ = dataflow;
    selection_ = nearest(place);
    emit changed();
}

/// Whoever was looking at the result goes on looking at it when steps are added.
StepRef Document::following(const Dataflow& edited) const {
    const Query* before = selectedQuery();
    const Query* after = edited.find(selection_.query);
    const bool follows = before != nullptr && after != nullptr && selection_.step == resultStep(*before);
    return follows ? StepRef{selection_.query, resultStep(*after)} : selection_;
}

bool Document::exists(const StepRef& place) const {
    const Query* query = dataflow_.find(place.query);
    return query != nullptr && (place.step.isEmpty() || findStep(*query, place.step) != nullptr);
}

StepRef Document::nearest(const StepRef& place) const {
    if (exists(place) && !place.step.isEmpty()) {
        return place;
    }
    const Query* query = dataflow_.find(place.query);
    const std::vector<Query>& queries = dataflow_.queries();
    for (const Query::Role role : {Query::Role::Data, Query::Role::Function, Query::Role::Parameter}) {
        const auto first = std::ranges::find(queries, role, &Query::role);
        query = query == nullptr && first != queries.end() ? &*first : query;
    }
    return query == nullptr ? StepRef{} : StepRef{query->name, resultStep(*query)};
}

void Document::keepForRecovery() {
    if (isModified()) {
        writeRecovery({dataflow_, draft_, saved_});
    } else {
        removeRecovery(dataflow_);
    }
    emit stateChanged();
}

} // namespace millrace::ui
