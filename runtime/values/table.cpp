#include "runtime/values/table.h"

#include "runtime/values/list.h"

#include <QSet>

namespace millrace::m {
namespace {

constexpr std::int64_t maxColumns = 100'000;

QStringList distinct(QStringList names) {
    QSet<QString> seen;
    for (const QString& name : names) {
        if (seen.contains(name)) {
            throw expressionError("The column '" + name + "' already exists in the table.", name);
        }
        seen << name;
    }
    return names;
}

} // namespace

Schema::Schema(QStringList columnNames, std::vector<Column> columnTypes)
    : names(make<Names>(distinct(std::move(columnNames)))), columns(std::move(columnTypes)) {
    columns.resize(names->size());
}

Schema Schema::from(const Value& description) {
    if (description.is(Kind::Number)) {
        return numbered(description.integer());
    }
    if (!description.is(Kind::Type)) {
        return Schema(description.list().texts());
    }
    const Type& type = description.type();
    if (type.kind != Kind::Table || !type.members) {
        throw expressionError("The type must be a table type that lists its columns.", description);
    }
    QStringList columnNames;
    std::vector<Column> columnTypes;
    for (const TypeMember& member : *type.members) {
        columnNames << member.name;
        columnTypes.push_back({member.type});
    }
    Schema schema(columnNames, columnTypes);
    schema.keys = type.keys;
    return schema;
}

Schema Schema::numbered(std::int64_t count) {
    if (count < 0 || count > maxColumns) {
        throw expressionError(QString("A table has from 0 to %1 columns.").arg(maxColumns), count);
    }
    QStringList columnNames;
    for (int i = 1; i <= count; ++i) {
        columnNames << "Column" + QString::number(i);
    }
    return Schema(columnNames);
}

Schema Schema::unproven() const {
    Schema schema = *this;
    for (Column& column : schema.columns) {
        column.proven = {};
    }
    return schema;
}

Table::Table(Schema schema, std::shared_ptr<const plan::Node> node)
    : schema_(std::move(schema)), node_(std::move(node)) {}

Value Table::type() const {
    std::vector<TypeMember> members;
    members.reserve(width());
    for (int i = 0; i < width(); ++i) {
        members.push_back({(*names())[i], column(i).type});
    }
    return makeType({.kind = Kind::Table, .members = members, .keys = schema_.keys});
}

int Table::position(const QString& name) const {
    const int found = names()->find(name);
    if (found < 0) {
        throw missingColumn(name);
    }
    return found;
}

Error missingColumn(const QString& name) {
    return expressionError("The column '" + name + "' of the table wasn't found.", name);
}

} // namespace millrace::m
