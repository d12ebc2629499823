#include "runtime/load/staging/staging_area.h"

#include "model/m/references.h"
#include "runtime/connectors/fabric/resolving.h"
#include "runtime/connectors/fabric/staged_copy.h"

#include <QDirIterator>

namespace millrace {
namespace {

QStringList stagedDataflows(const QString& workspace) {
    return QDir(privatePath(workspace, "staging")).entryList(QDir::Dirs | QDir::Hidden | QDir::NoDotAndDotDot);
}

bool tryRemove(const QString& dataflowFolder) {
    const auto lock = lockDataflow(dataflowFolder);
    return lock && QDir(stagingFolder(dataflowFolder)).removeRecursively();
}

/// Whether one dataflow may read the staged rows of another. Where its text does not tell which it reads, it may.
bool mayRead(const Dataflow& reader, const QString& folder) {
    for (const Query& query : reader.queries()) {
        if (std::ranges::count(syntax::outerReferences(*query.value), "PowerPlatform.Dataflows",
                               &syntax::Reference::name) == 0) {
            continue;
        }
        bool namesOne = false;
        for (const Need& need : needsOf(reader)) {
            if (need.kind == ItemKind::Dataflow) {
                const std::optional<Item> item = fabric::findItem(reader.workspace(), ItemKind::Dataflow, need.id);
                namesOne = namesOne || need.query == query.name;
                if (item && QFileInfo(item->folder) == QFileInfo(folder)) {
                    return true;
                }
            }
        }
        if (!namesOne) {
            return true;
        }
    }
    return false;
}

bool isReadByAnother(const QString& workspace, const QString& folder) {
    return std::ranges::any_of(listItems(workspace), [&](const Item& item) {
        try {
            return item.kind == ItemKind::Dataflow && QFileInfo(item.folder) != QFileInfo(folder) &&
                   mayRead(Dataflow::load(item.folder), folder);
        } catch (const Failure&) {
            return true; // Once it is mended, it may.
        }
    });
}

} // namespace

std::unique_ptr<platform::FileLock> lockDataflow(const QString& dataflowFolder) {
    const QFileInfo dataflow(dataflowFolder);
    return platform::FileLock::attempt(privateFolder(dataflow.path(), "locks") + "/" + dataflow.fileName());
}

qint64 stagingSize(const QString& workspace) {
    qint64 bytes = 0;
    for (QDirIterator files(privatePath(workspace, "staging"), QDir::Files, QDirIterator::Subdirectories);
         files.hasNext();) {
        bytes += files.nextFileInfo().size();
    }
    return bytes;
}

KeptStaging clearStaging(const QString& workspace) {
    KeptStaging kept;
    for (const QString& name : stagedDataflows(workspace)) {
        const QFileInfo dataflow(workspace + "/" + name);
        if (dataflow.exists() && isReadByAnother(workspace, dataflow.filePath())) {
            kept.readByOthers << dataflow.completeBaseName();
        } else if (!tryRemove(dataflow.filePath())) {
            kept.beingRefreshed << dataflow.completeBaseName();
        }
    }
    return kept;
}

void removeOrphanedStaging(const QString& workspace) {
    for (const QString& name : stagedDataflows(workspace)) {
        if (const QString dataflow = workspace + "/" + name; !QFileInfo::exists(dataflow)) {
            tryRemove(dataflow);
        }
    }
}

} // namespace millrace
