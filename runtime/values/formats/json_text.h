#pragma once

#include "runtime/values/value.h"

namespace millrace::m {

/// What Json.FromValue gives, in UTF-8. A table is an array of objects. JSON has no NaN or infinity, so they are null.
/// Raises the first error that the value holds, or one for a function or a type.
QByteArray toJson(const Value& value);

} // namespace millrace::m
