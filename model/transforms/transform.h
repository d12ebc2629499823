#pragma once

#include "model/m/document.h"
#include "model/transforms/field.h"
#include "model/transforms/nesting.h"

#include <functional>

/// The point-and-click transforms: what each asks for, and the translation between its values and M.
namespace millrace::transforms {

/// What is known of the table that a step will work on.
struct Sample {
    QStringList columns;
    QHash<QString, QString> types;
    QStringList selected;
    QHash<QString, QString> seenTypes; ///< For columns of type `any`, what all of their first rows hold.
    Nesting inner;                     ///< Of the column that is to be expanded.
    qint64 mostPieces = 0; ///< What `Transform::probe` gave for the split that is entered, once that is known.

    /// The cells of a column's first rows.
    std::function<QStringList(const QString& column)> texts = [](const QString&) { return QStringList(); };

    QString firstColumn() const { return selected.value(0, columns.value(0)); }
    QString typeOf(const QString& column) const { return types.value(column, "any"); }
    QString typeOfValues(const QString& column) const { return seenTypes.value(column, typeOf(column)); }

    /// Whether all of these hold amounts of money, which are to be summed in decimals.
    bool areMoney(const QStringList& names) const;

    /// `wanted`, with a number after it if a column has that name.
    QString unusedName(const QString& wanted) const;

    /// Throws a Failure if a column has that name.
    void checkUnused(const QString& name) const;
};

/// What has to be selected.
enum class Needs : std::uint8_t { Table, Column, Columns, SeveralColumns, TwoColumns, List, Record, Value, Cell };

/// One command and its form. Every form has the hidden formula `input`. Fields named `column` and `columns` start
/// as the selected ones.
struct Transform {
    using Hook = std::function<void(Values&, const Sample&)>;

    QString id;
    QString title; ///< Ends in an ellipsis if the command shows its form before it adds the step.
    QString icon;
    QString stepName; ///< May name the `$column`.
    QString hint;
    Needs needs = Needs::Table;
    ColumnKind columnKind = ColumnKind::All;
    std::vector<Field> fields;
    Pattern m;

    Hook suggest; ///< Proposes values, which hold until the user enters others.
    Hook derive;  ///< Sets the values that follow from the rest. May throw a Failure.
    Hook recall;  ///< Sets the advisory values of a step that is reopened.

    /// Folds the values of a new step into those of the step before it. Nothing if they have to stay apart.
    std::function<std::optional<Values>(Values earlier, const Values& later)> combine;

    /// For a split, M that gives the most pieces that any row has. It is never saved.
    Pattern probe;

    QString form; ///< Set if this is another transform with values chosen beforehand.

    bool asks() const { return title.endsWith(u'…'); }

    /// The title of its form, and of its edit.
    QString heading() const;

    /// Whether there is anything to show when its step is reopened.
    bool hasForm() const;

    /// The values that its form opens with.
    Values start(const QString& input, const Sample& sample) const;

    /// The same for a step that was read.
    Values resume(const Values& read, const Sample& sample) const;

    /// `after` is `before` with an entry changed. The values that were only proposed are proposed again.
    Values revise(const Values& before, Values after, const Sample& sample) const;

    /// The same when it is the sample that has changed.
    Values repropose(Values values, const Sample& before, const Sample& after) const;

    /// The values to write. Throws a Failure that says what is missing or wrong.
    Values finish(Values values, const Sample& sample) const;

    /// Whether it can work on the selected columns of a table.
    bool appliesTo(const Sample& sample) const;
};

/// In the order in which they are tried on a step.
const std::vector<Transform>& catalog();
const Transform& transformNamed(const QString& id);

struct Written {
    QString m;
    Values used;     ///< The values that the pattern asked for. The other fields do not apply.
    QString problem; ///< What the user still has to enter or mend. If there is one, `m` is of no use.
};

Written write(const Transform& transform, const Values& values);

struct RecognizedStep {
    const Transform* transform = nullptr;
    Values values; ///< As `Written::used`.
};

/// The form that could have written a step, whatever the step's spacing and quoting. If several could, the step's
/// name decides: "Added custom" stays a custom column when its formula is a mere product.
std::optional<RecognizedStep> read(const syntax::Document& document, const syntax::Expression& step,
                                   const QString& name = {});

} // namespace millrace::transforms
