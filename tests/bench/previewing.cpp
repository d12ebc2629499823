#include "tests/bench/orders.h"

#include <QJsonArray>
#include <QJsonObject>

/// How soon the window shows rows, and how long it ever fails to respond. The scenarios are in window/.
namespace millrace::bench {
namespace {

constexpr int wideColumns = 900;
constexpr int queryCount = 200;

/// What Get data writes for a CSV file.
QString imported(const QString& file, const QString& types) {
    return QString(R"m(let
  Source = Csv.Document(File.Contents("%1"), [Delimiter = ",", Encoding = 65001, QuoteStyle = QuoteStyle.Csv]),
  Promoted = Table.PromoteHeaders(Source, [PromoteAllScalars = true]),
  Typed = Table.TransformColumnTypes(Promoted, %2)
in
  Typed)m")
        .arg(file, types);
}

/// Writes the file, and returns the query.
QString wideTable(const Orders& workspace) {
    const std::array<std::pair<const char*, const char*>, 4> kinds{{
        {"hash(i, %1) % 100000", "Int64.Type"},
        {"'Item ' || hash(i, %1) % 500", "type text"},
        {"(hash(i, %1) % 99999) / 100", "type number"},
        {"DATE '2019-01-01' + (hash(i, %1) % 2000)::INTEGER", "type date"},
    }};
    QStringList generators;
    QStringList types;
    for (int at = 0; at < wideColumns; ++at) {
        const auto& [generator, type] = kinds.at(at % kinds.size());
        generators << QString(generator).replace("%1", QString::number(at)) + QString(" AS Field%1").arg(at);
        types << QString("{\"Field%1\", %2}").arg(at).arg(type);
    }
    workspace.sql("COPY (SELECT " + generators.join(", ") + " FROM range(20000) t(i)) TO 'wide.csv'");
    return imported("wide.csv", '{' + types.join(", ") + '}');
}

/// Each builds on an earlier one, so that they form a tree.
QString derivedQueries(int count) {
    QString members;
    for (int at = 1; at <= count; ++at) {
        members += QString(R"m(shared Query%1 = let
  Source = %2,
  Kept = Table.SelectRows(Source, each [customer] <> %1),
  Added = Table.AddColumn(Kept, "Net %1", each [quantity] * [price], type number)
in
  Added;
)m")
                       .arg(at)
                       .arg(at < 4 ? "Orders" : QString("Query%1").arg(at / 4));
    }
    return members;
}

} // namespace

void previewing() {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
        qputenv("QT_QPA_PLATFORM", "offscreen"); // It still paints, into memory.
    }
    const Orders workspace("orders.csv", orderCount);
    const QString orders = "shared Orders = " + imported("orders.csv", Orders::mTypes()) + ";\n";
    const QString big = workspace.addDataflow("Big", orders.toUtf8());
    reportScenario("streaming", big);
    reportScenario("slow", big);

    const QString many = orders + derivedQueries(queryCount - 2) + "shared Wide = " + wideTable(workspace) + ";\n";
    reportScenario("large", workspace.addDataflow("Large", many.toUtf8()));
}

} // namespace millrace::bench
