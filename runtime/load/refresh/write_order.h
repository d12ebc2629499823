#pragma once

#include "model/schedule/work.h"
#include "runtime/query/evaluator/host.h"

#include <mutex>
#include <set>

namespace millrace {

/// Makes a query wait for one whose destination it reads. M can compute the way to a table, so only evaluating tells
/// what a query reads: it is stopped when it gets there too early, and started again later. Any thread may use this.
class WriteOrder {
public:
    /// Thrown at the query that has to wait. No `try` of M catches it.
    struct TooEarly : std::exception {
        TooEarly(int job, QString where) : writer(job), place(std::move(where)) {}

        int writer;
        QString place;
    };

    /// Finds where the jobs load, but for the queries in `loaded`.
    WriteOrder(const Dataflow& dataflow, const std::vector<Job>& jobs, const QStringList& loaded, m::Host host);

    /// Makes `reader` depend on the jobs that write there. Throws TooEarly unless they have committed, or a Failure if
    /// one of them waits for `reader`.
    void beforeReading(int reader, const QString& place);

    /// As m::Observer::writesInside.
    QStringList writesInside(int reader, const QString& place) const;

    /// Throws a Failure if another job loads where this one does, and one load would undo the other.
    void refuseSharedReplace(int job) const;

    /// A staged query that those who use it evaluate again.
    void noteUnstored(int job);

    void noteStarted(int job);
    void noteCommitted(int job);

    /// The jobs whose staged rows or destinations it reads, as far as is known.
    std::vector<int> dependenciesOf(int job) const;

private:
    struct Write {
        QString place; ///< That of a table ends in a slash.
        int job = 0;
        bool certain = true; ///< Rows with errors get a place only if there are any.
        bool replaces = false;
        QString part; ///< Of a workbook. Empty for all of the place.
    };

    bool isUnseen(int reader, const Write& write) const;
    void refuseSecondLook(int reader, const Write& write, const QString& place) const;
    bool binds(int reader, const Write& write) const;

    const std::vector<Job>& jobs_;
    std::vector<Write> writes_;

    mutable std::mutex mutex_;
    std::vector<Job> known_; ///< The jobs, with the dependencies that reading has shown as well.
    std::vector<bool> committed_;
    std::vector<int> unstored_;
    std::set<std::pair<int, QString>> readEarlier_; ///< The jobs that read a place as the previous refresh left it.
    QHash<int, std::vector<bool>> committedAtStart_;
};

} // namespace millrace
