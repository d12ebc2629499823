#include "model/runs/literals.h"

#include "model/dataflow/parameter.h"
#include "model/m/parser.h"
#include "model/m/walk.h"

#include <QRegularExpression>
#include <QSet>

#include <map>

namespace millrace {
namespace {

using namespace syntax;
using Privacy = millrace::Literal::Privacy;

struct ParsedQuery {
    DocumentPtr document;
    QMultiHash<QString, const Expression*> bindings; ///< Of every `let` and record in it, whatever their scope.
    std::vector<const Invoke*> calls;
    std::vector<const Expression*> literals;

    const Expression* root() const { return std::get<ExpressionPtr>(document->root).get(); }

    void index(const Expression& expression) {
        const auto* let = expression.as<Let>();
        if (const auto* record = expression.as<Record>(); let != nullptr || record != nullptr) {
            for (const Binding& binding : let != nullptr ? let->variables : record->fields) {
                bindings.insert(binding.name.text, binding.value.get());
            }
        } else if (const auto* call = expression.as<Invoke>()) {
            calls.push_back(call);
        } else if (expression.as<TextLiteral>() != nullptr || expression.as<NumberLiteral>() != nullptr ||
                   expression.as<Verbatim>() != nullptr) {
            literals.push_back(&expression);
        }
        forEachChild(expression, [this](const ExpressionPtr& child) { index(*child); });
    }
};

struct Place {
    const ParsedQuery* query = nullptr;
    const Expression* expression = nullptr;
};

QString nameIn(const Expression& expression) {
    const auto* identifier = expression.as<Identifier>();
    return identifier != nullptr ? identifier->name : QString();
}

/// The functions whose arguments can hold a key. Those of databases and storage refuse one.
bool takesKeys(const QString& function) {
    return function.startsWith("Web.") || function.startsWith("Odbc.");
}

bool takesColumns(const QString& function) {
    static const QRegularExpression known(
        R"(^Table\.((?!From)\w*Column\w*|Sort|Group|Distinct|\w*Join|Pivot|Unpivot|Fill\w+)$)");
    return function.startsWith("Table.") && function.contains(known);
}

bool takesPlaces(const QString& function) {
    return function == "File.Contents" || function.startsWith("Folder.") || function.endsWith(".Database");
}

/// Follows values back from the functions that are given them. Where a name could mean several things, it means all.
class ValueTracer {
public:
    explicit ValueTracer(const RunSetup& setup) {
        bool hasServers = false;
        for (const auto [name, query] : setup.queries.asKeyValueRange()) {
            hasServers = hasServers || query.m.contains("Web.") || query.m.contains("Odbc.");
            add(name, query.m);
        }
        forEachCall(&ValueTracer::markNames);
        if (hasServers) {
            forEachCall(&ValueTracer::markSent);
        }
    }

    QMap<QString, QueryLiterals> literals() const {
        QMap<QString, QueryLiterals> all;
        for (const auto& [name, query] : queries_) {
            QueryLiterals& found = all[name];
            found.comments = query.document->comments;
            if (const std::optional<Parameter> parameter = readParameter(*query.root())) {
                found.parameterValue = parameter->value->span;
            }
            for (const Expression* literal : query.literals) {
                const auto* text = literal->as<TextLiteral>();
                const QString value = text != nullptr ? text->value : query.document->textOf(literal->span);
                const bool isParameter = found.parameterValue && found.parameterValue->contains(literal->span.begin);
                found.literals.push_back({literal->span, value, privacyOf(*literal, value, isParameter)});
            }
        }
        return all;
    }

private:
    void add(const QString& name, const QString& m) {
        try {
            if (DocumentPtr document = parse(m); document->section() == nullptr) {
                ParsedQuery& query = queries_[name] = {std::move(document)};
                query.index(*query.root());
            }
        } catch (const Failure&) {
            return;
        }
    }

    void forEachCall(void (ValueTracer::*visit)(const ParsedQuery&, const Invoke&)) {
        for (const auto& [name, query] : queries_) {
            for (const Invoke* call : query.calls) {
                (this->*visit)(query, *call);
            }
        }
    }

    Privacy privacyOf(const Expression& literal, const QString& value, bool isParameter) const {
        // An address or a connection string where a file or a server belongs fails, but may hold a password.
        static const QRegularExpression signsIn(R"(://|\?|:.*@|[; ]\w+=)");
        const qsizetype length = value.size();
        constexpr qsizetype longestYear = 4;
        if (literal.as<NumberLiteral>() != nullptr) {
            return sent_.contains(&literal) && length > longestYear ? Privacy::Secret : Privacy::Shown;
        }
        if (sent_.contains(&literal) && !columns_.contains(&literal)) {
            return Privacy::Secret;
        }
        if (places_.contains(&literal)) {
            return value.contains(signsIn) ? Privacy::Secret : Privacy::Shown;
        }
        if (columns_.contains(&literal)) {
            return Privacy::Shown;
        }
        return isParameter ? Privacy::Secret : length < shortestKey ? Privacy::Shown : Privacy::Hidden;
    }

    /// What the expression stands for, if it is a name or a field.
    std::vector<Place> definitionsOf(const Place& place) const {
        const auto* field = place.expression->as<FieldAccess>();
        const auto* member = place.expression->as<SectionAccess>();
        const QString name = field != nullptr    ? field->field.text
                             : member != nullptr ? member->member
                                                 : nameIn(*place.expression);
        std::vector<Place> found;
        for (const Expression* value : place.query->bindings.values(name)) {
            found.push_back({place.query, value});
        }
        if (const auto query = queries_.find(name); query != queries_.end() && field == nullptr) {
            found.push_back({&query->second, query->second.root()});
        }
        return found;
    }

    /// Adds `start` to `marked`, with what it is made of, as far as `goesOn` allows.
    template <typename Predicate>
    void mark(Place start, QSet<const Expression*>& marked, Predicate goesOn) const {
        for (std::vector pending{start}; !pending.empty();) {
            const Place place = pending.back();
            pending.pop_back();
            if (marked.contains(place.expression)) {
                continue;
            }
            marked << place.expression;
            if (goesOn(*place.expression)) {
                std::ranges::copy(definitionsOf(place), std::back_inserter(pending));
                forEachChild(*place.expression,
                             [&](const ExpressionPtr& child) { pending.push_back({place.query, child.get()}); });
            }
        }
    }

    void markNames(const ParsedQuery& query, const Invoke& call) {
        const QString function = nameIn(*call.function);
        const bool ofColumns = takesColumns(function);
        for (size_t i = 1; ofColumns && i < call.arguments.size(); ++i) {
            mark({&query, call.arguments[i].get()}, columns_,
                 [](const Expression& part) { return part.as<List>() != nullptr; });
        }
        for (size_t i = 0; takesPlaces(function) && i < call.arguments.size(); ++i) {
            mark({&query, call.arguments[i].get()}, places_, [](const Expression& part) {
                return part.as<Identifier>() != nullptr || part.as<Binary>() != nullptr;
            });
        }
    }

    /// Whether calling it can call a function that takes keys. Unless it `isCalled`, it may be no function at all.
    bool reachesServer(Place start, bool isCalled) const {
        QSet<const Expression*> seen;
        for (std::vector pending{std::pair(start, isCalled)}; !pending.empty();) {
            const auto [place, called] = pending.back();
            pending.pop_back();
            if (takesKeys(nameIn(*place.expression))) {
                return true;
            }
            for (const Place& definition : definitionsOf(place)) {
                if ((called || definition.expression->as<Function>() != nullptr) &&
                    !seen.contains(definition.expression)) {
                    seen << definition.expression;
                    pending.emplace_back(definition, called);
                }
            }
            const auto* call = place.expression->as<Invoke>();
            const bool passesOn = called && call == nullptr && place.expression->as<Function>() == nullptr;
            forEachChild(*place.expression, [&, query = place.query](const ExpressionPtr& child) {
                pending.emplace_back(Place{query, child.get()}, call != nullptr ? child == call->function : passesOn);
            });
        }
        return false;
    }

    /// The arguments of a function that reaches a server, and those beside one, as in `List.Transform(urls, Get)`.
    void markSent(const ParsedQuery& query, const Invoke& call) {
        const auto isSender = [&](const ExpressionPtr& argument) {
            return (argument->as<Function>() != nullptr || argument->as<Identifier>() != nullptr) &&
                   reachesServer({&query, argument.get()}, false);
        };
        if (!reachesServer({&query, call.function.get()}, true) && std::ranges::none_of(call.arguments, isSender)) {
            return;
        }
        const bool takesSql = nameIn(*call.function) == "Odbc.Query";
        for (const ExpressionPtr& argument : call.arguments) {
            if (!isSender(argument) && (!takesSql || argument == call.arguments.front())) {
                mark({&query, argument.get()}, sent_, [](const Expression&) { return true; });
            }
        }
    }

    std::map<QString, ParsedQuery> queries_;
    QSet<const Expression*> columns_;
    QSet<const Expression*> places_;
    QSet<const Expression*> sent_;
};

} // namespace

QMap<QString, QueryLiterals> literalsOf(const RunSetup& setup) {
    return ValueTracer(setup).literals();
}

} // namespace millrace
