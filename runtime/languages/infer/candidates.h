#pragma once

#include "runtime/languages/infer/scan.h"

namespace millrace::infer {

/// The columns as one culture reads them.
struct Candidate {
    ParseRules rules;
    std::vector<Form> possible; ///< What each column could be converted to.
    std::vector<Form> forms;    ///< The same, but text for codes, and for dates that are likelier in another order.
    int typed = 0;
    int native = 0; ///< Columns of dates that are written as this culture writes them.
    int likely = 0; ///< It decides between cultures that fit equally well, and leaves the doubt.

    bool fitsAsWellAs(const Candidate& other) const { return typed == other.typed && native == other.native; }
};

/// One for each culture, the likeliest first.
std::vector<Candidate> candidatesFor(const std::vector<Evidence>& columns,
                                     const std::vector<const text::Culture*>& cultures, bool findsNumbers,
                                     const QString& delimiter);

/// Empty unless it is text.
std::string bytesOf(const Cell& cell);

const Cell* firstMisfit(const Evidence& column, Form form, const ParseRules& rules);

} // namespace millrace::infer
