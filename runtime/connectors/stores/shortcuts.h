#pragma once

#include "model/dataflow/json_file.h"
#include "model/kql/policy.h"
#include "runtime/connectors/workspace/workspace.h"

#include <functional>

namespace millrace {

/// A name in a KQL database for a Delta table that lives elsewhere.
struct Shortcut {
    QString name;
    QString folder; ///< Or an address in object storage, as ObjectLocation::toString spells it.

    std::optional<kql::Policy> policy;

    bool isAccelerated() const { return policy && policy->enabled; }
};

/// A KQL database's `shortcuts.json`. Each change is saved at once, on top of what other processes have changed.
/// Throws Failure.
class Shortcuts {
public:
    static constexpr int defaultBudgetMb = 20'000;

    /// Any other store has none.
    explicit Shortcuts(const QString& database);

    static QString pathIn(const QString& database) { return database + "/shortcuts.json"; }

    const QString& database() const { return database_; }
    QString workspace() const;

    /// By name.
    const std::vector<Shortcut>& all() const { return all_; }
    const Shortcut* find(const QString& name) const;
    const Shortcut& existing(const QString& name) const;

    /// The folder of its segments. Empty unless it is an accelerated shortcut.
    QString cacheOf(const QString& name) const;

    /// The most disk that the caches of all its shortcuts take together.
    int budgetMb() const { return budgetMb_; }

    /// `path` must lead to a readable Delta table, and may start at the workspace or be an address. With `replaces`, an
    /// existing shortcut is pointed there, and keeps its policy unless one is given.
    void create(const QString& name, const QString& path, bool replaces, const std::optional<kql::Policy>& policy = {});
    void drop(const QString& name);
    void setPolicy(const QString& name, const std::optional<kql::Policy>& policy);
    void setBudgetMb(int budget);

private:
    JsonFile load();
    void change(const std::function<JsonFile(const JsonFile&)>& edit);

    QString database_;
    std::vector<Shortcut> all_;
    int budgetMb_ = defaultBudgetMb;
};

/// The tables of a store, and then its shortcuts with the folders that they lead to.
std::vector<StoredTable> listReadable(const QString& storeFolder);

/// The same for a list of a whole workspace, where a store that cannot be reached has none.
std::vector<StoredTable> listReadableIfReached(const QString& storeFolder);

/// The clean, absolute folder. Throws a Failure unless it is that of a KQL database.
QString requireKqlDatabase(const QString& folder);

/// Where a database keeps its caches, in a folder for each shortcut. Creates nothing.
QString cachesFolder(const QString& database);

} // namespace millrace
