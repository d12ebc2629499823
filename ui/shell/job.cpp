#include "ui/shell/job.h"

#include "ui/shell/hand_over.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace millrace::ui {
namespace {

class Workers : public QThreadPool {
public:
    Workers() {
        setStackSize(64 * 1024 * 1024); // Evaluating M recurses deeply.
        setMaxThreadCount(32);          // A new question must not queue behind old ones that are still unwinding.
    }
};

QThreadPool& workers() {
    static Workers pool;
    return pool;
}

} // namespace

Job::Job() {
    patience_.setSingleShot(true);
    patience_.setInterval(200);
    connect(&patience_, &QTimer::timeout, this, &Job::slow);
}

Job::~Job() {
    stop_.request_stop();
}

void Job::cancel() {
    stop_.request_stop();
    patience_.stop();
}

void Job::waitForAll() {
    workers().waitForDone();
}

void Job::launch(std::function<Delivery(const std::stop_token&)> work) {
    cancel();
    stop_ = std::stop_source();
    patience_.start();
    handToPool(workers(), [this, work = std::move(work), stop = stop_.get_token()] {
        Delivery deliver;
        try {
            deliver = work(stop);
        } catch (const Failure& failure) {
            deliver = [this, failure] { emit failed(failure); };
        } catch (const std::exception& error) {
            deliver = [this, message = QString::fromUtf8(error.what())] { emit failed(Failure(message)); };
        }
        // The token is stopped only on the GUI thread, so there it tells whether the job still exists.
        handToThreadOf(QCoreApplication::instance(), [this, stop, deliver = std::move(deliver)] {
            if (!stop.stop_requested()) {
                patience_.stop();
                deliver();
            }
        });
    });
}

} // namespace millrace::ui
