#pragma once

#include "runtime/values/table.h"

#include <string>

namespace millrace::csv {

struct Dialect {
    /// In UTF-8. None means any run of spaces and tabs.
    std::vector<std::string> delimiters = {","};
    bool quotedLineBreaks = true; ///< QuoteStyle.Csv. Otherwise a line break ends the row even inside quotes.
    bool quotesAnywhere = false;  ///< CsvStyle.QuoteAlways. Otherwise only a quote that starts a field opens.
    bool checksQuotes = false;    ///< Text after a closing quote is an error. Otherwise it joins the quoted text.

    /// The length of the delimiter that `text` starts with, or 0.
    size_t delimiterAt(std::string_view text) const;
    bool endsWithDelimiter(std::string_view text) const;
};

/// Delimited text, and how to read it. Immutable, so threads share it.
struct Source {
    m::Value content; ///< A binary.
    int codePage = 65001;
    Dialect dialect;
    int width = 0; ///< A shorter row is padded with empty text.
    bool dropsExtraFields = true;
    std::vector<int> emptyFields; ///< A row with more than spaces in one of these is an error.
    std::int64_t skippedRows = 0;
    qint64 expectedRows = 0; ///< A rough figure, for choosing how to join.
};

/// What the first block of a source shows.
struct Sample {
    int width = 0; ///< Of its widest row.
    qint64 expectedRows = 0;
};
Sample sample(const Source& source);

m::RowCursor openRows(std::shared_ptr<const Source> source);

} // namespace millrace::csv
