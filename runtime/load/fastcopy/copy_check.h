#pragma once

#include "runtime/connectors/delta/log.h"

/// Finding damage in copies of flat Parquet files. Each function throws a Failure that names the original.
namespace millrace::parquet {

/// The footer, the headers of the pages, and the checksums of those that have one.
void checkPages(const QString& copy, const QString& original);

/// Decodes every value, and holds the counts and the bounds of numbers, dates and timestamps against the
/// footers'.
void checkValues(const QStringList& copies, const QStringList& originals, const std::vector<delta::Field>& fields,
                 const std::shared_ptr<Engine>& engine);

} // namespace millrace::parquet
