#pragma once

#include "model/failure.h"
#include "runtime/values/value.h"

/// M's text is UTF-16, so cutting it can leave half a surrogate pair. No file or database can hold that.
namespace millrace::m {

/// Raises an error for such text. Any other value passes.
void checkWholeText(const Value& value);

/// Half a surrogate pair was on its way into the engine, whose text is UTF-8.
class HalfSurrogatePair : public Failure {
public:
    HalfSurrogatePair();
};

} // namespace millrace::m
