#pragma once

#include "model/transforms/pattern.h"

#include <QVariant>

#include <limits>

namespace millrace::transforms {

/// What is entered in a form, by the names of its fields.
using Values = QVariantMap;

/// The columns that a command or an option is meant for.
enum class ColumnKind : std::uint8_t {
    All,
    Text,
    Number,
    Ordered,
    Date,
    Time,
    DateTime,
    Zoned,
    Duration,
    Table,
    Record,
    List
};

/// `type` is spelt as a preview spells it: "text", "Int64.Type". A column of type `any` may hold any single value.
bool isOfKind(ColumnKind wanted, const QString& type);

struct Option {
    QString label; ///< Also the field's value.
    Pattern m;
    ColumnKind columnKind = ColumnKind::All; ///< Judged by the `column` field beside it.
};

/// Of a field of names.
inline constexpr qsizetype mostNames = 16'384;

/// One input of a form.
struct Field {
    enum class Kind : std::uint8_t {
        // A QString, which is written as a text literal:
        Text,
        Name,
        Column,
        Delimiter,
        Culture,
        // A QStringList, which is written as a list of them:
        Columns,
        Names,
        // A QString of M:
        Literal, ///< A constant, a parameter or a column of the row.
        Formula,
        Query,
        // The rest:
        Integer, ///< A qint64.
        Choice,  ///< The label of an option.
        Flag,    ///< A bool, which chooses between two options.
        Rows,    ///< A QVariantList of the Values of `fields`.
    };

    Kind kind = Kind::Text;
    QString name;
    QString label; ///< A field without one is not shown.
    QVariant initial;
    bool optional = false;
    bool advisory = false; ///< It is not in the M itself, and only guides `Transform::derive`.
    qint64 minimum = 0;
    QString type;       ///< Of a literal. "column" stands for the type of the form's column.
    bool inRow = false; ///< Whether a literal may be a column.
    std::vector<Option> options;
    std::vector<Field> fields;

    Field orBlank() &&;
    Field startingAs(QVariant value) &&;
    Field orColumn() &&;

    /// The option that a value of a choice or a flag stands for, or null.
    const Option* option(const QVariant& value) const;

    /// The fields of each item, where a pattern repeats over this one.
    const std::vector<Field>& itemFields() const;
};

Values initialValues(const std::vector<Field>& fields);

/// The value of a field of rows: one for each of the columns, with the same further values.
QVariantList rowsFor(const QStringList& columns, Values row = {});

const Field* findField(const std::vector<Field>& fields, const QString& name);

/// Short ways to describe fields.
namespace field {

Field of(Field::Kind kind, const QString& name, const QString& label = {});
Field column(const QString& label = "Column");
Field columns(const QString& label = "Columns");
Field newName(const QString& initial = {});
Field integer(const QString& name, const QString& label, qint64 initial, qint64 minimum = 0);
Field literal(const QString& name, const QString& label, const QString& type = "column");
Field choice(const QString& name, const QString& label, std::vector<Option> options);
Field flag(const QString& name, const QString& label, Pattern off, Pattern on);
Field rows(const QString& name, const QString& label, std::vector<Field> fields);

/// The optional `culture`.
Field culture(const QString& label = {});

/// A choice named `type`. As a last argument it writes its own comma, and nothing for Any.
Field dataType(bool lastArgument = false);

/// `column`, `test` and the operands of a condition on a row, which `$test` writes.
std::vector<Field> condition();

/// What the functions that match alike texts have in common, and the pattern of their record, with `more` in it.
std::vector<Field> fuzzyOptions();
QString fuzzyRecord(const QString& more = {});

/// A pattern for a list of items that also reads a lone item without the outer braces.
QString listOf(const QString& name, const QString& item);

} // namespace field

/// A type that a column can be changed to.
struct DataType {
    QString label;
    QString name; ///< As a preview spells it.
    QString icon;

    /// `type text`, `Int64.Type`.
    QString m(bool nullable = false) const;
};

const std::vector<DataType>& dataTypes();

/// Any, for a name that is not among them.
const DataType& dataTypeNamed(const QString& name);

} // namespace millrace::transforms
