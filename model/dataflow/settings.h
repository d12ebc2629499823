#pragma once

#include "model/dataflow/json_file.h"
#include "model/dataflow/query.h"

#include <QMap>

namespace millrace {

/// millrace.json: what Fabric's files have no place for. Throws a Failure with the position of what is wrong.
class Settings {
public:
    static constexpr int defaultFastCopyThresholdMb = 100;
    static constexpr int defaultKeptRuns = 500;
    static constexpr int leastMemoryBudgetMb = 256;
    static constexpr int defaultConnectionLimit = 10;
    static constexpr int mostRequestsAtOnce = 64;
    static constexpr int defaultRetries = 2;
    static constexpr int mostRetries = 10;
    static constexpr int longestTimeLimitSeconds = 7 * 24 * 3600;

    /// A dataflow need not have the file. `name` is for messages.
    Settings(const std::optional<QByteArray>& bytes, const QString& name);

    int fastCopyThresholdMb() const { return fastCopyThresholdMb_; }
    int keptRuns() const { return keptRuns_; }
    std::optional<int> memoryBudgetMb() const { return memoryBudgetMb_; } ///< Of the engine, in a refresh.
    /// By the names of the data sources that have one of their own.
    const QMap<QString, int>& connectionLimits() const { return connectionLimits_; }

    RunOn runOn() const { return runOn_; }
    const Cluster& cluster() const { return cluster_; }

    void applyTo(Query& query) const;

    /// The columns that tell one row of an incremental refresh from another. Empty where Millrace is to find them, and
    /// an empty list if there are none.
    std::optional<QStringList> rowKeys(const QString& query) const;

    /// The path of what Excel.CurrentWorkbook reads. Empty if there is none.
    QString workbook() const;

    /// A key that has no effect, because it is misspelt or names no query.
    struct UnusedKey {
        QString message;
        Location location;
        bool mayBeUpsert = false; ///< Then a load without it could double or drop rows.
        QString query;            ///< Empty if it may be meant for any.
        bool mayBeChecks = false; ///< Then a load without it could let bad rows in.
    };
    std::vector<UnusedKey> unusedKeys(const std::vector<Query>& queries) const;

    /// Empty for as long as the dataflow needs no file.
    std::optional<QByteArray> bytes() const { return exists_ ? std::optional(file_.bytes()) : std::nullopt; }

    /// These leave out a key that has its default value.
    Settings withFastCopyThreshold(int megabytes) const;
    Settings withKeptRuns(int count) const;
    Settings withRunOn(RunOn place, const Cluster& cluster) const;
    Settings withRunOn(const QString& query, std::optional<RunOn> place) const;
    Settings withWorkbook(const QString& path) const;
    Settings withMemoryBudget(std::optional<int> megabytes) const;
    Settings withConnectionLimit(const QString& source, int limit) const;
    Settings withLoading(const QString& query, const QStringList& upsertKeys, bool setsErrorsAside) const;
    Settings withPartitioning(const QString& query, const std::optional<Partitioning>& partitioning) const;
    Settings withRequestsAtOnce(const QString& query, int count) const;
    Settings withRowKeys(const QString& query, const std::optional<QStringList>& columns) const;
    Settings withChecks(const QString& query, const std::vector<Check>& checks) const;
    Settings withTimeLimit(const QString& query, std::optional<int> seconds) const;
    Settings withRetries(const QString& query, int count) const;

    Settings withQueryRenamed(const QString& query, const QString& name) const;
    Settings withoutQuery(const QString& query) const;

private:
    std::optional<int> number(const QString& key, int least) const;
    Settings withNumber(const QStringList& path, std::optional<int> value, std::optional<int> byDefault) const;
    Settings changedTo(const JsonFile& file) const;

    JsonFile file_;
    QString name_;
    bool exists_;
    int fastCopyThresholdMb_;
    int keptRuns_;
    std::optional<int> memoryBudgetMb_;
    QMap<QString, int> connectionLimits_;
    RunOn runOn_;
    Cluster cluster_;
};

} // namespace millrace
