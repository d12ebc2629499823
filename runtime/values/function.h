#pragma once

#include "runtime/values/function_traits.h"
#include "runtime/values/lazy.h"

#include <functional>
#include <span>

namespace millrace::m {

using Arguments = std::span<const Value>;

struct Signature {
    struct Parameter {
        QString name;
        syntax::Assertion type;
        bool optional = false;
    };
    std::vector<Parameter> parameters;
    syntax::Assertion result;

    /// Required parameters of type any.
    static Signature of(std::initializer_list<const char*> names);
    static Signature of(const syntax::Function& function);

    size_t required() const;
};

/// How another process can make the same function: by calling the library's function, or the FunctionMaker, of that
/// name.
struct Recipe {
    QString maker;
    std::vector<Value> arguments;
};

class Function : public Object {
public:
    static constexpr Kind valueKind = Kind::Function;

    virtual const Signature& signature() const = 0;

    /// Empty unless it is one of the library's.
    virtual QString name() const { return {}; }

    virtual FunctionTraits traits() const { return {}; }

    /// Whether any thread may call it, any number of times: it evaluates no M of its own and has no effects.
    virtual bool isPure() const { return false; }

    /// Of one that is not written in M, apart from those of the functions that it is given.
    virtual Effects effects() const { return isPure() ? Effects::None : Effects::Acts; }

    /// Null unless C++ has made it from plain values.
    virtual const Recipe* recipe() const { return nullptr; }

    /// Checks the arguments against the signature, and calls.
    Value invoke(Arguments arguments) const;

    template <typename... Values>
    Value operator()(Values&&... values) const {
        const std::array<Value, sizeof...(Values)> arguments{Value(std::forward<Values>(values))...};
        return invoke(arguments);
    }

protected:
    /// Optional arguments that were left out are still absent.
    virtual Value call(Arguments arguments) const = 0;
};

/// A function that C++ makes while evaluating.
Value makeFunction(Signature signature, std::function<Value(Arguments)> body);

/// One that holds only plain data, such as a splitter, and so can run inside the engine.
Value makePureFunction(Signature signature, std::function<Value(Arguments)> body);

/// One that `makePureFunction` has made, with its recipe. Any other value stays as it is.
Value withRecipe(const Value& function, Recipe recipe);

/// Makes functions of one kind from plain values. It is a constant of its file, so each process has it.
class FunctionMaker {
public:
    using Make = Value (*)(Arguments);

    FunctionMaker(const char* name, Make make) noexcept;

    /// Null if there is none.
    static const FunctionMaker* named(const QString& name);

    const char* name() const { return name_; }
    Value operator()(const std::vector<Value>& arguments) const;

private:
    const char* name_;
    Make make_;
    const FunctionMaker* next_;
};

/// Those of a value that is no function are empty.
QString nameOfFunction(const Value& value);
SqlForm sqlFormOf(const Value& value);

} // namespace millrace::m
