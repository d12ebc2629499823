#pragma once

#include "runtime/query/plan/nodes.h"

namespace millrace::m {
class Trace;
}

/// How the time and the rows of a plan's nodes go back to the user's steps.
namespace millrace::plan {

/// The step for which a node that is opened now does its work.
m::StepMark stepFor(const Node& node);

/// Whether it gives one row for each of its first input.
bool keepsRowCount(const Node& node);

/// For the steps whose value it is, and for those beneath it that have the same rows.
void noteRows(m::Trace& trace, const Node& node, qint64 rows);

/// For all steps of a table that Fast Copy or a server computes. A server runs them `together`.
void noteFoldedSteps(m::Trace& trace, const Node& node, bool together);

/// Counts what a cursor gives. Its cells may be computed after it has gone, so they share it.
class RowCounter final : public m::Object {
public:
    /// Null if the count would not be that of a step: no steps are followed, or this is a part or a lookup.
    static m::Ref<RowCounter> of(const m::Table& table, Demand demand);

    RowCounter(std::shared_ptr<m::Trace> trace, TableRef table);
    ~RowCounter() override;

    void addRow() {
        if (++rows_ == nextReport_) {
            report();
        }
    }

    /// `columns` are computed for each row.
    void addCell(int columns) {
        columns_ = columns;
        ++cells_;
    }

private:
    void report();

    std::shared_ptr<m::Trace> trace_;
    TableRef table_;
    qint64 rows_ = 0;
    qint64 nextReport_ = 1;
    qint64 cells_ = 0;
    int columns_ = 1;
};

} // namespace millrace::plan
