#pragma once

#include "runtime/values/value.h"

namespace millrace::m {

/// A type that M knows by a name such as `Int64.Type`. Any thread may use it.
struct NamedType {
    QString name;
    const char* description;
    Value type;
};

const std::vector<NamedType>& namedTypes();

/// The name must be one of theirs.
const Value& namedType(const QString& name);

} // namespace millrace::m
