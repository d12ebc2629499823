#pragma once

#include "app/commands.h"
#include "model/wording.h"

namespace millrace {
struct Preview;
}

namespace millrace::m {
class Value;
}

/// Results go to standard output; progress and errors to standard error.
namespace millrace::app {

/// A file that an argument names, or standard input for "-".
QString readText(const QString& path);

void print(const QByteArray& bytes);
void printLine(const QString& line);
void printError(const QString& line);
void printWarnings(const QStringList& warnings);

/// Throws a Failure if any of the output could not be written.
void flushOutput();

void printTable(const Preview& preview);

/// Raises the first error that a JSON or CSV form meets. A table for a terminal shows up to `rows` rows.
void printValue(const m::Value& value, Format format, int rows = 0);

/// Lines of aligned columns, safe for a terminal. A cell that starts with a tab is aligned to the right.
QStringList alignedLines(const std::vector<QStringList>& rows);

} // namespace millrace::app
