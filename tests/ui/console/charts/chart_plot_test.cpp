#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/kql/session.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"
#include "ui/console/charts/chart_plot.h"

#include <QTest>

namespace millrace::test {
namespace {

class ChartPlotTest : public QObject {
    Q_OBJECT

private slots:
    void theFirstDrawingLabelsEveryBarThatHasRoom() {
        const TestWorkspace workspace;
        kql::Session session(createItem(workspace.path(), ItemKind::KqlDatabase, "Db"));
        ui::ChartPlot plot;
        plot.setChart(
            session.run("datatable (k: string, n: long) ['a', 1, 'b', 2, 'c', 3] | render barchart", {}).chart.value());
        QVERIFY(!plot.toPixmap(800, 400).isNull());
        QCOMPARE(plot.axisRect()->axis(QCPAxis::atLeft)->tickVectorLabels(), (QStringList{"a", "b", "c"}));
    }
};

const bool registered = registerSuite<ChartPlotTest>();

} // namespace
} // namespace millrace::test

#include "chart_plot_test.moc"
