#pragma once

#include "model/connections/data_source.h"

#include <curl/curl.h>

#include <memory>

namespace millrace::web {

/// A handle of libcurl that keeps one connection to the source open, and goes back to the pool when it is dropped.
/// All threads share the pool, so a source has no more connections than it has had requests at once.
std::shared_ptr<CURLM> borrowConnection(const DataSource& source);

} // namespace millrace::web
