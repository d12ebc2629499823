#pragma once

#include "ui/document/editing_session.h"

class QMenu;

namespace millrace::ui {

/// What can be done to queries, from the menus, the ribbon, the list and the diagram alike.
class QueryCommands : public QObject {
    Q_OBJECT

public:
    /// `page` is the parent of the dialogs.
    QueryCommands(EditingSession& session, QWidget& page);

    /// Makes deleting, copying and grouping act on all of these, for as long as the selected query is among them.
    void setSelected(const QStringList& queries) { selected_ = queries; }

    /// With the commands for the selected queries, or for none in particular.
    void fillQueryMenu(QMenu& menu);
    void fillBlankMenu(QMenu& menu);

    /// Lets Delete and the keys for copying and pasting act while `view` has the focus.
    /// The first two wait for `onQuery` to say that a query is highlighted there.
    void addKeysTo(QWidget& view, const std::function<bool()>& onQuery);

    void rename(const QString& query, const QString& name);
    void copy(const QStringList& queries);
    void moveToGroup(const QString& group);
    void renameGroup(const QString& group, const QString& name);
    void ungroup(const QString& group);

signals:
    void renameWanted();

private:
    void bindCommands(const EditingSession& session);
    void updateCommands();
    QStringList selected() const;
    void derive(Dataflow (*make)(const Dataflow&, const QString&, const QString&), const QString& label);
    void remove();
    void paste();
    void askForGroup(const QStringList& queries);

    Document& document_;
    const Actions& actions_;
    QWidget& page_;
    QStringList selected_;
};

} // namespace millrace::ui
