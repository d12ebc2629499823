#include "tests/ui/sources/getting_data.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::test {
namespace {

constexpr int patience = 20'000;

} // namespace

void choosePath(const TestWindow& window, const QString& path) {
    if (!QTest::qWaitFor([&] { return window.visible<QFileDialog>() != nullptr; }, patience)) {
        throw Failure("No picker opened for " + path);
    }
    auto* name = window.visible<QFileDialog>()->findChild<QLineEdit*>("fileNameEdit");
    name->setText(path); // Typing it would bring up the completer, which takes the Enter.
    QTest::keyClick(name, Qt::Key_Return);
}

void openSource(const TestWindow& window, const QString& source, const QString& path) {
    window.clickMenu("Get data", {source});
    choosePath(window, path);
    if (!QTest::qWaitFor([&] { return window.visible<QPushButton>("Browse…") != nullptr; }, patience)) {
        throw Failure("The picker did not take " + path);
    }
}

void confirm(const TestWindow& window) {
    const QPointer<QDialog> dialog = window.visible<QDialog>();
    window.click("OK");
    if (!QTest::qWaitFor([&] { return dialog.isNull() || !dialog->isVisible(); }, patience)) {
        throw Failure("The dialog stayed open: " + window.labels());
    }
}

void getData(const TestWindow& window, const QString& source, const QString& path) {
    openSource(window, source, path);
    confirm(window);
}

void enterData(const TestWindow& window, const QString& name, const QString& cells) {
    window.click("Enter data");
    window.fill("Query name", name);
    QApplication::clipboard()->setText(cells);
    window.click("Paste");
    confirm(window);
}

} // namespace millrace::test
