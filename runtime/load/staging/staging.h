#pragma once

#include "runtime/query/export/export.h"

#include <map>
#include <mutex>

namespace millrace {

class Dataflow;
class Engine;

/// The staged queries of one run, which must hold the dataflow's lock. Any thread may use it.
class Staging {
public:
    /// Also removes what killed runs have left, and the data of queries that have not been staged for 30 days.
    /// A `trial` leaves the staged data of earlier runs as it is, since other dataflows may read that.
    Staging(const Dataflow& dataflow, bool trial);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// A copy that goes when the run does. Empty if the table has more in it than a file can hold.
    std::optional<plan::StagedTable> copy(int job, const m::Table& table, bool fastCopy,
                                          const std::shared_ptr<Engine>& engine) const;

    /// Where `copy` puts the files of a job.
    QString copyFolder(int job) const { return scratch_ + "/" + QString::number(job); }

    /// Moves a copy that was made elsewhere to where `copy` puts the job's.
    plan::StagedTable adopt(int job, plan::StagedTable copy) const;
    void discardCopy(int job) const;

    /// Makes the job's copy the query's staged data, in place of any earlier run's.
    const plan::StagedTable& publish(const QString& query, int job, plan::StagedTable copy);

    /// Removes an earlier run's data.
    void discard(const QString& query) const;

    /// Null unless this run has staged it.
    const plan::StagedTable* find(const QString& query) const;

    /// A staged query's number, date or text, which lasts for the run.
    struct Scalar {
        m::Value value;
        m::Stamps reads;
    };
    void keep(const QString& query, Scalar scalar);
    std::optional<Scalar> findScalar(const QString& query) const;

    /// Takes on the data that an earlier run has staged, which `openReused` then gives. Null if it has not.
    void reuse(const QString& query);
    m::TableRef openReused(const QString& query, const std::shared_ptr<Engine>& engine) const;

    /// Text that changes whenever the query's staged rows or its value do. Empty unless this run has either.
    QString versionOf(const QString& query) const;

    /// The same for the data that lies there, whichever run has staged it.
    QString storedVersionOf(const QString& query) const;

    /// A folder that goes when the run does.
    const QString& scratch() const { return scratch_; }

private:
    QString dataflowFolder_;
    QString folder_;
    QString scratch_;
    QString published_;
    mutable std::mutex mutex_;
    std::map<QString, plan::StagedTable> tables_;
    std::map<QString, Scalar> scalars_;
    QSet<QString> reused_;
    QHash<QString, QString> versions_;
};

} // namespace millrace
