#pragma once

#include "model/connections/object_location.h"
#include "model/dataflow/item_kind.h"

#include <optional>
#include <stop_token>

namespace millrace::objects {

/// A store's `store.json`, which says that its tables and files lie in object storage. It holds no secret.
struct StoreFile {
    QString location;
    QString endpoint; ///< May be empty.

    static QString pathIn(const QString& storeFolder) { return storeFolder + "/store.json"; }

    /// Empty for a store on this machine. Throws a Failure with the position of what is wrong.
    static std::optional<StoreFile> of(const QString& storeFolder);

    /// Each throws a Failure.
    ObjectLocation resolved() const { return ObjectLocation::of(location, endpoint); }
    void save(const QString& storeFolder) const;
};

/// Asks the server for what lies there, which takes the right to read. Throws a Failure, or Cancelled.
void checkReachable(const ObjectLocation& location, const std::stop_token& stop);

/// Creates a store whose tables lie elsewhere, and may exist already. Returns its folder. Throws a Failure.
QString createStore(const QString& workspace, ItemKind kind, const QString& name, const StoreFile& file);

} // namespace millrace::objects
