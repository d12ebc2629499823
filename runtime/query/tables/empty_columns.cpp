#include "runtime/query/tables/empty_columns.h"

#include "runtime/query/plan/nodes.h"
#include "runtime/query/plan/text_source.h"
#include "runtime/query/tables/operations.h"
#include "runtime/values/function.h"
#include "runtime/values/m_text.h"

namespace millrace::plan {
namespace {

/// A CSV reader that checks by itself stays parallel, and fit for Fast Copy.
TableRef checkedByReader(const m::Table& table, int column) {
    Node node = table.node();
    node.operation = TextScan{node.as<TextScan>()->source->requiringEmpty(column)};
    return table.withPlan(table.schema(), std::make_shared<const Node>(std::move(node)));
}

const m::FunctionMaker emptinessCheck("emptiness check", [](m::Arguments with) {
    m::Signature signature = m::Signature::of({"value"});
    signature.result = {m::Kind::Logical};
    const auto check = [name = with[0].text()](m::Arguments given) -> m::Value {
        const m::Value& value = given[0];
        if (!value.isNull() && !(value.is(m::Kind::Text) && QStringView(value.text()).trimmed().isEmpty())) {
            throw m::dataFormatError("The column '" + name + "' holds " + m::toMText(value) +
                                     ", but the query removes it as empty. Delete that step to keep the column.");
        }
        return true;
    };
    return m::makePureFunction(signature, check);
});

TableRef checkedByFilter(const m::Table& table, int column) {
    return filter(table, call(emptinessCheck({(*table.names())[column]}), {cell(column)}));
}

} // namespace

TableRef requiringEmpty(const m::Table& table, const QStringList& names) {
    TableRef checked = &table;
    for (const QString& name : names) {
        if (const int column = table.names()->find(name); column >= 0) {
            checked = (checked->node().as<TextScan>() ? checkedByReader : checkedByFilter)(*checked, column);
        }
    }
    return checked;
}

} // namespace millrace::plan
