#pragma once

#include "runtime/values/number.h"

namespace millrace::parquet {

/// The text of a decimal that is stored as big-endian bytes in two's complement, of any length.
QString decimalText(std::string_view bytes, int scale);

/// The same as a number, without zeros at the end of its fraction. Empty if it still has more than 38 digits.
std::optional<m::Number> decimalOf(std::string_view bytes, int scale);

} // namespace millrace::parquet
