#pragma once

#include "model/connections/data_source.h"

#include <functional>

class QWidget;

namespace millrace::ui {

class Document;

/// The credential, the approval and the connection limit of each source that a dataflow is known to use.
/// With `refused`, it opens on that source and asks for a secret. `done` follows OK.
void openDataSources(Document& document, QWidget* parent, const std::function<void()>& done,
                     const std::optional<DataSource>& refused = {});

} // namespace millrace::ui
