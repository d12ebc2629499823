#include "runtime/connectors/objects/finder.h"
#include "tests/support/suite.h"
#include "ui/kit/jobs/job.h"
#include "ui/kit/theme/theme.h"

#include <QApplication>
#include <QTemporaryDir>

int main(int argc, char** argv) {
    // Unsaved work of the tests stays out of the user's own.
    const QTemporaryDir home;
    qputenv("XDG_DATA_HOME", home.filePath("data").toLocal8Bit());
    qputenv("XDG_RUNTIME_DIR", home.path().toLocal8Bit());
    qunsetenv("WAYLAND_DISPLAY");

    const QApplication application(argc, argv);
    millrace::objects::installStorage();
    millrace::ui::applyTheme(millrace::ui::Theme::Light);
    const int status = millrace::test::runSuites(QApplication::arguments());
    millrace::ui::Job::waitForAll();
    return status;
}
