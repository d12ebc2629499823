#pragma once

#include "model/failure.h"

#include <QTabBar>
#include <QTimer>

namespace millrace::ui {

class CodeEditor;

/// A tab for each .kql file of a database. It puts the chosen one in an editor, and saves it as it is typed.
class ScriptTabs : public QTabBar {
    Q_OBJECT

public:
    ScriptTabs(QString folder, CodeEditor& editor);

    /// Lists the files, and opens the first. `proposal` is the text of the first tab if there are none.
    void open(const QString& proposal);

    /// Asks for a name.
    void addScript();

    /// False if what was typed could not be saved.
    bool save();

signals:
    void failed(const millrace::Failure& failure);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    QString pathOf(const QString& name) const { return folder_ + '/' + name + ".kql"; }
    QString freePath(const QString& name) const;
    void addNamed(const QString& name);
    void showCurrent();
    void rename();
    void remove();

    QString folder_;
    CodeEditor& editor_;
    QString shown_;
    QString stamp_; ///< Of the file as it was read or written.
    bool unsaved_ = false;
    QTimer debounceTimer_;
};

} // namespace millrace::ui
