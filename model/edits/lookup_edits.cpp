#include "model/edits/lookup_edits.h"

#include "model/m/printer.h"
#include "model/m/walk.h"

#include <QHash>
#include <QRegularExpression>

namespace millrace {
namespace {

using namespace syntax;

const Expression& bare(const Expression& expression) {
    const auto* parenthesized = expression.as<Parenthesized>();
    return parenthesized != nullptr ? bare(*parenthesized->inner) : expression;
}

const Invoke* callOf(const Expression& expression, const char* function) {
    const auto* call = bare(expression).as<Invoke>();
    const auto* name = call != nullptr ? call->function->as<Identifier>() : nullptr;
    return name != nullptr && name->name == function ? call : nullptr;
}

/// What a name stands for within the custom column's function. A name that is not listed comes from outside it.
struct Meaning {
    enum class Kind : std::uint8_t { Row, Cell, Other };

    Kind kind = Kind::Other;
    QString column; ///< Of a cell of the row.
};

using Scope = QHash<QString, Meaning>;

struct Lookup {
    const Expression* table = nullptr; ///< An identifier.
    QString row;                       ///< The name by which the row is known there.
    QStringList rowKeys;
    QStringList tableKeys;
};

/// The record whose field is read, or empty if it is not just a name.
QString recordOf(const FieldAccess& access) {
    const auto* name = access.target ? bare(*access.target).as<Identifier>() : nullptr;
    return !access.target ? "_" : name != nullptr ? name->name : QString();
}

std::optional<QString> cellOfRow(const Expression& expression, const Scope& scope) {
    if (const auto* access = bare(expression).as<FieldAccess>(); access != nullptr && !access->optional) {
        return scope.value(recordOf(*access)).kind == Meaning::Kind::Row ? std::optional(access->field.text)
                                                                         : std::nullopt;
    }
    const auto* name = bare(expression).as<Identifier>();
    const Meaning meaning = name != nullptr ? scope.value(name->name) : Meaning();
    return meaning.kind == Meaning::Kind::Cell ? std::optional(meaning.column) : std::nullopt;
}

class LookupFinder {
public:
    static std::optional<Lookup> in(const Step& step) {
        const Invoke* call = callOf(*step.value, "Table.AddColumn");
        const auto* function =
            call != nullptr && call->arguments.size() >= 3 ? bare(*call->arguments[2]).as<Function>() : nullptr;
        if (function == nullptr || function->parameters.size() != 1) {
            return std::nullopt;
        }
        LookupFinder finder(function->parameters[0].name.text);
        finder.visit(*function->body, {{finder.row_, {Meaning::Kind::Row}}});
        // The merge adds a column, which a formula that takes the row whole would see.
        return finder.takesWholeRow_ ? std::nullopt : finder.found_;
    }

private:
    explicit LookupFinder(QString row) : row_(std::move(row)) {}

    void visit(const Expression& expression, Scope scope) {
        if (const auto* access = expression.as<FieldAccess>(); access != nullptr && !recordOf(*access).isEmpty()) {
            return;
        }
        if (const auto* name = expression.as<Identifier>()) {
            takesWholeRow_ = takesWholeRow_ || scope.value(name->name).kind == Meaning::Kind::Row;
        } else if (const auto* function = expression.as<Function>()) {
            for (const Function::Parameter& parameter : function->parameters) {
                scope[parameter.name.text] = {};
            }
        } else if (const auto* let = expression.as<Let>()) {
            declare(let->variables, scope);
        } else if (const auto* record = expression.as<Record>()) {
            declare(record->fields, scope);
        } else if (!found_ && scope.value(row_).kind == Meaning::Kind::Row) {
            match(expression, scope);
        }
        forEachChild(expression, [&](const ExpressionPtr& child) { visit(*child, scope); });
    }

    static void declare(const std::vector<Binding>& variables, Scope& scope) {
        for (const Binding& variable : variables) {
            scope[variable.name.text] = {};
        }
        for (const Binding& variable : variables) {
            if (const std::optional<QString> column = cellOfRow(*variable.value, scope)) {
                scope[variable.name.text] = {Meaning::Kind::Cell, *column};
            }
        }
    }

    void match(const Expression& expression, const Scope& scope) {
        Lookup lookup{.row = row_};
        const Invoke* selection = callOf(expression, "Table.SelectRows");
        const auto* item = expression.as<ItemAccess>();
        if (selection != nullptr && selection->arguments.size() == 2) {
            lookup.table = &bare(*selection->arguments[0]);
            const auto* test = bare(*selection->arguments[1]).as<Function>();
            if (test != nullptr && test->parameters.size() == 1) {
                const QString& candidate = test->parameters[0].name.text;
                Scope inner = scope;
                inner[candidate] = {};
                collectKeys(*test->body, candidate, inner, lookup);
            }
        } else if (const auto* key = item != nullptr ? bare(*item->selector).as<Record>() : nullptr) {
            lookup.table = &bare(*item->target);
            for (const Binding& field : key->fields) {
                // A field's value sees the other fields, but not itself.
                Scope inner = scope;
                for (const Binding& other : key->fields) {
                    if (&other != &field) {
                        inner[other.name.text] = {};
                    }
                }
                addKey(lookup, cellOfRow(*field.value, inner), field.name.text);
            }
        }
        const auto* table = lookup.rowKeys.isEmpty() ? nullptr : lookup.table->as<Identifier>();
        if (table != nullptr && !scope.contains(table->name)) {
            found_ = lookup;
        }
    }

    static void addKey(Lookup& lookup, const std::optional<QString>& ofRow, const QString& ofTable) {
        if (ofRow && !lookup.rowKeys.contains(*ofRow) && !lookup.tableKeys.contains(ofTable)) {
            lookup.rowKeys << *ofRow;
            lookup.tableKeys << ofTable;
        }
    }

    static void collectKeys(const Expression& condition, const QString& candidate, const Scope& scope, Lookup& lookup) {
        const auto* binary = bare(condition).as<Binary>();
        if (binary != nullptr && binary->op == BinaryOperator::And) {
            collectKeys(*binary->left, candidate, scope, lookup);
            collectKeys(*binary->right, candidate, scope, lookup);
        } else if (binary != nullptr && binary->op == BinaryOperator::Equal) {
            for (const auto& [own, other] : {std::pair(binary->left, binary->right), {binary->right, binary->left}}) {
                const auto* access = bare(*own).as<FieldAccess>();
                if (access != nullptr && !access->optional && recordOf(*access) == candidate) {
                    addKey(lookup, cellOfRow(*other, scope), access->field.text);
                }
            }
        }
    }

    QString row_;
    bool takesWholeRow_ = false;
    std::optional<Lookup> found_;
};

QString listOf(QStringList names) {
    std::ranges::transform(names, names.begin(), quoteText);
    return '{' + names.join(", ") + '}';
}

} // namespace

QString tableLookedUp(const Step& step) {
    const std::optional<Lookup> lookup = LookupFinder::in(step);
    return lookup ? lookup->table->as<Identifier>()->name : QString();
}

Dataflow withLookupMerged(const Dataflow& dataflow, const QString& query, const QString& step) {
    const std::vector<Step>& steps = dataflow.query(query).steps;
    const auto found = std::ranges::find(steps, step, &Step::name);
    const std::optional<Lookup> lookup = found == steps.end() ? std::nullopt : LookupFinder::in(*found);
    if (!lookup) {
        throw Failure("The step \"" + step + "\" is no longer a lookup that a merge can replace.");
    }
    const Document& document = *dataflow.document();
    const QString column = "Matches of " + step;
    const Span whole = found->value->span;
    const Span input = callOf(*found->value, "Table.AddColumn")->arguments[0]->span;
    const Span table = lookup->table->span;
    const auto cell = [&](const QString& name) {
        return (lookup->row == "_" ? QString() : quoteIdentifier(lookup->row)) + '[' + quoteIdentifier(name) + ']';
    };
    QString rows = document.textOf(input);
    QString matches = cell(column);
    QStringList keys = lookup->rowKeys;
    QStringList added(column);
    // A merge fails on a key that is an error. Where that did not fail the query, such a row searches as before.
    static const QRegularExpression handlesErrors(R"(\btry\b|\bif\b|Error)");
    if (dataflow.query(query).setsErrorsAside || dataflow.queryText(query).contains(handlesErrors)) {
        QStringList failed;
        for (QString& key : keys) {
            failed << "(try " + cell(key) + ")[HasError]";
            added << key + " for " + step;
            rows = QString("Table.AddColumn(%1, %2, each try [%3] otherwise null)")
                       .arg(rows, quoteText(added.back()), quoteIdentifier(key));
            key = added.back();
        }
        matches = QString("(if %1 then %2 else %3)").arg(failed.join(" or "), document.textOf(table), matches);
    }
    const QString merge =
        QString("Table.NestedJoin(%1, %2, %3, %4, %5, JoinKind.LeftOuter)")
            .arg(rows, listOf(keys), document.textOf(table), listOf(lookup->tableKeys), quoteText(column));
    return dataflow.withStepText(query, step,
                                 "Table.RemoveColumns(" + document.textOf({whole.begin, input.begin}) + merge +
                                     document.textOf({input.end, table.begin}) + matches +
                                     document.textOf({table.end, whole.end}) + ", " + listOf(added) + ')');
}

} // namespace millrace
