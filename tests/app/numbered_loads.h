#pragma once

#include "tests/support/test_workspace.h"

namespace millrace::test {

/// A dataflow whose every row holds the parameter Run, so that a table which mixes loads shows it.
QString numberedLoads(const TestWorkspace& workspace, bool fastCopy);

/// What `judge.py counts run` prints for all the rows of one such load.
QString wholeLoad(int run);

/// A dataflow of five queries, each of which appends a row with that `run` to the table T.
QString appendingQueries(const TestWorkspace& workspace, int run);

} // namespace millrace::test
