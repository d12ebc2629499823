#pragma once

#include "runtime/connectors/delta/log.h"
#include "runtime/query/export/export.h"

/// The two short cuts of Fast Copy: unchanged Parquet goes as bytes, and CSV goes through pipelines of our own. Each
/// function is empty where its short cut does not serve, and the engine's parallel pipeline then does the work.
/// `prefix` starts the paths of the files. The caller removes what a failure left.
namespace millrace::fastcopy {

using Written = std::optional<std::vector<plan::ExportedFile>>;

/// Parquet files that are exactly a table's rows, and the Delta columns that they are.
struct Originals {
    QStringList files;
    std::vector<delta::Field> fields;

    static std::optional<Originals> of(const m::Table& table, const std::shared_ptr<Engine>& engine);
};

/// Reads every value of the copies, and throws a Failure that names a file that is damaged.
std::vector<plan::ExportedFile> copyOriginals(const Originals& originals, const QString& prefix,
                                              const std::shared_ptr<Engine>& engine);

/// Fails as `plan::exportTable` does.
Written exportCsv(const m::Table& table, const std::vector<delta::Field>& fields, const QString& prefix,
                  const std::shared_ptr<Engine>& engine);

/// For the steps of a table that took a short cut, which no plan has counted.
void noteCopiedRows(const m::Table& table, qint64 rows);

std::optional<plan::StagedTable> stage(const m::Table& table, const QString& prefix,
                                       const std::shared_ptr<Engine>& engine);

} // namespace millrace::fastcopy
