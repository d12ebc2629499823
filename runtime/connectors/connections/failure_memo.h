#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace millrace::connections {

/// Remembers how a request failed. Evaluating a query again then fails in the same way, and does not repeat the request
/// with all of its tries. A refused sign-in counts only for the run or the preview that met it, since the user may
/// then give a credential. The caller keeps threads apart.
class FailureMemo {
public:
    void attempt(const std::function<void()>& request);

private:
    std::optional<std::int64_t> onlyFor_; ///< When that run or preview started.
    std::function<void()> raise_;
};

} // namespace millrace::connections
