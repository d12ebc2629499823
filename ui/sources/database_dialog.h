#pragma once

#include "ui/sources/connect_dialog.h"

class QPlainTextEdit;

namespace millrace::ui {

/// Starts a query for each ticked table of a database, or one for a SQL statement.
class DatabaseDialog : public ConnectDialog {
public:
    DatabaseDialog(DataSource::Kind kind, Workbench& workbench, QWidget* parent, const QString& file = {});

private:
    struct Offer {
        QString name;
        sources::Recipe recipe;
    };

    DataSource source() const override;
    void browse() override;
    void finish() override;
    QString callText(const QString& statement) const;
    void offerTables(const Preview& tables);

    DataSource::Kind kind_;
    QLineEdit* place_;
    QLineEdit* database_ = nullptr;
    QPlainTextEdit* statement_;
    std::vector<Offer> offers_;
};

} // namespace millrace::ui
