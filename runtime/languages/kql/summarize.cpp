#include "runtime/languages/kql/columns.h"
#include "runtime/languages/kql/library/library.h"
#include "runtime/query/tables/rows.h"

#include <numeric>

/// summarize, and count and distinct, which are forms of it.
namespace millrace::kql {
namespace {

using Visible = Context::Visible;

bool isStar(const Expression& expression) {
    return expression.as<Name>() && expression.as<Name>()->text == "*";
}

bool isPlainCount(const Item& item) {
    const auto* call = item.value->as<Call>();
    return call && call->name == "count" && call->arguments.empty();
}

/// Such as "sum_Amount". Empty for an expression that is no aggregate itself.
QString defaultName(const Call& call) {
    static const QHash<QString, QString> stems = {
        {"make_list", "list"}, {"make_list_if", "list"}, {"make_set", "set"}, {"make_set_if", "set"}};
    const Library::Function* function = Library::standard().find(call.name);
    if (!function || function->family != Library::aggregates) {
        return {};
    }
    const QString column =
        call.arguments.empty() || call.name == "countif" ? QString() : inheritedName(*call.arguments[0]);
    return call.name.startsWith("take_any") ? column : stems.value(call.name, call.name) + '_' + column;
}

m::TableRef counted(const m::Table& table, const QString& name) {
    if (const std::optional<std::int64_t> known = plan::knownCount(table)) {
        return tableOf({{name, Type::Long}}, {{m::Value(*known)}});
    }
    return plan::totals(table, outputsOf({{name, Library::standard().call("count", {})}}));
}

} // namespace

m::TableRef Compiler::summarized(const Operator& step, const Tabular& input, const Scope& scope) {
    const m::Table& table = *input.table;
    const bool distinct = step.name == "distinct";
    if (step.name == "count" ||
        (!distinct && step.keys.empty() && step.items.size() == 1 && isPlainCount(step.items[0]))) {
        return counted(table, step.name == "count" ? step.option("as") : step.items[0].names.value(0, "count_"));
    }
    const Columns keys = distinct && isStar(*step.items[0].value)
                             ? columnsOf(table)
                             : computed(distinct ? step.items : step.keys, input, scope);
    Columns values;
    for (const Item& item : distinct ? std::vector<Item>() : step.items) {
        const Columns added =
            at(*item.value, [&] { return aggregated(item, {scope, &input, Visible::Group}, namesOf(keys)); });
        for (qsizetype i = 0; i < std::ssize(added); ++i) {
            const QStringList taken = namesOf(keys) + namesOf(values);
            const QString implied = added[i].name.isEmpty() ? generatedName(taken) : freeName(added[i].name, taken);
            values.push_back({item.names.value(i, implied), added[i].term});
        }
    }
    if (keys.empty()) {
        return plan::totals(table, outputsOf(values));
    }
    // The keys follow the columns, which keep their positions for the aggregates but give up their names.
    Columns all = columnsOf(table);
    for (size_t i = 0; i < all.size(); ++i) {
        all[i].name = freeName(QString("#%1#").arg(i), namesOf(keys));
    }
    all.insert(all.end(), keys.begin(), keys.end());
    std::vector<int> positions(keys.size());
    std::iota(positions.begin(), positions.end(), table.width());
    return plan::group(*project(table, all), positions, outputsOf(values), !input.ordered);
}

Columns Compiler::aggregated(const Item& item, const Context& context, const QStringList& keys) {
    const auto* call = item.value->as<Call>();
    const QString name = call ? call->name : QString();
    const bool byValue = name == "arg_max" || name == "arg_min";
    const bool ofAnyRow =
        (name == "take_any" || name == "any") && std::ranges::any_of(call->arguments, [&](const ExpressionPtr& each) {
            return isStar(*each) || call->arguments.size() > 1;
        });
    if (!byValue && !ofAnyRow && !(name.startsWith("percentile") && Library::standard().find(name))) {
        const Term term = scalar(*item.value, context);
        if (!term.varies) {
            throw Failure("summarize needs an aggregate here, such as count() or sum(x).");
        }
        return {{call ? defaultName(*call) : QString(), term}};
    }
    const Library::Function& function = *Library::standard().find(name);
    if (call->arguments.size() < function.least || (name == "percentile" && call->arguments.size() > 2)) {
        throw Failure("The function is " + function.signature + ".");
    }
    const Context row{context.scope, context.input, Visible::Cells};
    Columns given;
    for (const ExpressionPtr& argument : call->arguments) {
        for (const Named& each : isStar(*argument) ? columnsOf(*context.input->table)
                                                   : Columns{{inheritedName(*argument), scalar(*argument, row)}}) {
            if (!isStar(*argument) || !(keys + namesOf(given)).contains(each.name)) {
                given.push_back(each);
            }
        }
    }
    Columns columns;
    for (size_t i = byValue || ofAnyRow ? 0 : 1; i < given.size(); ++i) {
        const Terms both = {given[i].term, byValue ? ordered(given[0].term) : given[0].term};
        if (byValue || ofAnyRow) {
            const QString order = ofAnyRow ? "" : name == "arg_max" ? "{1} DESC NULLS LAST, " : "{1} NULLS LAST, ";
            const QString stem = name == "any"                                  ? "any_"
                                 : byValue && i == 0 && given[0].name.isEmpty() ? name.mid(4) + '_'
                                                                                : "";
            columns.push_back({stem + given[i].name,
                               sql(both[0].type, "first({0} ORDER BY " + order + "{ordinal})", both, Reads::Group)});
        } else {
            const Term term = Library::standard().call("percentile", {both[1], both[0]});
            const QString rank = QString::number(constantOf(both[0], Type::Real, {}).real(), 'g', 12).replace('.', '_');
            columns.push_back({"percentile_" + given[0].name + '_' + rank, term});
        }
    }
    return columns;
}

} // namespace millrace::kql
