#include "model/edits/column_flow.h"

#include "model/m/printer.h"
#include "model/m/walk.h"

namespace millrace {
namespace {

using syntax::Expression;

/// What a table function does with the columns of its first argument.
struct ColumnUse {
    enum class Result : std::uint8_t { Same, OnlyNamed, WithoutNamed, Row, Other };

    Result result = Result::Same;
    QList<int> names; ///< The arguments that are a column's name, or a list of them.
    int pairs = 0;    ///< The one whose items each start with a name.
};

/// Null for a function that is not known here.
const ColumnUse* useOf(const QString& function) {
    using enum ColumnUse::Result;
    static const QHash<QString, ColumnUse> uses = [] {
        QHash<QString, ColumnUse> all;
        const auto add = [&](const ColumnUse& use, const QString& functions) {
            for (const QString& name : functions.split(' ')) {
                all.insert("Table." + name, use);
            }
        };
        add({}, "AddColumn AddIndexColumn AlternateRows Buffer FindText FirstN LastN Range RemoveFirstN RemoveLastN "
                "RemoveRows "
                "Repeat ReverseRows SelectRows Skip StopFolding");
        add({Same, {1}},
            "AddFuzzyClusterColumn AddJoinColumn AddKey Distinct DuplicateColumn ExpandListColumn FillDown FillUp "
            "FuzzyJoin FuzzyNestedJoin Join NestedJoin RemoveRowsWithErrors ReorderColumns SelectRowsWithErrors");
        add({Same, {4}}, "ReplaceValue");
        add({Same, {}, 1}, "MaxN MinN ReplaceErrorValues Sort TransformColumns TransformColumnTypes");
        add({Same, {}, 2}, "AddRankColumn");
        add({OnlyNamed, {1}}, "FuzzyGroup Group SelectColumns UnpivotOtherColumns");
        add({WithoutNamed, {1}}, "AggregateTableColumn CombineColumns ExpandRecordColumn ExpandTableColumn "
                                 "RemoveColumns SplitColumn Unpivot");
        add({WithoutNamed, {2, 3}}, "Pivot");
        add({WithoutNamed, {}, 1}, "RenameColumns");
        add({Row}, "First Last SingleRow");
        add({Row, {}, 1}, "Max Min");
        add({Other, {1}}, "Column HasColumns IsDistinct");
        add({Other}, "ColumnCount ColumnNames DemoteHeaders IsEmpty MatchesAllRows MatchesAnyRows Profile "
                     "PromoteHeaders RowCount "
                     "Schema ToColumns ToRows TransformRows Transpose");
        all.insert("Record.Field", {Other, {1}});
        all.insert("Record.FieldValues", {Other});
        all.insert("Record.ToList", {Other});
        all.insert("List.RemoveNulls", {});
        all.insert("List.Transform", {Other});
        all.insert("Value.Type", {Other});
        return all;
    }();
    const auto found = uses.constFind(function);
    return found == uses.constEnd() ? nullptr : &*found;
}

std::vector<const Expression*> itemsOf(const Expression& expression) {
    std::vector<const Expression*> items;
    if (expression.as<syntax::List>() == nullptr) {
        return {&expression};
    }
    syntax::forEachChild(expression, [&](const syntax::ExpressionPtr& item) { items.push_back(item.get()); });
    return items;
}

QString textOf(const Expression& expression) {
    const auto* text = expression.as<syntax::TextLiteral>();
    return text != nullptr ? text->value : QString();
}

/// The lists of an argument that is one list, such as `{"a", f}`, or a list of them.
std::vector<std::vector<const Expression*>> pairsOf(const Expression& argument) {
    const std::vector<const Expression*> items = itemsOf(argument);
    if (!items.empty() && items.front()->as<syntax::List>() == nullptr) {
        return {items};
    }
    std::vector<std::vector<const Expression*>> pairs;
    std::ranges::transform(items, std::back_inserter(pairs), [](const Expression* item) { return itemsOf(*item); });
    std::erase_if(pairs, [](const auto& pair) { return pair.empty(); });
    return pairs;
}

RenamedColumns asRow(RenamedColumns columns) {
    columns.isRow = true;
    return columns;
}

} // namespace

/// One call of a function that is known.
class ColumnFlow::TableCall {
public:
    TableCall(ColumnFlow& flow, const syntax::Invoke& call, const Scope& scope)
        : flow_(flow), function_(syntax::nameOf(*call.function).section('.', 1)),
          use_(*useOf(syntax::nameOf(*call.function))), arguments_(call.arguments), scope_(scope),
          input_(flow.follow(*arguments_.front(), scope)) {}

    RenamedColumns result() {
        renameNames();
        RenamedColumns result = kept();
        if (function_.contains("Join")) {
            followJoin(result);
        } else if (function_.endsWith("Group") && arguments_.size() > 2) {
            followAggregates(result);
        } else if (function_ == "ExpandTableColumn" || function_ == "AggregateTableColumn") {
            followNested(result);
        } else {
            followOtherArguments(result);
        }
        return result;
    }

private:
    const Expression* argument(int position) const {
        return position < std::ssize(arguments_) ? arguments_[position].get() : nullptr;
    }

    void name(const Expression& literal) {
        flow_.renameText(literal, input_.own);
        if (literal.as<syntax::TextLiteral>() != nullptr) {
            named_ << textOf(literal);
        } else {
            namesAreComputed_ = true;
        }
    }

    void renameNames() {
        for (const int position : use_.names) {
            for (const Expression* item :
                 argument(position) ? itemsOf(*argument(position)) : std::vector<const Expression*>()) {
                name(*item);
            }
        }
        if (use_.pairs == 0 || argument(use_.pairs) == nullptr) {
            return;
        }
        // Only in a list of sort keys is every bare text a name.
        if (function_ == "Sort" || function_ == "AddRankColumn" || function_.startsWith('M')) {
            for (const Expression* key : itemsOf(*argument(use_.pairs))) {
                std::ranges::for_each(itemsOf(*key), [this](const Expression* part) { name(*part); });
            }
            return;
        }
        for (const auto& pair : pairsOf(*argument(use_.pairs))) {
            name(*pair.front());
        }
    }

    RenamedColumns kept() const {
        using enum ColumnUse::Result;
        const auto goes = [this](const QString& column) {
            return use_.result == Other || (use_.result == WithoutNamed && named_.contains(column)) ||
                   (use_.result == OnlyNamed && !named_.contains(column) && !namesAreComputed_);
        };
        RenamedColumns result{input_.own, input_.nested, use_.result == Row};
        result.own.removeIf(goes);
        result.nested.removeIf([&](const auto& entry) { return goes(entry.key()); });
        return result;
    }

    static void nest(RenamedColumns& result, const Expression* column, const RenamedColumns& inner) {
        if (column != nullptr && !inner.own.isEmpty()) {
            result.nested.insert(textOf(*column), inner.own);
        }
    }

    void followJoin(RenamedColumns& result) {
        if (argument(3) == nullptr) {
            return;
        }
        const RenamedColumns other = flow_.follow(*argument(2), scope_);
        std::ranges::for_each(itemsOf(*argument(3)), [&](const Expression* key) { flow_.renameText(*key, other.own); });
        if (function_ == "Join" || function_ == "FuzzyJoin") {
            result.own += other.own;
        } else {
            nest(result, argument(4), other);
        }
    }

    void followAggregates(RenamedColumns& result) {
        for (const auto& aggregate : pairsOf(*argument(2))) {
            if (aggregate.size() > 1) {
                nest(result, aggregate.front(), flow_.followFunction(*aggregate[1], input_, scope_));
            }
        }
    }

    /// An expanded column keeps the name that it has had, so that it cannot clash with one of the outer table.
    void followNested(RenamedColumns& result) {
        const QSet<QString> inner =
            argument(2) != nullptr ? input_.nested.value(textOf(*argument(1))) : QSet<QString>();
        if (inner.isEmpty()) {
            return;
        }
        if (function_ == "AggregateTableColumn") {
            std::ranges::for_each(pairsOf(*argument(2)),
                                  [&](const auto& pair) { flow_.renameText(*pair.front(), inner); });
            return;
        }
        const bool isListed = argument(2)->as<syntax::List>() != nullptr;
        if (argument(3) == nullptr && isListed) {
            const int end = argument(2)->span.end;
            if (std::ranges::any_of(itemsOf(*argument(2)),
                                    [&](const Expression* item) { return inner.contains(textOf(*item)); })) {
                flow_.replacements_.push_back({{end, end}, ", " + syntax::print(*argument(2))});
            }
        } else if (argument(3) == nullptr) {
            result.own += inner;
        }
        // The check for new names lists them too, in either argument.
        renameListed(*argument(2), inner);
        if (const auto* check = argument(0)->as<syntax::Invoke>();
            check != nullptr && syntax::nameOf(*check->function) == "Table.SelectRows") {
            renameListed(*check->arguments.back(), inner);
        }
        flow_.follow(*argument(2), scope_);
    }

    void renameListed(const Expression& expression, const QSet<QString>& columns) {
        syntax::forEachChild(expression, [&](const syntax::ExpressionPtr& child) {
            if (expression.as<syntax::List>() != nullptr) {
                flow_.renameText(*child, columns);
            }
            renameListed(*child, columns);
        });
    }

    void followOtherArguments(RenamedColumns& result) {
        const bool takesRows =
            !function_.startsWith("TransformColumn") && !function_.contains("Split") && function_ != "Pivot";
        for (int position = 1; position < std::ssize(arguments_); ++position) {
            for (const Expression* item :
                 function_ == "Sort" ? itemsOf(*argument(position)) : std::vector{argument(position)}) {
                const RenamedColumns made =
                    flow_.followFunction(*item, takesRows ? asRow(input_) : RenamedColumns(), scope_);
                if (function_ == "AddColumn" && position == 2) {
                    nest(result, argument(1), made);
                }
            }
        }
    }

    ColumnFlow& flow_;
    const QString function_; ///< Without its family.
    const ColumnUse& use_;
    const std::vector<syntax::ExpressionPtr>& arguments_;
    const Scope& scope_;
    const RenamedColumns input_;
    QSet<QString> named_;
    bool namesAreComputed_ = false;
};

RenamedColumns ColumnFlow::follow(const Expression& expression, const Scope& scope) {
    const auto targetOf = [&](const syntax::ExpressionPtr& target) {
        return target ? follow(*target, scope) : scope.value("_");
    };
    const auto followParts = [&] {
        syntax::forEachChild(expression, [&](const syntax::ExpressionPtr& child) { follow(*child, scope); });
        return RenamedColumns();
    };
    return std::visit(Overloaded{[&](const syntax::Identifier& node) { return scope.value(node.name); },
                                 [&](const syntax::SectionAccess& node) { return scope.value('!' + node.member); },
                                 [&](const syntax::Parenthesized& node) { return follow(*node.inner, scope); },
                                 [&](const syntax::Let& node) { return followLet(node, scope); },
                                 [&](const syntax::FieldAccess& node) { return followField(node, scope); },
                                 [&](const syntax::Invoke& node) { return followCall(node, scope); },
                                 [&](const syntax::Function&) { return followFunction(expression, {}, scope); },
                                 [&](const syntax::Projection& node) {
                                     const RenamedColumns columns = targetOf(node.target);
                                     std::ranges::for_each(node.fields, [&](const syntax::Name& field) {
                                         renameField(field, columns.own);
                                     });
                                     return columns;
                                 },
                                 [&](const syntax::ItemAccess& node) {
                                     const RenamedColumns columns = targetOf(node.target);
                                     if (const auto* key = node.selector->as<syntax::Record>()) {
                                         std::ranges::for_each(key->fields, [&](const syntax::Binding& field) {
                                             renameField(field.name, columns.own);
                                         });
                                     }
                                     follow(*node.selector, scope);
                                     return asRow(columns);
                                 },
                                 [&](const syntax::If& node) {
                                     follow(*node.condition, scope);
                                     const RenamedColumns first = follow(*node.whenTrue, scope);
                                     const RenamedColumns second = follow(*node.whenFalse, scope);
                                     return first.isEmpty() ? second : first;
                                 },
                                 [&](const syntax::Try& node) {
                                     const RenamedColumns tried = follow(*node.body, scope);
                                     for (const syntax::ExpressionPtr& other : {node.otherwise, node.handler}) {
                                         if (other) {
                                             follow(*other, scope);
                                         }
                                     }
                                     return node.otherwise || node.handler ? tried : RenamedColumns();
                                 },
                                 [&](const syntax::Binary& node) {
                                     return node.op == syntax::BinaryOperator::Combine
                                                ? followAppend({node.left, node.right}, scope)
                                                : followParts();
                                 },
                                 [&](const auto&) { return followParts(); }},
                      expression.node);
}

RenamedColumns ColumnFlow::followLet(const syntax::Let& let, Scope scope) {
    for (const syntax::Binding& variable : let.variables) {
        scope.insert(variable.name.text, follow(*variable.value, scope));
    }
    return follow(*let.body, scope);
}

RenamedColumns ColumnFlow::followField(const syntax::FieldAccess& access, const Scope& scope) {
    const RenamedColumns columns = access.target ? follow(*access.target, scope) : scope.value("_");
    renameField(access.field, columns.own);
    return {columns.nested.value(access.field.text)};
}

RenamedColumns ColumnFlow::followFunction(const Expression& function, const RenamedColumns& argument, Scope scope) {
    if (const auto* let = function.as<syntax::Let>()) {
        for (const syntax::Binding& variable : let->variables) {
            scope.insert(variable.name.text, follow(*variable.value, scope));
        }
        return followFunction(*let->body, argument, scope);
    }
    const auto* written = function.as<syntax::Function>();
    if (written == nullptr) {
        return follow(function, scope);
    }
    for (const syntax::Function::Parameter& parameter : written->parameters) {
        scope.insert(parameter.name.text, &parameter == written->parameters.data() ? argument : RenamedColumns());
    }
    return follow(*written->body, scope);
}

RenamedColumns ColumnFlow::followCall(const syntax::Invoke& call, const Scope& scope) {
    const QString function = syntax::nameOf(*call.function);
    if (function == "Table.Combine" && !call.arguments.empty()) {
        const Expression& tables = *call.arguments.front();
        return tables.as<syntax::List>() != nullptr ? followAppend(syntax::children(tables), scope)
                                                    : follow(tables, scope);
    }
    if (useOf(function) != nullptr && !call.arguments.empty()) {
        return TableCall(*this, call, scope).result();
    }
    for (const syntax::ExpressionPtr& argument : call.arguments) {
        if (const RenamedColumns columns = follow(*argument, scope);
            !columns.own.isEmpty() && !function.startsWith("List.")) {
            wrapInRename(*argument, columns, true);
        }
    }
    return follow(*call.function, scope);
}

// A table that still has the old name is renamed too, or the column would come apart into two.
RenamedColumns ColumnFlow::followAppend(const std::vector<syntax::ExpressionPtr>& tables, const Scope& scope) {
    std::vector<RenamedColumns> each;
    RenamedColumns all;
    for (const syntax::ExpressionPtr& table : tables) {
        const RenamedColumns& columns = each.emplace_back(follow(*table, scope));
        all = {all.own + columns.own, all.nested.isEmpty() ? columns.nested : all.nested, all.isRow || columns.isRow};
    }
    for (std::size_t at = 0; at < tables.size() && !all.isRow; ++at) {
        QSet<QString> lacking = all.own - each[at].own;
        if (const std::optional<QStringList> names = lacking.isEmpty() ? std::nullopt : columnsOf_(*tables[at])) {
            lacking.removeIf([&](const QString& name) { return !names->contains(name); });
        }
        if (!lacking.isEmpty()) {
            wrapInRename(*tables[at], {lacking}, false);
        }
    }
    return all;
}

void ColumnFlow::renameField(const syntax::Name& field, const QSet<QString>& columns) {
    if (columns.contains(field.text)) {
        replacements_.push_back({field.span, syntax::quoteFieldName(renames_.value(field.text))});
    }
}

void ColumnFlow::renameText(const Expression& literal, const QSet<QString>& columns) {
    if (const auto* text = literal.as<syntax::TextLiteral>(); text != nullptr && columns.contains(text->value)) {
        replacements_.push_back({literal.span, syntax::quoteText(renames_.value(text->value))});
    }
}

void ColumnFlow::wrapInRename(const Expression& value, const RenamedColumns& columns, bool back) {
    QStringList pairs;
    for (const auto [from, to] : renames_.asKeyValueRange()) {
        if (columns.own.contains(from)) {
            pairs << '{' + syntax::quoteText(back ? to : from) + ", " + syntax::quoteText(back ? from : to) + '}';
        }
    }
    replacements_.push_back(
        {{value.span.begin, value.span.begin}, columns.isRow ? "Record.RenameFields(" : "Table.RenameColumns("});
    replacements_.push_back({{value.span.end, value.span.end}, ", {" + pairs.join(", ") + "}, MissingField.Ignore)"});
}

} // namespace millrace
