#include "tests/bench/measure.h"

#include <QCoreApplication>

using namespace millrace::bench;

int main(int argc, char** argv) {
    if (argc == 3 && std::string_view(argv[1]) == "--sql") {
        return runSql(argv[2]);
    }
    if (argc == 3 && std::string_view(argv[1]) == "--timed-sql") {
        return runTimedSql(argv[2]);
    }
    const QCoreApplication application(argc, argv);
    const QMap<QString, void (*)()> groups = {
        {"scheduling", scheduling},     {"loading", loading},
        {"copying", copying},           {"transforming", transforming},
        {"evaluating", evaluating},     {"idioms", idioms},
        {"growing", growing},           {"previewing", previewing},
        {"recording", recording},       {"partitioning", partitioning},
        {"databases", databases},       {"formats", formats},
        {"accelerating", accelerating}, {"advising", advising},
        {"checking", checking},         {"drawing", drawing},
        {"objects", objects},           {"cluster", cluster},
        {"estimating", estimating},     {"examples", [] { reportScenario("examples", {}); }}};
    const QStringList chosen = argc > 1 ? QCoreApplication::arguments().mid(1) : groups.keys();
    if (!std::ranges::all_of(chosen, [&](const QString& name) { return groups.contains(name); })) {
        std::fprintf(stderr, "Usage: millrace_bench [%s]...\n", qUtf8Printable(groups.keys().join(" | ")));
        return 2;
    }
    try {
        for (const QString& name : chosen) {
            groups[name]();
        }
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
    return anyMissed() ? 1 : 0;
}
