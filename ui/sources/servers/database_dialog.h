#pragma once

#include "runtime/connectors/common/connector.h"
#include "ui/sources/servers/connect_dialog.h"

class QPlainTextEdit;

namespace millrace::ui {

/// Starts a query for each ticked table of a database, or one for a SQL statement.
class DatabaseDialog : public ConnectDialog {
public:
    /// With `values` for its fields, it connects at once.
    DatabaseDialog(const DatabaseForm& form, EditingSession& session, QWidget* parent, const QStringList& values = {});

private:
    struct NavigatorItem {
        QString name;
        sources::Recipe recipe;
    };

    DataSource source() const override;
    void browse() override;
    void finish() override;
    QStringList values() const;
    QString callText(const QString& statement) const;
    void offerTables(const Preview& tables);

    const DatabaseForm& form_;
    std::vector<ParameterField*> fields_;
    QPlainTextEdit* statement_;
    std::vector<NavigatorItem> items_;
};

} // namespace millrace::ui
