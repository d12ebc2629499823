#pragma once

#include "runtime/languages/infer/proposal.h"

#include <memory>

namespace millrace {
class Engine;
}

namespace millrace::infer {

/// That of the file's byte order mark, else the chosen one, else UTF-8.
int encodingOf(const QString& path, std::optional<int> chosen);

/// What speaks against reading the file, or just its start, in that encoding.
std::optional<Finding> checkEncoding(const QString& path, int encoding, bool wasChosen, Depth depth);

/// Whether a whole record on the first line is followed by another. Many programs name such a file .json.
bool holdsJsonLines(const QString& path, int encoding);

/// Whether a field of the JSON is NaN or Infinity, as Python writes them.
bool holdsNamedNumbers(const QString& path, int encoding);

/// Throws a Failure if the file's first bytes show that it is of a format that is not delimited text.
void refuseOtherFormats(const QString& path);

/// Calls `take` with each line and its number from 1, until that returns false.
void readLines(const QString& path, int encoding, const std::function<bool(const QString&, qint64)>& take);

QString sniffDelimiter(const QString& path, int encoding, const std::shared_ptr<Engine>& engine);

} // namespace millrace::infer
