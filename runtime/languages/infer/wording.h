#pragma once

#include "runtime/languages/infer/scan.h"

/// How findings name what is in a file.
namespace millrace::infer {

/// Such as `"x" in row 3 of a.csv`.
QString mention(const Cell& cell);

/// A text of the user's, shortened and in quotes.
QString quoted(const QString& text);

/// The first few of the names, each in quotes.
QString listed(const QStringList& names);

/// Such as "1,200".
QString counted(qint64 number);

} // namespace millrace::infer
