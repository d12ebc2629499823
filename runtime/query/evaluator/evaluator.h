#pragma once

#include "model/m/document.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/values/lazy.h"

namespace millrace::m {

/// One evaluation of a document. One thread uses it at a time, and no value that it gives may outlive it.
/// While it lives, its host is the current one on the thread that made it.
class Evaluator {
public:
    Evaluator(syntax::DocumentPtr document, Host host);
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;
    ~Evaluator();

    Host& host() const;

    /// The value of an expression document, or the members of a section as a record.
    Value evaluate();

    Value member(const QString& name);

    /// The shared members and the library, as a record.
    Value shared();

    /// The variables of a member's outer `let`, as a record. Null for a member that is no `let`.
    Value steps(const QString& member);

    /// Makes a member stand for something else, such as its staged copy. Call it before evaluating anything.
    void substitute(const QString& member, Lazy value);

    /// What Expression.Evaluate does: the text sees only the fields of `environment`.
    Value evaluateText(const QString& text, const Value& environment);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace millrace::m
