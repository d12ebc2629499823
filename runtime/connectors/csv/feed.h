#pragma once

#include "runtime/connectors/csv/source.h"
#include "runtime/query/plan/text_source.h"

namespace millrace::csv {

std::shared_ptr<plan::TextFeed> makeFeed(std::shared_ptr<const Source> source, const std::function<QString()>& newName);

} // namespace millrace::csv
