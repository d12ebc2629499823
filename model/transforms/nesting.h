#pragma once

#include <QStringList>

#include <QHash>
#include <cstdint>

namespace millrace::transforms {

/// What is inside a column of tables or records.
struct Nesting {
    /// It decides where a step can look for new names, and still fold.
    enum class Origin : std::uint8_t {
        Rows,   ///< Expanding them runs row by row.
        Merge,  ///< The column's type has the names.
        Source, ///< The files of a folder or the objects of a JSON list, which are expanded as one table.
    };

    QStringList names;             ///< In order of first appearance.
    QHash<QString, QString> types; ///< Of those columns of tables that declare one, as a preview spells them.
    Origin origin = Origin::Rows;
};

} // namespace millrace::transforms
