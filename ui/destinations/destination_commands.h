#pragma once

#include "ui/document/editing_session.h"

namespace millrace::ui {

/// The commands that choose where the selected query loads, and where new ones do.
class DestinationCommands : public QObject {
public:
    /// `page` is the parent of the dialogs.
    DestinationCommands(const EditingSession& session, QWidget& page);

private:
    void updateCommands();

    const EditingSession& session_;
};

} // namespace millrace::ui
