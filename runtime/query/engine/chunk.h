#pragma once

#include "runtime/query/engine/vector.h"
#include "runtime/values/physical_type.h"

namespace millrace::engine {

/// Room for a batch outside any statement, for reading a Feed directly.
class Chunk {
public:
    explicit Chunk(const std::vector<m::Proven>& types);

    /// Empties it. The vectors last until the next call.
    std::vector<Vector> reset();

private:
    std::shared_ptr<void> handle_;
};

} // namespace millrace::engine
