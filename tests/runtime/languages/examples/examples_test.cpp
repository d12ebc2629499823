#include "tests/support/examples/example_tasks.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::examples {
namespace {

std::vector<Candidate> solve(const Request& request) {
    return findFormulas(request);
}

class ExamplesTest : public QObject {
    Q_OBJECT

private slots:

    void nineTasksInTenAreSolved() {
        const std::vector<test::ExampleTask> tasks = test::exampleTasks("tasks.txt");
        QCOMPARE(tasks.size(), 60U);
        QStringList missed;
        for (const test::ExampleTask& task : tasks) {
            if (const test::Attempt made = attempt(task, solve); !made.isSolved) {
                missed << task.title + ": " + made.formula;
            }
        }
        QVERIFY2(missed.size() * 10 <= std::ssize(tasks), qPrintable(missed.join('\n')));
    }

    void formulasAreWhatAPersonWouldWrite() {
        const auto formulaFor = [](const QString& title) {
            const std::vector<test::ExampleTask> tasks = test::exampleTasks("tasks.txt");
            return attempt(*std::ranges::find(tasks, title, &test::ExampleTask::title), solve).formula;
        };
        QCOMPARE(formulaFor("The domain of an address"), "Text.AfterDelimiter([Email], \"@\")");
        QCOMPARE(formulaFor("Two columns the other way round"), "[City] & \", \" & [Country]");
        QCOMPARE(formulaFor("The year"), "Date.Year([Sold])");
        QCOMPARE(formulaFor("With tax"), "[Net] * 1.21");
        QCOMPARE(formulaFor("Large or small"), "if [Amount] >= 1000 then \"Large\" else \"Small\"");
    }

    void rivalsDifferOnlyWhereTheExamplesLeaveDoubt() {
        Request request{{"Name"}, {{"\"green tea\""}, {"\"black tea\""}, {"\"oat milk latte\""}}, {{0, "tea"}}};
        const std::vector<Candidate> found = solve(request);
        QVERIFY(found.size() > 1);
        QCOMPARE(found[0].results[1], found[1].results[1]);
        QVERIFY(found[0].results[2] != found[1].results[2]);
        request.results.insert(2, "latte");
        QCOMPARE(solve(request).size(), 1U);
    }

    void awkwardInputGivesAFormulaOrNone() {
        const Request odd{
            {"a]\"b", "#(lf)"}, {{"\"x\"\"y|z\"", ""}, {"null", "#nan"}, {"\"\"", "#infinity"}}, {{0, "x\"y"}}};
        QCOMPARE(solve(odd).front().results[0], "x\"y");
        for (const Candidate& candidate : solve({{"n"}, {{"0"}, {"0"}}, {{0, "1"}, {1, "2"}}})) {
            QFAIL(qPrintable(candidate.formula));
        }
        QCOMPARE(solve({{"n"}, {{"7"}, {"12"}}, {{0, "007"}}}).front().results[1], "012");
    }
};

const bool registered = test::registerSuite<ExamplesTest>();

} // namespace
} // namespace millrace::examples

#include "examples_test.moc"
