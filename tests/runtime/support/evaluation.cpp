#include "tests/runtime/support/evaluation.h"

#include "model/m/parser.h"
#include "runtime/connectors/connections/access.h"
#include "runtime/languages/m/standard.h"
#include "runtime/query/engine/engine.h"
#include "runtime/query/evaluator/evaluator.h"
#include "runtime/values/m_text.h"

namespace millrace::test {

m::Host testHost(m::Folding folding, const QString& folder) {
    static auto* const engine = new std::shared_ptr<Engine>(std::make_shared<Engine>());
    m::Host host = m::standaloneHost(*engine);
    host.folder = folder;
    host.folding = folding;
    host.access = std::make_shared<connections::Access>();
    return host;
}

QString evaluate(const QString& text, m::Folding folding, const QString& folder) {
    try {
        m::Evaluator evaluator(syntax::parse(text), testHost(folding, folder));
        try {
            return m::toMText(evaluator.evaluate());
        } catch (const m::Error& error) {
            return "!" + error.toString();
        }
    } catch (const Failure& failure) {
        return "!" + failure.message();
    }
}

} // namespace millrace::test
