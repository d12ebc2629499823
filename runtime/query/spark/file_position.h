#pragma once

#include <QStringList>

namespace millrace::spark {

/// SQL for the position among `files` of the one that a row of a Parquet view is from. Spark skips the files that a
/// filter on it rules out. Throws a Refusal if a file is named twice.
QString filePositionSql(const QStringList& files);

} // namespace millrace::spark
