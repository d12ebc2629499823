#pragma once

#include "runtime/values/value.h"

namespace millrace::m {

/// M text that gives the value again. An error inside a list, record or table is written as `error [...]`.
QString toMText(const Value& value);

/// A type as it is spelt after `type`, or its name in the library: "nullable text", "Int64.Type".
QString typeText(const Type& type);

} // namespace millrace::m
