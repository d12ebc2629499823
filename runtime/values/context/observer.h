#pragma once

#include "runtime/values/context/context.h"

#include <QStringList>

namespace millrace::m {

class Trace;

/// Is told what an evaluation does, by whichever thread is working for it at the time.
class Observer {
public:
    virtual ~Observer() = default;

    /// Each is told true at the start and false at the end.
    virtual void waitsForEngine(bool /*waits*/) {}
    virtual void waitsForSource(const QString& /*source*/, bool /*waits*/) {}
    virtual void pausesForRetry(const QString& /*source*/, bool /*pauses*/) {}

    /// What measures the evaluation, if anything does.
    virtual Trace* trace() const { return nullptr; }

    /// A `heavy` statement takes a turn in the engine. Fast Copy, which does too, has no SQL.
    virtual void runsStatement(const QString& /*sql*/, bool /*heavy*/) {}

    /// A query of the dataflow has been evaluated to a table.
    virtual void evaluatedTable(const QString& /*query*/) {}

    /// It may be told the same more than once.
    virtual void warns(const QString& text) = 0;

    /// One of a folder's files cannot be read, and is left out. It may be told the same more than once.
    virtual void setsFileAside(const QString& path, const QString& reason) {
        warns("The file '" + path + "' is set aside. " + reason);
    }

    /// Told before the first byte of one of the user's files is read.
    virtual void opensFile(const QString& /*path*/) {}

    /// Told before a file, a folder or a table is looked for. Throws if another query has yet to write it.
    virtual void readsPlace(const QString& /*place*/) {}

    /// What other queries have yet to write beneath a place, as relative paths. Those of tables end in a slash.
    virtual QStringList writesInside(const QString& /*place*/) const { return {}; }
};

/// That of the current evaluation, or else one that ignores what it is told.
Observer& observer();

/// While it lives, the current evaluation waits for a connection to the source.
class SourceWait {
public:
    explicit SourceWait(QString source) : source_(std::move(source)) { observer().waitsForSource(source_, true); }
    SourceWait(const SourceWait&) = delete;
    SourceWait& operator=(const SourceWait&) = delete;
    ~SourceWait() { observer().waitsForSource(source_, false); }

private:
    QString source_;
};

} // namespace millrace::m
