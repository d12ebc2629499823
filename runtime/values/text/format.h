#pragma once

#include "runtime/values/number.h"
#include "runtime/values/text/moment.h"

/// .NET's standard and custom format strings. A format that is not valid raises an M error.
namespace millrace::text {

/// With an empty format, a double has 15 digits, or 17 where 15 would not read back the same.
QString formatNumber(const m::Number& number, const QString& format, const Culture& culture);

/// With an empty format, the culture's short form of the parts that are present.
QString formatMoment(const Moment& moment, const QString& format, const Culture& culture);

/// Empty unless the text follows the format exactly, apart from case.
std::optional<Moment> readFormattedMoment(const QString& text, const QString& format, const Culture& culture);

/// `[-][d.]hh:mm:ss[.fffffff]`
QString formatDuration(m::Duration duration);

} // namespace millrace::text
