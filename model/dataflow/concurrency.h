#pragma once

namespace millrace {

/// The most evaluations that ever run at once, and what "no limit" means.
inline constexpr int maxConcurrencyLimit = 250;

} // namespace millrace
