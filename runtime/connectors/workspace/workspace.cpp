#include "runtime/connectors/workspace/workspace.h"

#include "model/edits/query_edits.h"
#include "model/save_file.h"
#include "model/wording.h"
#include "runtime/platform/files.h"
#include "runtime/platform/permissions.h"
#include "runtime/platform/remote_storage.h"

#include <QDir>
#include <QDirIterator>
#include <QFile>

#include <algorithm>
#include <filesystem>

namespace millrace {
namespace {

QFileInfoList subfolders(const QString& folder) {
    return QDir(folder).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name | QDir::IgnoreCase);
}

/// Those that are not hidden, by name.
QStringList folderNamesIn(const QString& folder) {
    QStringList names;
    for (const platform::Entry& entry :
         platform::storageOf(folder).list(folder).value_or(std::vector<platform::Entry>())) {
        if (entry.isFolder && !entry.name.startsWith('.')) {
            names << entry.name;
        }
    }
    names.sort(Qt::CaseInsensitive);
    return names;
}

bool hasCommit(const QString& table) {
    const QString log = table + "/_delta_log";
    const platform::RemoteStorage* remote = platform::remoteStorageOf(log);
    return remote != nullptr ? remote->hasFilesIn(log) : QDirIterator(log, {"*.json"}, QDir::Files).hasNext();
}

void hideFromGit(const QString& folder) {
    const QString path = folder + "/.gitignore";
    if (QFile::exists(path)) {
        return;
    }
    if (const std::optional<QString> reason = trySaveFile(path, "*\n")) {
        throw Failure("Cannot write the file: " + *reason, {.file = path});
    }
}

/// Names that differ only by case are one folder on Windows and macOS.
bool hasItem(const QString& workspace, ItemKind kind, const QString& name) {
    return QDir(workspace).entryList().contains(name + suffixOf(kind), Qt::CaseInsensitive);
}

} // namespace

std::vector<Item> listItems(const QString& workspace) {
    const QFileInfoList folders = subfolders(workspace);
    std::vector<Item> items;
    for (const ItemKind kind : {ItemKind::Dataflow, ItemKind::Lakehouse, ItemKind::Warehouse, ItemKind::KqlDatabase}) {
        const QString suffix = suffixOf(kind);
        for (const QFileInfo& folder : folders) {
            if (folder.fileName().endsWith(suffix)) {
                items.push_back({kind, folder.fileName().chopped(suffix.size()), folder.absoluteFilePath()});
            }
        }
    }
    // The order of folders is not that of names: the suffix puts "Sales 2" before "Sales".
    std::ranges::stable_sort(items, [](const Item& a, const Item& b) {
        return a.kind != b.kind ? a.kind < b.kind : a.name.compare(b.name, Qt::CaseInsensitive) < 0;
    });
    return items;
}

std::vector<StoredTable> listTables(const QString& storeFolder) {
    std::vector<StoredTable> tables;
    const QString all = QDir::cleanPath(QDir(storeFolder).absoluteFilePath("Tables"));
    for (const QString& name : folderNamesIn(all)) {
        const QString folder = all + '/' + name;
        if (hasCommit(folder)) {
            tables.push_back({{}, name, folder});
            continue;
        }
        for (const QString& inner : folderNamesIn(folder)) {
            if (hasCommit(folder + '/' + inner)) {
                tables.push_back({name, inner, folder + '/' + inner});
            }
        }
    }
    std::ranges::stable_partition(tables, [](const StoredTable& table) { return table.schema.isEmpty(); });
    return tables;
}

StoredTable findTable(const QString& storeFolder, const QString& name) {
    const std::vector<StoredTable> tables = listTables(storeFolder);
    if (const auto found = std::ranges::find(tables, name, &StoredTable::fullName); found != tables.end()) {
        return *found;
    }
    if (std::ranges::count(tables, name, &StoredTable::name) == 1) {
        return *std::ranges::find(tables, name, &StoredTable::name);
    }
    QStringList names;
    std::ranges::transform(tables, std::back_inserter(names), &StoredTable::fullName);
    throw Failure("There is no table \"" + name + "\" here. " +
                      (names.isEmpty() ? "It is no store, or one without tables." : "It has " + listText(names) + '.'),
                  {.file = storeFolder});
}

void checkFolderName(const QString& name) {
    constexpr qsizetype mostBytes = 240; // Of a file system's 255, which leaves room for a suffix.
    const QString forbidden = R"(/\:*?"<>|)";
    if (name.trimmed().isEmpty()) {
        throw Failure("Type a name.");
    }
    if (name.startsWith('.') || name.endsWith('.')) {
        throw Failure("A name cannot begin or end with a full stop.");
    }
    if (std::ranges::any_of(name, [&](QChar c) { return forbidden.contains(c) || c < QChar::Space; })) {
        throw Failure("A name cannot hold a control character or any of " + forbidden);
    }
    if (name.toUtf8().size() > mostBytes) {
        throw Failure("The name is too long.");
    }
}

QString folderForItem(const QString& workspace, ItemKind kind, const QString& name) {
    checkFolderName(name);
    if (hasItem(workspace, kind, name)) {
        throw Failure(QString("The workspace already has %1.").arg(name + suffixOf(kind)));
    }
    return QDir(workspace).absoluteFilePath(name + suffixOf(kind));
}

QString createItem(const QString& workspace, ItemKind kind, const QString& name) {
    QString folder = folderForItem(workspace, kind, name);
    if (kind == ItemKind::Dataflow) {
        emptyDataflow(folder).save();
    } else {
        platform::createFolder(folder + "/Tables");
    }
    if (kind == ItemKind::Lakehouse) {
        platform::createFolder(folder + "/Files");
    }
    return folder;
}

QString freeItemName(const QString& workspace, ItemKind kind, const QString& word) {
    // Some readers of Delta tables, such as Polars, fail on a path that has a space.
    const QString start = kind == ItemKind::Dataflow ? word + ' ' : suffixOf(kind).mid(1);
    for (int number = 1;; ++number) {
        if (QString name = start + QString::number(number); !hasItem(workspace, kind, name)) {
            return name;
        }
    }
}

QString privatePath(const QString& workspace, const QString& name) {
    return QDir::cleanPath(QDir(workspace).absoluteFilePath(".millrace/" + name));
}

QString privateFolder(const QString& workspace, const QString& name) {
    QString folder = privatePath(workspace, name);
    platform::createFolder(folder);
    platform::restrictToOwner(privatePath(workspace));
    hideFromGit(privatePath(workspace));
    return folder;
}

QString failedRowsFolder(const QString& workspace, qint64 run) {
    return privatePath(workspace, QString("checks/run-%1").arg(run));
}

QString runLogPath(const QString& workspace, qint64 run) {
    return privateFolder(workspace, "logs") + QString("/run-%1.log").arg(run);
}

} // namespace millrace
