#include "runtime/plan/whole_text.h"

#include "model/m/printer.h"
#include "runtime/m/values/function.h"
#include "runtime/plan/operations.h"

namespace millrace::plan {

void checkWholeText(const m::Value& value) {
    constexpr qsizetype mostShown = 60;
    if (value.is(m::Kind::Text) && !value.text().isValidUtf16()) {
        throw m::dataFormatError("The text " + syntax::quoteText(value.text().left(mostShown)) +
                                 " has half of a character that takes two positions in M, such as an emoji. It cannot "
                                 "be stored. Cut the text before or after that character.");
    }
}

TableRef withCheckedText(const m::Table& table) {
    m::Signature signature = m::Signature::of({"text"});
    signature.result = {m::Kind::Text, true};
    const m::Value checked = m::makePureFunction(signature, [](m::Arguments given) {
        checkWholeText(given[0]);
        return given[0];
    });
    std::vector<Output> outputs = outputsOf(table);
    for (int i = 0; i < table.width(); ++i) {
        if (table.column(i).proven == Storage::Text) {
            outputs[i].value = call(checked, {outputs[i].value});
        }
    }
    return project(table, outputs);
}

TableRef withOpaqueText(const m::Table& table) {
    Schema schema = table.schema();
    for (Column& column : schema.columns) {
        column.proven = column.proven == Storage::Text ? Proven() : column.proven;
    }
    return m::make<m::Table>(std::move(schema), table.sharedNode());
}

} // namespace millrace::plan
