#pragma once

#include <QString>

#include <iosfwd>

namespace millrace::cluster {

/// What `millrace worker` does on a cluster's worker, until its input ends. A request is a line of JSON and a line of
/// rows, and so is its answer. It asks for a formula to be computed for each row, or for a CSV file to be read into
/// Parquet files. The answer has `warnings`, and a `refusal` if it cannot be done there as M does it.
void serveAsWorker(std::istream& requests, std::ostream& answers);

/// Requests come only from the same version, since they spell values as this build holds them.
QString workerVersion();

} // namespace millrace::cluster
