#pragma once

#include <functional>
#include <memory>

namespace millrace::connections {

class Access;

/// Remembers how a request failed, for the rest of the run or the preview that made it. Evaluating a query again then
/// fails in the same way, and does not repeat the request with all of its tries. The caller keeps threads apart.
class FailureMemo {
public:
    void attempt(const std::function<void()>& request);

private:
    std::weak_ptr<Access> failedIn_;
    std::function<void()> raise_;
};

} // namespace millrace::connections
