#pragma once

#include "runtime/values/context/readings.h"
#include "runtime/values/lazy.h"

#include <QDateTime>

namespace millrace {

/// A row of what Folder.Files and its kin give.
struct ListedFile {
    m::Lazy content;
    QString name;
    QString folder;             ///< Ends in a slash.
    std::optional<qint64> size; ///< Empty for a folder.
    QDateTime modified;
    QDateTime created;
    QDateTime accessed;
    bool readOnly = false;
    bool hidden = false;

    /// Set for a file that another query has yet to write. It gives all but the names, and waits for that query.
    std::function<ListedFile()> written;
};

m::Value fileListing(const std::vector<ListedFile>& files, const m::Stamps& origin, m::Kind content = m::Kind::Binary);

/// What Folder.Files gives: the files in a folder and below it, by name, each folder's own before those of its folders.
/// With `shownAs`, their paths start with that in place of the folder's.
m::Value folderFiles(const QString& folder, const QString& shownAs = {});

/// What Folder.Contents gives: the files and folders directly in a folder.
m::Value folderContents(const QString& folder, const QString& shownAs = {});

} // namespace millrace
