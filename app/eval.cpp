#include "app/output.h"
#include "model/m/parser.h"
#include "runtime/connections/access.h"
#include "runtime/engine/engine.h"
#include "runtime/m/evaluator/queries.h"
#include "runtime/m/warnings.h"
#include "runtime/platform/terminal.h"

#include <QDir>

namespace millrace::app {

int runEval(const EvalArguments& arguments) {
    const QString source = arguments.expression ? *arguments.expression : readText(arguments.file);
    if (source.trimmed().isEmpty()) {
        throw Failure("There is no M to evaluate: the input is empty.");
    }
    const syntax::DocumentPtr document = syntax::parse(source, arguments.file == "-" ? QString() : arguments.file);
    m::Warnings warnings;
    m::Evaluator evaluator(document,
                           {.folder = QDir::currentPath(),
                            .culture = m::failOnError([&] { return &text::Culture::named(arguments.culture); }),
                            .stop = platform::stopOnInterrupt(),
                            .folding = arguments.fold ? m::Folding::Auto : m::Folding::Never,
                            .engine = std::make_shared<Engine>(),
                            .access = std::make_shared<connections::Access>(),
                            .observer = &warnings});
    m::failOnError([&] { printValue(evaluator.evaluate(), arguments.format); });
    printWarnings(warnings.texts());
    return exitDone;
}

} // namespace millrace::app
