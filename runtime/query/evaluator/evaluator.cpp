#include "runtime/query/evaluator/evaluator.h"

#include "model/m/parser.h"
#include "runtime/query/evaluator/code_cache.h"
#include "runtime/query/evaluator/compiler.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/record.h"
#include "runtime/values/text/culture.h"

#include <map>

namespace millrace::m {
namespace {

/// A section's members, and behind them the library.
class SectionGlobals final : public Globals {
public:
    explicit SectionGlobals(const Library& library) : library_(library) {}

    const Lazy* find(const QString& name) override {
        if (const auto known = values.find(name); known != values.end()) {
            return &known->second;
        }
        const Value* builtin = library_.find(name);
        return builtin ? &values.emplace(name, *builtin).first->second : nullptr;
    }

    std::map<QString, Lazy> values;

private:
    const Library& library_;
};

/// Text given to Expression.Evaluate. It captures its environment, so that calls can share the code.
struct Fragment final : Globals {
    const Lazy* find(const QString& /*name*/) override { return nullptr; }

    syntax::DocumentPtr document;
    std::unique_ptr<Unit> unit;
};

} // namespace

struct Evaluator::State {
    State(syntax::DocumentPtr source, Host context) : document(std::move(source)), host(std::move(context)) {}

    Compiler compiler() { return {*document, *host.library, globals, collector}; }

    Value run(std::unique_ptr<Unit> unit) {
        const SiteScope site;
        return units.emplace_back(std::move(unit))->run({});
    }

    Value compute(const syntax::Member& member) {
        Value value = run(compiler().compileQuery(*member.value));
        if (host.observer && value.is(Kind::Table)) {
            host.observer->evaluatedTable(member.name.text);
        }
        return value;
    }

    const syntax::Member& declaration(const QString& name) const {
        if (const syntax::Section* section = document->section()) {
            const auto found =
                std::ranges::find(section->members, name, [](const auto& each) { return each.name.text; });
            if (found != section->members.end()) {
                return *found;
            }
        }
        throw Failure("There is no query named \"" + name + "\".", {.file = document->file});
    }

    Value members(bool sharedOnly) {
        Fields fields;
        if (const syntax::Section* section = document->section()) {
            for (const syntax::Member& member : section->members) {
                if (member.shared || !sharedOnly) {
                    fields.emplace_back(member.name.text, globals.values[member.name.text]);
                }
            }
        }
        return makeRecord(fields);
    }

    Value shared() {
        const Value own = members(true);
        Fields fields;
        QStringList names = host.library->entries().keys();
        names.sort();
        for (const QString& name : names) {
            if (!name.startsWith('#') && !own.record().find(name)) {
                fields.emplace_back(name, *globals.find(name));
            }
        }
        return merge(own.record(), makeRecord(fields).record());
    }

    template <typename Work>
    void define(const QString& name, Work work, Site site = {}) {
        const Lazy value = Lazy::defer(std::move(work), site);
        collector.watch(value.thunk());
        globals.values[name] = value;
    }

    // Destroyed from the last: values go while the host and the code that they point to are still there.
    syntax::DocumentPtr document;
    Host host;
    ContextScope scope{host};
    SiteScope outerSite{Site()};
    std::vector<std::unique_ptr<Unit>> units;
    std::map<QString, std::map<QStringList, Fragment>> fragments;
    CodeCache parts{*host.library, collector};
    SectionGlobals globals{*host.library};
    Collector collector;
};

Evaluator::Evaluator(syntax::DocumentPtr document, Host host)
    : state_(std::make_unique<State>(std::move(document), std::move(host))) {
    State* state = state_.get();
    state->host.evaluator = this;
    state->host.code = &state->parts;
    state->host.reusesWork = state->host.folding != Folding::Never;
    state->host.access = state->host.access ? state->host.access->forQuery() : nullptr;
    const syntax::Section* section = state->document->section();
    state->define("Culture.Current", [state] { return Value(state->host.culture->name()); });
    state->define("#shared", [state] { return state->shared(); });
    state->define("#sections", [state, section] {
        return makeRecord(section ? Fields{{section->name.text, state->members(false)}} : Fields());
    });
    if (section) {
        for (const syntax::Member& member : section->members) {
            const auto compute = [state, &member] { return state->compute(member); };
            state->define(member.name.text, compute, {state->document.get(), member.value->span.begin});
        }
    }
}

Evaluator::~Evaluator() = default;

Host& Evaluator::host() const {
    return state_->host;
}

Value Evaluator::evaluate() {
    const auto* expression = std::get_if<syntax::ExpressionPtr>(&state_->document->root);
    return expression ? state_->run(state_->compiler().compileRoot(**expression)) : state_->members(false);
}

Value Evaluator::member(const QString& name) {
    currentSite = {state_->document.get(), state_->declaration(name).value->span.begin};
    return state_->globals.values[name].get();
}

Value Evaluator::shared() {
    return state_->globals.values["#shared"].get();
}

Value Evaluator::steps(const QString& member) {
    const syntax::Expression& value = *state_->declaration(member).value;
    const auto* let = value.as<syntax::Let>();
    return let ? state_->run(state_->compiler().compileVariables(*let, value.span.begin)) : Value();
}

void Evaluator::substitute(const QString& member, Lazy value) {
    state_->globals.values[member] = std::move(value);
}

Value Evaluator::evaluateText(const QString& text, const Value& environment) {
    auto& variants = state_->fragments[text];
    syntax::DocumentPtr document = variants.empty() ? nullptr : variants.begin()->second.document;
    try {
        document = document ? document : syntax::parse(text);
    } catch (const Failure& failure) {
        throw expressionError(failure.toString(), text);
    }
    const auto* body = std::get_if<syntax::ExpressionPtr>(&document->root);
    if (!body) {
        throw expressionError("Expression.Evaluate takes an expression, not a section.", text);
    }
    QStringList names;
    for (const FreeName& each : freeNamesOf(**body)) {
        names << each.name.name;
    }
    names.removeDuplicates();
    names.removeIf([&](const QString& name) { return environment.isNull() || !environment.record().find(name); });

    Fragment& fragment = variants[names];
    if (!fragment.unit) {
        fragment.document = document;
        fragment.unit =
            Compiler(*document, *state_->host.library, fragment, state_->collector).compileRoot(**body, names);
    }
    Slots captured;
    for (const Unit::Capture& capture : fragment.unit->captures) {
        captured.push_back(environment.record().field(capture.name.name));
    }
    const SiteScope site;
    return fragment.unit->run(captured);
}

} // namespace millrace::m
