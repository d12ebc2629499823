#include "ui/destinations/destination_commands.h"

#include "ui/destinations/default_destination_dialog.h"
#include "ui/destinations/destination_dialog.h"

#include <QAction>

namespace millrace::ui {

DestinationCommands::DestinationCommands(const EditingSession& session, QWidget& page) : session_(session) {
    session.bindEdit(Command::SetDestination, this,
                     [this, &page] { openDestinationDialog(session_.document, session_.previewer, &page); });
    session.bindEdit(Command::DefaultDestination, this,
                     [this, &page] { openDefaultDestinationDialog(session_.document, &page); });
    connect(&session.document, &Document::changed, this, &DestinationCommands::updateCommands);
    connect(&session.document, &Document::selectionChanged, this, &DestinationCommands::updateCommands);
    updateCommands();
}

void DestinationCommands::updateCommands() {
    const Query* query = session_.document.selectedQuery();
    session_.actions[Command::SetDestination]->setEnabled(query != nullptr && query->role == Query::Role::Data);
}

} // namespace millrace::ui
