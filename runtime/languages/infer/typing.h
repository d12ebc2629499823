#pragma once

#include "runtime/languages/infer/proposal.h"
#include "runtime/languages/infer/scan.h"

namespace millrace::infer {

struct Typing {
    const text::Culture* culture = nullptr;
    std::vector<sources::ColumnType> types; ///< One for each column.
    std::vector<sources::Replacement> replacements;
    std::vector<Finding> findings;
    std::vector<Probe> probes; ///< If no value of the file fails one of these, all of the above holds.
};

/// Those that cover the common ways to write numbers and dates, after the preferred one.
std::vector<const text::Culture*> likelyCultures(const text::Culture& preferred);

/// Takes the culture that types the most columns, or the first of those that do. Where commas part the fields, a comma
/// is not suspected of being a decimal one as well, and where semicolons do, it is.
Typing chooseTypes(const std::vector<Evidence>& columns, const std::vector<const text::Culture*>& cultures,
                   bool findsNumbers, const QString& delimiter);

} // namespace millrace::infer
