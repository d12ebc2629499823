#pragma once

#include "ui/shell/job.h"
#include "ui/theme/dialog.h"

namespace millrace::ui {

/// Stands in for a form while its data is read. It shows only if that is slow or fails, and Cancel stops the work.
class Waiting : public Dialog {
public:
    /// Takes the place of an earlier one with the same parent.
    Waiting(const QString& title, QWidget* parent);

    /// Adds a button for going on without the answer. `instead` runs once this has closed, unless `context` is gone.
    void offerSkip(const QString& label, QObject* context, const std::function<void()>& instead);

    Job job;
};

/// Runs `work` on a worker, then `done` with its result, unless the user cancels.
template <typename Result>
Waiting* waitFor(QWidget* parent, const QString& title, const std::function<Result(const std::stop_token&)>& work,
                 const std::function<void(const Result&)>& done) {
    auto* waiting = new Waiting(title, parent);
    waiting->job.start(work, [waiting, done](const Result& result) {
        waiting->hide();
        waiting->deleteLater();
        done(result);
    });
    return waiting;
}

} // namespace millrace::ui
