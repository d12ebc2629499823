#pragma once

#include <QString>

#include <memory>
#include <stop_token>

/// How the engine reads files of a remote storage. Its C API takes no file system of ours, so it is given an empty,
/// sparse file of the same size: a placeholder. It reads Parquet with `pread` alone, and this program has its own
/// `pread`, which answers for a placeholder by fetching that range.
namespace millrace::engine {

/// The path by which the engine knows a file: the same, or its placeholder's, which ends in the same name.
QString enginePath(const QString& file);

bool namesPlaceholder(const QString& sql);

/// Held while a statement may read placeholders. Fetching is given up when all such statements have been asked to stop.
[[nodiscard]] std::shared_ptr<void> readPlaceholdersUntil(const std::stop_token& stop);

/// Gives a message of the engine the files' own paths. Where it is about a fetch that failed, throws what that threw.
QString withoutPlaceholders(QString message);

} // namespace millrace::engine
