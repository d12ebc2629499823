#pragma once

#include "model/edits/column_renames.h"
#include "model/transforms/insertion_point.h"
#include "ui/document/editing_session.h"
#include "ui/kit/jobs/job.h"

namespace millrace::ui {

class PreviewPane;

/// Keeps what comes after a renamed column working, and offers to mend a step whose column has gone.
class ColumnRenaming : public QObject {
public:
    ColumnRenaming(const EditingSession& session, PreviewPane& preview);

    /// Makes one edit of a step that renames columns, and of all that has to follow it. Throws a Failure.
    void apply(const transforms::InsertionPoint& insertion, const transforms::Values& values);

private:
    /// `renamed` has the columns under their new names at its step.
    void carry(const transforms::Placed& renamed, const ColumnRenames& renames, const StepRef& select);

    void lookForLostColumn(const QString& message, const Location& cause);

    Document& document_;
    SharedPreviewer previewer_;
    PreviewPane& preview_;
    Job job_;
};

} // namespace millrace::ui
