#include "tests/support/examples/example_tasks.h"

#include "model/transforms/literals.h"
#include "tests/support/suite.h"

namespace millrace::test {

std::vector<ExampleTask> exampleTasks(const QString& file) {
    std::vector<ExampleTask> tasks;
    for (const QString& block :
         QString::fromUtf8(contentsOf(sourcePath("tests/cases/examples/" + file))).split("\n\n# ").mid(1)) {
        const QStringList lines = block.split('\n', Qt::SkipEmptyParts);
        const QStringList columns = lines.at(1).split(" | ");
        ExampleTask& task = tasks.emplace_back(ExampleTask{lines.front()});
        for (const QString& column : columns) {
            task.request.columns << column.section(':', 0, 0);
        }
        for (const QString& line : lines.mid(2)) {
            QStringList cells = line.split(" | ");
            task.wanted << cells.takeLast();
            for (qsizetype at = 0; at < cells.size(); ++at) {
                cells[at] = cells[at].startsWith('"')
                                ? cells[at]
                                : transforms::literalFor(cells[at], columns.at(at).section(':', 1));
            }
            task.request.rows.push_back(cells);
        }
    }
    return tasks;
}

Attempt attempt(const ExampleTask& task,
                const std::function<std::vector<examples::Candidate>(const examples::Request&)>& solve) {
    constexpr int mostExamples = 3;
    examples::Request request = task.request;
    Attempt made;
    for (int row = 0; !made.isSolved && made.examples < mostExamples; ++made.examples) {
        request.results.insert(row, task.wanted[row]);
        const std::vector<examples::Candidate> found = solve(request);
        made.formula = found.empty() ? QString() : found.front().formula;
        const auto isRight = [&] {
            return found.empty() ? request.results.contains(row) : found.front().results[row] == task.wanted[row];
        };
        for (row = 0; row < task.wanted.size() && isRight();) {
            ++row;
        }
        made.isSolved = !found.empty() && row == task.wanted.size();
    }
    return made;
}

} // namespace millrace::test
