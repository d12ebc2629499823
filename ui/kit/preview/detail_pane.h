#pragma once

#include "ui/kit/jobs/job.h"
#include "ui/kit/widgets/labels.h"

class QStackedWidget;

namespace millrace::ui {

/// A pane under the grid: a title with buttons, over a body that gives way to the progress or failure of its job.
class DetailPane : public QWidget {
    Q_OBJECT

public:
    explicit DetailPane(const QString& closeLabel);

    QSize sizeHint() const override;

signals:
    void closed();
    void cancelled();

protected:
    Job& job() { return job_; }
    void setTitle(const Glyph& glyph, const QString& text);
    QToolButton* addButton(QAction* action);

    void addBody(QWidget* body);
    void showBody(QWidget* body);
    void showNote(const QString& text);

    void hideEvent(QHideEvent* event) override;

private:
    GlyphLabel* glyph_;
    ElidedLabel* title_;
    QBoxLayout* buttons_;
    QStackedWidget* bodies_;
    QWidget* status_;
    QLabel* note_;
    QWidget* progress_;
    Job job_;
};

} // namespace millrace::ui
