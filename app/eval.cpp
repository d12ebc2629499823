#include "app/output.h"
#include "model/m/parser.h"
#include "runtime/connectors/connections/access.h"
#include "runtime/languages/m/queries.h"
#include "runtime/languages/m/standard.h"
#include "runtime/platform/terminal.h"
#include "runtime/query/engine/engine.h"
#include "runtime/values/context/warnings.h"
#include "runtime/values/text/culture.h"

#include <QDir>

namespace millrace::app {

int runEval(const EvalArguments& arguments) {
    const QString source = arguments.expression ? *arguments.expression : readText(arguments.file);
    if (source.trimmed().isEmpty()) {
        throw Failure("There is no M to evaluate: the input is empty.");
    }
    const syntax::DocumentPtr document = syntax::parse(source, arguments.file == "-" ? QString() : arguments.file);
    m::Warnings warnings;
    m::Host host = m::standaloneHost(std::make_shared<Engine>(), platform::stopOnInterrupt());
    host.folder = QDir::currentPath();
    host.culture = m::failOnError([&] { return &text::Culture::named(arguments.culture); });
    host.folding = arguments.fold ? m::Folding::Auto : m::Folding::Never;
    host.access = std::make_shared<connections::Access>();
    host.observer = &warnings;
    m::Evaluator evaluator(document, host);
    m::failOnError([&] { printValue(evaluator.evaluate(), arguments.format); });
    printWarnings(warnings.texts());
    return exitDone;
}

} // namespace millrace::app
