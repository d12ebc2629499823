#pragma once

#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/jobs/job.h"

namespace millrace::ui {

/// Stands in for a form while its data is read. It shows only if that is slow or fails, and Cancel stops the work.
class ProgressDialog : public Dialog {
public:
    /// Takes the place of an earlier one with the same parent.
    ProgressDialog(const QString& title, QWidget* parent);

    /// Adds a button for going on without the answer. `instead` runs once this has closed, unless `context` is gone.
    void offerSkip(const QString& label, QObject* context, const std::function<void()>& instead);

    Job job;
};

/// Runs `work` on a worker, then `done` with its result, unless the user cancels.
template <typename Result>
ProgressDialog* runWithProgress(QWidget* parent, const QString& title,
                                const std::function<Result(const std::stop_token&)>& work,
                                const std::function<void(const Result&)>& done) {
    auto* dialog = new ProgressDialog(title, parent);
    dialog->job.start(work, [dialog, done](const Result& result) {
        dialog->hide();
        dialog->deleteLater();
        done(result);
    });
    return dialog;
}

} // namespace millrace::ui
