#include "runtime/connectors/stores/stores.h"

#include "model/fabric/bindings.h"
#include "runtime/connectors/common/navigation.h"
#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/delta/log.h"
#include "runtime/connectors/delta/reader.h"
#include "runtime/connectors/delta/stamps.h"
#include "runtime/connectors/fabric/resolving.h"
#include "runtime/connectors/files/folders.h"
#include "runtime/connectors/files/places.h"
#include "runtime/connectors/stores/shortcuts.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/context/stamps.h"

#include <QDir>

namespace millrace {
namespace {

using m::Lazy;
using m::Row;
using m::Value;

// Metadata that says where a navigation table stands.
const QString tableMark = "Millrace.Table";
const QString schemaMark = "Millrace.Schema";
const QString localWorkspace = "local";
const QString defaultSchema = "dbo";

Value marked(const Value& value, const QString& mark, const QString& folder) {
    return value.withMetadata(m::makeRecord({{mark, folder}}));
}

/// The rows of a store, or of one schema in it.
struct Level {
    const m::Host& host;
    Item store;
    bool hierarchical = false;
    std::optional<QString> schema;

    bool isLakehouse() const { return store.kind == ItemKind::Lakehouse; }
    QString schemaFolder(const QString& name) const {
        return name.isEmpty() ? store.folder + "/Tables" : childPath(store.folder + "/Tables", name);
    }
    QString impliedSchema() const {
        return schema.value_or(store.kind == ItemKind::Warehouse ? defaultSchema : QString());
    }

    static Row row(const QString& name, const Value& schemaName, const char* kind, Lazy data) {
        return {name, name, std::move(data), schemaName, name, kind, kind};
    }

    Value dataOf(const QString& schemaName, const QString& name) const {
        const QString folder = childPath(schemaFolder(schemaName), name);
        if (host.seeksDestination) {
            return marked(plan::makeTable(m::Schema(), std::vector<Row>()), tableMark, folder);
        }
        const m::Stamps ofShortcuts = stampOf(StampKind::File, Shortcuts::pathIn(store.folder));
        const Shortcuts shortcuts(store.folder);
        const Shortcut* elsewhere = shortcuts.find(name);
        if (elsewhere) {
            m::noteRead(ofShortcuts);
        }
        const bool readsCache = host.access && connections::accessOf(host).readsCaches;
        return delta::readTable(elsewhere ? elsewhere->folder : folder, host.engine, {},
                                readsCache ? shortcuts.cacheOf(name) : QString());
    }

    Row tableRow(const QString& schemaName, const QString& name) const {
        return row(name, schemaName.isEmpty() ? Value() : schemaName, "Table",
                   Lazy::defer([*this, schemaName, name] { return dataOf(schemaName, name); }));
    }

    Row schemaRow(const QString& name) const {
        return row(name, name, "Schema", Level{host, store, hierarchical, name}.table());
    }

    Row filesRow() const {
        return row("Files", {}, "Folder",
                   Lazy::defer([folder = store.folder + "/Files", seeksDestination = host.seeksDestination] {
                       return seeksDestination ? placeAt(folder) : folderContents(folder);
                   }));
    }

    /// With those that other queries are about to create, so that a query which goes on to one waits for it.
    std::vector<StoredTable> tables() const {
        const QStringList coming = m::observer().writesInside(schemaFolder({}));
        std::vector<StoredTable> all = listReadable(store.folder);
        for (const QString& path : coming) {
            const StoredTable table{path.count('/') > 1 ? path.section('/', 0, 0) : QString(),
                                    path.section('/', -2, -2)};
            const auto isIt = [&](const StoredTable& each) {
                return each.schema == table.schema && each.name == table.name;
            };
            if (path.endsWith('/') && std::ranges::none_of(all, isIt)) {
                all.push_back(table);
            }
        }
        return all;
    }

    std::vector<Row> list() const {
        std::vector<Row> rows;
        QStringList schemas;
        for (const StoredTable& stored : tables()) {
            if (!schema && hierarchical && !stored.schema.isEmpty()) {
                schemas << stored.schema;
            } else if (!schema || *schema == stored.schema) {
                rows.push_back(tableRow(stored.schema, stored.name));
            }
        }
        schemas.removeDuplicates();
        std::ranges::transform(schemas, std::back_inserter(rows), [&](const QString& name) { return schemaRow(name); });
        if (isLakehouse() && !schema) {
            rows.push_back(filesRow());
        }
        return rows;
    }

    /// As in "bronze.Orders", unless a table has all of that as its own name.
    bool namesSchemaToo(const QString& id) const {
        const QString own = schemaFolder({}) + '/' + id;
        return id.indexOf('.') > 0 && !id.endsWith('.') && !platform::storageOf(own).describe(own) &&
               (host.seeksDestination || !m::observer().writesInside(schemaFolder({})).contains(id + '/')) &&
               !Shortcuts(store.folder).find(id);
    }

    std::optional<Row> shortcut(const m::Record& key) const {
        QString name = keyText(key, {"Id", "Item", "Name"});
        const QString kind = keyText(key, {"ItemKind", "Kind"});
        if (!schema && (kind == "Schema" || (name.isNull() && key.find("Schema")))) {
            return schemaRow(keyText(key, {"Id", "Name", "Schema"}));
        }
        if (!kind.isNull() && kind != "Table") {
            return std::nullopt;
        }
        QString within = key.find("Schema") ? keyText(key, {"Schema"}) : impliedSchema();
        const bool hasSchema = isLakehouse() && within.isEmpty() && key.find("Id") && namesSchemaToo(name);
        if (hasSchema) {
            within = name.section('.', 0, 0);
            name = name.section('.', 1);
        }
        if (host.seeksDestination) {
            return tableRow(within, name);
        }
        const QString folder = QDir::cleanPath(schemaFolder({}) + '/' + within + '/' + name);
        m::observer().readsPlace(folder);
        delta::stampOfTable(folder); // A query may do without a table that is missing, until it is there.
                                     // Listing the tables of a remote store takes a request for each.
        const platform::RemoteStorage* remote = platform::remoteStorageOf(folder);
        const bool isThere = remote != nullptr ? remote->hasFilesIn(delta::logFolder(folder))
                                               : hasSchema && platform::storageOf(folder).exists(folder);
        return isThere ? std::optional(tableRow(within, name)) : std::nullopt;
    }

    Value table() const {
        const Value rows = navigation(
            {"Name", "Id", "Data", "Schema", "Item", "ItemKind", "Kind"}, [level = *this] { return level.list(); },
            [level = *this](const m::Record& key) { return level.shortcut(key); }, "a store's tables");
        return marked(rows, schemaMark, schemaFolder(impliedSchema()));
    }
};

Value storesOf(ItemKind kind, bool hierarchical, const m::Host& host) {
    const QString word = nounOf(kind);
    const auto list = [=, &host] {
        std::vector<Row> rows;
        for (const Item& item : listItems(host.folder)) {
            if (item.kind == kind) {
                rows.push_back({item.name, item.name, Level{host, item, hierarchical}.table()});
            }
        }
        return rows;
    };
    const auto byKey = [=, &host](const m::Record& key) -> std::optional<Row> {
        const QString id = keyText(key, {word + "Id", word + "Name", "displayName"});
        if (id.isNull()) {
            return std::nullopt;
        }
        const Item item = fabric::requireItem(host.folder, kind, id);
        return Row{item.name, item.name, Level{host, item, hierarchical}.table()};
    };
    return navigation({word + "Id", word + "Name", "Data"}, list, byKey, "the workspace's stores");
}

Value workspaces(ItemKind kind, const m::Options& options, const m::Host& host) {
    const Value inside = storesOf(kind, options.flag("HierarchicalNavigation"), host);
    const Row here{localWorkspace, QDir(host.folder).dirName(), inside};
    // Every workspace of Fabric is this one, since it is the stores that are bound.
    const auto requireLocal = [here](const m::Record& key) -> std::optional<Row> {
        const QString id = keyText(key, {"workspaceId"});
        if (!id.isNull() && id != localWorkspace && id != "." && !isGuid(id)) {
            throw m::Error("DataSource.NotFound",
                           "There is no workspace '" + id + "' on this machine. The id of this one is \"local\".");
        }
        return id.isNull() ? std::nullopt : std::optional(here);
    };
    const auto list = [here] { return std::vector<Row>(1, here); };
    return navigation({"workspaceId", "workspaceName", "Data"}, list, requireLocal);
}

// Fabric writes these into its destination queries. Only the first has anything to act on in a folder of Delta tables.
const QStringList storeOptions = {"HierarchicalNavigation", "CreateNavigationProperties", "EnableFolding",
                                  "EnableVorder",           "OutputMetadataRefresh",      "CommandTimeout",
                                  "PreserveOrder"};

// Kusto's connector writes these. They only raise the limits of its answers, of which a store here has none.
const QStringList kqlOptions =
    storeOptions + QStringList{"MaxRows", "MaxSize", "NoTruncate", "AdditionalSetStatements"};

} // namespace

Value lakehouseContents(const Value& options, const m::Host& host) {
    return workspaces(ItemKind::Lakehouse, m::Options(options, "Lakehouse.Contents", storeOptions), host);
}

Value warehouseContents(const Value& options, const m::Host& host) {
    return workspaces(ItemKind::Warehouse, m::Options(options, "Fabric.Warehouse", storeOptions), host);
}

Value kqlContents(const QString& cluster, const Value& database, const Value& table, const Value& options,
                  const m::Host& host) {
    const m::Options checked(options, "AzureDataExplorer.Contents", kqlOptions);
    if (cluster != localWorkspace &&
        (database.isNull() || (!isGuid(database.text()) && Bindings(host.folder).item(database.text()).isEmpty()))) {
        throw m::Error("DataSource.NotFound", "There is no cluster '" + cluster +
                                                  "' on this machine. This workspace is the cluster \"local\".");
    }
    if (database.isNull()) {
        const auto list = [&host] {
            std::vector<Row> rows;
            for (const Item& item : listItems(host.folder)) {
                if (item.kind == ItemKind::KqlDatabase) {
                    rows.push_back({item.name, Level{host, item}.table()});
                }
            }
            return rows;
        };
        return navigation({"Name", "Data"}, list, {}, "the workspace's stores");
    }
    const Level level{host, fabric::requireItem(host.folder, ItemKind::KqlDatabase, database.text())};
    return table.isNull() ? level.table() : level.dataOf({}, table.text());
}

QString destinationFolder(const Value& target, const std::optional<QString>& table) {
    const Value folder = target.metadata().record().valueOr(table ? schemaMark : tableMark);
    if (folder.isNull()) {
        throw m::expressionError(
            table ? "A default destination must navigate to a lakehouse, a warehouse, a KQL database or a schema."
                  : "A destination must navigate to a table of a lakehouse, a warehouse or a KQL database.");
    }
    const QFileInfo place(table ? childPath(folder.text(), *table) : folder.text());
    if (Shortcuts(QFileInfo(place.path()).path()).find(place.fileName())) {
        throw m::expressionError("'" + place.fileName() + "' is a shortcut, which cannot be loaded into.");
    }
    return place.filePath();
}

} // namespace millrace
