#pragma once

#include "tests/support/test_workspace.h"
#include "ui/shell/main_window.h"

namespace millrace::test {

/// The real window, worked by mouse and keyboard. Widgets are found as a screen reader would: by their names.
class TestWindow : public ui::MainWindow {
public:
    explicit TestWindow(const QString& path, const QString& program = MILLRACE_PROGRAM);

    /// The visible widget of this type, and if `name` is given, with that accessible name or text. May be null.
    template <typename Widget>
    Widget* visible(const QString& name = {}) const {
        for (QWidget* widget : findChildren<QWidget*>()) {
            if (auto* found = dynamic_cast<Widget*>(widget); found != nullptr && isShownAs(*widget, name)) {
                return found;
            }
        }
        return nullptr;
    }

    /// These throw, and so fail the test, if what they name does not appear.
    void click(const QString& button) const;
    void clickRow(const QString& view, const QString& text) const;

    /// Clicks a button with a menu, then the items of `path` in it and in its sub-menus.
    void clickMenu(const QString& button, const QStringList& path) const;

    /// The same for a menu of the menu bar, such as "View".
    void clickMenuBar(const QString& title, const QStringList& path) const;

    /// The same for whatever menu `open` brings up.
    static void chooseFromMenu(const std::function<void()>& open, const QStringList& path);

    /// Types over the text of a line edit or a spin box.
    void fill(const QString& field, const QString& text) const;

    /// Opens a combo box and chooses an item.
    void pick(const QString& box, const QString& item) const;

    /// Replaces the text of a code editor.
    void type(const QString& editor, const QString& text) const;

    /// The text in a view. Null while there is no such view or cell.
    QString cell(const QString& view, int row, int column = 0, int role = Qt::DisplayRole) const;

    /// What all visible labels say, a line each.
    QString labels() const;

    /// For the manual, if installer/screenshots names a folder. It shows the dialog, if one is open.
    void takePicture(const QString& name);

    /// Clicks a button of the modal dialog that the next step opens.
    void answerNext(const QString& button) const;

private:
    /// Puts the model of every view under QAbstractItemModelTester.
    void checkModels() const;

    static bool isShownAs(const QWidget& widget, const QString& name);
};

} // namespace millrace::test
