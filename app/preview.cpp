#include "app/output.h"
#include "runtime/languages/m/queries.h"
#include "runtime/languages/m/standard.h"
#include "runtime/platform/terminal.h"
#include "runtime/query/engine/engine.h"
#include "runtime/values/context/warnings.h"

namespace millrace::app {

int runPreview(const PreviewArguments& arguments) {
    const Dataflow dataflow = Dataflow::load(arguments.dataflow);
    m::Warnings warnings;
    m::Host host = m::hostFor(dataflow, std::make_shared<Engine>(), platform::stopOnInterrupt());
    host.observer = &warnings;
    m::Evaluator evaluator(dataflow.document(), std::move(host));
    m::failOnError([&] {
        m::Value value = m::stepValue(evaluator, dataflow, arguments.query, arguments.step);
        if (arguments.format != Format::Table && (value.is(m::Kind::Table) || value.is(m::Kind::List))) {
            value = m::standardLibrary()[m::kindName(value.kind()) + ".FirstN"].function()(value, arguments.rows);
        }
        printValue(value, arguments.format, arguments.rows);
    });
    printWarnings(warnings.texts());
    return exitDone;
}

} // namespace millrace::app
