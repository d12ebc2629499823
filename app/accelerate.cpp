#include "app/output.h"
#include "runtime/load/accelerate/filler.h"
#include "runtime/platform/terminal.h"

namespace millrace::app {

int runAccelerate(const QString& database) {
    QMap<QString, accelerate::Progress> last;
    const auto tell = [&](const QString& name, const accelerate::Progress& progress) {
        if (progress.pendingFiles > 0 && (!last.contains(name) || last[name].pendingFiles != progress.pendingFiles)) {
            printError(name + ": " + percentText(progress.share()) + ", " +
                       countText(progress.pendingFiles, "file", "files") + " to go");
        }
        last[name] = progress;
    };
    const QMap<QString, QString> failures =
        accelerate::fillCaches(requireKqlDatabase(database), platform::stopOnInterrupt(), tell);
    for (const auto [name, progress] : last.asKeyValueRange()) {
        if (!failures.contains(name)) {
            printLine((name + ": " + countText(progress.hotFiles - progress.pendingFiles) + " of " +
                       countText(progress.hotFiles, "hot file", "hot files") + " cached, in " +
                       sizeText(progress.cacheBytes) + ". " + progress.problem)
                          .trimmed());
        }
    }
    for (const auto [name, failure] : failures.asKeyValueRange()) {
        printError(name + ": " + failure);
    }
    if (last.isEmpty() && failures.isEmpty()) {
        printError("The database has no accelerated shortcut.");
    }
    return failures.isEmpty() ? exitDone : exitFailed;
}

} // namespace millrace::app
