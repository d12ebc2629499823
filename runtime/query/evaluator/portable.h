#pragma once

#include "runtime/query/evaluator/code.h"
#include "runtime/query/evaluator/host.h"

#include <map>
#include <mutex>
#include <thread>

namespace millrace::m {

class Names;

/// An expression without effects that any thread may evaluate. Each thread compiles it for itself, and copies what it
/// needs of the evaluator's values when it first needs it. Where that cannot serve, as for a table or for a result
/// that is no scalar, the thread takes the evaluator's turn and does it there.
class PortableExpression {
public:
    /// What a free name stands for.
    struct Binding {
        enum class Form : std::uint8_t { Constant, Operand, Record };

        syntax::Identifier name;
        Form form = Form::Constant;
        Lazy constant;
        int operand = 0;    ///< For a record, that of its first field.
        QStringList fields; ///< Of a record.
    };

    PortableExpression(const syntax::Document& document, const syntax::Expression& expression,
                       std::vector<Binding> bindings);
    ~PortableExpression();

    /// Operands that are lazy or the evaluator's own may be passed only by a thread that has the evaluator.
    Value evaluate(std::span<const Lazy> operands) const;

    QString text() const { return document_.textOf(expression_.span); }
    const std::vector<Binding>& bindings() const { return bindings_; }

private:
    class Worker;
    Worker& worker() const;

    const syntax::Document& document_;
    const syntax::Expression& expression_;
    std::vector<Binding> bindings_;
    std::vector<Ref<const Names>> names_; ///< For each binding that is a record.
    Host& host_ = host();
    std::uint64_t number_;

    mutable std::atomic<bool> needsEvaluator_ = false;
    mutable std::mutex mutex_;
    mutable std::map<std::thread::id, std::unique_ptr<Worker>> workers_;
};

const PortableExpression::Binding& bindingOf(const std::vector<PortableExpression::Binding>& bindings,
                                             const syntax::Identifier& name);

} // namespace millrace::m
