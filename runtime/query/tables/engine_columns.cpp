#include "runtime/query/tables/engine_columns.h"

#include "runtime/query/tables/operations.h"
#include "runtime/values/function.h"

namespace millrace {

m::TableRef finished(const m::Table& table, const std::vector<ColumnDecoding>& decodings) {
    if (std::ranges::none_of(decodings, [](const ColumnDecoding& decoding) { return bool(decoding.finish); })) {
        return &table;
    }
    std::vector<plan::Output> outputs = plan::outputsOf(table);
    for (int i = 0; i < table.width(); ++i) {
        const auto finish = [each = decodings[i].finish](m::Arguments cell) {
            return cell[0].isNull() ? cell[0] : each(cell[0]);
        };
        if (decodings[i].finish) {
            const auto make = decodings[i].isNested() ? m::makeFunction : m::makePureFunction;
            outputs[i].value = plan::call(make(m::Signature::of({"value"}), finish), {plan::cell(i)});
        }
    }
    return plan::project(table, outputs);
}

} // namespace millrace
