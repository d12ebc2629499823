#include "runtime/sources/navigation.h"

#include "runtime/m/values/record.h"
#include "runtime/plan/nodes.h"
#include "runtime/plan/rows.h"

namespace millrace {

using m::Lazy;
using m::Value;
using plan::Row;

Value navigation(const QStringList& columns, std::function<std::vector<Row>()> list,
                 std::function<std::optional<Row>(const m::Record&)> shortcut) {
    const plan::Schema schema(columns);
    const Lazy listed = Lazy::defer([schema, list = std::move(list)] { return plan::makeTable(schema, list()); });
    const auto open = [listed](plan::Demand demand) { return plan::openRows(listed.get().table(), demand); };
    const auto select = [schema, listed, shortcut = std::move(shortcut)](const m::Record& key) -> std::optional<Value> {
        if (const std::optional<Row> row = shortcut ? shortcut(key) : std::nullopt) {
            return m::make<m::Record>(schema.names, *row);
        }
        return plan::findRow(listed.get().table(), m::Ref<const m::Record>(&key));
    };
    return plan::makeTable(schema, {plan::Generated{open, select}, {}, "It lists the items of a source."});
}

QString keyText(const m::Record& key, const QStringList& fields) {
    const auto found = std::ranges::find_if(fields, [&](const QString& field) { return key.find(field); });
    return found == fields.end() || key.field(*found).get().isNull() ? QString() : key.field(*found).get().text();
}

} // namespace millrace
