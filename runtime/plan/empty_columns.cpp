#include "runtime/plan/empty_columns.h"

#include "runtime/m/formats/m_text.h"
#include "runtime/m/values/function.h"
#include "runtime/plan/nodes.h"
#include "runtime/plan/operations.h"
#include "runtime/sources/csv/source.h"

namespace millrace::plan {
namespace {

/// A CSV reader that checks by itself stays parallel, and fit for Fast Copy.
TableRef checkedByReader(const m::Table& table, int column) {
    Node node = table.node();
    auto source = std::make_shared<csv::Source>(*node.as<CsvScan>()->source);
    source->emptyFields.push_back(column);
    node.operation = CsvScan{source};
    return m::make<m::Table>(table.schema(), std::make_shared<const Node>(std::move(node)));
}

TableRef checkedByFilter(const m::Table& table, int column) {
    m::Signature signature = m::Signature::of({"value"});
    signature.result = {m::Kind::Logical};
    const auto check = [name = (*table.names())[column]](m::Arguments given) -> m::Value {
        const m::Value& value = given[0];
        if (!value.isNull() && !(value.is(m::Kind::Text) && QStringView(value.text()).trimmed().isEmpty())) {
            throw m::dataFormatError("The column '" + name + "' holds " + m::toMText(value) +
                                     ", but the query removes it as empty. Delete that step to keep the column.");
        }
        return true;
    };
    return filter(table, call(m::makePureFunction(signature, check), {cell(column)}));
}

} // namespace

TableRef requiringEmpty(const m::Table& table, const QStringList& names) {
    TableRef checked = &table;
    for (const QString& name : names) {
        if (const int column = table.names()->find(name); column >= 0) {
            checked = (checked->node().as<CsvScan>() ? checkedByReader : checkedByFilter)(*checked, column);
        }
    }
    return checked;
}

} // namespace millrace::plan
