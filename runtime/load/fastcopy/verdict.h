#pragma once

#include <QString>

namespace millrace::fastcopy {

/// From which a server's table takes Fast Copy: five million, with room for the server's estimate.
inline constexpr qint64 leastServerRows = 4'900'000;

/// What one step means for Fast Copy.
struct Verdict {
    enum class Light : std::uint8_t {
        None,   ///< The step fails.
        Green,  ///< Fast Copy can run it.
        Red,    ///< It blocks Fast Copy.
        Yellow, ///< Another step does.
    };

    Light light = Light::None;
    QString reason; ///< For red and yellow.
};

} // namespace millrace::fastcopy
