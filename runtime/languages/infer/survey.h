#pragma once

#include "runtime/languages/infer/proposal.h"
#include "runtime/values/table.h"

namespace millrace::infer {

struct SurveyRequest {
    const Choices& choices;
    Depth depth;
    QStringList paths;
    std::function<m::TableRef(qsizetype)> open; ///< The table of one of the paths, with its header still a row.
    std::function<void(double)> onProgress;
};

/// Completes a proposal whose layout is settled with what the values show: types, culture, blank rows, empty columns.
/// Types are proposed from a sample. Each value of the rest that speaks against them joins the sample, and they are
/// proposed again, until none does.
void survey(const SurveyRequest& request, Proposal& proposal);

} // namespace millrace::infer
