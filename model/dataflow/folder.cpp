#include "model/dataflow/folder.h"

#include "model/save_file.h"

#include <QDir>
#include <QFile>
#include <QFileInfo>

#include <algorithm>

namespace millrace::folder {
namespace {

constexpr QByteArrayView byteOrderMark("\xEF\xBB\xBF");

QByteArray readFile(const QString& folder, const char* name) {
    QFile file(QDir(folder).filePath(name));
    const Location location{.file = nameInMessages(folder, name)};
    if (!file.exists()) {
        throw Failure("The file is missing.", location);
    }
    QByteArray bytes = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    if (file.error() != QFileDevice::NoError) {
        throw Failure(QString("The file cannot be read: %1.").arg(file.errorString()), location);
    }
    return bytes;
}

void writeFile(const QString& folder, const char* name, const QByteArray& bytes) {
    const QString path = QDir(folder).filePath(name);
    if (QFile current(path); current.open(QIODevice::ReadOnly) && current.readAll() == bytes) {
        return;
    }
    if (const std::optional<QString> reason = trySaveFile(path, bytes)) {
        throw Failure(QString("The file cannot be saved: %1.").arg(*reason), {.file = nameInMessages(folder, name)});
    }
}

} // namespace

QString nameInMessages(const QString& folder, const char* file) {
    return QFileInfo(folder).fileName() + '/' + file;
}

DataflowFiles read(const QString& folder) {
    if (!QFileInfo(folder).isDir()) {
        throw Failure(QFileInfo::exists(folder) ? "A dataflow is a folder, such as Sales.Dataflow, and this is a file."
                                                : "There is no such dataflow.",
                      {.file = folder});
    }
    DataflowFiles files{.mashup = readFile(folder, mashupFile), .metadata = readFile(folder, metadataFile)};
    if (QDir(folder).exists(settingsFile)) {
        files.settings = readFile(folder, settingsFile);
    }
    return files;
}

void write(const QString& folder, const DataflowFiles& files) {
    if (!QDir().mkpath(folder)) {
        throw Failure("The folder cannot be created.", {.file = folder});
    }
    writeFile(folder, mashupFile, files.mashup);
    writeFile(folder, metadataFile, files.metadata);
    if (files.settings) {
        writeFile(folder, settingsFile, *files.settings);
    } else if (QFile stale(QDir(folder).filePath(settingsFile)); stale.exists() && !stale.remove()) {
        throw Failure(QString("The file cannot be removed: %1.").arg(stale.errorString()),
                      {.file = nameInMessages(folder, settingsFile)});
    }
}

QString decode(const QByteArray& bytes, const QString& name) {
    // Qt drops one mark. Bytes that are not UTF-8 show by not coming back, as they would not in a save.
    QString text = QString::fromUtf8(QByteArrayView(bytes));
    const QByteArray again = encode(text, bytes);
    if (again != bytes) {
        const qsizetype good = std::ranges::mismatch(bytes, again).in1 - bytes.begin();
        const auto offset = static_cast<int>(QString::fromUtf8(bytes.first(good)).size());
        throw Failure("The file is not UTF-8 text. Save it with that encoding.",
                      syntax::locateInText(text, offset, name));
    }
    return text;
}

QByteArray encode(const QString& text, const QByteArray& previous) {
    return previous.startsWith(byteOrderMark) ? text.toUtf8().prepend(byteOrderMark) : text.toUtf8();
}

} // namespace millrace::folder
