#include "runtime/connectors/delta/replay.h"

#include "runtime/connectors/delta/checkpoint.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/engine/engine.h"

#include <QJsonDocument>

namespace millrace::delta {
namespace {

/// An entry that is cut between two lines is still JSON. Only the counts that it starts with give it away.
class FileCounts {
public:
    void take(const QJsonObject& action) {
        // Other operations of other writers count files that they do not list.
        if (const QJsonValue info = action[u"commitInfo"];
            info[u"operation"] == "WRITE" || info[u"engineInfo"] == "Millrace") {
            adds_ += info[u"operationMetrics"][u"num_added_files"].toInteger();
            removes_ += info[u"operationMetrics"][u"num_removed_files"].toInteger();
        }
        adds_ -= action.contains(u"add") || action.contains(u"cdc") ? 1 : 0;
        removes_ -= action.contains(u"remove") ? 1 : 0;
    }

    bool areMet() const { return adds_ <= 0 && removes_ <= 0; }

private:
    qint64 adds_ = 0;
    qint64 removes_ = 0;
};

/// Builds a snapshot from actions, oldest first.
class Replay {
public:
    explicit Replay(const QString& folder) : table_{folder} {}

    void takeCheckpoint(qint64 version, const QStringList& parts, const std::shared_ptr<Engine>& engine) {
        table_.version = table_.checkpoint = version;
        checkDigest(table_.folder, version, parts);
        if (parts[0].endsWith(".json")) {
            takeEntry(parts[0]);
        } else {
            takeParquet(parts, engine);
        }
        if (!sidecars_.isEmpty()) {
            takeParquet(QStringList(sidecars_), engine);
        }
        if (table_.protocol.isEmpty() || table_.schema().isEmpty()) {
            throw Failure("This checkpoint of a Delta log is damaged. It has no protocol or no columns.",
                          {.file = platform::shownPath(parts[0])});
        }
    }

    /// By number, because a listing can miss an entry that appears while it is made, and still show the next.
    /// `damage` is why no later checkpoint serves.
    void takeEntries(qint64 last, const std::optional<Failure>& damage = {}) {
        while (table_.version < last) {
            const QString path = pathInLog(table_.folder, ++table_.version, ".json");
            try {
                takeEntry(path);
            } catch (const platform::Unreadable&) {
                if (platform::storageOf(path).exists(path)) {
                    throw;
                }
                const QString gap = QString("no log entry for version %1").arg(table_.version);
                throw damage
                    ? Failure(damage->message() + " There is " + gap + " to read in its place.", damage->location())
                    : table_.refusal("is damaged: it has " + gap);
            }
        }
    }

    const Snapshot& table() const { return table_; }

    Snapshot finished() && {
        table_.order.removeIf([&](const QString& path) { return !table_.files.contains(path); });
        table_.order.removeDuplicates();
        return std::move(table_);
    }

private:
    void takeEntry(const QString& path) {
        const QByteArray content = platform::storageOf(path).read(path);
        const QString shown = platform::shownPath(path);
        FileCounts counts;
        bool empty = true;
        int number = 0;
        for (const QByteArray& line : content.split('\n')) {
            ++number;
            if (!line.trimmed().isEmpty()) {
                counts.take(take(line, {.file = shown, .line = number, .column = 1}));
                empty = false;
            }
        }
        if (empty || !counts.areMet()) {
            throw Failure(
                QString("This entry of a Delta log is %1, so the rows of the table are not known. Restore the "
                        "entry from a backup, or delete the table and load it again.")
                    .arg(empty ? "empty" : "cut short"),
                {.file = shown});
        }
    }

    void takeParquet(const QStringList& files, const std::shared_ptr<Engine>& engine) {
        for (const QStringList& row : readCheckpoint(files, engine)) {
            take(row[0].toUtf8(), {.file = files[0]});
        }
    }

    /// Writers spell the path of one file in several ways. The first spelling stands for all.
    QString pathOf(const QJsonObject& action) {
        const QString path = action[u"path"].toString();
        QString& first = spellings_[isRemote(path) ? path : table_.locate(path)];
        return first = first.isNull() ? path : first;
    }

    QJsonObject take(const QByteArray& line, const Location& location) {
        const QJsonObject action = QJsonDocument::fromJson(line).object();
        const auto lacksPath = [&](const QJsonValue& file) {
            return !file.isUndefined() && !file.isNull() && file[u"path"].toString().isEmpty();
        };
        if (action.isEmpty() || lacksPath(action[u"add"]) || lacksPath(action[u"remove"])) {
            throw Failure("This entry of a Delta log is damaged.", location);
        }
        table_.protocol = action[u"protocol"].toObject(table_.protocol);
        table_.metadata = action[u"metaData"].toObject(table_.metadata);
        if (const QJsonObject added = action[u"add"].toObject(); !added.isEmpty()) {
            const QString path = pathOf(added);
            table_.files.insert(path, added);
            table_.tombstones.remove(path);
            table_.order << path;
        }
        if (const QJsonObject removed = action[u"remove"].toObject(); !removed.isEmpty()) {
            remove(removed);
        }
        if (const QJsonObject transaction = action[u"txn"].toObject(); !transaction.isEmpty()) {
            table_.transactions.insert(transaction[u"appId"].toString(), transaction);
        }
        if (const QJsonValue sidecar = action[u"sidecar"][u"path"]; sidecar.isString()) {
            sidecars_ << table_.locate("_delta_log/_sidecars/" + sidecar.toString().section('/', -1));
        }
        return action;
    }

    /// A file that gets a new deletion vector is added with it and removed with the old one, in either order.
    void remove(const QJsonObject& action) {
        const QString path = pathOf(action);
        if (!table_.files.contains(path) || deletionVectorId(table_.files[path]) == deletionVectorId(action)) {
            table_.files.remove(path);
            table_.tombstones.insert(path, action);
        }
    }

    Snapshot table_;
    QHash<QString, QString> spellings_;
    QStringList sidecars_;
};

qint64 newestVersion(const LogListing& log) {
    return std::max(log.entries.isEmpty() ? -1 : log.entries.lastKey(),
                    log.checkpoints.isEmpty() ? -1 : log.checkpoints.lastKey());
}

Replay replayedTo(qint64 last, const QString& folder, const LogListing& log, std::shared_ptr<Engine>& engine) {
    std::optional<Failure> damage;
    for (auto checkpoint = log.checkpoints.upperBound(last); checkpoint != log.checkpoints.begin();) {
        --checkpoint;
        engine = engine ? engine : std::make_shared<Engine>();
        Replay replay(folder);
        try {
            replay.takeCheckpoint(checkpoint.key(), checkpoint.value(), engine);
        } catch (const Failure& failure) {
            damage.emplace(damage.value_or(failure));
            continue;
        }
        replay.takeEntries(last, damage);
        return replay;
    }
    Replay replay(folder);
    replay.takeEntries(last, damage);
    return replay;
}

} // namespace

qint64 oldestVersion(const LogListing& log) {
    if (log.entries.contains(0) || log.checkpoints.isEmpty()) {
        return log.entries.isEmpty() ? -1 : 0;
    }
    return log.checkpoints.firstKey();
}

Snapshot replayLog(const QString& folder, std::shared_ptr<Engine> engine, std::optional<qint64> version) {
    const LogListing log = LogListing::of(folder);
    const qint64 newest = newestVersion(log);
    if (version && newest >= 0 && (*version < oldestVersion(log) || *version > newest)) {
        throw Snapshot{folder}.refusal(
            QString("has no version %1. Its log has %2 to %3").arg(*version).arg(oldestVersion(log)).arg(newest));
    }
    return replayedTo(std::min(version.value_or(newest), newest), folder, log, engine).finished();
}

void replayEach(const QString& folder, std::shared_ptr<Engine> engine, qint64 first,
                const std::function<void(const Snapshot&)>& visit) {
    const LogListing log = LogListing::of(folder);
    Replay replay = replayedTo(first, folder, log, engine);
    for (qint64 version = first; version <= newestVersion(log); ++version) {
        replay.takeEntries(version);
        visit(replay.table());
    }
}

} // namespace millrace::delta
