#include "runtime/connectors/sqlserver/connector.h"

#include "runtime/connectors/database/functions.h"
#include "runtime/connectors/sqlserver/database.h"
#include "runtime/query/evaluator/library.h"

namespace millrace::database::sqlserver {
namespace {

DataSource sourceOf(const QStringList& values, const QString& /*workspace*/) {
    return DataSource::database(DataSource::Kind::SqlServer, values[0], values[1]);
}

void addFunctions(m::Library& library) {
    library.addImpure(
        "Sql.Database(server as text, database as text, optional options as nullable record) as table",
        "Lists the tables and views of a SQL Server database through ODBC, or runs the option Query there.",
        onServer("Sql.Database", open));
}

} // namespace

Connector connector() {
    return {.name = "SQL Server",
            .addFunctions = addFunctions,
            .form = DatabaseForm{.kind = DataSource::Kind::SqlServer,
                                 .title = "SQL Server database",
                                 .icon = "server",
                                 .hint = "Read tables of SQL Server, through its ODBC driver",
                                 .function = "Sql.Database",
                                 .fields = serverFields(),
                                 .source = sourceOf}};
}

} // namespace millrace::database::sqlserver
