#include "app/output.h"
#include "runtime/languages/m/queries.h"
#include "runtime/languages/m/standard.h"
#include "runtime/load/kql/session.h"
#include "runtime/load/preview/preview.h"
#include "runtime/platform/terminal.h"

#include <QCoreApplication>

namespace millrace::app {
namespace {

void printAnswer(const kql::Answer& answer, Format format) {
    constexpr int tableRows = 1000;
    if (format == Format::Table) {
        Preview preview = answer.preview(tableRows);
        for (size_t i = 0; i < answer.types.size(); ++i) {
            preview.columns[i].type = kql::nameOf(answer.types[i]);
        }
        return printTable(preview);
    }
    m::Host host = m::standaloneHost();
    const m::ContextScope scope(host);
    m::failOnError([&] { printValue(answer.table(format == Format::Json), format); });
}

} // namespace

int runKql(const KqlArguments& arguments, const GuiHooks& gui) {
    const QString script = arguments.text ? *arguments.text : readText(arguments.file);
    const std::vector<kql::Piece> pieces = kql::splitScript(script);
    if (pieces.empty()) {
        throw Failure("There is no KQL to run: the input is empty.");
    }
    // Drawing makes an application object of its own, and the history's driver is not loaded without one.
    int noArguments = 0;
    auto application =
        QCoreApplication::instance() ? nullptr : std::make_unique<QCoreApplication>(noArguments, nullptr);
    kql::Session session(arguments.store);
    const std::stop_token stop = platform::stopOnInterrupt();
    std::optional<kql::Chart> chart;
    try {
        session.run(script, pieces, stop, [&, first = true](const kql::Answer& answer) mutable {
            if (!std::exchange(first, false) && arguments.format != Format::Json) {
                printLine({});
            }
            printAnswer(answer, arguments.format);
            chart = answer.chart ? answer.chart : chart;
        });
    } catch (const Failure& failure) {
        Location location = failure.location();
        location.file = arguments.file == "-" || location.line == 0 ? QString() : arguments.file;
        throw Failure(failure.message(), location);
    }
    if (!arguments.chart.isEmpty()) {
        if (!chart || !gui.writeChart) {
            throw Failure(chart ? "This program cannot draw charts."
                                : "--chart needs a query that ends in render and a kind of chart.");
        }
        application.reset();
        gui.writeChart(*chart, arguments.chart);
    }
    return exitDone;
}

} // namespace millrace::app
