#pragma once

#include "runtime/values/value.h"

/// Long lists of JSON objects stay as their text. To M they are lists like any other, and the usual ways of making a
/// table of them give one that the engine reads on all cores.
namespace millrace::json {

/// What Json.Document gives. Raises an error that says where the text is wrong.
m::Value readDocument(const m::Value& content, const m::Value& encoding);

/// The same list as `lines`, which Lines.FromBinary gave for that content, but it sees JSON Lines coming.
m::Value watchedLines(const m::Value& lines, const m::Value& content, const m::Value& encoding);

/// Whether the list has items, and all are records. Of a long one from JSON, none is parsed to tell.
bool holdsRecords(const m::List& list);

} // namespace millrace::json
