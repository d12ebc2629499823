#pragma once

#include "runtime/m/observer.h"

namespace millrace {

class Dataflow;
class Journal;

/// Notes in the journal what one evaluation does.
class Witness final : public m::Observer {
public:
    Witness(Journal& journal, int job, const Dataflow& dataflow, QString query)
        : journal_(journal), job_(job), dataflow_(dataflow), query_(std::move(query)) {}

    void waitsForEngine(bool waits) override;
    void waitsForSource(const QString& source, bool waits) override;
    void warns(const QString& text) override;
    void idles(bool idle) override;
    void runsStatement(const QString& sql, bool heavy) override;
    void evaluatedTable(const QString& query) override;

private:
    Journal& journal_;
    int job_;
    const Dataflow& dataflow_;
    QString query_;
};

} // namespace millrace
