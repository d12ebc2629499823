#include "app/commands.h"
#include "ui/shell/application.h"

int main(int argc, char** argv) {
    return millrace::app::runCommandLine(
        argc, argv,
        {millrace::ui::runWindow, millrace::ui::writeReportWithoutDisplay, millrace::ui::writeChartWithoutDisplay});
}
