#pragma once

#include "model/kql/chart.h"
#include "ui/kit/grid/preview_model.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/notice.h"

class QStackedWidget;
class QTabBar;

namespace millrace::kql {
struct Answer;
}

namespace millrace::ui {

class ChartPlot;
class PreviewGrid;

/// The result of a KQL query, as a grid and as a chart, or in its place a notice.
class ResultPane : public QWidget {
    Q_OBJECT

public:
    /// An answer made ready for showing, which takes long enough to be done on a worker.
    struct PreparedResult {
        explicit PreparedResult(const kql::Answer& answer);

        SharedPreview rows;
        std::optional<kql::Chart> chart;
        QString summary; ///< Such as "1 row in 0.4 ms, all 12 files from the cache".
    };

    /// Pictures are offered a place in `folder`.
    explicit ResultPane(QString folder);

    void present(const PreparedResult& answer);
    void present(const Notice::Content& notice);

private:
    void exportChart();

    QString folder_;
    QWidget* header_;
    QTabBar* tabs_;
    QLabel* note_;
    QPushButton* export_;
    Banner* banner_;
    QStackedWidget* pages_;
    PreviewGrid* grid_;
    ChartPlot* plot_;
    Notice* notice_;
};

} // namespace millrace::ui
