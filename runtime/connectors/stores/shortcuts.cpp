#include "runtime/connectors/stores/shortcuts.h"

#include "model/connections/object_location.h"
#include "runtime/connectors/delta/cache_manifest.h"
#include "runtime/connectors/delta/scan.h"
#include "runtime/connectors/objects/store_file.h"
#include "runtime/platform/files.h"

#include <QUrl>

namespace millrace {
namespace {

const QString shortcutsKey = "shortcuts";
const QString policyKey = "queryAcceleration";
const QString budgetKey = "cacheBudgetMb";

QString folderAt(const QString& path, const QDir& workspace) {
    if (ObjectLocation::isAddress(path)) {
        // In Kusto that ending asks to sign in as the user, which Millrace always does.
        return ObjectLocation::of(path.endsWith(";impersonate") ? path.section(';', 0, -2) : path).toString();
    }
    return QDir::cleanPath(workspace.absoluteFilePath(path.startsWith("file:") ? QUrl(path).toLocalFile() : path));
}

QString deltaFolderAt(const QString& path, const QDir& workspace) {
    QString folder = folderAt(path, workspace);
    const delta::Snapshot table = delta::Snapshot::read(folder);
    if (!table.exists()) {
        throw Failure("There is no Delta table in '" + folder + "'.");
    }
    delta::decodingsOf(table);
    return folder;
}

} // namespace

Shortcuts::Shortcuts(const QString& database) : database_(database) {
    if (database.endsWith(suffixOf(ItemKind::KqlDatabase))) {
        load();
    }
}

QString Shortcuts::workspace() const {
    return QFileInfo(database_).absolutePath();
}

QString Shortcuts::cacheOf(const QString& name) const {
    return find(name) && find(name)->isAccelerated() ? cachesFolder(database_) + '/' + name : QString();
}

JsonFile Shortcuts::load() {
    JsonFile file = JsonFile::readIfPresent(pathIn(database_));
    budgetMb_ = file.wholeNumber({budgetKey}).value_or(defaultBudgetMb);
    all_.clear();
    for (const QString& name : file.object({shortcutsKey}).keys()) {
        const std::optional<QString> path = file.text({shortcutsKey, name, "path"});
        if (!path) {
            file.fail({shortcutsKey, name}, "A shortcut needs a \"path\".");
        }
        Shortcut& shortcut = all_.emplace_back(name);
        const QJsonObject policy = file.object({shortcutsKey, name, policyKey});
        try {
            checkFolderName(name);
            shortcut.folder = folderAt(*path, workspace());
            shortcut.policy = policy.isEmpty() ? std::nullopt : std::optional(kql::Policy(policy));
        } catch (const Failure& failure) {
            file.fail({shortcutsKey, name}, failure.message());
        }
    }
    return file;
}

void Shortcuts::change(const std::function<JsonFile(const JsonFile&)>& edit) {
    const platform::FileLock lock(privateFolder(workspace()) + "/shortcuts.lock");
    edit(load()).save(pathIn(database_));
    load();
}

const Shortcut* Shortcuts::find(const QString& name) const {
    const auto found = std::ranges::find(all_, name, &Shortcut::name);
    return found == all_.end() ? nullptr : &*found;
}

const Shortcut& Shortcuts::existing(const QString& name) const {
    if (const Shortcut* shortcut = find(name)) {
        return *shortcut;
    }
    throw Failure("The database has no external table, or shortcut, named '" + name + "'.");
}

void Shortcuts::create(const QString& name, const QString& path, bool replaces,
                       const std::optional<kql::Policy>& policy) {
    checkFolderName(name);
    const QDir base(workspace());
    const QString folder = deltaFolderAt(path, base);
    change([&](const JsonFile& file) {
        for (const StoredTable& table : listReadable(database_)) {
            const bool replaced = replaces && table.name == name && find(name);
            if (table.name.compare(name, Qt::CaseInsensitive) == 0 && !replaced) {
                throw Failure("'" + table.name + "' already exists in the database.");
            }
        }
        // Inside the workspace it is relative, so that the workspace can move.
        const QString relative = ObjectLocation::isAddress(folder) ? folder : base.relativeFilePath(folder);
        const JsonFile placed = file.with({shortcutsKey, name, "path"}, relative.startsWith("../") ? folder : relative);
        return policy ? placed.with({shortcutsKey, name, policyKey}, policy->json) : placed;
    });
}

void Shortcuts::drop(const QString& name) {
    change([&](const JsonFile& file) { return file.without({shortcutsKey, existing(name).name}); });
}

void Shortcuts::setPolicy(const QString& name, const std::optional<kql::Policy>& policy) {
    change([&](const JsonFile& file) {
        const QStringList place = {shortcutsKey, existing(name).name, policyKey};
        return policy ? file.with(place, policy->json) : file.without(place);
    });
}

void Shortcuts::setBudgetMb(int budget) {
    change([&](const JsonFile& file) { return file.with({budgetKey}, budget); });
}

std::vector<StoredTable> listReadable(const QString& storeFolder) {
    std::vector<StoredTable> tables = listTables(storeFolder);
    const Shortcuts shortcuts(storeFolder);
    for (const Shortcut& shortcut : shortcuts.all()) {
        tables.push_back({{}, shortcut.name, shortcut.folder});
    }
    return tables;
}

std::vector<StoredTable> listReadableIfReached(const QString& storeFolder) {
    try {
        return listReadable(storeFolder);
    } catch (const Failure&) {
        if (!QFileInfo::exists(objects::StoreFile::pathIn(storeFolder))) {
            throw;
        }
        return {};
    }
}

QString requireKqlDatabase(const QString& folder) {
    QString clean = QDir::cleanPath(QDir(folder).absolutePath());
    if (!QFileInfo(clean).isDir() || !clean.endsWith(suffixOf(ItemKind::KqlDatabase))) {
        throw Failure("This is not the folder of a KQL database, whose name ends in .KQLDatabase.", {.file = folder});
    }
    return clean;
}

QString cachesFolder(const QString& database) {
    const QFileInfo place(database);
    return privatePath(place.absolutePath(), "acceleration/" + place.fileName());
}

} // namespace millrace
