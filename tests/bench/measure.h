#pragma once

#include <QJsonDocument>
#include <QStringList>

#include <chrono>
#include <functional>

/// Both sides of every comparison are whole processes, measured by the operating system.
namespace millrace::bench {

struct Measurement {
    double seconds = 0;
    double peakMegabytes = 0;
    QByteArray output;
    double cpuSeconds = 0;

    QJsonDocument json() const { return QJsonDocument::fromJson(output); }
};

/// Throws unless it exits with 0.
Measurement millrace(const QStringList& arguments);

/// Runs SQL on DuckDB with its default settings. The output is the first value of the last result.
Measurement duckdb(const QString& sql);

/// Runs the first word of a command with the others.
Measurement program(const QStringList& command);

/// Runs the Python that MILLRACE_PYTHON names.
Measurement python(const QStringList& arguments);

/// Sends Ctrl-C after a while. The time is from the signal until it has exited with 130.
Measurement interruptedMillrace(const QStringList& arguments, std::chrono::milliseconds after);

/// Takes turns at the two sides, and gives the run of median time of each.
std::pair<Measurement, Measurement> compare(const std::function<Measurement()>& first,
                                            const std::function<Measurement()>& second);

/// Their times, in words.
QString against(const Measurement& ours, const Measurement& theirs);

/// Whether the name matches MILLRACE_ONLY, which is a regular expression for choosing some of a group's figures.
bool isWanted(const QString& what);

inline constexpr double noBar = std::numeric_limits<double>::infinity();

/// Prints a figure beside its bar, and remembers a miss.
void report(const QString& what, double figure, double most, const QString& unit, const QString& detail = {});
void reportAtLeast(const QString& what, double figure, double least, const QString& unit, const QString& detail);
void reportRatio(const QString& what, const std::pair<Measurement, Measurement>& sides, double most);
bool anyMissed();

/// Has the real window go through one of the scenarios in window/ five times, and reports the median of each figure.
/// Each round is a new process, so nothing is warm but the operating system's cache of the files.
void reportScenario(const QString& scenario, const QString& dataflow);

/// What the process that `duckdb` starts does.
int runSql(const char* sql);

/// Runs a query 20 times on one connection. Prints the median seconds on a line, and then the rows.
int runTimedSql(const char* sql);

void accelerating();
void advising();
void checking();
void drawing();
void estimating();
void scheduling();
void loading();
void copying();
void transforming();
void evaluating();
void idioms();
void growing();
void previewing();
void recording();
void partitioning();
void databases();
void formats();
void objects();
void cluster();

} // namespace millrace::bench
