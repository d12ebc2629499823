#pragma once

#include "model/failure.h"

#include <QObject>
#include <QTimer>

#include <functional>
#include <stop_token>

namespace millrace::ui {

/// Answers one question at a time on a worker thread. Asking again, cancelling or destroying the job stops the
/// work in progress and drops its answer, so the work must own everything that it uses.
class Job : public QObject {
    Q_OBJECT

public:
    Job();
    ~Job() override;

    /// Runs `work(stop)` on a worker, then `done(result)` on this thread.
    template <typename Work, typename Done>
    void start(Work work, Done done) {
        launch([work = std::move(work), done = std::move(done)](const std::stop_token& stop) -> Completion {
            return [done, result = work(stop)]() mutable { done(std::move(result)); };
        });
    }

    void cancel();

    /// Blocks until every job's work has returned. For the end of the program.
    static void waitForAll();

signals:
    /// The answer is taking long enough for the user to notice.
    void slow();
    void failed(const millrace::Failure& failure);

private:
    using Completion = std::function<void()>;

    void launch(std::function<Completion(const std::stop_token&)> work);

    std::stop_source stop_;
    QTimer slowTimer_;
};

} // namespace millrace::ui
