#include "model/sources/import.h"
#include "tests/bench/orders.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"

#include <QDir>

namespace millrace::bench {
namespace {

constexpr qint64 serverRows = 5'000'000;

/// Loads a query of Test.Dataflow into a new table, and checks how many rows it wrote.
Measurement loadAnew(const test::TestWorkspace& workspace, const QString& query, qint64 rows) {
    QDir(workspace.path("Lake.Lakehouse/Tables")).removeRecursively();
    Measurement done = millrace({"refresh", workspace.path("Test.Dataflow"), "--query", query, "--json"});
    for (const QJsonValue evaluation : done.json()["evaluations"].toArray()) {
        rows -= evaluation["rowsWritten"].toInteger();
    }
    if (rows != 0) {
        throw std::runtime_error("The wrong number of rows was written");
    }
    return done;
}

void reportPostgres() {
    const Orders orders("orders.csv", serverRows);
    const test::PostgresServer server;
    const test::GivenCredential given(server.source(), test::PostgresServer::credential());
    server.run("CREATE UNLOGGED TABLE orders (id int8, ordered date, shipped timestamp, customer int8, region text, "
               "country text, "
               "product text, quantity int8, price float8, discount float8, weight float8, paid bool, channel text)");
    const QString csv = QString(orders.path("orders.csv")).replace('\'', "''");
    server.run("\\copy orders FROM '" + csv + "' CSV HEADER");
    server.run("CREATE UNLOGGED TABLE tenth AS SELECT * FROM orders LIMIT 500000; CREATE INDEX ON orders (id)");
    server.run("VACUUM ANALYZE");
    orders.dataflow(
        "[Load] shared Whole = " + server.m("orders") + "; [Load] shared Parts = " + server.m("orders") +
        R"(; [BindToDefaultDestination = true, StagingDefinition = [Kind = "FastCopy", Required = true]] shared Tenth = )" +
        server.m("tenth") + ';');
    orders.write("Test.Dataflow/millrace.json",
                 R"({"queries": {"Parts": {"partitions": {"by": "range", "column": "id", "count": 12}}}})");

    const auto whole = [&] { return loadAnew(orders, "Whole", serverRows); };
    const auto sides = compare(whole, [&] { return program(server.psql() << "\\copy orders TO '" + csv + "' CSV"); });
    if (sides.first.json()["evaluations"][0]["engine"] != "fast-copy") {
        throw std::runtime_error("It did not run by Fast Copy");
    }
    reportRatio("5 million PostgreSQL rows by Fast Copy, against psql's \\copy", sides, 1.5);
    const double small = loadAnew(orders, "Tenth", serverRows / 10).peakMegabytes;
    report("Its peak memory, against a tenth of the rows", sides.first.peakMegabytes / small, 1.5, "x",
           QString("%1 MB against %2 MB").arg(qRound(sides.first.peakMegabytes)).arg(qRound(small)));
    reportRatio("The same in 12 partitions, against none",
                compare([&] { return loadAnew(orders, "Parts", serverRows); }, whole), 1.1);
}

void reportWorkbook() {
    constexpr qint64 rows = 500'000;
    const Orders orders("orders.parquet", rows);
    orders.dataflow(R"([DataDestinations = {[Definition = [Kind = "Reference", QueryName = "To", IsNewTarget = true],
        Settings = [Kind = "Automatic", TypeSettings = [Kind = "File"]]]}] shared Out = Parquet.Document(File.Contents("orders.parquet"));
        shared To = File.Contents("orders.xlsx");
        [Load] shared In = Table.TransformColumnTypes(
            Table.PromoteHeaders(Excel.Workbook(File.Contents("orders.xlsx"), null, true){0}[Data]), )" +
                    Orders::mTypes() + ");");
    for (const auto& [query, what] : {std::pair("Out", "Writing"), std::pair("In", "Loading")}) {
        const Measurement done = loadAnew(orders, query, rows);
        report(what + QString(" a workbook of 500,000 rows: peak memory"), done.peakMegabytes, 500, "MB",
               QString("%1 s").arg(done.seconds, 0, 'f', 1));
    }
}

void reportJson() {
    constexpr qint64 rows = 1'000'000;
    const Orders orders("lines.json", rows);
    orders.sql("COPY (FROM 'lines.json') TO 'list.json' (ARRAY true)");
    for (const auto& [file, format] :
         {std::pair("lines.json", sources::Format::JsonLines), std::pair("list.json", sources::Format::Json)}) {
        const sources::Import import{.format = format, .path = file, .part = {sources::Part::Kind::Records}};
        orders.dataflow("[Load] shared T = Table.TransformColumnTypes(" + letText(recipeOf(import)) + ", " +
                        Orders::mTypes() + ");");
        const QString name = format == sources::Format::Json ? "A JSON list" : "JSON Lines";
        const auto against = [&](const QString& options) {
            const QString sql =
                QString("COPY (FROM read_json('%1', %2)) TO 'out.parquet' (PRESERVE_ORDER false)").arg(file, options);
            return compare([&] { return loadAnew(orders, "T", rows); }, [&] { return orders.sql(sql); });
        };
        // The M first asks for the names of all objects' fields, as this does.
        reportRatio(name + " against DuckDB, which finds the columns too", against("sample_size = -1"), 1.2);
        reportRatio(name + " against DuckDB, which is told them", against("columns = " + Orders::sqlTypes()), 1.2);
    }
}

} // namespace

void databases() {
    reportPostgres();
}

void formats() {
    reportJson();
    reportWorkbook();
}

} // namespace millrace::bench
