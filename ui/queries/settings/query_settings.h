#pragma once

#include "ui/document/editing_session.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace millrace::ui {

class QueryCommands;
class QueryStatuses;
class StepList;

/// The pane beside the preview: the selected query's name and steps, and under them what its role calls for.
class QuerySettings : public QWidget {
public:
    QuerySettings(EditingSession& session, const QueryStatuses& statuses, QueryCommands& commands);
    ~QuerySettings() override;

    StepList& steps() const { return *steps_; }

private:
    QWidget* parameterSection();
    QWidget* functionSection();
    void showQuery();
    void setParameterValue(const QString& value);

    Document& document_;
    const Actions& actions_;
    QLineEdit* name_;
    StepList* steps_;
    QLineEdit* value_;
    QComboBox* allowed_;
    std::map<Query::Role, QWidget*> sections_;
};

} // namespace millrace::ui
