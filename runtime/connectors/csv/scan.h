#pragma once

#include "runtime/connectors/csv/source.h"
#include "runtime/values/context/readings.h"

#include <QJsonObject>

namespace millrace::csv {

/// The table of a source's rows.
m::TableRef scan(m::Schema schema, std::shared_ptr<const Source> source, const m::Stamps& origin);

/// The same for a file, as plan::TextSource::format describes it.
m::TableRef scanFile(const QString& path, const QJsonObject& format);

/// Null unless the table is such a scan.
std::shared_ptr<const Source> sourceOf(const m::Table& table);

} // namespace millrace::csv
