#include "tests/ui/support/get_data_gestures.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::test {
namespace {

constexpr int timeoutMs = 20'000;

} // namespace

void choosePath(const TestWindow& window, const QString& path) {
    if (!QTest::qWaitFor([&] { return window.visible<QFileDialog>() != nullptr; }, timeoutMs)) {
        throw Failure("No picker opened for " + path);
    }
    auto* name = window.visible<QFileDialog>()->findChild<QLineEdit*>("fileNameEdit");
    name->setText(path); // Typing it would bring up the completer, which takes the Enter.
    QTest::keyClick(name, Qt::Key_Return);
}

void openSource(const TestWindow& window, const QString& source, const QString& path) {
    window.clickMenu("Get data", {source});
    choosePath(window, path);
    if (!QTest::qWaitFor([&] { return window.visible<QPushButton>("Browse…") != nullptr; }, timeoutMs)) {
        throw Failure("The picker did not take " + path);
    }
}

void confirm(const TestWindow& window) {
    const QPointer<QDialog> dialog = window.visible<QDialog>();
    window.click("OK");
    if (!QTest::qWaitFor([&] { return dialog.isNull() || !dialog->isVisible(); }, timeoutMs)) {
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
