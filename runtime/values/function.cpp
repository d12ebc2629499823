#include "runtime/values/function.h"

namespace millrace::m {
namespace {

class NativeFunction final : public Function {
public:
    NativeFunction(Signature signature, std::function<Value(Arguments)> body, bool pure,
                   std::optional<Recipe> recipe = {})
        : signature_(std::move(signature)), body_(std::move(body)), pure_(pure), recipe_(std::move(recipe)) {}

    const Signature& signature() const override { return signature_; }
    bool isPure() const override { return pure_; }
    const Recipe* recipe() const override { return recipe_ ? &*recipe_ : nullptr; }

    Value with(Recipe recipe) const { return make<NativeFunction>(signature_, body_, pure_, std::move(recipe)); }

private:
    Value call(Arguments arguments) const override { return body_(arguments); }

    Signature signature_;
    std::function<Value(Arguments)> body_;
    bool pure_;
    std::optional<Recipe> recipe_;
};

constinit const FunctionMaker* lastMaker = nullptr;

Error wrongArgumentCount(size_t given, const Signature& signature) {
    const size_t most = signature.parameters.size();
    const QString expected = signature.required() == most
                                 ? QString::number(most)
                                 : QString("between %1 and %2").arg(signature.required()).arg(most);
    return expressionError(
        QString("%1 arguments were passed to a function which expects %2.").arg(given).arg(expected));
}

} // namespace

Signature Signature::of(std::initializer_list<const char*> names) {
    Signature signature;
    for (const char* name : names) {
        signature.parameters.push_back({name});
    }
    return signature;
}

Signature Signature::of(const syntax::Function& function) {
    Signature signature{{}, function.result.value_or(syntax::Assertion())};
    for (const auto& [name, type, optional] : function.parameters) {
        signature.parameters.push_back({name.text, type.value_or(syntax::Assertion()), optional});
    }
    return signature;
}

size_t Signature::required() const {
    return std::ranges::count(parameters, false, &Parameter::optional);
}

Value Function::invoke(Arguments arguments) const {
    const auto& parameters = signature().parameters;
    if (arguments.size() > parameters.size() ||
        (arguments.size() < parameters.size() && !parameters[arguments.size()].optional)) {
        throw wrongArgumentCount(arguments.size(), signature());
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
        const auto& [name, type, optional] = parameters[i];
        if (!arguments[i].conformsTo({type.primitive, type.nullable || optional})) {
            throw cannotConvert(arguments[i], type.primitive);
        }
    }
    return call(arguments);
}

Value makeFunction(Signature signature, std::function<Value(Arguments)> body) {
    return make<NativeFunction>(std::move(signature), std::move(body), false);
}

Value makePureFunction(Signature signature, std::function<Value(Arguments)> body) {
    return make<NativeFunction>(std::move(signature), std::move(body), true);
}

Value withRecipe(const Value& function, Recipe recipe) {
    const auto* native = function.is(Kind::Function) && !function.isAnnotated()
                             ? dynamic_cast<const NativeFunction*>(&function.function())
                             : nullptr;
    return native != nullptr && native->isPure() && native->recipe() == nullptr ? native->with(std::move(recipe))
                                                                                : function;
}

FunctionMaker::FunctionMaker(const char* name, Make make) noexcept
    : name_(name), make_(make), next_(std::exchange(lastMaker, this)) {}

Value FunctionMaker::operator()(const std::vector<Value>& arguments) const {
    return dynamic_cast<const NativeFunction&>(make_(arguments).function()).with({name_, arguments});
}

const FunctionMaker* FunctionMaker::named(const QString& name) {
    const FunctionMaker* maker = lastMaker;
    while (maker != nullptr && name != maker->name_) {
        maker = maker->next_;
    }
    return maker;
}

QString nameOfFunction(const Value& value) {
    return value.is(Kind::Function) ? value.function().name() : QString();
}

SqlForm sqlFormOf(const Value& value) {
    return value.is(Kind::Function) ? value.function().traits().sql : SqlForm::None;
}

} // namespace millrace::m
