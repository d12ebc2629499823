#pragma once

#include "runtime/query/evaluator/library.h"

namespace millrace::m {

/// The families Date, Time, DateTime, DateTimeZone and Duration.
void addTemporalFunctions(Library& library);

void addCalendar(Library& library);
void addClock(Library& library);

/// What a date, datetime or datetimezone shows, without its offset. Raises an error for any other value.
DateTime localOf(const Value& value);

/// The time of day that a time, datetime or datetimezone shows. Raises an error for any other value.
Time timeOf(const Value& value);

} // namespace millrace::m
