#pragma once

#include "runtime/connectors/delta/log.h"
#include "runtime/query/export/export.h"

/// What the footers of Parquet files tell, with no row read.
namespace millrace::parquet {

/// The columns of a Delta table that could hold all the files as they are. Empty if they differ from one another, or
/// a column has a type that Delta's readers would not take.
std::vector<delta::Field> commonFields(const QStringList& files, const std::shared_ptr<Engine>& engine);

/// Sizes, counts, and the bounds of whole numbers, dates and text, for flat files of one folder. Doubles have none,
/// since a footer does not tell whether they hold a NaN.
std::vector<plan::ExportedFile> describe(const QStringList& files, const std::shared_ptr<Engine>& engine);

} // namespace millrace::parquet
