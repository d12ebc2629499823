#pragma once

#include "model/connections/credential.h"
#include "model/runs/exports/exports.h"
#include "runtime/load/refresh/refresh.h"

namespace millrace::infer {
struct Choices;
}

namespace millrace::kql {
struct Chart;
}

/// The sub-commands, a file for each. Each returns the exit status, or throws a Failure or Cancelled.
namespace millrace::app {

enum ExitStatus : std::uint8_t { exitDone = 0, exitFailed = 1, exitWrongUsage = 2, exitCancelled = 130 };

enum class Format : std::uint8_t { M, Table, Csv, Json };

struct PreviewArguments {
    QString dataflow;
    QString query;
    QString step;
    int rows = 1000;
    Format format = Format::Table;
};

struct EvalArguments {
    QString file; ///< "-" is standard input.
    std::optional<QString> expression;
    QString culture = "en-US";
    bool fold = true;
    Format format = Format::M;
};

struct SqlArguments {
    QString store;
    QString file; ///< "-" is standard input.
    std::optional<QString> text;
    Format format = Format::Table;
};

struct KqlArguments : SqlArguments {
    QString chart; ///< A picture's file.
};

struct ReportArguments {
    QString workspace;
    QString run; ///< An id, or "last".
    std::optional<qint64> comparedWith;
    QString file;
    bool bySlot = false;
};

struct TableArguments {
    QString store;
    QString table;
    qint64 version = 0;
    bool json = false;
};

struct EnvironmentArguments {
    QString workspace;
    QString name; ///< Empty lists them all.
    std::vector<std::pair<QString, QString>> values;
    QStringList unset;
    bool remove = false;
};

/// What only a program that has the widgets can do.
struct GuiHooks {
    int (*openWindow)(int& argc, char** argv, const QString& path) = nullptr;

    /// `before` may be null. Throws a Failure.
    void (*writeReport)(const ReportedRuns& runs, bool bySlot, const QString& file) = nullptr;

    /// Throws a Failure.
    void (*writeChart)(const kql::Chart& chart, const QString& file) = nullptr;
};

int runRefresh(const QString& folder, RefreshOptions options, bool json);
int runTableHistory(const TableArguments& arguments);
int runTableRestore(const TableArguments& arguments);
int runTableCompact(const TableArguments& arguments);
int runEnvironment(const EnvironmentArguments& arguments);
int runNotify(const QString& workspace);
int runPreview(const PreviewArguments& arguments);
int runEval(const EvalArguments& arguments);
int runSql(const SqlArguments& arguments);
int runKql(const KqlArguments& arguments, const GuiHooks& gui);
int runAccelerate(const QString& database);
int runInfer(const infer::Choices& choices);
int runExplain(const QString& dataflow, const QString& query, const QString& cluster);
int runImport(const QString& path, const QString& workspace);

struct SignInArguments {
    QString source;
    OAuthApp app;
    bool usesBrowser = false;
};

int runSignIn(const SignInArguments& arguments);
int runCheck(const QString& dataflow);
int runFunctions(bool ofKql);
int runRuns(const QString& workspace, bool json);
int runMeasure(const QString& dataflow, const std::vector<int>& limits, bool json);
int runReport(const ReportArguments& arguments, const GuiHooks& gui);

/// Runs the sub-command that the arguments name, or else the window, if the program has one.
int runCommandLine(int argc, char** argv, const GuiHooks& gui);

} // namespace millrace::app
