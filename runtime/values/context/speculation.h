#pragma once

#include <exception>

namespace millrace::m {

/// While one is alive, values are being evaluated earlier than M would. One that turns out to need a value that is
/// still being computed then throws TooEarly, and stays as it was, in place of raising a cyclic reference error.
class Speculation {
public:
    struct TooEarly : std::exception {};

    Speculation() { ++depth_; }
    Speculation(const Speculation&) = delete;
    Speculation& operator=(const Speculation&) = delete;
    ~Speculation() { --depth_; }

    static bool isActive() { return depth_ > 0; }

private:
    static inline constinit thread_local int depth_ = 0;
};

} // namespace millrace::m
