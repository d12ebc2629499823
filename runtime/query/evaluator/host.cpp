#include "runtime/query/evaluator/host.h"

#include "runtime/query/engine/engine.h"
#include "runtime/values/context/observer.h"

#include <QDir>

namespace millrace::m {

std::shared_ptr<void> takeEngineTurn(const Host& host) {
    return host.engine->takeTurn(host.stop, [&host](bool waits) {
        if (host.observer) {
            host.observer->waitsForEngine(waits);
        }
    });
}

QString Host::resolve(const QString& path) const {
    return QDir::cleanPath(QDir(folder).absoluteFilePath(path));
}

} // namespace millrace::m
