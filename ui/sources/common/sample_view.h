#pragma once

#include "model/sources/recipe.h"
#include "ui/kit/jobs/job.h"
#include "ui/kit/preview/shared_previewer.h"

#include <QStackedWidget>

namespace millrace::ui {

class Notice;
class PreviewGrid;

/// For evaluating M beside the queries of a dataflow, of which it is no part.
QueryStep draftQuery(const Dataflow& dataflow, const QString& m);

/// The first rows of a query that does not exist yet, or why there are none.
class SampleView : public QStackedWidget {
public:
    /// The steps may name what `dataflow` has.
    SampleView(SharedPreviewer previewer, Dataflow dataflow);

    PreviewGrid& grid() const { return *grid_; }

    /// Does nothing if those steps are shown already.
    void load(const sources::Recipe& recipe);

    void showWaiting();
    void showFailure(const Failure& failure);
    void showNote(const QString& title, const QString& text);

private:
    Notice& notice();

    SharedPreviewer previewer_;
    Dataflow dataflow_;
    QString text_;
    PreviewGrid* grid_;
    Notice* notice_;
    Job job_;
};

} // namespace millrace::ui
