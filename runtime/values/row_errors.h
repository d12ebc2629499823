#pragma once

#include "runtime/values/error.h"
#include "runtime/values/table.h"

namespace millrace::m {

/// For the error of a cell. A row of combined files says which one it is from.
Error inFileOf(const Error& error, const Table& table, const Row& row);

} // namespace millrace::m
