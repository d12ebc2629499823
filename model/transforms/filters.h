#pragma once

#include "model/transforms/field.h"

/// The values of "filterRows" that a click in the grid stands for.
namespace millrace::transforms {

/// One condition. `test` is the label of an operator.
Values filterBy(const QString& column, const QString& test, const QString& literal);

/// Keeps just the rows with one of the literals, or else all other rows.
Values filterByList(const QString& column, const QStringList& literals, bool keep);

/// Keeps the texts that contain `search` in any case, but for some literals.
Values filterBySearch(const QString& column, const QString& search, const QStringList& exceptions);

/// The operators that suit a column of this type. With `onValue`, only those that compare with a value.
QStringList testsFor(const QString& type, bool onValue);

} // namespace millrace::transforms
