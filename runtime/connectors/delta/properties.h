#pragma once

#include "runtime/connectors/delta/log.h"

#include <optional>

/// The properties of a table, in any spelling that other writers accept. One that is not set gives `fallback`, and one
/// that cannot be read gives nothing.
namespace millrace::delta {

std::optional<bool> flagOf(const Snapshot& table, const QString& property, bool fallback);

/// The moment that lies the property's interval before the present, in milliseconds since 1970.
std::optional<qint64> cutoffOf(const Snapshot& table, const QString& property, qint64 fallback);

} // namespace millrace::delta
