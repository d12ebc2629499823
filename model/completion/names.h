#pragma once

#include <QHash>
#include <QStringList>

namespace millrace {
class Dataflow;
}

/// What helps while M is typed. It works on any text, finished or not, and evaluates nothing.
namespace millrace::completion {

struct Help {
    QString declaration; ///< Of a function: `Text.Start(text as nullable text, count as number) as nullable text`.
    QString description;
};

/// The names of the library.
using Glossary = QHash<QString, Help>;

/// What a text can name, besides the library and what it defines itself.
struct Names {
    QStringList queries; ///< For KQL, the tables.
    QStringList steps;
    QStringList columns;
    QHash<QString, QString> declarations; ///< Of those queries and steps that are functions.
    QString ownStep;                      ///< The step that the text defines, which only `@` reaches.

    bool operator==(const Names&) const = default;
};

/// For the text of a step, or with no step that of the whole query. The columns are left to the caller.
Names namesAt(const Dataflow& dataflow, const QString& query, const QString& step);

} // namespace millrace::completion
