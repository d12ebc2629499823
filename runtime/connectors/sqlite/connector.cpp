#include "runtime/connectors/sqlite/connector.h"

#include "runtime/connectors/database/functions.h"
#include "runtime/connectors/database/navigator.h"
#include "runtime/connectors/sqlite/database.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"

#include <QDir>

namespace millrace::database::sqlite {
namespace {

m::Value contents(m::Arguments given, const m::Host& host) {
    const m::Options options(given[1], "Sqlite.Database", {"Query"});
    const DatabasePtr database = open(host.resolve(given[0].text()));
    return options["Query"].isNull() ? navigatorOf(database, false, host.seeksDestination)
                                     : runNative(*database, options["Query"].text());
}

DataSource sourceOf(const QStringList& values, const QString& workspace) {
    return DataSource::sqlite(QDir::cleanPath(QDir(workspace).absoluteFilePath(values[0])));
}

void addFunctions(m::Library& library) {
    library.addImpure(
        "Sqlite.Database(path as text, optional options as nullable record) as table",
        "Lists the tables and views of a SQLite file, or runs the option Query there. Power Query lacks it.", contents);
}

} // namespace

Connector connector() {
    return {.name = "SQLite",
            .addFunctions = addFunctions,
            .isDatabaseDestination = true,
            .form = DatabaseForm{.kind = DataSource::Kind::Sqlite,
                                 .title = "SQLite database",
                                 .icon = "file-box",
                                 .hint = "Read tables of a SQLite file",
                                 .function = "Sqlite.Database",
                                 .fields = {{"File"}},
                                 .fileFilter = "SQLite database (*.db *.sqlite *.sqlite3 *.db3)",
                                 .source = sourceOf}};
}

} // namespace millrace::database::sqlite
