#pragma once

#include <QString>

#include <array>
#include <optional>
#include <vector>

/// Where the time of one evaluation went: by kind of work, by step and by source. Moments count from the run's start.
namespace millrace {

enum class Work : std::uint8_t {
    Source, ///< Waiting for a source, or reading it.
    Delay,  ///< One that the query asks for.
    Transform,
    Write,
    Commit,
};

inline constexpr std::array allWork{Work::Source, Work::Delay, Work::Transform, Work::Write, Work::Commit};

/// The word of the JSON record.
QString toString(Work work);

/// Milliseconds for each kind of work.
struct Spent {
    double& operator[](Work work) { return ms[size_t(work)]; }
    double operator[](Work work) const { return ms[size_t(work)]; }
    Spent& operator+=(const Spent& other);

    double total() const;
    Work most() const;

    std::array<double, allWork.size()> ms{};

    bool operator==(const Spent&) const = default;
};

/// A stretch of an evaluation. The kinds of work within it came in no known order.
struct TimeSlice {
    double startMs = 0;
    double endMs = 0;
    Spent spent;
    double idleMs = 0;    ///< The part that took no core.
    double engineMs = 0;  ///< The part that the engine took.
    double unknownMs = 0; ///< Beside `spent`, in a statement that has yet to end and tell what it did.

    bool operator==(const TimeSlice&) const = default;
};

/// The name of the expression after `in`, where that is more than the name of a step.
inline const QString resultStepName = "Result";

struct StepRecord {
    QString query;
    QString name;
    Spent spent;
    std::optional<qint64> rows; ///< That it gave out. Empty for what is no table, or where the engine does not tell.
    double firstMs = 0;         ///< All of its time lies between these two.
    double lastMs = 0;
    bool folded = false;
    bool fused = false; ///< The engine or a server ran it together with other steps, so its own time is not known.
    qint64 calls = 0;   ///< For how many rows it computed its columns, if it did so row by row.

    QString source; ///< The last that it waited for.
    double waitMs = 0;
    qint64 requests = 0;

    // What its M allows, for the advice.
    QString looksUp;      ///< The table that it searches for each row, if a merge could do that.
    QString couldPrecede; ///< For a filter, the first step that it could move ahead of.
    bool expandsMerge = false;
    bool overlaps = false; ///< Its web requests could be sent several at once.

    double durationMs() const { return spent.total(); }
    double workMs() const { return spent.total() - waitMs - spent[Work::Delay]; }

    bool operator==(const StepRecord&) const = default;
};

/// A server, a file, or a folder of which several files were read.
struct SourceRecord {
    QString name;
    qint64 requests = 0; ///< Or statements, or files.
    qint64 bytes = 0;
    double waitMs = 0;
    qint64 retries = 0;
    int connectionLimit = 0;
    bool isFiles = false;

    bool operator==(const SourceRecord&) const = default;
};

/// One request to a web server, or one statement in a database.
struct RequestRecord {
    QString source;
    double startMs = 0;
    double endMs = 0;
    qint64 bytes = 0;
    int status = 0; ///< HTTP's, if there was one.

    bool operator==(const RequestRecord&) const = default;
};

/// For the partitions of a query: the sums of their times and counts.
StepRecord added(StepRecord step, const StepRecord& more);
SourceRecord added(SourceRecord source, const SourceRecord& more);
void addSteps(std::vector<StepRecord>& steps, const std::vector<StepRecord>& more);

/// May be null.
const StepRecord* findStep(const std::vector<StepRecord>& steps, const QString& query, const QString& name);

struct Profile {
    static constexpr size_t mostRequests = 100;

    /// False for an evaluation that has not run, and for one of the first release.
    bool exists() const { return !slices.empty(); }

    Spent spent() const;

    std::vector<TimeSlice> slices;
    std::vector<StepRecord> steps;
    std::vector<SourceRecord> sources;
    std::vector<RequestRecord> requests; ///< The first ones.
    qint64 rowsSoFar = 0;                ///< The most that any step has given.

    bool operator==(const Profile&) const = default;
};

} // namespace millrace
