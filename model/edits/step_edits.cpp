#include "model/edits/step_edits.h"

#include "model/dataflow/splice.h"
#include "model/edits/let_layout.h"
#include "model/edits/names.h"
#include "model/m/parser.h"
#include "model/m/printer.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace millrace {
namespace {

using syntax::quoteIdentifier;

/// One query's `let`, apart from its dataflow. Index `count()` stands for the expression after `in`.
class Steps {
public:
    Steps(const Dataflow& dataflow, const QString& query) : dataflow_(dataflow), query_(query) {
        const QString text = dataflow.queryText(query);
        const bool isLet = dataflow.query(query).value->as<syntax::Let>() != nullptr;
        document_ = syntax::parse(isLet ? text : "let\n  Source = " + text + "\nin\n  Source");
    }

    std::size_t count() const { return let().variables.size(); }
    QString name(std::size_t step) const { return step < count() ? let().variables[step].name.text : "in"; }
    syntax::Span nameSpan(std::size_t step) const { return let().variables[step].name.span; }
    const syntax::Expression& value(std::size_t step) const {
        return step < count() ? *let().variables[step].value : *let().body;
    }
    QString textOf(std::size_t step) const { return document_->textOf(value(step).span); }

    std::optional<std::size_t> find(const QString& name) const {
        const syntax::Binding* found = syntax::findBinding(let().variables, name);
        return found != nullptr ? std::optional<std::size_t>(found - let().variables.data()) : std::nullopt;
    }

    std::size_t indexOf(const QString& name) const {
        const std::optional<std::size_t> found = find(name);
        if (!found) {
            refuse(QString("There is no step named \"%1\".").arg(name));
        }
        return *found;
    }

    /// The names in a step that a step of that name would answer to.
    std::vector<syntax::Reference> references(std::size_t user, const QString& rival = {}) const {
        std::vector<syntax::Reference> found = syntax::outerReferences(value(user), rival);
        std::erase_if(found, [&](const syntax::Reference& use) {
            return use.section || (user < count() && use.name == name(user) && !use.inclusive);
        });
        return found;
    }

    bool uses(std::size_t user, const QString& step) const {
        return std::ranges::count(references(user), step, &syntax::Reference::name) > 0;
    }

    /// The first other step that it names, which is the table that a table function works on.
    std::optional<QString> input(std::size_t step) const {
        for (const syntax::Reference& use : references(step)) {
            if (use.name != name(step) && find(use.name)) {
                return use.name;
            }
        }
        return std::nullopt;
    }

    bool dependsOnItself(std::size_t step) const {
        std::vector<std::size_t> reached{step};
        for (std::size_t next = 0; next < reached.size(); ++next) {
            for (const syntax::Reference& use : references(reached[next])) {
                const std::optional<std::size_t> used = find(use.name);
                if (used == step && next > 0) {
                    return true;
                }
                if (used && std::ranges::count(reached, *used) == 0) {
                    reached.push_back(*used);
                }
            }
        }
        return false;
    }

    /// Notes that `user` is to name `to` wherever it names `from`.
    void redirect(std::size_t user, const QString& from, const QString& to) {
        for (const syntax::Reference& use : references(user, to)) {
            if (use.name != from) {
                continue;
            }
            if (use.hidesRival || (user < count() && to == name(user))) {
                refuse(QString("The step \"%1\" cannot refer to \"%2\", since that name means something else there.")
                           .arg(name(user), to));
            }
            replace(use.span, renamedReference(use, to));
        }
    }

    void replace(syntax::Span span, const QString& text) { pending_.push_back({span, text}); }

    /// Makes the noted replacements, then changes the order of the steps.
    void rearrange(const std::function<void(LetLayout&)>& change) {
        LetLayout layout(*syntax::parse(replaced(document_->text, std::exchange(pending_, {}))));
        change(layout);
        document_ = syntax::parse(layout.text());
    }

    /// Drops the steps before `limit` that none of the others leads back to.
    void dropUnused(std::size_t limit) {
        std::vector<std::size_t> needed(count() + 1 - limit);
        std::iota(needed.begin(), needed.end(), limit);
        for (std::size_t next = 0; next < needed.size(); ++next) {
            for (const syntax::Reference& use : references(needed[next])) {
                if (const auto used = find(use.name); used && std::ranges::count(needed, *used) == 0) {
                    needed.push_back(*used);
                }
            }
        }
        rearrange([&](LetLayout& layout) {
            for (std::size_t step = limit; step-- > 0;) {
                if (std::ranges::count(needed, step) == 0) {
                    layout.remove(step);
                }
            }
        });
    }

    QString text() const { return replaced(document_->text, pending_); }
    Dataflow result() const { return dataflow_.withQueryText(query_, text()); }

    void checkFree(const QString& name) const {
        checkName(name, "step");
        if (find(name)) {
            refuse(QString("There is already a step named \"%1\".").arg(name));
        }
    }

    /// A new step would hide a query of its name, so the uses of that query get its section's name.
    void makeRoomFor(const QString& name, std::optional<std::size_t> except = {}) {
        checkFree(name);
        for (std::size_t user = 0; user <= count(); ++user) {
            for (const syntax::Reference& use : references(user)) {
                if (use.name != name || (user == except && !use.inclusive)) {
                    continue;
                }
                if (dataflow_.find(name) != nullptr) {
                    replace(use.span, qualified(dataflow_, name));
                } else {
                    checkHidesNoFunction(name);
                }
            }
        }
    }

    [[noreturn]] void refuse(const QString& message) const { throw Failure(message, {.query = query_}); }

private:
    const syntax::Let& let() const {
        return std::get<syntax::Let>(std::get<syntax::ExpressionPtr>(document_->root)->node);
    }

    Dataflow dataflow_;
    QString query_;
    syntax::DocumentPtr document_;
    std::vector<Replacement> pending_;
};

/// Swaps a step with the one after it.
void swapWithNext(Steps& steps, std::size_t upper) {
    const QString first = steps.name(upper);
    const QString second = steps.name(upper + 1);
    const bool chained = steps.input(upper + 1) == first;
    const bool wasCircular = steps.dependsOnItself(upper);
    if (chained) {
        const std::optional<QString> input = steps.input(upper);
        if (!input) {
            steps.refuse(
                QString("\"%1\" cannot come before \"%2\", which is where its data comes from.").arg(second, first));
        }
        steps.redirect(upper + 1, first, *input);
        steps.redirect(upper, *input, second);
        for (std::size_t user = upper + 2; user <= steps.count(); ++user) {
            steps.redirect(user, second, first);
        }
    }
    steps.rearrange([upper](LetLayout& layout) { layout.swap(upper, upper + 1); });
    if (!wasCircular && steps.dependsOnItself(upper + 1)) {
        steps.refuse(QString("\"%1\" cannot come before \"%2\": each would depend on the other.").arg(second, first));
    }
}

} // namespace

QString Dataflow::uniqueStepName(const QString& query, const QString& wanted) const {
    const std::vector<Step>& steps = this->query(query).steps;
    QString name = wanted;
    for (int number = 1; find(name) != nullptr || std::ranges::count(steps, name, &Step::name) > 0; ++number) {
        name = wanted + ' ' + QString::number(number);
    }
    return name;
}

Dataflow Dataflow::withStepAfter(const QString& query, const QString& after, const QString& name,
                                 const QString& text) const {
    Steps steps(*this, query);
    const std::size_t previous = steps.indexOf(after);
    const QString binding = quoteIdentifier(name) + " = " + fitted(*document(), text, {.query = query, .step = name});
    steps.makeRoomFor(name);
    for (std::size_t user = previous + 1; user < steps.count(); ++user) {
        if (steps.uses(user, after)) {
            steps.redirect(user, after, name);
            break;
        }
    }
    steps.redirect(steps.count(), after, name);
    steps.rearrange([&](LetLayout& layout) { layout.insertAfter(previous, binding); });
    return steps.result();
}

Dataflow withResultAsStep(const Dataflow& dataflow, const QString& query, const QString& name) {
    Steps steps(dataflow, query);
    const std::size_t last = steps.count() - 1;
    const QString binding = quoteIdentifier(name) + " = " + steps.textOf(last + 1);
    steps.replace(steps.value(last + 1).span, "null");
    steps.rearrange([](LetLayout& /*layout*/) {});
    steps.makeRoomFor(name);
    steps.replace(steps.value(last + 1).span, quoteIdentifier(name));
    steps.rearrange([&](LetLayout& layout) { layout.insertAfter(last, binding); });
    return steps.result();
}

Dataflow withStepRenamed(const Dataflow& dataflow, const QString& query, const QString& step, const QString& name) {
    Steps steps(dataflow, query);
    const std::size_t index = steps.indexOf(step);
    if (name == step) {
        return dataflow;
    }
    steps.makeRoomFor(name, index);
    steps.replace(steps.nameSpan(index), quoteIdentifier(name));
    for (std::size_t user = 0; user <= steps.count(); ++user) {
        steps.redirect(user, step, name);
    }
    return steps.result();
}

Dataflow withStepMoved(const Dataflow& dataflow, const QString& query, const QString& step, int position) {
    Steps steps(dataflow, query);
    const auto target = static_cast<std::size_t>(std::clamp(position, 0, static_cast<int>(steps.count()) - 1));
    std::size_t index = steps.indexOf(step);
    if (index == target) {
        return dataflow;
    }
    while (index != target) {
        swapWithNext(steps, index < target ? index++ : --index);
    }
    return steps.result();
}

Dataflow withoutStep(const Dataflow& dataflow, const QString& query, const QString& step) {
    Steps steps(dataflow, query);
    const std::size_t index = steps.indexOf(step);
    if (steps.count() == 1) {
        steps.refuse("A query needs at least one step. Edit this one, or delete the query.");
    }
    const std::optional<QString> input = steps.input(index);
    for (std::size_t user = 0; user <= steps.count(); ++user) {
        if (user == index || !steps.uses(user, step)) {
            continue;
        }
        const bool continuesChain = index > 0 && steps.input(user) == step;
        if (!input && !continuesChain) {
            steps.refuse(QString("\"%1\" cannot be deleted: \"%2\" uses it, and no step can take its place.")
                             .arg(step, steps.name(user)));
        }
        steps.redirect(user, step, input ? *input : steps.name(index - 1));
    }
    steps.rearrange([index](LetLayout& layout) { layout.remove(index); });
    return steps.result();
}

Dataflow withoutStepsFrom(const Dataflow& dataflow, const QString& query, const QString& step) {
    Steps steps(dataflow, query);
    const std::size_t first = steps.indexOf(step);
    if (first == 0) {
        steps.refuse("A query needs at least one step. Edit the first, or delete the query.");
    }
    for (std::size_t user = 0; user < first; ++user) {
        for (const syntax::Reference& use : steps.references(user)) {
            if (steps.find(use.name) >= first) {
                steps.refuse(QString("\"%1\" cannot be deleted: \"%2\" uses it.").arg(use.name, steps.name(user)));
            }
        }
    }
    steps.replace(steps.value(steps.count()).span, quoteIdentifier(steps.name(first - 1)));
    steps.rearrange([first](LetLayout& layout) { layout.lines.resize(first); });
    return steps.result();
}

QHash<QString, QString> stepDescriptions(const Dataflow& dataflow, const QString& query) {
    const syntax::Span span = dataflow.querySpan(query);
    if (std::ranges::none_of(dataflow.document()->comments,
                             [&](syntax::Span comment) { return span.contains(comment.begin); })) {
        return {};
    }
    QHash<QString, QString> descriptions;
    Steps steps(dataflow, query);
    steps.rearrange([&](LetLayout& layout) {
        for (std::size_t step = 0; step < steps.count(); ++step) {
            descriptions.insert(steps.name(step), layout.description(step));
        }
    });
    return descriptions;
}

Dataflow withStepDescription(const Dataflow& dataflow, const QString& query, const QString& step,
                             const QString& description) {
    if (stepDescriptions(dataflow, query).value(step) == description) {
        return dataflow;
    }
    Steps steps(dataflow, query);
    steps.rearrange([&, index = steps.indexOf(step)](LetLayout& layout) { layout.describe(index, description); });
    return steps.result();
}

QString inputOfStep(const Dataflow& dataflow, const QString& query, const QString& step) {
    const Steps steps(dataflow, query);
    return steps.input(steps.indexOf(step)).value_or(QString());
}

std::pair<QString, QString> cutAt(const Dataflow& dataflow, const QString& query, const QString& step,
                                  const QString& name) {
    Steps rest(dataflow, query);
    const std::size_t first = rest.indexOf(step);
    const std::optional<QString> input = rest.input(first);
    if (!input) {
        rest.refuse(QString("No step leads to \"%1\", so there is nothing to split off.").arg(step));
    }
    const auto redefine = [](Steps& steps, std::size_t index, const QString& value, std::size_t limit) {
        steps.replace(steps.value(index).span, value);
        steps.rearrange([](LetLayout& /*layout*/) {});
        steps.dropUnused(limit);
    };
    Steps before = rest;
    redefine(before, before.count(), quoteIdentifier(*input), before.count());
    redefine(rest, rest.indexOf(*input), rest.find(name) ? qualified(dataflow, name) : quoteIdentifier(name), first);

    const QString source = "Source";
    const auto usesSource = [&](std::size_t user) { return rest.uses(user, source); };
    if (!rest.find(source) && std::ranges::none_of(std::views::iota(std::size_t(), rest.count() + 1), usesSource)) {
        rest.replace(rest.nameSpan(rest.indexOf(*input)), source);
        for (std::size_t user = 0; user <= rest.count(); ++user) {
            rest.redirect(user, *input, source);
        }
    }
    return {before.text(), rest.text()};
}

} // namespace millrace
