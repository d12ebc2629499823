#include "runtime/query/export/checked_text.h"

#include "runtime/query/tables/operations.h"
#include "runtime/values/function.h"
#include "runtime/values/whole_text.h"

namespace millrace::plan {

TableRef withCheckedText(const m::Table& table) {
    m::Signature signature = m::Signature::of({"text"});
    signature.result = {m::Kind::Text, true};
    const m::Value checked = m::makePureFunction(signature, [](m::Arguments given) {
        m::checkWholeText(given[0]);
        return given[0];
    });
    std::vector<Output> outputs = outputsOf(table);
    for (int i = 0; i < table.width(); ++i) {
        if (table.column(i).proven == PhysicalType::Text) {
            outputs[i].value = call(checked, {outputs[i].value});
        }
    }
    return project(table, outputs);
}

TableRef withOpaqueText(const m::Table& table) {
    Schema schema = table.schema();
    for (Column& column : schema.columns) {
        column.proven = column.proven == PhysicalType::Text ? Proven() : column.proven;
    }
    return table.withPlan(std::move(schema), table.sharedNode());
}

} // namespace millrace::plan
