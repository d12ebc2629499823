#include "ui/console/shortcuts/shortcut_monitor.h"

#include "model/connections/object_location.h"
#include "model/wording.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/objects/sign_in.h"
#include "runtime/load/accelerate/filler.h"
#include "runtime/load/kql/session.h"
#include "runtime/load/kql/stored_functions.h"
#include "runtime/platform/remote_storage.h"

#include <QDeadlineTimer>
#include <QProcess>

#include <map>

namespace millrace::ui {
namespace {

using namespace std::chrono_literals;

/// All that the window shows of them.
QStringList lookOf(const ShortcutStates& states) {
    QStringList parts;
    for (const auto [folder, database] : states.asKeyValueRange()) {
        parts << folder << database.problem << database.tables << database.functions;
        for (const ShortcutState& state : database.shortcuts) {
            parts << state.shortcut.name << state.row().description();
        }
    }
    return parts;
}

} // namespace

QString ShortcutState::status() const {
    const QString size = sizeText(progress.cacheBytes);
    if (!progress.problem.isEmpty()) {
        return progress.problem;
    }
    if (!shortcut.isAccelerated()) {
        return QObject::tr("Not accelerated");
    }
    if (progress.pendingFiles > 0) {
        return QObject::tr("Accelerating, %1 to go").arg(countText(progress.pendingFiles, "file", "files"));
    }
    return progress.hotFiles == 0 ? QObject::tr("Accelerated, but no file is hot")
                                  : QObject::tr("Accelerated, %1").arg(size);
}

Row ShortcutState::row() const {
    Row shown{.key = shortcut.name,
              .glyph = {"link"},
              .text = shortcut.name,
              .detail = status(),
              .hint = shortcut.folder + '\n' + status()};
    if (!progress.problem.isEmpty()) {
        shown.badges = {{{"triangle-alert", Tone::Warning}, {}}};
    } else if (progress.pendingFiles > 0) {
        shown.trailing = percentText(std::min(progress.share(), 0.99));
    } else if (shortcut.isAccelerated()) {
        shown.badges = {{{"zap", Tone::Accent}, {}}};
    }
    return shown;
}

/// The part that works on a worker.
class ShortcutMonitor::Worker {
public:
    Worker(QString workspace, QString program) : workspace_(std::move(workspace)), program_(std::move(program)) {}

    ShortcutStates look(const std::stop_token& stop) {
        const std::scoped_lock lock(mutex_);
        ShortcutStates states;
        for (const Item& item : listItems(workspace_)) {
            try {
                if (item.kind == ItemKind::KqlDatabase) {
                    lookAt(item.folder, states[item.folder], stop);
                }
            } catch (const Failure& failure) {
                states[item.folder].problem = failure.toString();
            }
        }
        return states;
    }

private:
    struct WatchedDatabase {
        explicit WatchedDatabase(const QString& folder) : session(folder) {}

        kql::Session session;
        QStringList filledFor;
        QDeadlineTimer rest;
        std::vector<StoredTable> tables;
        QDeadlineTimer listingExpiry;
    };

    void lookAt(const QString& folder, DatabaseState& state, const std::stop_token& stop) {
        WatchedDatabase& known = databases_.try_emplace(folder, folder).first->second;
        if (known.listingExpiry.hasExpired()) {
            known.tables = listTables(folder);
            known.listingExpiry.setRemainingTime(platform::remoteStorageOf(folder + "/Tables") != nullptr ? 30s : 0s);
        }
        std::ranges::transform(known.tables, std::back_inserter(state.tables), &StoredTable::name);
        state.functions = kql::StoredFunctions(folder).all().keys();
        const Shortcuts shortcuts(folder);
        const QMap<QString, accelerate::Progress> progress = known.session.progress(shortcuts, stop);
        QStringList wanted;
        for (const Shortcut& shortcut : shortcuts.all()) {
            const accelerate::Progress& each = state.shortcuts.emplace_back(shortcut, progress[shortcut.name]).progress;
            if (each.wantsFilling) {
                wanted << QString("%1 %2 %3").arg(each.updatedAt).arg(each.pendingBytes).arg(shortcut.name);
            }
        }
        // The fill is another process, which reads all shortcuts and asks for no approval.
        if (std::ranges::any_of(shortcuts.all(), [](const Shortcut& shortcut) {
                return shortcut.isAccelerated() && ObjectLocation::isAddress(shortcut.folder) &&
                       !objects::mayConnect(ObjectLocation::of(shortcut.folder).source());
            })) {
            return;
        }
        // A fill that has changed nothing, as when it was killed, is not started again at once.
        if (!wanted.isEmpty() && (wanted != known.filledFor || known.rest.hasExpired()) &&
            !accelerate::isBeingFilled(folder)) {
            known.filledFor = wanted;
            known.rest.setRemainingTime(30s);
            startFilling(folder);
        }
    }

    void startFilling(const QString& folder) const {
        QProcess process;
        process.setProgram(program_);
        process.setArguments({"accelerate", folder});
        process.setProcessEnvironment(connections::environmentWithHeld());
        process.setStandardInputFile(QProcess::nullDevice());
        process.setStandardOutputFile(QProcess::nullDevice());
        process.setStandardErrorFile(QProcess::nullDevice());
        if (!process.startDetached()) {
            throw Failure(tr("The caches cannot be filled: %1 cannot be run.").arg(program_));
        }
    }

    QString workspace_;
    QString program_;
    std::mutex mutex_;
    std::map<QString, WatchedDatabase> databases_;
};

ShortcutMonitor::ShortcutMonitor(const QString& workspace, const QString& program, QObject* parent)
    : QObject(parent), worker_(std::make_shared<Worker>(workspace, program)) {
    pollTimer_.setSingleShot(true);
    connect(&pollTimer_, &QTimer::timeout, this, &ShortcutMonitor::look);
}

void ShortcutMonitor::look() {
    pollTimer_.stop();
    job_.start([worker = worker_](const std::stop_token& stop) { return worker->look(stop); },
               [this](ShortcutStates states) {
                   const bool fills = std::ranges::any_of(states, [](const DatabaseState& database) {
                       return std::ranges::any_of(database.shortcuts,
                                                  [](const auto& each) { return each.progress.wantsFilling; });
                   });
                   if (!states.isEmpty()) {
                       pollTimer_.start(fills ? 400ms : 2s);
                   }
                   const bool differ = lookOf(states) != lookOf(states_);
                   states_ = std::move(states);
                   if (differ) {
                       emit changed();
                   }
               });
}

} // namespace millrace::ui
