#include "model/edits/filter_order.h"

#include "model/m/references.h"
#include "model/m/walk.h"

#include <QSet>
#include <algorithm>
#include <span>

namespace millrace {
namespace {

using namespace syntax;

/// A step of the form `Function(Input, ...)`.
struct Call {
    QString function;
    QString input;
    std::span<const ExpressionPtr> rest;
};

Call callOf(const Step& step) {
    const auto* call = step.value->as<Invoke>();
    const auto* function = call != nullptr && !call->arguments.empty() ? call->function->as<Identifier>() : nullptr;
    const auto* input = function != nullptr ? call->arguments[0]->as<Identifier>() : nullptr;
    return input != nullptr ? Call{function->name, input->name, std::span(call->arguments).subspan(1)} : Call();
}

/// Every field that is read, of whichever record. False if the row is also used whole.
bool collectFields(const Expression& expression, const QString& row, QSet<QString>& fields) {
    const auto* access = expression.as<FieldAccess>();
    if (access != nullptr) {
        fields << access->field.text;
    }
    if (access != nullptr && (!access->target || access->target->as<Identifier>())) {
        return true;
    }
    const auto* name = expression.as<Identifier>();
    bool known = (name == nullptr || name->name != row) && !expression.as<Projection>();
    forEachChild(expression, [&](const ExpressionPtr& child) { known = collectFields(*child, row, fields) && known; });
    return known;
}

/// The names that an argument spells out, in lists of any depth. False if one of them is computed.
bool collectNames(const Expression& argument, bool hasPairs, QSet<QString>& names) {
    if (const auto* text = argument.as<TextLiteral>()) {
        names << text->value;
        return true;
    }
    const auto* list = argument.as<List>();
    if (list == nullptr || list->items.empty()) {
        return list != nullptr;
    }
    // In a pair, after a column's name come its function and its type.
    bool known = collectNames(*list->items.front().first, hasPairs, names);
    for (const List::Item& item : list->items) {
        if (!collectNames(*item.first, hasPairs, names)) {
            known = known && hasPairs && list->items.front().first->as<TextLiteral>() && !item.first->as<List>();
        }
    }
    return known;
}

bool keepsLeftRows(const Call& merge) {
    const auto* kind = merge.rest.size() > 4 ? merge.rest[4]->as<Identifier>() : nullptr;
    return merge.rest.size() <= 4 ||
           (kind != nullptr && (kind->name == "JoinKind.LeftOuter" || kind->name == "JoinKind.Inner"));
}

bool mayPass(const Call& step, const QSet<QString>& columns) {
    // The positions, after the input, of the arguments that name the columns which it makes or changes.
    static const QHash<QString, QList<size_t>> changes{{"Table.Buffer", {}},
                                                       {"Table.SelectRows", {}},
                                                       {"Table.Sort", {}},
                                                       {"Table.RemoveColumns", {0}},
                                                       {"Table.AddColumn", {0}},
                                                       {"Table.TransformColumns", {0}},
                                                       {"Table.TransformColumnTypes", {0}},
                                                       {"Table.ReplaceValue", {3}},
                                                       {"Table.NestedJoin", {3}},
                                                       {"Table.ExpandTableColumn", {0, 1, 2}},
                                                       {"Table.ExpandRecordColumn", {0, 1, 2}},
                                                       {"Table.ExpandListColumn", {0}}};
    if (!changes.contains(step.function) || (step.function == "Table.NestedJoin" && !keepsLeftRows(step)) ||
        (step.function == "Table.TransformColumns" && step.rest.size() > 1)) {
        return false;
    }
    QSet<QString> changed;
    const auto isSpeltOut = [&](size_t at) {
        return at >= step.rest.size() ||
               collectNames(*step.rest[at], step.function.startsWith("Table.TransformColumn"), changed);
    };
    return std::ranges::all_of(changes[step.function], isSpeltOut) && !changed.intersects(columns);
}

/// Whether it calls a function on a cell, which may fail for some rows.
bool computesOnCells(const Expression& expression) {
    QSet<QString> fields;
    collectFields(expression, {}, fields);

    const bool computes = expression.as<Invoke>() || expression.as<ItemAccess>();
    bool found = computes && !fields.isEmpty();
    forEachChild(expression, [&](const ExpressionPtr& child) { found = found || computesOnCells(*child); });
    return found;
}

/// Whether a step may drop rows on which the filter would fail.
bool mayGuard(const Call& step, const Expression& test, const QSet<QString>& columns) {
    if (step.function != "Table.SelectRows" && step.function != "Table.NestedJoin") {
        return false;
    }
    QSet<QString> read;
    const auto* own =
        step.function == "Table.SelectRows" && !step.rest.empty() ? step.rest[0]->as<Function>() : nullptr;
    const bool isKnown =
        step.function == "Table.NestedJoin" || (own != nullptr && own->parameters.size() == 1 &&
                                                collectFields(*own->body, own->parameters[0].name.text, read));
    return !isKnown || read.intersects(columns) || computesOnCells(test);
}

/// How often the query's steps and its result name a step.
qsizetype usesOf(const Query& query, const QString& step) {
    const auto countIn = [&](const Expression& expression) {
        return std::ranges::count(outerReferences(expression), step, &Reference::name);
    };
    qsizetype uses = countIn(*query.value->as<Let>()->body);
    for (const Step& each : query.steps) {
        uses += countIn(*each.value);
    }
    return uses;
}

} // namespace

std::optional<int> earliestPlaceOfFilter(const Query& query, const QString& filter) {
    const auto found = std::ranges::find(query.steps, filter, &Step::name);
    Call next = found == query.steps.end() ? Call() : callOf(*found);
    const auto* test =
        next.function == "Table.SelectRows" && next.rest.size() == 1 ? next.rest[0]->as<Function>() : nullptr;
    QSet<QString> columns;
    if (test == nullptr || test->parameters.size() != 1 ||
        !collectFields(*test->body, test->parameters[0].name.text, columns)) {
        return std::nullopt;
    }
    std::optional<int> earliest;
    for (int position = int(found - query.steps.begin()) - 1; position > 0; --position) {
        const Step& step = query.steps[position];
        const bool isInput = next.input == step.name && usesOf(query, step.name) == 1;
        next = callOf(step);
        if (!isInput || !mayPass(next, columns) || mayGuard(next, *test->body, columns) ||
            next.input != query.steps[position - 1].name) {
            break;
        }
        earliest = position;
    }
    return earliest;
}

} // namespace millrace
