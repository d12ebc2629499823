#include "runtime/load/cluster/session.h"

#include "model/failure.h"
#include "model/wording.h"
#include "runtime/connectors/connections/downloads.h"
#include "runtime/load/cluster/livy.h"
#include "runtime/load/cluster/worker.h"
#include "runtime/platform/process.h"
#include "runtime/values/context/context.h"
#include "runtime/values/text/culture.h"

#include <QElapsedTimer>
#include <QJsonArray>
#include <QJsonDocument>
#include <QTimeZone>
#include <QUuid>

#include <condition_variable>
#include <thread>

namespace millrace::cluster {
namespace {

/// The text of driver.py.
const char* const driverScript =
#include <driver_script.inc>
    ;

/// The stages and the tasks of one job. The driver tells only of those that have changed, and by its own clock.
class Following {
public:
    Following() { clock_.start(); }

    /// Whether anything is new.
    bool take(const QJsonObject& news) {
        if (!news.contains("nowMs")) {
            return false;
        }
        // An answer is late by the way back, so the least difference is the truest.
        offsetMs_ = std::min(offsetMs_, (double(clock_.nsecsElapsed()) / 1e6) - news["nowMs"].toDouble());
        for (const QJsonValue stage : news["stages"].toArray()) {
            stages_[{stage["id"].toInt(), stage["attempt"].toInt()}] = stage.toObject();
        }
        return !news["stages"].toArray().isEmpty();
    }

    ClusterWork work() const {
        const auto endOf = [this](const QJsonValue& json) {
            return json["endMs"].isDouble() ? std::optional(json["endMs"].toDouble() + offsetMs_) : std::nullopt;
        };
        ClusterWork all;
        for (const auto& [key, stage] : stages_) {
            all.stages.push_back({key.first, stage["tasks"].toInteger(), stage["tasksDone"].toInteger(),
                                  stage["startMs"].toDouble() + offsetMs_, endOf(stage)});
            for (const QJsonValue task : stage["list"].toArray()) {
                all.tasks.push_back({key.first, task["index"].toInt(), task["worker"].toString(),
                                     task["startMs"].toDouble() + offsetMs_, endOf(task), task["failed"].toBool()});
            }
        }
        return all;
    }

private:
    QElapsedTimer clock_;
    double offsetMs_ = std::numeric_limits<double>::max();
    std::map<std::pair<int, int>, QJsonObject> stages_;
};

} // namespace

Session::Session(Cluster cluster) : cluster_(std::move(cluster)) {}

Session::~Session() = default;

void Session::connect(const std::stop_token& stop) {
    if (const auto connecting = connections::lockUnlessCancelled(connecting_); !livy_) {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        try {
            auto started = std::make_unique<LivySession>(cluster_.url, stop);
            started->run(QString(driverScript) + "\nmillrace = Driver(spark)\n", stop);
            livy_ = std::move(started);
            isConnected_ = true;
        } catch (const Failure&) {
            failure_ = std::current_exception();
            throw;
        }
    }
}

QJsonObject Session::call(const QString& method, const QJsonObject& argument, const std::stop_token& stop) {
    connect(stop);
    const QByteArray encoded = QJsonDocument(argument).toJson(QJsonDocument::Compact).toBase64();
    const QString printed = livy_->run("millrace.call('" + method + "', '" + QString::fromLatin1(encoded) + "')", stop);
    const QJsonDocument answer = QJsonDocument::fromJson(printed.trimmed().section('\n', -1).toUtf8());
    if (!answer.isObject()) {
        throw Failure("The driver of the cluster at " + cluster_.url +
                      " gave an answer that cannot be read: " + printed.left(200));
    }
    return answer.object();
}

QJsonObject Session::workerSettings() const {
    const m::Context* context = m::currentContext;
    const bool evaluates = context != nullptr && context->culture != nullptr;
    const auto startedAt = evaluates ? context->startedAt : std::chrono::system_clock::now();
    return {{"program", cluster_.program.isEmpty() ? platform::programPath() : cluster_.program},
            {"version", workerVersion()},
            {"zone", qEnvironmentVariable("TZ", QString::fromLatin1(QTimeZone::systemTimeZoneId()))},
            {"culture", evaluates ? context->culture->name() : "en-US"},
            {"startedAt", QString::number(startedAt.time_since_epoch().count())}};
}

QJsonObject Session::run(QJsonObject job, const Progress& progress) {
    using std::chrono::milliseconds;
    constexpr int mostMissedAnswers = 2;
    const QJsonObject named{{"id", "millrace-" + QUuid::createUuid().toString(QUuid::Id128)}};
    job["id"] = named["id"];
    job["worker"] = workerSettings();
    Following following;
    const auto follow = [&](const QJsonObject& news) {
        if (following.take(news) && progress) {
            progress(following.work());
        }
        return news["outcome"].toObject();
    };
    try {
        const auto started = std::chrono::steady_clock::now();
        call("start", job, m::stopToken());
        for (int missed = 0;;) {
            // Each question costs the driver some time, so a long job is asked less often.
            const auto share = duration_cast<milliseconds>(std::chrono::steady_clock::now() - started) / 20;
            m::pause(std::clamp(share, milliseconds(60), milliseconds(500)));
            try {
                if (QJsonObject outcome = follow(call("poll", named, m::stopToken())); !outcome.isEmpty()) {
                    return outcome;
                }
                missed = 0;
            } catch (const Failure&) {
                if (++missed > mostMissedAnswers) {
                    throw;
                }
                m::pause(std::chrono::seconds(missed));
            }
        }
    } catch (const Cancelled&) {
        if (isConnected_) {
            follow(cancel(named));
        }
        throw;
    }
}

/// If it fails, the driver stops the job once it misses the client.
QJsonObject Session::cancel(const QJsonObject& job) {
    const m::ContextScope unstoppable(nullptr);
    std::stop_source patience;
    const std::jthread timer([&patience](const std::stop_token& ended) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, ended, std::chrono::seconds(15), [] { return false; });
        patience.request_stop();
    });
    try {
        return call("cancel", job, patience.get_token());
    } catch (const Failure&) {
        throw Cancelled();
    }
}

QString Session::describe(const std::stop_token& stop) {
    const QJsonObject found = call("describe", workerSettings(), stop);
    const QString program = found["problem"].toString();
    return "Spark " + found["version"].toString() + " answers, with " +
           countText(found["cores"].toInteger(), "core", "cores") + ". " +
           (program.isEmpty() ? "Its workers can run Millrace."
                              : program + " Steps that need it will run on this machine.");
}

} // namespace millrace::cluster
