#pragma once

#include "runtime/values/value.h"

/// Files and folders as a destination query navigates them, when they need not exist yet.
namespace millrace {

/// Raises an error for a name that could lead anywhere but straight into `parent`.
QString childPath(const QString& parent, const QString& name);

/// A folder or a file to come. Selecting a row by its Name leads further.
m::Value placeAt(const QString& path);

/// Raises an error unless the value is a file or such a place.
QString pathOfPlace(const m::Value& place);

} // namespace millrace
