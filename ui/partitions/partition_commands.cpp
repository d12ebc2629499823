#include "ui/partitions/partition_commands.h"

#include "ui/partitions/partition_dialogs.h"

#include <QAction>

namespace millrace::ui {

PartitionCommands::PartitionCommands(const EditingSession& session, QWidget& page) : session_(session) {
    session.bindEdit(Command::Partitions, this,
                     [this, &page] { openPartitionsDialog(session_.document, session_.previewer, &page); });
    session.bindEdit(Command::IncrementalRefresh, this,
                     [this, &page] { openIncrementalDialog(session_.document, session_.previewer, &page); });
    session.bindEdit(Command::ManagePartitions, this, [this, &page] {
        openPartitionManager(session_.document, session_.previewer, &page,
                             [this](const QStringList& arguments) { emit refreshWanted(arguments); });
    });
    connect(&session.document, &Document::changed, this, &PartitionCommands::updateCommands);
    connect(&session.document, &Document::selectionChanged, this, &PartitionCommands::updateCommands);
    updateCommands();
}

void PartitionCommands::updateCommands() {
    const Query* query = session_.document.selectedQuery();
    for (const Command command : {Command::Partitions, Command::IncrementalRefresh}) {
        session_.actions[command]->setEnabled(query != nullptr && query->role == Query::Role::Data);
    }
    session_.actions[Command::ManagePartitions]->setEnabled(query != nullptr && query->partitioning);
}

} // namespace millrace::ui
