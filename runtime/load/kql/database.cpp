#include "runtime/load/kql/database.h"

#include "model/kql/parser.h"
#include "model/wording.h"
#include "runtime/load/kql/run_tables.h"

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
    if (m::TableRef known = read_.value(name)) {
        return known;
    }
    const std::vector<StoredTable> tables = listTables(shortcuts_.database());
    const auto found = std::ranges::find(tables, name, &StoredTable::name);
    if (found == tables.end() && runTableNames().contains(name)) {
        return read_[name] = runTable(name, history_);
    }
    if (found == tables.end()) {
        const QStringList names = tableNames();
        throw Failure("The database has no table named '" + name + "'." +
                      (names.isEmpty() ? "" : " It has " + listText(names) + "."));
    }
    return read_[name] = reader_.read(found->folder, {});
}

m::TableRef Database::shortcut(const QString& name) {
    const Shortcut& found = shortcuts_.existing(name);
    const std::chrono::milliseconds maxAge(found.isAccelerated() ? found.policy.value().maxAge / (ticksPerSecond / 1000)
                                                                 : 0);
    return read_[name] = read_[name] ? read_[name] : reader_.read(found.folder, shortcuts_.cacheOf(name), maxAge);
}

const Lambda* Database::function(const QString& name) {
    const QMap<QString, StoredFunction>& all =
        (functions_ ? *functions_ : functions_.emplace(shortcuts_.database())).all();
    if (!all.contains(name)) {
        return nullptr;
    }
    try {
        return (parsed_[name] = parsed_[name] ? parsed_[name] : parseFunction(all[name].parameters + all[name].body))
            ->as<Lambda>();
    } catch (const QueryError& error) {
        throw Failure("The stored function " + name + " cannot be read: " + error.message());
    }
}

} // namespace millrace::kql
