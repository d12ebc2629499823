#pragma once

#include "runtime/query/evaluator/library.h"

namespace millrace::m {

/// The families Text, Character, Guid, Comparer, Replacer, Splitter and Combiner.
void addTextFunctions(Library& library);

void addTextEditing(Library& library);
void addTextSearching(Library& library);
void addSplittersAndCombiners(Library& library);

/// The size of a text that is about to be made. Raises an error for one that is absurdly long.
qsizetype checkedTextSize(Int128 size);

/// Raises an error unless the text is one UTF-16 unit long.
QChar characterOf(const Value& text);

/// The characters of an argument that is one character or a list of them.
QString charactersOf(const Value& value);

} // namespace millrace::m
