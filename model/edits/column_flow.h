#pragma once

#include "model/dataflow/splice.h"
#include "model/m/syntax.h"

#include <QMap>
#include <QSet>

#include <functional>

namespace millrace {

/// New names of columns, by their old ones.
using ColumnRenames = QMap<QString, QString>;

/// Which of the renamed columns a value has, by their old names.
struct RenamedColumns {
    QSet<QString> own;
    QMap<QString, QSet<QString>> nested; ///< Those of the tables in a column, such as the one that a merge adds.
    bool isRow = false;

    bool isEmpty() const { return own.isEmpty() && nested.isEmpty(); }
    bool operator==(const RenamedColumns&) const = default;
};

/// Follows renamed columns through an expression, by what each table function does with the columns that it names, and
/// notes where their old names have to change. Code that it cannot see into is handed the columns under their old
/// names.
class ColumnFlow {
public:
    /// By the names of steps, queries and variables. That of a function stands for what the function gives.
    using Scope = QHash<QString, RenamedColumns>;

    /// The columns of a table that is appended to one with renamed columns. Empty if they cannot be found.
    using ColumnsOf = std::function<std::optional<QStringList>(const syntax::Expression&)>;

    ColumnFlow(ColumnRenames renames, ColumnsOf columnsOf)
        : renames_(std::move(renames)), columnsOf_(std::move(columnsOf)) {}

    RenamedColumns follow(const syntax::Expression& expression, const Scope& scope);

    const std::vector<Replacement>& replacements() const { return replacements_; }

private:
    class TableCall;

    RenamedColumns followLet(const syntax::Let& let, Scope scope);
    RenamedColumns followField(const syntax::FieldAccess& access, const Scope& scope);
    RenamedColumns followCall(const syntax::Invoke& call, const Scope& scope);
    RenamedColumns followAppend(const std::vector<syntax::ExpressionPtr>& tables, const Scope& scope);

    /// For a function that is called with `argument`.
    RenamedColumns followFunction(const syntax::Expression& function, const RenamedColumns& argument, Scope scope);

    void renameField(const syntax::Name& field, const QSet<QString>& columns);
    void renameText(const syntax::Expression& literal, const QSet<QString>& columns);
    void wrapInRename(const syntax::Expression& value, const RenamedColumns& columns, bool back);

    ColumnRenames renames_;
    ColumnsOf columnsOf_;
    std::vector<Replacement> replacements_;
};

} // namespace millrace
