#include "ui/workspace/open_failure.h"

#include <QDesktopServices>
#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QUrl>
#include <algorithm>

namespace millrace::ui {
namespace {

QString faultyFile(const QString& dataflowFolder, const Location& at) {
    const QFileInfo file(QDir(dataflowFolder), QFileInfo(at.file).fileName());
    return file.isFile() ? file.filePath() : QString();
}

/// The faulty line around its column, with a caret under that.
QString excerpt(const QString& path, const Location& at) {
    constexpr int reach = 32;
    QFile file(path);
    if (at.line < 1 || path.isEmpty() || !file.open(QIODevice::ReadOnly | QIODevice::Text)) {
        return {};
    }
    const QString line = QString::fromUtf8(file.readAll()).section('\n', at.line - 1, at.line - 1).replace('\t', ' ');
    const int before = std::clamp(at.column - 1, 0, reach);
    const QString cut = at.column - 1 > before ? "…" : "";
    const QString shown = cut + line.mid(at.column - 1 - before, 2 * reach);
    return shown.trimmed().isEmpty() ? QString() : shown + '\n' + QString(cut.size() + before, ' ') + '^';
}

} // namespace

Notice::Content openFailureNotice(const QString& workspace, const QString& folder, const Failure& failure,
                                  const std::function<void()>& retry) {
    const QString file = faultyFile(folder, failure.location());
    Location at = failure.location();
    at.file = at.file.startsWith(workspace) ? QDir(workspace).relativeFilePath(at.file) : at.file;
    Notice::Content content{.glyph = {"circle-alert", Tone::Danger},
                            .title = Notice::tr("%1 cannot be opened").arg(QFileInfo(folder).completeBaseName()),
                            .text = (at.toString() + '\n' + failure.message()).trimmed(),
                            .code = excerpt(file, at),
                            .remedies = {{Notice::tr("Try again"), retry}}};
    if (!file.isEmpty()) {
        content.remedies.push_back(
            {Notice::tr("Open the file"), [file] { QDesktopServices::openUrl(QUrl::fromLocalFile(file)); }});
    }
    return content;
}

} // namespace millrace::ui
