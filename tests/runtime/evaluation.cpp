#include "tests/runtime/evaluation.h"

#include "model/m/parser.h"
#include "runtime/connections/access.h"
#include "runtime/engine/engine.h"
#include "runtime/m/evaluator/evaluator.h"
#include "runtime/m/formats/m_text.h"

namespace millrace::test {

m::Host testHost(m::Folding folding, const QString& folder) {
    static auto* const engine = new std::shared_ptr<Engine>(std::make_shared<Engine>());
    return {.folder = folder,
            .culture = &text::Culture::named("en-US"),
            .folding = folding,
            .engine = *engine,
            .access = std::make_shared<connections::Access>()};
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
