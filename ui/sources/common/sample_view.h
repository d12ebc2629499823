#pragma once

#include "model/sources/recipe.h"
#include "ui/kit/jobs/job.h"
#include "ui/kit/preview/shared_previewer.h"

#include <QStackedWidget>

namespace millrace::ui {

class Notice;
class PreviewGrid;

/// The first rows of a query that does not exist yet, or why there are none.
class SampleView : public QStackedWidget {
public:
    SampleView(SharedPreviewer previewer, QString dataflowFolder);

    PreviewGrid& grid() const { return *grid_; }

    /// Does nothing if those steps are shown already.
    void load(const sources::Recipe& recipe);

    void showWaiting();
    void showFailure(const Failure& failure);
    void showNote(const QString& title, const QString& text);

private:
    Notice& notice();

    SharedPreviewer previewer_;
    QString folder_;
    QString text_;
    PreviewGrid* grid_;
    Notice* notice_;
    Job job_;
};

} // namespace millrace::ui
