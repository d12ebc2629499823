#pragma once

#include "model/sources/import.h"

class QWidget;

namespace millrace::ui {

/// Opens the system's picker at `start`, for a file of a format or, with none, for a folder.
void pickPath(std::optional<sources::Format> format, const QString& start, QWidget* parent,
              const std::function<void(const QString&)>& picked);

} // namespace millrace::ui
