#include "ui/shell/application.h"

#include "runtime/platform/process.h"
#include "ui/console/charts/chart_file.h"
#include "ui/runs/reports/report.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QLoggingCategory>

namespace millrace::ui {
namespace {

void drawOffScreen(const std::function<void()>& draw) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // A desktop's own theme would look for its display, and its scale would change the sizes.
    for (const char* name : {"QT_QPA_PLATFORMTHEME", "QT_SCALE_FACTOR", "QT_FONT_DPI"}) {
        qunsetenv(name);
    }
    QLoggingCategory::setFilterRules("default.warning=false"); // Under cron, Qt would warn that it finds no desktop.
    QByteArray name = "millrace";
    std::array<char*, 2> arguments{name.data()};
    int count = 1;
    platform::useBundledPlugins();
    const QApplication application(count, arguments.data());
    applyTheme(Theme::Light);
    draw();
}

} // namespace

int runWindow(int& argc, char** argv, const QString& path) {
    constexpr std::array displays{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"};
    if (std::ranges::all_of(displays, qEnvironmentVariableIsEmpty)) { // Qt would abort.
        throw Failure("There is no display to open the window on. `millrace --help` lists what works without one.");
    }
    const QApplication application(argc, argv);
    QApplication::setDesktopFileName("millrace");
    QApplication::setApplicationName("Millrace");
    int status = 0;
    {
        MainWindow window(platform::programPath());
        if (!path.isEmpty()) {
            window.open(path);
        }
        window.show();
        status = QApplication::exec();
    }
    Job::waitForAll();
    return status;
}

void writeReportWithoutDisplay(const ReportedRuns& runs, bool bySlot, const QString& file) {
    drawOffScreen([&] { writeReport(runs, bySlot ? Grouping::BySlot : Grouping::ByQuery, file); });
}

void writeChartWithoutDisplay(const kql::Chart& chart, const QString& file) {
    drawOffScreen([&] { writeChart(chart, file); });
}

} // namespace millrace::ui
