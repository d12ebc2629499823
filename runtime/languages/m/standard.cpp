#include "runtime/languages/m/standard.h"

#include "runtime/connectors/registry.h"
#include "runtime/values/named_types.h"
#include "runtime/values/text/culture.h"

namespace millrace::m {

// Each is defined in the file or folder of its family.
void addConstructors(Library& library);
void addReshapingFunctions(Library& library);
void addTextFunctions(Library& library);
void addNumberFunctions(Library& library);
void addTemporalFunctions(Library& library);
void addFormatFunctions(Library& library);
void addListFunctions(Library& library);
void addValueFunctions(Library& library);
void addTableFunctions(Library& library);

const Library& standardLibrary() {
    // Never destroyed, since threads may still be using it while the program ends.
    static const Library* const library = [] {
        auto* all = new Library;
        addConstructors(*all);
        addReshapingFunctions(*all);
        for (const auto& [name, description, type] : namedTypes()) {
            all->addValue(name, description, type);
        }
        addTextFunctions(*all);
        addNumberFunctions(*all);
        addTemporalFunctions(*all);
        addFormatFunctions(*all);
        for (const Connector& connector : connectors()) {
            connector.addFunctions(*all);
        }
        addListFunctions(*all);
        addValueFunctions(*all);
        addTableFunctions(*all);
        return all;
    }();
    return *library;
}

Host standaloneHost(std::shared_ptr<Engine> engine, std::stop_token stop) {
    Host host;
    host.library = &standardLibrary();
    host.culture = &text::Culture::named("en-US");
    host.engine = std::move(engine);
    host.stop = std::move(stop);
    return host;
}

} // namespace millrace::m
