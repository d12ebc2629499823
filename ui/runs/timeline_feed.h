#pragma once

#include "model/runs/advice.h"
#include "ui/shell/job.h"
#include "ui/timeline/sheets.h"

namespace millrace::ui {

/// Keeps a run laid out for a pane, off the GUI thread: when the run changes, and frame by frame while it goes.
/// It rests while the pane is hidden.
class TimelineFeed : public QObject {
    Q_OBJECT

public:
    struct Order {
        RunPtr run;
        RunPtr earlier;
        Grouping grouping = Grouping::ByQuery;
        bool advises = false;

        bool operator==(const Order&) const = default;
    };

    struct Delivery {
        TimelinePtr timeline;
        ComparisonPtr comparison; ///< Null without an earlier run.
        std::vector<Advice> advice;
    };

    explicit TimelineFeed(QWidget& pane);

    /// An order with no run stops it.
    void order(const Order& order);

signals:
    void delivered(const millrace::ui::TimelineFeed::Delivery& delivery);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void prepare();

    const QWidget& pane_;
    Order order_;
    bool stale_ = false;
    bool busy_ = false;
    Job job_;
    QTimer frames_;
};

} // namespace millrace::ui
