#include "runtime/load/refresh/opened_files.h"

#include "model/failure.h"
#include "runtime/platform/files.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/evaluator/host.h"

#include <QDateTime>
#include <QFileInfo>

#include <thread>

namespace millrace {
namespace {

using namespace std::chrono_literals;

/// A file's times move in steps of up to this, so two writes that close together can leave the same stamp.
constexpr std::chrono::milliseconds clockStep = 10ms;

/// A program that has a file open, and has not written to it for this long, is taken to be done.
constexpr std::chrono::milliseconds longestWritingPause = 5s;

/// What is left of `span` since a file last changed.
std::chrono::milliseconds restOf(std::chrono::milliseconds span, const QFileInfo& file) {
    const std::chrono::milliseconds age(file.metadataChangeTime().msecsTo(QDateTime::currentDateTimeUtc()));
    return std::clamp(span - age, 0ms, span);
}

QString stampOf(const QString& path) {
    const platform::Storage* remote = platform::remoteStorageOf(path);
    return remote != nullptr ? remote->version(path) : platform::changeStamp(path);
}

void awaitWriter(const QString& path, const QString& stamp) {
    const auto deadline = std::chrono::steady_clock::now() + restOf(longestWritingPause, QFileInfo(path));
    while (platform::isOpenForWriting(path) && platform::changeStamp(path) == stamp) {
        if (std::chrono::steady_clock::now() >= deadline) {
            return m::warn("Another program has the file '" + path + "' open for writing.");
        }
        m::sleepFor(std::chrono::milliseconds(50));
    }
}

} // namespace

void OpenedFiles::add(const QString& path) {
    const std::scoped_lock lock(mutex_);
    if (stamps_.contains(path)) {
        return;
    }
    const QString stamp = stampOf(path);
    if (platform::remoteStorageOf(path) != nullptr) {
        stamps_.insert(path, stamp);
    } else if (const QFileInfo file(path); file.isFile()) {
        stamps_.insert(path, stamp);
        std::this_thread::sleep_for(restOf(clockStep, file));
    }
}

QMap<QString, QString> OpenedFiles::stamps() const {
    const std::scoped_lock lock(mutex_);
    return stamps_;
}

void OpenedFiles::checkUnchanged() const {
    const QMap<QString, QString> all = stamps();
    for (const auto [path, stamp] : all.asKeyValueRange()) {
        if (stampOf(path) != stamp) {
            throw Failure("The file '" + path +
                          "' changed while it was being read, so nothing was loaded. Refresh again once it is whole.");
        }
    }
}

void OpenedFiles::checkWhole() const {
    const QMap<QString, QString> all = stamps();
    for (const auto [path, stamp] : all.asKeyValueRange()) {
        awaitWriter(path, stamp);
    }
    checkUnchanged();
}

void OpenedFiles::blameChanges(const std::function<void()>& work) const {
    try {
        work();
    } catch (const Failure&) {
        checkUnchanged();
        throw;
    }
}

} // namespace millrace
