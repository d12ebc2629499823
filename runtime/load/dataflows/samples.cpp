#include "runtime/load/dataflows/samples.h"

#include "model/failure.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/dataflows/month_end_files.h"
#include "runtime/platform/files.h"
#include "runtime/platform/process.h"

#include <QDir>
#include <QDirIterator>

namespace millrace {
namespace {

void copyIfAbsent(const QString& from, const QString& to) {
    if (QFile::exists(to)) {
        return;
    }
    platform::createFolder(QFileInfo(to).path());
    QFile source(from);
    if (!source.copy(to)) {
        throw Failure("Cannot write the sample: " + source.errorString(), {.file = to});
    }
    // An installed sample may be read-only, and a copy takes that along.
    QFile::setPermissions(to, QFile::permissions(to) | QFile::WriteOwner);
}

} // namespace

void writeSamples(const QString& folder) {
    const QDir program = QFileInfo(platform::programPath()).dir();
    // An installed program is in bin/, beside share/. In a build folder, share/ is beside the program.
    const QString prefix = program.dirName() == "bin" ? "../" : "";
    const QDir samples(QDir::cleanPath(program.filePath(prefix + "share/millrace/samples")));
    if (!samples.exists()) {
        throw Failure("The samples are missing from this installation.", {.file = samples.path()});
    }
    const QDir workspace(folder);
    for (QDirIterator files(samples.path(), QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        const QString file = files.next();
        copyIfAbsent(file, workspace.filePath(samples.relativeFilePath(file)));
    }
    writeMonthEndFiles(workspace.filePath("data/month end"));
    platform::createFolder(workspace.filePath("Lake" + suffixOf(ItemKind::Lakehouse)));
    platform::createFolder(workspace.filePath("Dw" + suffixOf(ItemKind::Warehouse)));
    for (const QString layer : {"/Bronze", "/Silver", "/Gold"}) {
        platform::createFolder(workspace.filePath(layeredSample + layer + suffixOf(ItemKind::Lakehouse)));
    }
}

} // namespace millrace
