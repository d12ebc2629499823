#pragma once

#include "runtime/languages/m/queries.h"
#include "runtime/load/fastcopy/verdict.h"
#include "runtime/values/table.h"

/// Fast Copy takes CSV, Parquet and some servers' tables whose steps only combine files, choose, remove or rename
/// columns, promote headers or change types. That is read from the plan, so it does not matter how the M spells it.
namespace millrace::fastcopy {

/// Whether a refresh runs a query by Fast Copy: it is eligible, and big enough or required.
bool applies(m::Evaluator& evaluator, const Dataflow& dataflow, const Query& query);

/// The server's estimate of the rows in the table that a plan starts from, if it is on a server.
std::optional<qint64> serverRows(const plan::Node& node);

/// An operation that Fast Copy cannot do.
struct Blocker {
    const plan::Node* node;
    QString reason;
};

/// What keeps a query from Fast Copy, if that is one operation and the query would otherwise run by it.
std::optional<Blocker> onlyBlocker(m::Evaluator& evaluator, const Dataflow& dataflow, const Query& query);

/// One for each step. Evaluates them all.
std::vector<Verdict> judgeSteps(m::Evaluator& evaluator, const Dataflow& dataflow, const Query& query);

/// Throws a Failure that names the first step that blocks Fast Copy. Of a source it reads only the first rows.
/// Nothing of the query may have been evaluated yet.
void require(m::Evaluator& evaluator, const Dataflow& dataflow, const Query& query);

} // namespace millrace::fastcopy
