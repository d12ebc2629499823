#include "model/save_file.h"

#include "model/failure.h"

#include <QSaveFile>

namespace millrace {

std::optional<QString> trySaveFile(const QString& path, const QByteArray& content) {
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size() || !file.commit()) {
        return file.errorString();
    }
    return std::nullopt;
}

void saveFile(const QString& path, const QByteArray& content, const QString& problem) {
    if (const std::optional<QString> reason = trySaveFile(path, content)) {
        throw Failure(problem + ": " + *reason + '.', {.file = path});
    }
}

} // namespace millrace
