#pragma once

#include <QWidget>

namespace millrace::ui {

class Actions;
class RowList;

/// What the window shows while no workspace is open: the ways to start, and recent workspaces.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    explicit WelcomePage(const Actions& actions);

    void setRecent(const QStringList& folders);

signals:
    void recentChosen(const QString& folder);

private:
    RowList* recent_;
    QWidget* noRecent_;
};

} // namespace millrace::ui
