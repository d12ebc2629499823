#include "runtime/database/functions.h"

#include "runtime/connections/access.h"
#include "runtime/database/navigator.h"
#include "runtime/m/formats/plain_text.h"
#include "runtime/m/library/arguments.h"
#include "runtime/m/library/library.h"
#include "runtime/m/observer.h"
#include "runtime/m/values/list.h"
#include "runtime/m/values/record.h"

#include <QRegularExpression>

namespace millrace::database {
namespace {

using connections::Approval;
using m::Arguments;
using m::Value;

// Millrace makes no columns for relationships, so the first has nothing to turn off.
const QStringList sharedOptions{"CreateNavigationProperties", "HierarchicalNavigation", "CommandTimeout",
                                "ConnectionTimeout"};

Patience patienceOf(const m::Options& options) {
    const auto setting = [&](const char* name, std::chrono::milliseconds usual) {
        constexpr m::Ticks perMillisecond = m::ticksPerSecond / 1000;
        return options[name].isNull() ? usual
                                      : std::chrono::milliseconds(options[name].duration().ticks / perMillisecond);
    };
    return {setting("ConnectionTimeout", Patience().connecting), setting("CommandTimeout", Patience().answering)};
}

Value parameterOf(const Value& value) {
    if (value.kind() > m::Kind::Binary) {
        throw m::expressionError("A parameter of a native query cannot be of type " + m::kindName(value.kind()) + '.');
    }
    return value;
}

/// Puts markers in place of each `@name` that the record has, outside quotes and comments.
NativeQuery withNamedParameters(const Database& database, const QString& sql, const m::Record& values) {
    static const QRegularExpression token(
        R"(\b[eE]'(?:[^'\\]|\\.)*+'|'[^']*+'|"[^"]*+"|--[^\n]*+|/\*.*?\*/|(\$[^\W\d]*\$).*?\1|(?<![@\w])@(\w+))",
        QRegularExpression::DotMatchesEverythingOption | QRegularExpression::UseUnicodePropertiesOption);
    NativeQuery query;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : token.globalMatch(sql)) {
        if (const m::Lazy* value = match.hasCaptured(2) ? values.find(match.captured(2)) : nullptr) {
            query.parameters.push_back(parameterOf(value->get()));
            query.sql += sql.mid(done, match.capturedStart() - done) + database.marker(query.parameters.size());
            done = match.capturedEnd();
        }
    }
    query.sql += sql.mid(done);
    return query;
}

/// SQL counts as reading each table that another query writes, if it names that table where a table may stand.
void noteTablesIn(const Database& database, const QString& sql) {
    const QString pattern = R"re((\b(from|join|table)\b|\bfrom\b((?!\b(select|where|by)\b)[^;])*?,)[\s(]*)re"
                            R"re((["\[`]?%1["\]`]?\s*\.\s*)?["\[`]?%2["\]`]?(?![\w.]|"\.))re";
    for (const QString& table : m::observer().writesInside(database.source.name)) {
        const QString schema = database.defaultSchema().isEmpty() ? "main" : table.section('/', -3, -3);
        const QRegularExpression mention(
            pattern.arg(QRegularExpression::escape(schema), QRegularExpression::escape(table.section('/', -2, -2))),
            QRegularExpression::CaseInsensitiveOption);
        if (sql.contains(mention)) {
            m::observer().readsPlace(database.source.name + '/' + table.chopped(1));
        }
    }
}

Value runNative(const Database& database, const QString& sql, const Value& parameters = {}, bool folds = false) {
    if (sql.contains(QChar(0))) {
        throw m::expressionError("A native query cannot hold a null character.");
    }
    NativeQuery query{sql};
    if (parameters.is(m::Kind::Record)) {
        query = withNamedParameters(database, sql, parameters.record());
    } else if (!parameters.isNull()) {
        std::ranges::transform(parameters.list().values(), std::back_inserter(query.parameters), parameterOf);
    }
    query.folds = folds;
    connections::access().require(database.source, Approval::NativeQueries);
    noteTablesIn(database, sql);
    return database.query(query);
}

Value contentsOf(const DatabasePtr& database, const m::Options& options) {
    if (!options["Query"].isNull()) {
        return runNative(*database, options["Query"].text());
    }
    connections::access().require(database->source, Approval::Connect);
    return navigatorOf(database, options.flag("HierarchicalNavigation"));
}

auto onServer(const QString& function, DatabasePtr (*open)(const QString&, const QString&, Patience)) {
    return [function, open](Arguments given) {
        const m::Options options(given[2], function, sharedOptions + QStringList("Query"));
        return contentsOf(
            m::raisingFailures([&] { return open(given[0].text(), given[1].text(), patienceOf(options)); }), options);
    };
}

DatabasePtr odbcOf(const Value& connection, const m::Options& options) {
    OdbcProperties given;
    for (int i = 0; connection.is(m::Kind::Record) && i < connection.record().size(); ++i) {
        const QString value = m::toPlainText(connection.record().fields()[i].get());
        const bool braced = value.startsWith('{') && value.endsWith('}');
        given.emplace_back((*connection.record().names())[i], braced ? value.mid(1).chopped(1) : value);
    }
    const QString text = connection.is(m::Kind::Record) ? odbcText(given) : connection.text();
    return m::raisingFailures(
        [&] { return odbcDatabase(DataSource::odbc(text), odbcProperties(text), patienceOf(options)); });
}

Value odbcDataSource(Arguments given) {
    const m::Options options(given[1], "Odbc.DataSource", sharedOptions);
    return contentsOf(odbcOf(given[0], options), options);
}

Value odbcQuery(Arguments given) {
    return runNative(*odbcOf(given[0], m::Options(given[2], "Odbc.Query", sharedOptions)), given[1].text());
}

Value sqlite(Arguments given) {
    const m::Options options(given[1], "Sqlite.Database", {"Query"});
    const DatabasePtr database =
        sqliteDatabase(QDir::cleanPath(QDir(m::host().folder).absoluteFilePath(given[0].text())));
    return options["Query"].isNull() ? navigatorOf(database, false) : runNative(*database, options["Query"].text());
}

Value nativeQuery(Arguments given) {
    const std::optional<Position> target = positionOf(given[0]);
    if (!target) {
        throw m::expressionError("A native query needs a database, such as what PostgreSQL.Database gives.");
    }
    const m::Options options(given[3], "Value.NativeQuery", {"EnableFolding", "PreserveTypes"});
    return runNative(*target->database, given[1].text(), given[2], options.flag("EnableFolding"));
}

} // namespace

void addDatabaseFunctions(m::Library& library) {
    const QString options = ", optional options as nullable record) as table";
    library.addImpure("PostgreSQL.Database(server as text, database as text" + options,
                      "Lists the tables and views of a PostgreSQL database, or runs the option Query there.",
                      onServer("PostgreSQL.Database", postgresDatabase));
    library.addImpure(
        "Sql.Database(server as text, database as text" + options,
        "Lists the tables and views of a SQL Server database through ODBC, or runs the option Query there.",
        onServer("Sql.Database", sqlServerDatabase));
    library.addImpure(
        "Sqlite.Database(path as text" + options,
        "Lists the tables and views of a SQLite file, or runs the option Query there. Power Query lacks it.", sqlite);
    library.addImpure("Odbc.DataSource(connectionString as any" + options,
                      "Lists the tables and views of an ODBC data source.", odbcDataSource);
    library.addImpure("Odbc.Query(connectionString as any, query as text" + options,
                      "The rows that SQL gives in an ODBC data source.", odbcQuery);
    library.addImpure("Value.NativeQuery(target as any, query as text, optional parameters as any, "
                      "optional options as nullable record) as any",
                      "The rows that SQL gives in a database. Parameters are a list, or a record for each @name.",
                      nativeQuery);
}

} // namespace millrace::database
