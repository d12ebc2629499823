#include "runtime/connectors/stores/connector.h"

#include "runtime/connectors/stores/stores.h"
#include "runtime/query/evaluator/library.h"

namespace millrace::stores {
namespace {

using m::Arguments;
using m::Host;

void addFunctions(m::Library& library) {
    library.addImpure("Lakehouse.Contents(optional options as nullable record) as table",
                      "Navigates to the workspace's lakehouses, their tables and their files.",
                      [](Arguments given, const Host& host) { return lakehouseContents(given[0], host); });
    library.addImpure("AzureDataExplorer.Contents(cluster as text, optional database as nullable text, "
                      "optional table as nullable text, optional options as nullable record) as table",
                      "Navigates to the workspace's KQL databases and their tables. The cluster is \"local\".",
                      [](Arguments given, const Host& host) {
                          return kqlContents(given[0].text(), given[1], given[2], given[3], host);
                      });
    library.addImpure("Fabric.Warehouse(optional options as nullable record) as table",
                      "Navigates to the workspace's warehouses and their tables.",
                      [](Arguments given, const Host& host) { return warehouseContents(given[0], host); });
}

} // namespace

Connector connector() {
    return {.name = "Workspace stores", .addFunctions = addFunctions};
}

} // namespace millrace::stores
