#include "runtime/load/kql/database.h"

#include "model/wording.h"

namespace millrace::kql {

QStringList Database::tableNames() {
    QStringList names;
    std::ranges::transform(listReadable(shortcuts_.database()), std::back_inserter(names), &StoredTable::name);
    return names;
}

m::TableRef Database::table(const QString& name) {
    if (shortcuts_.find(name)) {
        return shortcut(name);
    }
    const std::vector<StoredTable> tables = listTables(shortcuts_.database());
    const auto found = std::ranges::find(tables, name, &StoredTable::name);
    if (found == tables.end()) {
        const QStringList names = tableNames();
        throw Failure("The database has no table named '" + name + "'." +
                      (names.isEmpty() ? "" : " It has " + listText(names) + "."));
    }
    return read_[name] = read_[name] ? read_[name] : reader_.read(found->folder, {});
}

m::TableRef Database::shortcut(const QString& name) {
    const Shortcut& found = shortcuts_.existing(name);
    const QString cache =
        found.isAccelerated() ? accelerate::cachesFolder(shortcuts_.database()) + '/' + name : QString();
    return read_[name] = read_[name] ? read_[name] : reader_.read(found.folder, cache);
}

} // namespace millrace::kql
