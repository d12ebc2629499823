#include "app/output.h"
#include "runtime/engine/engine.h"
#include "runtime/m/evaluator/queries.h"
#include "runtime/m/library/library.h"
#include "runtime/m/warnings.h"
#include "runtime/platform/terminal.h"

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
            value = m::Library::standard()[m::kindName(value.kind()) + ".FirstN"].function()(value, arguments.rows);
        }
        printValue(value, arguments.format, arguments.rows);
    });
    printWarnings(warnings.texts());
    return exitDone;
}

} // namespace millrace::app
