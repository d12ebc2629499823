#pragma once

#include <QJsonArray>

namespace millrace::bench {

/// Goes through the tasks of Column from examples, and gives the figures of its searches.
QJsonArray exampleSearches();

} // namespace millrace::bench
