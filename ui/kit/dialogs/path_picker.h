#pragma once

#include <QString>
#include <functional>

class QWidget;

/// The system's pickers, which open at `start`.
namespace millrace::ui {

void pickFolder(const QString& start, QWidget* parent, const std::function<void(const QString&)>& picked);

/// `filter` is such as "Parquet files (*.parquet)".
void pickFile(const QString& filter, const QString& start, QWidget* parent,
              const std::function<void(const QString&)>& picked);

} // namespace millrace::ui
