#pragma once

#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/jobs/job.h"

namespace millrace::ui {

/// A form whose OK first does work that may take a while, such as asking a server.
class CheckedDialog : public Dialog {
public:
    using Work = std::function<void(const std::stop_token&)>;

    CheckedDialog(const QString& title, QWidget* parent);

    /// `prepare` reads the fields, and gives what a worker is to do, if anything. If either throws a Failure, the
    /// dialog stays open and shows the message. Otherwise it goes on to what `onAccept` was given.
    void beforeAccept(std::function<Work()> prepare) { prepare_ = std::move(prepare); }

    void accept() override;

private:
    void fail(const Failure& failure);

    std::function<Work()> prepare_;
    Job job_;
};

} // namespace millrace::ui
