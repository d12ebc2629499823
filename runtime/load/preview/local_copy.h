#pragma once

#include "runtime/values/value.h"

namespace millrace {

/// Writes a binary, or the files of a listing that have its commonest extension, into a folder, so that Get data can
/// propose how to read them. Returns the path of the file or of the folder. Throws a Failure.
QString writeLocalCopy(const m::Value& value, const QString& folder);

} // namespace millrace
