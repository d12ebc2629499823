#pragma once

#include "model/sources/import.h"
#include "runtime/values/table.h"

#include <QSet>

namespace millrace::infer {

/// Takes the header out of each file's table, and adds to the import the steps that make its names fit to load.
class Headings {
public:
    Headings(sources::Import& import, bool tidies) : import_(import), tidies_(tidies) {}

    /// The rows below the header, under the names that those steps give.
    m::TableRef bodyOf(m::TableRef table);

    /// Whether that name stands in for a blank heading.
    bool isMadeUp(const QString& name) const { return madeUp_.contains(name); }

private:
    m::TableRef renamed(const m::Table& table, const QList<bool>& blanks);
    QString newName(const QStringList& names, qsizetype column, bool isBlank) const;

    sources::Import& import_;
    bool tidies_;
    QSet<QString> madeUp_;
    QHash<QString, QString> spellings_; ///< The names so far, by their folded case.
};

} // namespace millrace::infer
