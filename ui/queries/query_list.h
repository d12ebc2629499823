#pragma once

#include "ui/queries/query_outline.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QMenu;

namespace millrace::ui {

class Document;
class EditableRows;
class QueryCommands;
class QueryStatuses;

/// The queries of the open dataflow in their groups, with a search once there are many.
class QueryList : public QWidget {
    Q_OBJECT

public:
    QueryList(Document& document, const QueryStatuses& statuses, QueryCommands& commands);

signals:
    void queryChosen(const QString& query);

private:
    void addKeys();
    void showQueries();
    void followSelection();
    void choose(const QString& key);
    void setCollapsed(const QString& group, bool collapsed);
    void rename(const QString& key, const QString& name);
    void fillMenu(int row, QMenu* menu);
    void drop(const QString& key, int row);
    QString currentKey() const;
    QStringList selectedQueries() const;

    Document& document_;
    const QueryStatuses& statuses_;
    QueryCommands& commands_;
    QLabel* title_;
    QLineEdit* search_;
    EditableRows* list_;
    QSet<QString> collapsed_{destinationsGroup};
    QStringList groupOfRow_;
    QString followed_;
};

} // namespace millrace::ui
