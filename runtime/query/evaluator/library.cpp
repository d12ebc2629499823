#include "runtime/query/evaluator/library.h"

#include "model/m/parser.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/values/context/readings.h"
#include "runtime/values/context/speculation.h"
#include "runtime/values/list.h"
#include "runtime/values/lookahead.h"

#include <QVarLengthArray>

namespace millrace::m {

Builtin::Builtin(QString declaration, Body body, Effects effects, FunctionTraits traits)
    : declaration_(std::move(declaration)), name_(declaration_.left(declaration_.indexOf('('))), body_(std::move(body)),
      effects_(effects), traits_(traits) {}

// Parsed on first use, so that start-up does not pay for hundreds of functions.
const Signature& Builtin::signature() const {
    if (isParsed_.load(std::memory_order_acquire)) {
        return signature_;
    }
    std::call_once(parsing_, [this] {
        const auto document = syntax::parse(declaration_.mid(name_.size()) + " => null", name_);
        signature_ = Signature::of(*std::get<syntax::ExpressionPtr>(document->root)->as<syntax::Function>());
        isParsed_ = true;
    });
    return signature_;
}

Value Builtin::call(Arguments arguments) const {
    if (signature_.result.nullable && !arguments.empty() && arguments[0].isNull()) {
        return {};
    }
    if (arguments.size() == signature_.parameters.size()) {
        return run(arguments);
    }
    QVarLengthArray<Value, 6> padded(arguments.begin(), arguments.end());
    padded.resize(std::ssize(signature_.parameters));
    return run(Arguments(padded.data(), padded.size()));
}

Value Builtin::run(Arguments arguments) const {
    if (effects_ == Effects::Acts && QuietSpeculation::isActive()) {
        throw Speculation::TooEarly();
    }
    if (effects_ != Effects::None) {
        ++(effects_ == Effects::Acts ? effectCounts.actions : effectCounts.reads);
    }
    if (!arguments.empty() && arguments[0].is(Kind::List)) {
        if (std::optional<Value> quicker = arguments[0].list().shortcut(*this, arguments)) {
            return std::move(*quicker);
        }
    }
    if (signature_.result.primitive == Kind::Function && effects_ == Effects::None) {
        return withRecipe(body_(arguments), {name_, {arguments.begin(), arguments.end()}});
    }
    return body_(arguments);
}

void Library::add(const QString& declaration, const char* description, Builtin::Body body, FunctionTraits traits) {
    addFunction(declaration, description, std::move(body), Effects::None, traits);
}

void Library::addImpure(const QString& declaration, const char* description, ImpureBody body, Effects effects) {
    const auto hosted = [inner = std::move(body)](Arguments given) { return inner(given, host()); };
    addFunction(declaration, description, hosted, effects, {});
}

void Library::addUnrepeatable(const QString& declaration, const char* description, Builtin::Body body,
                              FunctionTraits traits) {
    const auto noted = [inner = std::move(body)](Arguments given) {
        // A request with such a value in it would not be the same one in its turn.
        if (Lookahead::isAhead()) {
            throw Lookahead::Stop();
        }
        noteUnrepeatable(QStringLiteral("the clock or chance"));
        return inner(given);
    };
    addFunction(declaration, description, noted, Effects::Acts, traits);
}

void Library::addFunction(const QString& declaration, const char* description, Builtin::Body body, Effects effects,
                          FunctionTraits traits) {
    const auto function = make<Builtin>(declaration, std::move(body), effects, traits);
    addValue(function->name(), description, function);
}

void Library::addValue(const QString& name, const char* description, Value value) {
    if (entries_.contains(name)) {
        throw std::logic_error(name.toStdString() + " is in the library twice");
    }
    std::vector<const Object*> objects;
    value.trace(objects);
    std::ranges::for_each(objects, &Object::makePermanent);
    entries_.insert(name, {std::move(value), description});
}

const Value* Library::find(const QString& name) const {
    const auto found = entries_.constFind(name);
    return found == entries_.cend() ? nullptr : &found->value;
}

const Value& Library::operator[](const QString& name) const {
    if (const Value* found = find(name)) {
        return *found;
    }
    throw std::logic_error(name.toStdString() + " is not in the library");
}

} // namespace millrace::m
