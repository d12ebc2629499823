#pragma once

#include "tests/ui/support/test_window.h"

/// Get data, as a user goes through it. Each throws if the window does not follow.
namespace millrace::test {

/// Chooses a source such as "Text/CSV" or "Folder" on the ribbon, and `path` in the picker. The dialog stays open.
void openSource(const TestWindow& window, const QString& source, const QString& path);

/// Chooses a file or a folder in the picker that is opening.
void choosePath(const TestWindow& window, const QString& path);

/// Presses OK, and waits for the dialog to close.
void confirm(const TestWindow& window);

/// Takes what is proposed.
void getData(const TestWindow& window, const QString& source, const QString& path);

/// Pastes tab-separated text, names first.
void enterData(const TestWindow& window, const QString& name, const QString& cells);

} // namespace millrace::test
