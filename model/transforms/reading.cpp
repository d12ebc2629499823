#include "model/m/parser.h"
#include "model/m/printer.h"
#include "model/m/walk.h"
#include "model/transforms/literals.h"
#include "model/transforms/transform.h"

#include <map>

namespace millrace::transforms {
namespace {

using syntax::Expression;
using Kind = Field::Kind;
using Role = Pattern::Role;

void listNodes(const Expression& expression, std::vector<const Expression*>& nodes) {
    nodes.push_back(&expression);
    syntax::forEachChild(expression, [&](const syntax::ExpressionPtr& child) { listNodes(*child, nodes); });
}

/// An expression as its author laid it out, with the comments next to it.
QString sourceOf(const syntax::Document& document, syntax::Span span) {
    const auto touch = [&](int end, int begin) {
        return end <= begin && QStringView(document.text).sliced(end, begin - end).trimmed().isEmpty();
    };
    const auto next = std::ranges::lower_bound(document.comments, span.begin, {}, &syntax::Span::begin);
    for (auto at = next; at != document.comments.begin() && touch((at - 1)->end, span.begin); --at) {
        span.begin = (at - 1)->begin;
    }
    for (auto at = next; at != document.comments.end() && (at->end <= span.end || touch(span.end, at->begin)); ++at) {
        span.end = std::max(span.end, at->end);
    }
    return document.textOf(span);
}

QVariant textsOf(const Expression& expression) {
    if (const auto* text = expression.as<syntax::TextLiteral>()) {
        return QStringList{text->value};
    }
    const auto* list = expression.as<syntax::List>();
    if (list == nullptr) {
        return {};
    }
    QStringList texts;
    for (const auto& [first, last] : list->items) {
        if (last || first->as<syntax::TextLiteral>() == nullptr) {
            return {};
        }
        texts << first->as<syntax::TextLiteral>()->value;
    }
    return texts;
}

QVariant integerOf(const Expression& expression) {
    const auto* unary = expression.as<syntax::Unary>();
    const bool negative = unary != nullptr && unary->op == syntax::UnaryOperator::Minus;
    const auto* number = (negative ? *unary->operand : expression).as<syntax::NumberLiteral>();
    return number != nullptr && number->whole ? QVariant(qint64{*number->whole} * (negative ? -1 : 1)) : QVariant();
}

/// Matches patterns against a step as the printer spells it. A hole takes only a whole expression of the step.
class Matcher {
public:
    Matcher(const syntax::Document& document, const Expression& step)
        : document_(document), printed_(syntax::parse(syntax::print(step))) {
        std::vector<const Expression*> originals;
        std::vector<const Expression*> copies;
        listNodes(step, originals);
        listNodes(*std::get<syntax::ExpressionPtr>(printed_->root), copies);
        for (std::size_t index = 0; index < std::min(originals.size(), copies.size()); ++index) {
            const syntax::Span span = copies[index]->span;
            expressions_.emplace(span.begin, Piece{originals[index], span.end});
            if (const auto* access = copies[index]->as<syntax::FieldAccess>()) {
                accesses_.emplace(access->field.span.begin - 1, Piece{originals[index], access->field.span.end + 1});
            }
        }
    }

    std::optional<Values> match(const Transform& transform) {
        form_ = &transform.fields;
        for (const State& state : match(transform.m, {})) {
            if (state.at == printed_->text.size()) {
                Written again = write(transform, state.form);
                if (again.problem.isEmpty()) {
                    return std::move(again.used);
                }
            }
        }
        return std::nullopt;
    }

private:
    struct Piece {
        const Expression* original;
        int end;
    };

    /// One way of matching the text up to an offset.
    struct State {
        int at = 0;
        Values form;
        Values row;
    };
    using States = std::vector<State>;

    States match(const Pattern& pattern, State from) {
        States states{std::move(from)};
        for (auto part = pattern.parts.begin(); part != pattern.parts.end() && !states.empty(); ++part) {
            States next;
            for (const State& state : states) {
                advance(*part, state, next);
            }
            states = std::move(next);
        }
        return states;
    }

    void advance(const Pattern::Part& part, const State& state, States& next) {
        if (part.role == Role::Text) {
            if (QStringView(printed_->text).sliced(state.at).startsWith(part.text)) {
                next.push_back({state.at + static_cast<int>(part.text.size()), state.form, state.row});
            }
        } else if (part.role == Role::Alternatives) {
            for (const Pattern& alternative : part.inner) {
                std::ranges::move(match(alternative, state), std::back_inserter(next));
            }
        } else if (part.role == Role::Repetition) {
            repeat(part, state, next);
        } else if (part.role == Role::Hole && !field(part.text).options.empty()) {
            choose(field(part.text), state, next);
        } else {
            const auto [first, last] =
                (part.role == Role::FieldAccess ? accesses_ : expressions_).equal_range(state.at);
            for (auto piece = first; piece != last; ++piece) {
                State moved{piece->second.end, state.form, state.row};
                if (part.role == Role::Anything || bind(moved, part.text, valueOf(part, *piece->second.original))) {
                    next.push_back(std::move(moved));
                }
            }
        }
    }

    void choose(const Field& choice, const State& state, States& next) {
        for (const Option& option : choice.options) {
            State chosen = state;
            const QVariant value =
                choice.kind == Kind::Flag ? QVariant(&option == &choice.options.back()) : option.label;
            if (bind(chosen, choice.name, value)) {
                std::ranges::move(match(option.m, std::move(chosen)), std::back_inserter(next));
            }
        }
    }

    /// Takes as many items as there are. It is a loop, since a step may list a thousand columns.
    void repeat(const Pattern::Part& part, const State& start, States& next) {
        const Field& list = field(part.text);
        row_ = &list.itemFields();
        std::map<int, std::pair<State, QVariantList>> reached{{start.at, {start, {}}}};
        for (bool first = true;; first = false) {
            decltype(reached) further;
            for (const auto& [at, way] : reached) {
                for (const State& separated : first ? States{way.first} : match(part.inner.back(), way.first)) {
                    for (const State& item : match(part.inner.front(), {separated.at, separated.form})) {
                        const QVariant value = list.kind == Kind::Rows ? item.row : item.row["_"];
                        further.try_emplace(item.at, item, way.second + QVariantList{value});
                    }
                }
            }
            if (further.empty()) {
                break;
            }
            reached = std::move(further);
        }
        row_ = nullptr;
        for (auto& [at, way] : reached) {
            const QVariant items = way.second;
            if (!way.second.isEmpty() &&
                bind(way.first, list.name, list.kind == Kind::Rows ? items : items.toStringList())) {
                next.push_back(std::move(way.first));
            }
        }
    }

    /// Invalid if the expression is not what the hole takes.
    QVariant valueOf(const Pattern::Part& hole, const Expression& expression) const {
        if (hole.role == Role::FieldAccess) {
            return expression.as<syntax::FieldAccess>()->field.text;
        }
        const bool isName =
            expression.as<syntax::Identifier>() != nullptr || expression.as<syntax::SectionAccess>() != nullptr;
        const auto* text = expression.as<syntax::TextLiteral>();
        switch (field(hole.text).kind) {
        case Kind::Columns:
        case Kind::Names:
            return textsOf(expression);
        case Kind::Literal:
            return isLiteral(expression) ? document_.textOf(expression.span) : QVariant();
        case Kind::Formula:
            return sourceOf(document_, expression.span);
        case Kind::Query:
            return isName ? document_.textOf(expression.span) : QVariant();
        case Kind::Integer:
            return integerOf(expression);
        default:
            return text != nullptr ? text->value : QVariant();
        }
    }

    /// A field that a pattern names twice has to have the same value both times.
    bool bind(State& state, const QString& name, const QVariant& value) const {
        Values& values = rowField(name) != nullptr ? state.row : state.form;
        if (!value.isValid() || values.value(name, value) != value) {
            return false;
        }
        values[name] = value;
        return true;
    }

    const Field* rowField(const QString& name) const { return row_ == nullptr ? nullptr : findField(*row_, name); }
    const Field& field(const QString& name) const {
        return *(rowField(name) != nullptr ? rowField(name) : findField(*form_, name));
    }

    const syntax::Document& document_;
    syntax::DocumentPtr printed_;
    std::multimap<int, Piece> expressions_; ///< By where they begin in the printed text.
    std::multimap<int, Piece> accesses_;    ///< By where their bracket opens.
    const std::vector<Field>* form_ = nullptr;
    const std::vector<Field>* row_ = nullptr;
};

} // namespace

std::optional<RecognizedStep> read(const syntax::Document& document, const Expression& step, const QString& name) {
    Matcher matcher(document, step);
    for (const bool named : {true, false}) {
        for (const Transform& transform : catalog()) {
            if (!transform.form.isEmpty() || name.startsWith(transform.stepName, Qt::CaseInsensitive) != named) {
                continue;
            }
            if (std::optional<Values> values = matcher.match(transform)) {
                return RecognizedStep{&transform, std::move(*values)};
            }
        }
    }
    return std::nullopt;
}

} // namespace millrace::transforms
