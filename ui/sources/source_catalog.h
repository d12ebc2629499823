#pragma once

#include "ui/document/editing_session.h"

namespace millrace::ui {

/// An entry of the Get data menu and of the command palette.
struct SourceEntry {
    QString title;
    QString icon;
    QString hint;
    std::function<void(EditingSession& session, QWidget* parent)> open; ///< It ends with `addQueries`, or with nothing.
};

/// The newest first. A file that has gone is left out.
std::vector<SourceEntry> recentEntries();

/// In the groups of the menu.
std::vector<std::vector<SourceEntry>> allSources();

} // namespace millrace::ui
