#include "runtime/load/preview/display.h"

#include "runtime/load/preview/profile.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/binary.h"
#include "runtime/values/conversion/conversion.h"
#include "runtime/values/formats/plain_text.h"
#include "runtime/values/m_text.h"

namespace millrace {
namespace {

using m::Kind;
using Shown = PreviewCell::Kind;

/// A record is spelt out one level deep. Deeper values could be whole tables.
QString detailText(const m::Value& detail) {
    if (!detail.is(Kind::Record)) {
        return detail.isNull() ? QString() : cellOf(detail).text;
    }
    QStringList fields;
    for (int at = 0; at < detail.record().size(); ++at) {
        const m::Lazy& field = detail.record().fields()[at];
        fields << (*detail.record().names())[at] + " = " + (field.error() ? "Error" : cellOf(field).text);
    }
    return fields.join(", ");
}

PreviewCell errorCell(const m::Error& error) {
    const m::Error::Fields& fields = error.fields();
    const CellError said{detailText(fields.reason), detailText(fields.message), detailText(fields.detail),
                         error.location()};
    return {Shown::Error, error.toString(), {}, std::make_shared<CellError>(said)};
}

PreviewColumn::Nested nestedIn(const std::vector<m::Row>& rows, int column, Kind declared) {
    using enum PreviewColumn::Nested;
    const auto holdsValue = [&](const m::Row& row) { return !row[column].error() && !row[column].get().isNull(); };
    const auto first = std::ranges::find_if(rows, holdsValue);
    switch (first == rows.end() ? declared : (*first)[column].get().kind()) {
    case Kind::Table:
        return Table;
    case Kind::Record:
        return Record;
    case Kind::List:
        return List;
    default:
        return None;
    }
}

/// `rows` has one more than `wanted` if the value goes on.
Preview displayRows(Preview::Shape shape, const m::Schema& schema, std::vector<m::Row> rows, int wanted) {
    Preview preview{.shape = shape, .hasMore = std::ssize(rows) > wanted};
    rows.resize(std::min<std::size_t>(rows.size(), wanted));
    for (const m::Row& row : rows) {
        m::checkCancelled();
        preview.rows.emplace_back().reserve(row.size());
        std::ranges::transform(row, std::back_inserter(preview.rows.back()), cellOf);
    }
    const std::size_t profiled = std::min<std::size_t>(rows.size(), profiledRows);
    for (int column = 0; column < schema.size(); ++column) {
        ColumnProfile profile = profileOf([&, row = std::size_t()](m::Lazy& item) mutable {
            if (row < profiled) {
                item = rows[row][column];
            }
            return row++ < profiled;
        });
        const m::Value& type = schema.columns[column].type;
        preview.columns.push_back(
            {(*schema.names)[column], typeName(type), nestedIn(rows, column, type.type().kind), std::move(profile)});
    }
    return preview;
}

PreviewCell loneCell(const m::Value& value) {
    if (value.is(Kind::Binary)) {
        return {Shown::Structured, QString("Binary, %1 bytes").arg(value.binary().size())};
    }
    return value.is(Kind::Function) || value.is(Kind::Type) ? PreviewCell{Shown::Structured, m::toMText(value)}
                                                            : cellOf(value);
}

} // namespace

QString typeName(const m::Value& declared) {
    const m::Value type = declared.type().nullable ? m::nonNullableType(declared) : declared;
    return type.type().claim.isEmpty() ? syntax::spelling(type.type().kind) : type.type().claim;
}

PreviewCell cellOf(const m::Lazy& lazy) {
    if (const m::Error* error = lazy.error()) {
        return errorCell(*error);
    }
    const m::Value& value = lazy.get();
    if (!value.isScalar()) {
        return {Shown::Structured, m::kindName(value.kind())};
    }
    const QString literal = m::toMText(value);
    switch (value.kind()) {
    case Kind::Null:
        return {Shown::Null, literal, literal};
    case Kind::Logical:
        return {Shown::Logical, literal, literal};
    case Kind::Number:
        return {Shown::Number, std::isfinite(value.real()) ? literal : m::toPlainText(value), literal};
    case Kind::Text:
        return {Shown::Text, value.text(), literal};
    case Kind::Duration:
        return {Shown::Temporal, m::convert(value, m::Target::Text, m::currentCulture()).text(), literal};
    default:
        return {Shown::Temporal, m::toPlainText(value).replace('T', ' '), literal};
    }
}

Preview display(const m::Value& value, int rows, int mostCells) {
    if (value.is(Kind::Table)) {
        const m::Table& table = value.table();
        const int wanted = std::min(rows, std::max(1, mostCells / std::max(1, table.width())));
        return displayRows(Preview::Shape::Table, table.schema(), plan::readRows(table, m::Demand(wanted) + 1), wanted);
    }
    if (value.is(Kind::List)) {
        std::vector<m::Row> items;
        m::Lazy item;
        for (const m::ItemCursor next = value.list().open(); std::ssize(items) <= rows && next(item);) {
            items.push_back({item});
        }
        return displayRows(Preview::Shape::List, m::Schema({"List"}), std::move(items), rows);
    }
    if (value.is(Kind::Record)) {
        const m::Record& record = value.record();
        Preview preview{Preview::Shape::Record, {{"Name", "text"}, {"Value", "any"}}, {}, record.size() > rows};
        for (int i = 0; i < std::min(record.size(), rows); ++i) {
            preview.rows.push_back({cellOf((*record.names())[i]), cellOf(record.fields()[i])});
        }
        return preview;
    }
    const PreviewCell cell = loneCell(value);
    return {Preview::Shape::Scalar, {{"Value", syntax::spelling(value.kind())}}, {{cell}}};
}

m::Value valueAt(const m::Value& value, int row, int column) {
    if (value.is(Kind::Table)) {
        const std::optional<m::Value> found = value.table().findRow(row);
        if (found && column < found->record().size()) {
            return found->record().fields()[column].get();
        }
    } else if (value.is(Kind::List)) {
        if (const std::optional<m::Lazy> item = value.list().at(row)) {
            return item->get();
        }
    } else if (!value.is(Kind::Record)) {
        return value;
    } else if (row < value.record().size()) {
        return column == 0 ? m::Value((*value.record().names())[row]) : value.record().fields()[row].get();
    }
    throw Failure("That cell is no longer there. Refresh the preview.");
}

} // namespace millrace
