#pragma once

#include <QStringView>

#include <functional>
#include <optional>

namespace millrace {

/// The Levenshtein distance: how many UTF-16 units must be put in, left out or changed. `isTooFar` is told the least
/// that it can still be after each unit of `from`, and the result is empty if it says yes.
std::optional<qsizetype> editDistance(QStringView from, QStringView to, const std::function<bool(qsizetype)>& isTooFar);

} // namespace millrace
