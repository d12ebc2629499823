#pragma once

#include "ui/document/editing_session.h"

namespace millrace::ui {

/// The commands that divide the selected query, and manage its stored partitions.
class PartitionCommands : public QObject {
    Q_OBJECT

public:
    /// `page` is the parent of the dialogs.
    PartitionCommands(const EditingSession& session, QWidget& page);

signals:
    /// `arguments` are for `millrace refresh`.
    void refreshWanted(const QStringList& arguments);

private:
    void updateCommands();

    const EditingSession& session_;
};

} // namespace millrace::ui
