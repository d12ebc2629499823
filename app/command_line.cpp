#include "app/commands.h"
#include "app/output.h"
#include "model/failure.h"
#include "model/schedule/scheduler.h"
#include "runtime/connectors/objects/finder.h"
#include "runtime/languages/infer/proposal.h"
#include "runtime/load/cluster/worker.h"
#include "runtime/load/dataflows/samples.h"
#include "runtime/platform/process.h"
#include "runtime/platform/threads.h"

#include <QCoreApplication>
#include <QFileInfo>

#include <CLI/CLI.hpp>

#include <iostream>
#include <thread>

namespace millrace::app {
namespace {

/// Declares the sub-commands, and holds what their arguments are read into.
class CommandLine {
public:
    explicit CommandLine(const GuiHooks& gui) {
        program_.set_version_flag("--version", "Millrace " MILLRACE_VERSION);
        program_.require_subcommand(0, 1);
        addText(program_, "PATH", path, "A workspace or a dataflow to open in the window");

        CLI::App& samples = add("samples", "Write the sample workspace", [this] {
            writeSamples(path);
            return exitDone;
        });
        addText(samples, "FOLDER", path, "Where to write it")->required();

        addRefresh();
        addMeasure();
        addTable();
        addEnvironment();
        addSignIn();
        CLI::App& notify =
            add("notify", "Send a test to a workspace's mail and webhook", [this] { return runNotify(path); });
        addText(notify, "WORKSPACE", path, "The workspace's folder")->required();
        addReport(gui);
        addPreview();
        addEval();
        addInfer();
        addSql();
        addKql(gui);

        CLI::App& accelerate =
            add("accelerate", "Bring the caches of a KQL database up to date", [this] { return runAccelerate(path); });
        addText(accelerate, "ITEM", path, "A KQL database's folder")->required();

        CLI::App& explain = add("explain", "Say which steps fold or allow Fast Copy, why not, and their SQL",
                                [this] { return runExplain(path, query_, refresh_.cluster); });
        addText(explain, "DATAFLOW", path, "The dataflow's folder")->required();
        addText(explain, "QUERY", query_, "One query, in place of all");
        addText(explain, "--cluster", refresh_.cluster, "Also say which steps this Spark cluster could run")
            ->type_name("URL");

        add("worker", "Compute formulas and read files for a Spark cluster, which starts this itself", [] {
            std::ios::sync_with_stdio(false);
            cluster::serveAsWorker(std::cin, std::cout);
            return exitDone;
        });

        CLI::App& check = add("check", "Find bad syntax, unknown names and cycles, reading no data",
                              [this] { return runCheck(path); });
        addText(check, "DATAFLOW", path, "The dataflow's folder")->required();

        CLI::App& import = add("import", "Make a dataflow of the queries of a workbook, a model or a template",
                               [this] { return runImport(imported_, path); });
        addText(import, "PATH", imported_,
                "A workbook, a Power BI file or project, model.bim, model.json, a .pqt or .pq files")
            ->required();
        addText(import, "WORKSPACE", path, "The workspace's folder")->required();

        add("functions", "Print the reference of M functions, as Markdown", [this] {
            return runFunctions(ofKql_);
        }).add_flag("--kql", ofKql_, "Of KQL's, in their place");

        CLI::App& runs = add("runs", "List a workspace's runs, newest first", [this] { return runRuns(path, json_); });
        addText(runs, "WORKSPACE", path, "The workspace's folder")->required();
        runs.add_flag("--json", json_, "Print the run records");
    }

    /// Empty if the program should go on.
    std::optional<int> parse(int argc, char** argv) {
        try {
            program_.parse(argc, argv);
            return std::nullopt;
        } catch (const CLI::ParseError& error) {
            return program_.exit(error) == 0 ? exitDone : exitWrongUsage;
        }
    }

    QString path;
    bool paints = false;          ///< Then the command makes the application object itself, on the main thread.
    std::function<int()> command; ///< Empty for the window.

private:
    CLI::App& add(const char* name, const char* description, const std::function<int()>& run) {
        return *program_.add_subcommand(name, description)->callback([this, run] { command = run; });
    }

    template <typename Text>
    static CLI::Option* addText(CLI::App& to, const char* name, Text& target, const char* description) {
        return to.add_option_function<std::string>(
            name, [&target](const std::string& text) { target = QString::fromStdString(text); }, description);
    }

    /// For an option that may be given many times.
    static CLI::Option* addEach(CLI::App& to, const char* name, const std::function<void(const QString&)>& take,
                                const char* description) {
        const auto takeAll = [take](const std::vector<std::string>& texts) {
            std::ranges::for_each(texts, take, &QString::fromStdString);
        };
        return to.add_option_function<std::vector<std::string>>(name, takeAll, description)->allow_extra_args(false);
    }

    template <typename T>
    static void addChoice(CLI::App& to, const char* name, T& target, const std::map<std::string, T>& choices,
                          const char* description) {
        to.add_option_function<std::string>(
              name, [&target, choices](const std::string& word) { target = choices.at(word); }, description)
            ->check(CLI::IsMember(choices));
    }

    static CLI::Option* addValues(CLI::App& to, std::vector<std::pair<QString, QString>>& values,
                                  const char* description) {
        const auto set = [&values](const QString& setting) {
            if (!setting.contains('=')) {
                throw CLI::ValidationError("--set", "it takes NAME=VALUE");
            }
            values.emplace_back(setting.section('=', 0, 0), setting.section('=', 1));
        };
        return addEach(to, "--set", set, description)->type_name("NAME=VALUE");
    }

    void addTable() {
        CLI::App& table =
            *program_.add_subcommand("table", "See, restore or compact a stored table")->require_subcommand(1);
        const auto addVerb = [&](const char* name, const char* description, int (*run)(const TableArguments&)) {
            CLI::App* verb = table.add_subcommand(name, description)->callback([this, run] {
                command = [this, run] { return run(table_); };
            });
            addText(*verb, "ITEM", table_.store, "A lakehouse's, a warehouse's or a KQL database's folder")->required();
            addText(*verb, "TABLE", table_.table, "Such as Orders or dbo.Orders")->required();
            return verb;
        };
        addVerb("history", "List its versions, newest first", runTableHistory)
            ->add_flag("--json", table_.json, "Print them as JSON");
        addVerb("restore", "Bring back the rows of an earlier version", runTableRestore)
            ->add_option("--version", table_.version, "As history lists it")
            ->required()
            ->check(CLI::NonNegativeNumber);
        addVerb("compact", "Merge its small files", runTableCompact);
    }

    void addEnvironment() {
        CLI::App& env = add("env", "List a workspace's environments, or change one",
                            [this] { return runEnvironment(environment_); });
        addText(env, "WORKSPACE", environment_.workspace, "The workspace's folder")->required();
        CLI::Option* name = addText(env, "NAME", environment_.name, "Such as dev or prod");
        addValues(env, environment_.values, "Save a parameter's value in it")->needs(name);
        addEach(
            env, "--unset", [this](const QString& parameter) { environment_.unset << parameter; },
            "Take a parameter out of it")
            ->needs(name);
        env.add_flag("--remove", environment_.remove, "Remove it")->needs(name)->excludes("--set", "--unset");
    }

    void addRefresh() {
        CLI::App& refresh =
            add("refresh", "Refresh a dataflow or a workspace", [this] { return runRefresh(path, refresh_, json_); });
        addText(refresh, "FOLDER", path, "That of a dataflow, or of a workspace")->required();
        refresh
            .add_option_function<int>(
                "--concurrency", [this](int limit) { refresh_.concurrency = limit; }, "The most evaluations at once")
            ->check(CLI::Range(1, maxConcurrencyLimit));
        addEach(
            refresh, "--query", [this](const QString& name) { refresh_.queries << name; },
            "Only this query, and the staged ones it reads");
        addEach(
            refresh, "--partition", [this](const QString& name) { refresh_.partitions << name; },
            "Reload only this partition");
        refresh.add_flag("--full", refresh_.full, "Reload partitions even if they have not changed");
        addValues(refresh, refresh_.parameters, "A parameter's value for this run");
        addText(refresh, "--env", refresh_.environment, "Give parameters the values of this environment")
            ->type_name("NAME");
        refresh.add_flag_callback("--no-fold", [this] { refresh_.fold = false; }, "Run every step row by row");
        addText(refresh, "--cluster", refresh_.cluster, "Run the queries on the Spark cluster of this Livy server")
            ->type_name("URL");
        refresh.add_flag("--require-cluster", refresh_.requiresCluster, "Fail a query that the cluster cannot run");
        refresh.add_flag("--scratch", refresh_.scratch,
                         "Load into a scratch store, and leave the destinations as they are");
        refresh.add_flag("--changed", refresh_.changed, "Skip the queries for which nothing has changed")
            ->excludes("--partition", "--full", "--scratch");
        refresh.add_flag("--upstream", refresh_.upstream, "Also the dataflows that this one needs")
            ->excludes("--query", "--partition");
        refresh.add_flag("--downstream", refresh_.downstream, "Also the dataflows that this one feeds")
            ->excludes("--query", "--partition");
        refresh.add_flag("--json", json_, "Print the run record");
        refresh.add_option("--retry", refresh_.retry, "Only what this run did not load, with its parameters")
            ->type_name("RUN")
            ->excludes("--query", "--partition", "--full", "--no-fold", "--scratch", "--changed", "--upstream",
                       "--downstream");
        refresh.add_flag_callback("--no-history", [this] { refresh_.history = false; }, "Keep no record and no log");
        addChoice(refresh, "--trigger", refresh_.trigger,
                  {{"command", Trigger::Command}, {"window", Trigger::Window}, {"schedule", Trigger::Schedule}},
                  "What the history says started it");
    }

    void addMeasure() {
        CLI::App& measure = add("measure", "Time a dataflow at several limits, loading into a scratch store",
                                [this] { return runMeasure(path, limits_, json_); });
        addText(measure, "DATAFLOW", path, "The dataflow's folder")->required();
        measure.add_option("--limits", limits_, "Such as 1,2,4")
            ->delimiter(',')
            ->allow_extra_args(false)
            ->check(CLI::Range(1, maxConcurrencyLimit));
        measure.add_flag("--json", json_, "Print the measurements as JSON");
    }

    void addReport(const GuiHooks& gui) {
        CLI::App& report = add("report", "Write a run's report", [this, gui] { return runReport(report_, gui); });
        report.preparse_callback([this](std::size_t) { paints = true; });
        addText(report, "WORKSPACE", report_.workspace, "The workspace's folder")->required();
        addText(report, "RUN", report_.run, "A run's id, or last")
            ->required()
            ->check(CLI::IsMember({"last"}) | CLI::TypeValidator<qint64>("ID"));
        addText(report, "--out", report_.file, "A file that ends in .html .pdf .png .svg .csv .json or .trace.json")
            ->required();
        report.add_option("--compare", report_.comparedWith, "Another run to set beside it")->type_name("RUN");
        addChoice(report, "--by", report_.bySlot, {{"query", false}, {"slot", true}}, "The rows of the timeline");
    }

    void addPreview() {
        CLI::App& preview = add("preview", "Print the first rows of a query", [this] { return runPreview(preview_); });
        addText(preview, "DATAFLOW", preview_.dataflow, "The dataflow's folder")->required();
        addText(preview, "QUERY", preview_.query, "The query's name")->required();
        addText(preview, "--step", preview_.step, "A step, in place of the query's result");
        preview.add_option("--rows", preview_.rows, "How many rows")
            ->capture_default_str()
            ->check(CLI::Range(0, std::numeric_limits<int>::max()));
        addChoice(preview, "--format", preview_.format,
                  {{"table", Format::Table}, {"csv", Format::Csv}, {"json", Format::Json}}, "How to print them");
    }

    void addEval() {
        CLI::App& eval = add("eval", "Evaluate M", [this] { return runEval(eval_); });
        CLI::App& source = *eval.add_option_group("source")->require_option(1);
        addText(source, "FILE", eval_.file, "A file of M, or - for standard input");
        addText(source, "-e", eval_.expression, "The M itself");
        addText(eval, "--culture", eval_.culture, "In place of en-US");
        eval.add_flag_callback("--no-fold", [this] { eval_.fold = false; }, "Run every step row by row");
        addChoice(eval, "--format", eval_.format, {{"m", Format::M}, {"csv", Format::Csv}, {"json", Format::Json}},
                  "How to print the value");
    }

    void addSql() {
        CLI::App& sql = add("sql", "Query the tables of a store, read-only", [this] { return runSql(sql_); });
        addText(sql, "ITEM", sql_.store, "A lakehouse's, a warehouse's or a KQL database's folder")->required();
        CLI::App& source = *sql.add_option_group("source")->require_option(1);
        addText(source, "FILE", sql_.file, "A file of SQL, or - for standard input");
        addText(source, "-e", sql_.text, "The SQL itself");
        addChoice(sql, "--format", sql_.format,
                  {{"table", Format::Table}, {"csv", Format::Csv}, {"json", Format::Json}}, "How to print the rows");
    }

    void addKql(const GuiHooks& gui) {
        CLI::App& kql = add("kql", "Run KQL queries and commands", [this, gui] { return runKql(kql_, gui); });
        addText(kql, "ITEM", kql_.store, "A KQL database's folder")->required();
        CLI::App& source = *kql.add_option_group("source")->require_option(1);
        addText(source, "FILE", kql_.file, "A file of KQL, or - for standard input");
        addText(source, "-e", kql_.text, "The KQL itself");
        addChoice(kql, "--format", kql_.format,
                  {{"table", Format::Table}, {"csv", Format::Csv}, {"json", Format::Json}}, "How to print the rows");
        addText(kql, "--chart", kql_.chart, "Write the last chart to a file that ends in .png .svg or .pdf")
            ->each([this](const std::string&) { paints = true; });
    }

    void addSignIn() {
        CLI::App& signIn = add("signin", "Sign in to a data source through OAuth, and save that in the keychain",
                               [this] { return runSignIn(signIn_); });
        addText(signIn, "SOURCE", signIn_.source, "Such as https://contoso.sharepoint.com")->required();
        addText(signIn, "--client-id", signIn_.app.clientId, "The id of your registered application")->required();
        addText(signIn, "--tenant", signIn_.app.tenant, "The id or the domain of your Microsoft Entra tenant");
        addText(signIn, "--scope", signIn_.app.scope, "What to ask for, in place of the source's usual scope");
        addText(signIn, "--token-url", signIn_.app.tokenUrl, "The token endpoint of a provider other than Entra");
        addText(signIn, "--authorize-url", signIn_.app.authorizeUrl, "Its authorization endpoint");
        addText(signIn, "--device-url", signIn_.app.deviceUrl, "Its device authorization endpoint");
        signIn.add_flag("--browser", signIn_.usesBrowser, "Use a browser on this machine, in place of a device code");
    }

    void addInfer() {
        using sources::Format;
        CLI::App& infer = add("infer", "Print the M that Get data would write", [this] { return runInfer(infer_); });
        addText(infer, "FILE", infer_.path, "A file of a format that Get data reads, or a folder of them")->required();
        addChoice<std::optional<Format>>(infer, "--as", infer_.format,
                                         {{"text", Format::Text},
                                          {"excel", Format::Excel},
                                          {"parquet", Format::Parquet},
                                          {"json", Format::Json},
                                          {"jsonl", Format::JsonLines},
                                          {"xml", Format::Xml},
                                          {"html", Format::Html},
                                          {"pdf", Format::Pdf}},
                                         "The format, if the extension does not tell");
        addText(infer, "--extension", infer_.extension, "Which of a folder's files to combine, such as .csv");
        addText(infer, "--name-has", infer_.files.nameHas, "Combine only the files whose names have this text");
        addText(infer, "--name-lacks", infer_.files.nameLacks, "Combine only the files whose names lack this text");
        infer.add_flag("--set-aside", infer_.files.setsBadAside, "Leave out the files that cannot be read");
        infer.add_flag_callback(
            "--first-sheet", [this] { infer_.takesFirstSheet = true; },
            "Read a workbook's first sheet, whatever its name");
        const auto setItem = [this](const QString& name) { infer_.part = {.path = {name}}; };
        addEach(infer, "--item", setItem, "A workbook's sheet or table, or a list in JSON, such as data.rows");
        const auto setDelimiter = [this](const QString& text) { infer_.delimiter = text == "tab" ? "\t" : text; };
        addEach(infer, "--delimiter", setDelimiter, "The text between fields, or the word tab");
        infer
            .add_option_function<std::vector<int>>(
                "--positions",
                [this](const std::vector<int>& starts) { infer_.positions = {starts.begin(), starts.end()}; },
                "Where the fields of fixed-width text start, such as 0,12,20")
            ->delimiter(',')
            ->allow_extra_args(false);
        addText(infer, "--member", infer_.member, "Which file of a zip archive to read");
        addChoice<std::optional<sources::Quotes>>(infer, "--quotes", infer_.quotes,
                                                  {{"doubled", sources::Quotes::Doubled},
                                                   {"backslashed", sources::Quotes::Backslashed},
                                                   {"plain", sources::Quotes::Plain}},
                                                  "How a quote within a field is written");
        infer.add_option("--encoding", infer_.encoding, "A code page, such as 1252 or 65001 for UTF-8");
        infer.add_option("--header-row", infer_.headerRow, "The row with the names, or 0 for none")
            ->check(CLI::Range(0, 1'000'000));
        addText(infer, "--culture", infer_.culture, "How the file writes numbers and dates, such as de-DE");
        const auto setType = [this](const QString& setting) {
            const QString type = setting.section('=', -1);
            if (!setting.contains('=') || !sources::columnTypes.contains(type)) {
                throw CLI::ValidationError("--type", "it takes COLUMN=TYPE, where TYPE is one of " +
                                                         sources::columnTypes.join(", ").toStdString());
            }
            infer_.types[setting.section('=', 0, -2)] = type;
        };
        addEach(infer, "--type", setType, "A column's type, such as text or Int64.Type")->type_name("COLUMN=TYPE");
        infer.add_flag_callback("--no-types", [this] { infer_.detectsTypes = false; }, "Propose no types");
        infer.add_flag_callback("--keep-blank-rows", [this] { infer_.dropsBlankRows = false; }, "Drop no rows");
    }

    CLI::App program_{"Millrace runs Power Query dataflows on your own machine.", "millrace"};
    RefreshOptions refresh_;
    PreviewArguments preview_;
    EvalArguments eval_;
    SqlArguments sql_;
    KqlArguments kql_;
    infer::Choices infer_;
    ReportArguments report_;
    TableArguments table_;
    EnvironmentArguments environment_;
    std::vector<int> limits_;
    QString query_;
    QString imported_;
    SignInArguments signIn_;
    bool json_ = false;
    bool ofKql_ = false;
};

int runGuarded(const std::function<int()>& command) {
    try {
        const int status = command();
        flushOutput();
        return status;
    } catch (const Cancelled& cancelled) {
        printError(cancelled.what());
        return exitCancelled;
    } catch (const std::exception& failure) {
        printError(QString::fromUtf8(failure.what()));
        return exitFailed;
    }
}

} // namespace

int runCommandLine(int argc, char** argv, const GuiHooks& gui) {
    platform::useLargeStacks();
    platform::useBundledPlugins();
    objects::installStorage();
    CommandLine line(gui);
    if (const std::optional<int> status = line.parse(argc, argv)) {
        return *status;
    }
    if (!line.command) {
        if (!gui.openWindow || !(line.path.isEmpty() || QFileInfo::exists(line.path))) {
            printError("'" + line.path + "' is neither a command nor a folder. Run with --help for the commands.");
            return exitWrongUsage;
        }

        return runGuarded([&] { return gui.openWindow(argc, argv, line.path); });
    }
    if (line.paints) {
        return runGuarded(line.command);
    }
    const QCoreApplication application(argc, argv);
    // The main thread's stack is too small for deeply recursive M.
    int status = exitFailed;
    std::thread([&] { status = runGuarded(line.command); }).join();
    return status;
}

} // namespace millrace::app
