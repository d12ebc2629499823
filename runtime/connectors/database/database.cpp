#include "runtime/connectors/database/database.h"

#include "runtime/query/engine/statement.h"

namespace millrace::database {

QString TableName::quoted() const {
    return (schema.isEmpty() ? QString() : engine::quoteName(schema) + '.') + engine::quoteName(name);
}

m::Error databaseError(const DataSource& source, const QString& message) {
    return {"DataSource.Error", source.name + ": " + message.simplified()};
}

void checkUnchanged(const DataSource& source, const std::vector<Field>& expected, const std::vector<Field>& found) {
    if (!std::ranges::equal(expected, found, {}, &Field::name, &Field::name)) {
        throw databaseError(source, "Its columns changed while it was being read. Refresh again.");
    }
}

QString columnList(const std::vector<Field>& fields) {
    QStringList names;
    for (const Field& field : fields) {
        names << engine::quoteName(field.name);
    }
    return names.join(", ");
}

} // namespace millrace::database
