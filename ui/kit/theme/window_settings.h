#pragma once

#include <QSettings>

namespace millrace::ui {

/// The file of what the window remembers between starts.
inline QSettings windowSettings() {
    return {QSettings::IniFormat, QSettings::UserScope, "millrace", "window"};
}

} // namespace millrace::ui
