#include "ui/kit/files/save_file.h"

#include "model/failure.h"

#include <QSaveFile>

namespace millrace::ui {

void saveFile(const QString& path, const QByteArray& content, const QString& problem) {
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size() || !file.commit()) {
        throw Failure(problem + ": " + file.errorString() + '.', {.file = path});
    }
}

} // namespace millrace::ui
