#include "ui/runs/run_monitor.h"

#include "model/failure.h"
#include "model/runs/advice/what_if.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/load/history/history.h"
#include "runtime/platform/process.h"
#include "ui/kit/jobs/thread_dispatch.h"

#include <QFileInfo>
#include <QProcess>
#include <QSet>
#include <QTemporaryFile>

namespace millrace::ui {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

} // namespace

QStringList inEnvironment(const QStringList& arguments, const QString& environment) {
    return environment.isEmpty() || arguments.contains("--retry") ? arguments
                                                                  : arguments + QStringList("--env=" + environment);
}

/// The part of the monitor that lives on its thread.
class RunMonitor::Worker {
public:
    struct Update {
        bool runsChanged = false;
        bool launchSettled = false;
        QString error;
    };

    explicit Worker(const RunMonitor& monitor) : monitor_(monitor), history_(monitor.workspace()) {}

    const View& view() const { return view_; }
    bool isActive() const {
        return launch_ || std::ranges::count(view_.summaries, Status::Running, &RunRecord::status) > 0;
    }

    Update poll(const Requests& requests) {
        opened_ = requests.open.value_or(opened_);
        Update update;
        try {
            // Asked before the history is read: a process that has ended has recorded all that it ever will.
            const bool ended = launch_ && !platform::processIdentity(launch_->process);
            update.runsChanged = read();
            if (requests.refresh) {
                start(*requests.refresh);
            }
            cancelling_ = cancelling_ || requests.cancel;
            if (launch_) {
                settle(ended, update);
            }
            if (cancelling_) {
                cancel();
            }
            lastError_.clear();
        } catch (const Failure& failure) {
            update.launchSettled = launch_ || requests.refresh;
            if (update.launchSettled || failure.toString() != lastError_) {
                update.error = lastError_ = failure.toString();
            }
            launch_.reset();
        }
        return update;
    }

private:
    /// A refresh that has not yet recorded its run.
    struct Launch {
        qint64 process = 0;
        qint64 previousRun = 0;
        Clock::time_point began = Clock::now();
        QTemporaryFile errors;
    };

    bool read() {
        View next{history_.summaries()};
        const auto own = std::ranges::find_if(next.summaries, std::bind_front(&RunMonitor::follows, &monitor_));
        next.latest = own == next.summaries.end() ? 0 : own->id;
        for (const qint64 id : opened_ + QList{next.latest}) {
            next.runs.insert(id, history_.run(id));
        }
        if (const RunPtr first = next.runs.value(opened_.value(0))) {
            next.pastOf = first->id;
            next.past = view_.pastOf == first->id ? view_.past : history_.runsBefore(*first);
        }
        if (next.latest != 0 && own->status == Status::Running) {
            next.expectedMs = next.latest == view_.latest ? view_.expectedMs : expect(*own, next.summaries);
        }
        if (monitor_.name_.isEmpty()) {
            const bool isStill = next.summaries == view_.summaries && !isActive();
            next.outcomes =
                isStill ? view_.outcomes : lastOutcomes(next.summaries, [this](qint64 id) { return history_.run(id); });
        }
        return std::exchange(view_, next) != next;
    }

    /// By the last run that was asked for the same and succeeded.
    Moment expect(const RunRecord& going, const std::vector<RunRecord>& summaries) {
        const auto like = std::ranges::find_if(summaries, [&](const RunRecord& run) {
            return run.dataflow == going.dataflow && run.status == Status::Succeeded &&
                   run.request.asksTheSameAs(going.request);
        });
        const RunPtr run = like == summaries.end() ? nullptr : history_.run(like->id);
        return run && WhatIf::canReplay(*run) ? Moment(WhatIf(RunAnalysis(run)).durationMs(going.concurrencyLimit))
                                              : std::nullopt;
    }

    void start(const QStringList& arguments) {
        launch_ = std::make_unique<Launch>();
        launch_->previousRun = view_.latest;
        QProcess process;
        process.setProgram(monitor_.program_);
        process.setArguments(QStringList{"refresh", monitor_.folder_, "--trigger", "window"} + arguments);
        process.setProcessEnvironment(connections::environmentWithHeld());
        process.setStandardInputFile(QProcess::nullDevice());
        process.setStandardOutputFile(QProcess::nullDevice());
        process.setStandardErrorFile(launch_->errors.open() ? launch_->errors.fileName() : QProcess::nullDevice());
        if (!process.startDetached(&launch_->process)) {
            throw Failure(tr("The refresh could not start: %1 cannot be run.").arg(monitor_.program_));
        }
    }

    void settle(bool ended, Update& update) {
        const bool recorded = std::ranges::any_of(view_.summaries, [this](const RunRecord& run) {
            return run.id > launch_->previousRun && monitor_.follows(run) && run.trigger == Trigger::Window;
        });
        if (!recorded && !ended) {
            return;
        }
        if (!recorded && !cancelling_) {
            const QString errorOutput =
                launch_->errors.isOpen() ? QString::fromUtf8(launch_->errors.readAll()) : QString();
            update.error = (tr("The refresh ended before it began a run.") + ' ' + errorOutput).trimmed();
        }
        update.launchSettled = true;
        launch_.reset();
    }

    void cancel() {
        for (const RunRecord& run : view_.summaries) {
            const bool going = run.status == Status::Running && monitor_.follows(run);
            if (const auto process = going ? history_.processOf(run.id) : std::nullopt) {
                cancelOnce(*process);
            }
        }
        // A process that has only just started may not be listening yet, so it first gets time to record its run.
        if (launch_ && Clock::now() - launch_->began > 500ms) {
            cancelOnce(launch_->process);
        }
        if (!launch_) {
            cancelling_ = false;
            asked_.clear();
        }
    }

    void cancelOnce(qint64 process) {
        if (!asked_.contains(process)) {
            asked_.insert(process);
            platform::requestCancel(process);
        }
    }

    const RunMonitor& monitor_;
    History history_;
    View view_;
    QList<qint64> opened_;
    std::unique_ptr<Launch> launch_;
    bool cancelling_ = false;
    QSet<qint64> asked_;
    QString lastError_;
};

RunMonitor::RunMonitor(QString program, QString folder, QString dataflowName)
    : program_(std::move(program)), folder_(std::move(folder)), name_(std::move(dataflowName)),
      thread_([this](const std::stop_token& stop) { follow(stop); }) {}

QString RunMonitor::workspace() const {
    return name_.isEmpty() ? folder_ : QFileInfo(folder_).path();
}

bool RunMonitor::isBusy() const {
    return starting_ || std::ranges::any_of(view_.summaries, [this](const RunRecord& run) {
               return run.status == Status::Running && follows(run);
           });
}

void RunMonitor::open(const QList<qint64>& ids) {
    if (std::exchange(opened_, ids) != ids) {
        request([&](Requests& requests) { requests.open = ids; });
    }
}

void RunMonitor::refresh(const QStringList& arguments) {
    starting_ = true;
    request([&](Requests& requests) { requests.refresh = arguments; });
    emit changed();
}

void RunMonitor::cancel() {
    request([](Requests& requests) { requests.cancel = true; });
}

void RunMonitor::request(const std::function<void(Requests&)>& add) {
    const std::scoped_lock lock(mutex_);
    add(requests_);
    requested_.notify_one();
}

void RunMonitor::follow(const std::stop_token& stop) {
    Worker worker(*this);
    Requests requests;
    bool first = true;
    // A request made just before the window closes is still carried out.
    while (!stop.stop_requested() || requests.refresh || requests.cancel) {
        const Worker::Update update = worker.poll(requests);
        if (std::exchange(first, false) || update.runsChanged || update.launchSettled || !update.error.isEmpty()) {
            runInThreadOf(this, [this, update, view = worker.view()]() mutable {
                receive(std::move(view), update.launchSettled, update.error);
            });
        }
        std::unique_lock lock(mutex_);
        requested_.wait_for(lock, stop, worker.isActive() ? 50ms : 300ms,
                            [this] { return requests_.refresh || requests_.cancel || requests_.open; });
        requests = std::exchange(requests_, {});
    }
}

void RunMonitor::receive(View view, bool launchSettled, const QString& error) {
    view_ = std::move(view);
    starting_ = starting_ && !launchSettled;
    emit changed();
    if (!error.isEmpty()) {
        emit failed(error);
    }
}

} // namespace millrace::ui
