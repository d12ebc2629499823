#pragma once

#include "model/dataflow/dataflow.h"

#include <QUndoStack>

namespace millrace::ui {

/// A step of a query, or with no step the query as a whole.
struct StepRef {
    QString query;
    QString step;

    bool operator==(const StepRef&) const = default;
};

/// M that is being typed and is not yet part of the dataflow.
struct Draft {
    StepRef place;
    QString text;

    bool operator==(const Draft&) const = default;
};

/// The step whose value is the query's result. Empty if the result is some other expression.
QString resultStep(const Query& query);

/// An open dataflow: its edits and their undoing, the selected step, and saving.
/// Every change is also written to a recovery file, so that a crash loses nothing.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(Dataflow dataflow);

    const Dataflow& dataflow() const { return dataflow_; }

    /// One undoable edit, after which `select` is selected; with no step, that is the query's result.
    /// Linked functions follow. Does nothing if `edited` is the same. Call `applyDraft` before deriving `edited`.
    void edit(const QString& label, const Dataflow& edited, std::optional<StepRef> select = {});

    /// Applies the draft, then makes the edit that `change` derives. False, with `editRefused`, if that throws.
    bool tryEdit(const QString& label, const std::function<Dataflow(const Dataflow&)>& change,
                 std::optional<StepRef> select = {});

    /// Switches the staging of the selected query.
    void setStaged(bool staged);

    bool canUndo() const;
    bool canRedo() const;
    void undo();
    void redo();

    const StepRef& selection() const { return selection_; }
    const Query* selectedQuery() const { return dataflow_.find(selection_.query); }

    /// Both apply the draft first, and stay where they are if it is rejected.
    void select(const StepRef& place);
    void selectQuery(const QString& query);

    /// The M at a place, without the draft.
    QString textAt(const StepRef& place) const;

    const std::optional<Draft>& draft() const { return draft_; }
    void setDraft(std::optional<Draft> draft);

    /// Makes the draft an edit. False if it does not parse; then it stays a draft.
    bool applyDraft();

    bool isModified() const;

    /// Whether something else has changed the files since they were opened or saved.
    bool changedOnDisk() const;

    /// Takes on files that were changed on disk, if nothing is unsaved.
    void checkDisk();

    /// Takes on the files on disk, as an edit that can be undone. Throws Failure.
    void reload();

    /// Saves the edits, not the draft. Throws Failure.
    void save();

    /// Brings back what an earlier window left unsaved, as an edit that can be undone. False if there is nothing.
    bool recover();

    /// Gives up the unsaved work, so that it will not be recovered.
    void abandon();

signals:
    /// A command is about to edit, so its result should be in view.
    void aboutToEdit();

    void changed();
    void selectionChanged();
    void draftChanged();
    void draftRejected(const millrace::Failure& failure);
    void editRefused(const millrace::Failure& failure);
    void reloaded();
    void diskChecked(bool conflicts); ///< By `checkDisk`. A conflict is a change that it could not follow.
    void stateChanged();              ///< What is modified or can be undone may have changed.

private:
    class Edit;

    void push(const QString& label, const Dataflow& edited, std::optional<StepRef> select = {});
    void show(const Dataflow& dataflow, const StepRef& place);
    StepRef following(const Dataflow& edited) const;
    bool exists(const StepRef& place) const;
    StepRef nearest(const StepRef& place) const;
    void keepForRecovery();

    Dataflow dataflow_;
    DataflowFiles saved_;
    StepRef selection_;
    std::optional<Draft> draft_;
    QUndoStack edits_;
};

} // namespace millrace::ui
