#include "tests/bench/window/examples.h"

#include "tests/support/examples/example_tasks.h"

#include <QElapsedTimer>
#include <QJsonObject>

namespace millrace::bench {

QJsonArray exampleSearches() {
    constexpr size_t rowsOfTheForm = 200;
    QJsonArray figures;
    for (const QString file : {"tasks.txt", "later_tasks.txt"}) {
        double slowest = 0;
        const auto timed = [&slowest](examples::Request request) {
            const size_t own = request.rows.size();
            while (request.rows.size() < rowsOfTheForm) {
                request.rows.push_back(request.rows[request.rows.size() - own]);
            }
            QElapsedTimer timer;
            timer.start();
            std::vector<examples::Candidate> found = examples::findFormulas(request);
            slowest = std::max(slowest, double(timer.nsecsElapsed()) / 1e6);
            std::ranges::for_each(found, [own](examples::Candidate& each) { each.results.resize(own); });
            return found;
        };
        const std::vector<test::ExampleTask> tasks = test::exampleTasks(file);
        const auto solved =
            std::ranges::count_if(tasks, [&](const test::ExampleTask& task) { return attempt(task, timed).isSolved; });
        figures << QJsonObject{{"what", "Column from examples, " + file + ": slowest search"},
                               {"ms", slowest},
                               {"most", 200},
                               {"note", QString("%1 of %2 solved").arg(solved).arg(tasks.size())}};
    }
    return figures;
}

} // namespace millrace::bench
