#include "ui/kit/jobs/job.h"

#include "ui/kit/jobs/thread_dispatch.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace millrace::ui {
namespace {

class WorkerPool : public QThreadPool {
public:
    WorkerPool() {
        setStackSize(64 * 1024 * 1024); // Evaluating M recurses deeply.
        setMaxThreadCount(32);          // A new question must not queue behind old ones that are still unwinding.
    }
};

QThreadPool& workers() {
    static WorkerPool pool;
    return pool;
}

} // namespace

Job::Job() {
    slowTimer_.setSingleShot(true);
    slowTimer_.setInterval(200);
    connect(&slowTimer_, &QTimer::timeout, this, &Job::slow);
}

Job::~Job() {
    stop_.request_stop();
}

void Job::cancel() {
    stop_.request_stop();
    slowTimer_.stop();
}

void Job::waitForAll() {
    workers().waitForDone();
}

void Job::launch(std::function<Completion(const std::stop_token&)> work) {
    cancel();
    stop_ = std::stop_source();
    slowTimer_.start();
    runInPool(workers(), [this, work = std::move(work), stop = stop_.get_token()] {
        Completion completion;
        try {
            completion = work(stop);
        } catch (const Failure& failure) {
            completion = [this, failure] { emit failed(failure); };
        } catch (const std::exception& error) {
            completion = [this, message = QString::fromUtf8(error.what())] { emit failed(Failure(message)); };
        }
        // The token is stopped only on the GUI thread, so there it tells whether the job still exists.
        runInThreadOf(QCoreApplication::instance(), [this, stop, completion = std::move(completion)] {
            if (!stop.stop_requested()) {
                slowTimer_.stop();
                completion();
            }
        });
    });
}

} // namespace millrace::ui
