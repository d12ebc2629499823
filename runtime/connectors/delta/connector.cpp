#include "runtime/connectors/delta/connector.h"

#include "runtime/connectors/delta/reader.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/tables/rows.h"

namespace millrace::delta {
namespace {

/// It is given the listing of a folder, or its path.
m::Value deltaLakeTable(m::Arguments given, const m::Host& host) {
    const m::Options options(given[1], "DeltaLake.Table", {});
    const m::Value& directory = given[0];
    if (directory.is(m::Kind::Text)) {
        return readTable(host.resolve(directory.text()), host.engine);
    }
    const QString log = "/_delta_log/";
    QString folder;
    for (const m::Row& row : plan::readRows(*directory.table().selectColumns({"Folder Path", "Name"}))) {
        const QString path = row[0].get().text() + row[1].get().text() + '/';
        if (path.contains(log) && (folder.isNull() || path.indexOf(log) < folder.size())) {
            folder = path.left(path.indexOf(log));
        }
    }
    if (folder.isNull() || folder.contains("://")) {
        throw m::dataFormatError(folder.isNull() ? "The folder is no Delta table: it has no _delta_log."
                                                 : "DeltaLake.Table reads folders of this machine, not of a server.");
    }
    return readTable(folder, host.engine);
}

void addFunctions(m::Library& library) {
    library.addImpure("DeltaLake.Table(directory as any, optional options as nullable record) as table",
                      "Reads the Delta table in a folder, given as Folder.Contents lists it or by its path.",
                      deltaLakeTable);
}

} // namespace

Connector connector() {
    return {.name = "Delta", .addFunctions = addFunctions};
}

} // namespace millrace::delta
