#pragma once

#include "model/runs/advice/advice.h"
#include "ui/kit/jobs/job.h"
#include "ui/runs/timeline/run_tables.h"

namespace millrace::ui {

/// Keeps a run laid out for a pane, off the GUI thread: when the run changes, and frame by frame while it goes.
/// It rests while the pane is hidden.
class TimelineUpdater : public QObject {
    Q_OBJECT

public:
    struct Request {
        RunPtr run;
        RunPtr earlier;
        Grouping grouping = Grouping::ByQuery;
        bool advises = false;
        std::vector<RunPtr> past; ///< The runs before it, to tell what is unusual.

        bool operator==(const Request&) const = default;
    };

    struct Result {
        TimelinePtr timeline;
        ComparisonPtr comparison; ///< Null without an earlier run.
        std::vector<Advice> advice;
    };

    explicit TimelineUpdater(QWidget& pane);

    /// A request with no run stops it.
    void request(const Request& request);

signals:
    void updated(const millrace::ui::TimelineUpdater::Result& result);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void prepare();

    const QWidget& pane_;
    Request request_;
    bool stale_ = false;
    bool busy_ = false;
    Job job_;
    QTimer frameTimer_;
};

} // namespace millrace::ui
