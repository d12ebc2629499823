#include "tests/ui/support/test_window.h"

#include <QAbstractItemModelTester>
#include <QTest>
#include <QtWidgets>

namespace millrace::test {
namespace {

template <typename Condition>
void await(const QString& what, Condition condition) {
    if (!QTest::qWaitFor(condition, 20'000)) {
        throw Failure("The window never showed " + what);
    }
}

} // namespace

TestWindow::TestWindow(const QString& path, const QString& program) : MainWindow(program) {
    QTest::failOnWarning(
        QRegularExpression("icon|style ?sheet|QObject|QLayout", QRegularExpression::CaseInsensitiveOption));
    if (!path.isEmpty()) {
        open(path);
    }
    checkModels();
    resize(1366, 768);
    showNormal();
    activateWindow();
    await("itself", [this] { return isActiveWindow(); });
}

bool TestWindow::isShownAs(const QWidget& widget, const QString& name) {
    return widget.isVisible() &&
           (name.isEmpty() || widget.accessibleName() == name || widget.property("text").toString().trimmed() == name);
}

void TestWindow::click(const QString& button) const {
    QAbstractButton* found = nullptr;
    await("the button " + button, [&] {
        found = visible<QAbstractButton>(button);
        // Without a window manager, a new dialog may be told its first, tiny size before its real one.
        return found != nullptr && found->isEnabled() && found->height() > 0;
    });
    checkModels();
    QTest::mouseClick(found, Qt::LeftButton, {}, {8, found->height() / 2});
}

void TestWindow::clickRow(const QString& view, const QString& text) const {
    QModelIndexList rows;
    await("the row " + text, [&] {
        if (const auto* list = visible<QAbstractItemView>(view)) {
            const QAbstractItemModel* model = list->model();
            rows = model->match(model->index(0, 0), Qt::DisplayRole, text, 1, Qt::MatchExactly | Qt::MatchRecursive);
        }
        return !rows.isEmpty();
    });
    auto* list = visible<QAbstractItemView>(view);
    checkModels();
    list->scrollTo(rows.front());
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualRect(rows.front()).center());
}

void TestWindow::clickMenu(const QString& button, const QStringList& path) const {
    chooseFromMenu([&] { click(button); }, path);
}

void TestWindow::clickMenuBar(const QString& title, const QStringList& path) const {
    const QList<QAction*> menus = menuBar()->actions();
    const QPoint at = menuBar()->actionGeometry(*std::ranges::find(menus, title, &QAction::iconText)).center();
    chooseFromMenu([&] { QTest::mouseClick(menuBar(), Qt::LeftButton, {}, at); }, path);
}

void TestWindow::chooseFromMenu(const std::function<void()>& open, const QStringList& path) {
    // A menu may run an event loop of its own, so the clicks come from a timer.
    qsizetype done = 0;
    QTimer hand;
    connect(&hand, &QTimer::timeout, [&] {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        if (menu == nullptr) {
            return;
        }
        const QList<QAction*> items = menu->actions();
        const auto item = std::ranges::find_if(items, [&](const QAction* action) {
            return action->isEnabled() && action->iconText().remove("…") == path.value(done).remove("…");
        });
        if (item == items.end()) {
            hand.stop();
            while (QWidget* popup = QApplication::activePopupWidget()) {
                popup->close();
            }
            return;
        }
        if (++done == path.size()) {
            hand.stop();
        }
        menu->setActiveAction(*item); // Opens a sub-menu without the delay of hovering.
        if ((*item)->menu() == nullptr) {
            QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*item).center());
        }
    });
    hand.start(1);
    open();
    await("a menu", [&] { return !hand.isActive(); });
    if (done < path.size()) {
        throw Failure("The menu does not offer " + path.at(done));
    }
}

void TestWindow::fill(const QString& field, const QString& text) const {
    QWidget* widget = nullptr;
    await("the field " + field, [&] {
        widget = visible<QLineEdit>(field);
        widget = widget != nullptr ? widget : visible<QAbstractSpinBox>(field);
        return widget != nullptr;
    });
    widget->setFocus();
    QTest::keyClick(widget, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(widget, Qt::Key_Backspace);
    QTest::keyClicks(widget, text);
}

void TestWindow::pick(const QString& box, const QString& item) const {
    await(item + " in " + box,
          [&] { return visible<QComboBox>(box) != nullptr && visible<QComboBox>(box)->findText(item) >= 0; });
    auto* combo = visible<QComboBox>(box);
    checkModels();
    combo->setFocus();
    QTest::keyClick(combo, Qt::Key_F4);
    QAbstractItemView* list = combo->view();
    list->setCurrentIndex(list->model()->index(combo->findText(item), 0));
    QTest::keyClick(list, Qt::Key_Return);
}

void TestWindow::type(const QString& editor, const QString& text) const {
    await(editor, [&] { return visible<QAbstractScrollArea>(editor) != nullptr; });
    auto* widget = visible<QAbstractScrollArea>(editor);
    widget->setFocus();
    QTest::keyClick(widget, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(widget, text);
}

QString TestWindow::cell(const QString& view, int row, int column, int role) const {
    const auto* found = visible<QAbstractItemView>(view);
    return found == nullptr ? QString() : found->model()->index(row, column).data(role).toString();
}

QString TestWindow::labels() const {
    QStringList lines;
    for (const QLabel* label : findChildren<QLabel*>()) {
        if (label->isVisible()) {
            lines << label->text();
        }
    }
    return lines.join('\n');
}

void TestWindow::takePicture(const QString& name) {
    if (const QString folder = qEnvironmentVariable("MILLRACE_PICTURES"); !folder.isEmpty()) {
        QTest::qWait(1500); // For badges and counts to arrive.
        QWidget* dialog = visible<QDialog>();
        QVERIFY((dialog != nullptr ? dialog : this)->grab().save(folder + '/' + name + ".png"));
    }
}

void TestWindow::answerNext(const QString& button) const {
    QTimer::singleShot(0, this, [button] {
        if (const QWidget* dialog = QApplication::activeModalWidget()) {
            for (QPushButton* offered : dialog->findChildren<QPushButton*>()) {
                if (offered->text() == button) {
                    QTest::mouseClick(offered, Qt::LeftButton);
                }
            }
        }
    });
}

void TestWindow::checkModels() const {
    for (const QAbstractItemView* view : findChildren<QAbstractItemView*>()) {
        QAbstractItemModel* model = view->model();
        if (model->findChild<QAbstractItemModelTester*>() == nullptr) {
            // It has to go before the model, since that of a QTreeWidget resets itself while half destroyed.
            auto* tester = new QAbstractItemModelTester(model, model);
            connect(view, &QObject::destroyed, tester, [tester] { delete tester; });
        }
    }
}

} // namespace millrace::test
