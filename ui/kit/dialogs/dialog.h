#pragma once

#include <QDialog>

#include <functional>

class QBoxLayout;
class QLabel;

namespace millrace::ui {

/// The frame of every form: a title, a body, a line for what is wrong, OK and Cancel. Show it with `open()`;
/// it deletes itself when it closes.
class Dialog : public QDialog {
public:
    Dialog(const QString& title, QWidget* parent);

    /// A line under the title.
    void setDescription(const QString& text);

    QBoxLayout* body() const { return body_; }
    QPushButton* okButton() const { return ok_; }

    /// Puts something at the left of the buttons.
    void addToFooter(QWidget* widget);

    /// For a dialog that only shows something.
    void offerOnlyClose();

    /// What OK does. If it throws a Failure, the dialog stays open and shows the message.
    void onAccept(std::function<void()> apply) { apply_ = std::move(apply); }

    /// Empty text hides the line.
    void showError(const QString& text);

    void accept() override;

private:
    QLabel* description_;
    QBoxLayout* body_;
    QLabel* error_;
    QBoxLayout* footer_;
    QPushButton* ok_;
    std::function<void()> apply_;
};

/// A control under its caption, which is also its accessible name.
QWidget* captioned(const QString& caption, QWidget* control);

} // namespace millrace::ui
