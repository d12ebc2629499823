#include "runtime/load/destinations/file_rows.h"

#include "runtime/platform/remote_storage.h"
#include "runtime/query/export/export.h"
#include "runtime/values/context/context.h"
#include "runtime/values/row_errors.h"
#include "runtime/values/type.h"
#include "runtime/values/whole_text.h"

#include <QFileInfo>

namespace millrace {
namespace {

Failure nested(const m::Table& table, int column) {
    return Failure("The column '" + (*table.names())[column] +
                   "' holds nested values, which a destination cannot store. Expand it or remove it.");
}

} // namespace

void checkFlat(const m::Table& table) {
    for (int column = 0; column < table.width(); ++column) {
        if (table.column(column).type.type().kind > m::Kind::Binary) {
            throw nested(table, column);
        }
    }
}

qint64 readFlatRows(const m::Table& table, const std::function<void(const m::Row&, qint64)>& take) {
    qint64 number = 0;
    m::Row row;
    for (const m::RowCursor next = table.open(); next(row);) {
        m::checkCancelled();
        ++number;
        for (int column = 0; column < table.width(); ++column) {
            try {
                m::checkWholeText(row[column].get());
            } catch (const m::Error& error) {
                throw plan::cellFailure(m::inFileOf(error, table, row), (*table.names())[column], number);
            }
            if (row[column].get().kind() > m::Kind::Binary) {
                throw nested(table, column);
            }
        }
        take(row, number);
    }
    return number;
}

QString realPathOf(const QString& path) {
    return platform::remoteStorageOf(path) == nullptr && QFile::exists(path) ? QFileInfo(path).canonicalFilePath()
                                                                             : path;
}

void startDraftOf(const QString& path, std::optional<Draft>& draft) {
    const QString folder = QFileInfo(realPathOf(path)).path();
    Draft::sweep(folder, [] { return Draft::Committed(); });
    draft.emplace(folder);
}

void replaceWithDraft(const QString& path, const Draft& draft) {
    if (const platform::RemoteStorage* remote = platform::remoteStorageOf(path)) {
        return remote->move(draft.scratch(), path);
    }
    platform::flushToDisk(draft.scratch());
    if (QFile::exists(path)) {
        QFile::setPermissions(draft.scratch(), QFile::permissions(path));
    }
    platform::moveInto(draft.scratch(), realPathOf(path));
    platform::flushToDisk(QFileInfo(realPathOf(path)).path());
}

} // namespace millrace
