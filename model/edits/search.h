#pragma once

#include "model/dataflow/dataflow.h"

namespace millrace {

/// A place where a dataflow's queries have some text.
struct SearchHit {
    QString query;
    QString step;    ///< Empty for the query as a whole.
    QString excerpt; ///< One line, with the text in it.
    bool operator==(const SearchHit&) const = default;
};

/// In the names, the descriptions and the M of every query and step, in any case. A step has one hit at most.
std::vector<SearchHit> searchQueries(const Dataflow& dataflow, const QString& text);

} // namespace millrace
