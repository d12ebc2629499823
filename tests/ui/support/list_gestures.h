#pragma once

#include "tests/ui/support/test_window.h"
#include "ui/queries/editable_rows.h"
#include "ui/shell/dataflow_view.h"

#include <QApplication>
#include <QTest>

/// Mouse and keyboard on the lists of queries and steps.
namespace millrace::test {

inline const Dataflow& dataflowIn(const TestWindow& window) {
    return window.findChild<ui::DataflowView*>()->document().dataflow();
}

/// The text of each row, joined by commas.
inline QString rowsOf(const TestWindow& window, const QString& view) {
    QStringList texts;
    while (!window.cell(view, static_cast<int>(texts.size())).isNull()) {
        texts << window.cell(view, static_cast<int>(texts.size()));
    }
    return texts.join(", ");
}

inline QPoint middleOf(const QAbstractItemView& view, int row) {
    return view.visualRect(view.model()->index(row, 0)).center();
}

inline void chooseFromContextMenu(const TestWindow& window, const QString& name, int row, const QStringList& path) {
    const auto* view = window.visible<QAbstractItemView>(name);
    const QPoint at = middleOf(*view, row);
    QContextMenuEvent event(QContextMenuEvent::Mouse, at, view->viewport()->mapToGlobal(at));
    TestWindow::chooseFromMenu([&] { QApplication::sendEvent(view->viewport(), &event); }, path);
}

inline void drag(const TestWindow& window, const QString& name, int row, int to, int below = 0) {
    const auto* view = window.visible<QAbstractItemView>(name);
    const QPoint end = middleOf(*view, to) + QPoint(0, below);
    QTest::mousePress(view->viewport(), Qt::LeftButton, {}, middleOf(*view, row));
    QMouseEvent move(QEvent::MouseMove, end, view->viewport()->mapToGlobal(end), Qt::NoButton, Qt::LeftButton, {});
    QApplication::sendEvent(view->viewport(), &move);
    QTest::mouseRelease(view->viewport(), Qt::LeftButton, {}, end);
}

inline void clickBadge(const TestWindow& window, int step, const QString& icon) {
    const auto* steps = window.visible<ui::EditableRows>("Applied steps");
    if (!QTest::qWaitFor([&] { return !steps->badgeRect(step, icon).isEmpty(); }, 20'000)) {
        throw Failure("The step has no " + icon);
    }
    QTest::mouseClick(steps->viewport(), Qt::LeftButton, {}, steps->badgeRect(step, icon).center());
}

/// Gives a view the focus, which a dialog may have taken with it, and presses a key there.
inline void press(const TestWindow& window, const QString& name, Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    auto* view = window.visible<QAbstractItemView>(name);
    view->activateWindow();
    view->setFocus();
    if (!QTest::qWaitFor([view] { return view->hasFocus(); }, 20'000)) {
        throw Failure(name + " never got the focus");
    }
    QTest::keyClick(view, key, modifiers);
}

/// Waits for the run of this number to succeed.
inline void refreshIn(const TestWindow& window, int run) {
    window.click("Refresh");
    if (!QTest::qWaitFor([&] { return window.labels().contains(QString("Run %1 succeeded").arg(run)); }, 30'000)) {
        throw Failure("The refresh did not succeed: " + window.labels());
    }
}

inline void enter(const TestWindow& window, const QString& field, const QString& text) {
    window.fill(field, text);
    QTest::keyClick(window.visible<QWidget>(field), Qt::Key_Return);
}

} // namespace millrace::test
