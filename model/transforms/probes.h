#pragma once

#include "model/transforms/transform.h"

/// The M that forms evaluate to learn about their input. None of it is ever saved.
namespace millrace::transforms {

/// The most pieces that a split finds in any row. Empty while its values are incomplete, or make no columns.
QString piecesProbe(const Transform& split, Values values, const Sample& sample);

/// A table of the different values of a column. With `search`, those whose text contains it, in any case.
/// Dates and times count as the grid shows them.
QString distinctValuesProbe(const QString& input, const QString& column, const QString& search);

/// For the values of a merge, a list of four counts: the first table's rows, those of them that match no row of the
/// second, and the same for the second table.
QString matchCountsProbe(const Values& merge);

/// For the values of a fuzzy merge, a table of the first table's keys: whether each Matches, the Value, its Rows, the
/// Nearest key of the second table, and their Similarity. Those without a match come first, and then the least alike.
QString fuzzyMatchesProbe(const Values& merge);

} // namespace millrace::transforms
