#pragma once

#include <QString>

namespace millrace::m {

/// Is told what an evaluation does, by whichever thread is working for it at the time.
class Observer {
public:
    virtual ~Observer() = default;

    /// Each is told true at the start and false at the end.
    virtual void waitsForEngine(bool waits) = 0;
    virtual void idles(bool idle) = 0;

    /// A `heavy` statement takes a turn in the engine. Fast Copy, which does too, has no SQL.
    virtual void runsStatement(const QString& sql, bool heavy) = 0;

    /// A query of the dataflow has been evaluated to a table.
    virtual void evaluatedTable(const QString& query) = 0;
};

} // namespace millrace::m
