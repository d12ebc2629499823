#pragma once

#include "runtime/languages/examples/examples.h"

#include <functional>

namespace millrace::test {

/// A task of tests/cases/examples.
struct ExampleTask {
    QString title;
    examples::Request request; ///< With no results yet.
    QStringList wanted;
};

std::vector<ExampleTask> exampleTasks(const QString& file);

struct Attempt {
    QString formula; ///< The last that was proposed.
    int examples = 0;
    bool isSolved = false;
};

/// As a user does: types the first row's result, and then that of the first row which is wrong, three in all at most.
Attempt attempt(const ExampleTask& task,
                const std::function<std::vector<examples::Candidate>(const examples::Request&)>& solve);

} // namespace millrace::test
