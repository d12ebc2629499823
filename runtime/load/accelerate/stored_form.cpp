#include "runtime/load/accelerate/stored_form.h"

#include "model/kql/moments.h"
#include "runtime/languages/kql/terms/term.h"

namespace millrace::accelerate {

using kql::Type;

StoredForm::StoredForm(const delta::Snapshot& table, const QStringList& paths) {
    std::vector<QJsonObject> nullCounts;
    std::ranges::transform(paths, std::back_inserter(nullCounts), [&](const QString& path) {
        return table.statisticsOf(path).value(u"nullCount").toObject();
    });
    for (const ColumnDecoding& decoding : delta::decodingsOf(table)) {
        const int position = int(names.size());
        QString value = decoding.sqlFor(position);
        Type type = Type::String;
        if (decoding.isNested()) {
            type = Type::Dynamic;
        } else if (decoding.proven == m::PhysicalType::Text || decoding.proven == m::PhysicalType::Binary) {
            // A KQL string is never null. Replacing nulls unpacks a file's dictionary, which slows grouping.
            const QString column = delta::physicalName(table, table.fields[position].name);
            const auto hasNone = [&](const QJsonObject& counts) { return counts[column] == 0; };
            value = decoding.proven == m::PhysicalType::Text ? value : "to_base64(" + value + ")";
            value = std::ranges::all_of(nullCounts, hasNone) ? value : "coalesce(" + value + ", '')";
        } else if (decoding.proven == m::PhysicalType::Date) {
            type = Type::DateTime;
            value = QString("(%1 - DATE '0001-01-01') * %2").arg(value).arg(kql::ticksPerDay);
        } else if (decoding.proven == m::PhysicalType::Time) {
            type = Type::Timespan;
        } else {
            type = decoding.type == "Int8" || decoding.type == "Int16" ? Type::Int : kql::typeOf(decoding.column());
        }
        names << table.fields[position].name;
        types.emplace_back(type, decoding.proven.scale);
        items << value + " AS p" + QString::number(position);
    }
}

m::Schema StoredForm::schema() const {
    std::vector<m::Column> columns;
    std::ranges::transform(types, std::back_inserter(columns),
                           [](const auto& each) { return kql::columnOf(each.first, each.second); });
    return m::Schema(names, columns);
}

QString StoredForm::select(const QString& scan, const QString& last) const {
    return "SELECT " + items.join(", ") + ", " + last + " FROM (" + scan + ")";
}

} // namespace millrace::accelerate
