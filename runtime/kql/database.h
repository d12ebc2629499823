#pragma once

#include "runtime/accelerate/table_reader.h"
#include "runtime/kql/compiler.h"

namespace millrace {
class History;
}

namespace millrace::kql {

/// A KQL database's tables and shortcuts, for the length of one query.
class Database final : public Catalog {
public:
    Database(const QString& folder, accelerate::TableReader& reader, History& history)
        : shortcuts_(folder), reader_(reader), history_(history) {}

    QStringList tableNames() override;
    plan::TableRef table(const QString& name) override;
    plan::TableRef shortcut(const QString& name) override;

    /// In commands.cpp, with the functions below.
    plan::TableRef runCommand(const Operator& command) override;

private:
    QString name() const;
    void change(const Operator& command);
    plan::TableRef queries() const;
    plan::TableRef storedTables() const;
    plan::TableRef policies(const std::vector<Shortcut>& shortcuts) const;
    plan::TableRef statistics(const std::vector<Shortcut>& shortcuts) const;

    Shortcuts shortcuts_;
    accelerate::TableReader& reader_;
    History& history_;
    QHash<QString, plan::TableRef> read_; ///< So that a query sees one version of each.
};

} // namespace millrace::kql
