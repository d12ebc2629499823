#pragma once

#include "model/transforms/transform.h"

/// The parts of the catalog.
namespace millrace::transforms {

std::vector<Transform> columnTransforms();
std::vector<Transform> expandTransforms();
std::vector<Transform> splitTransforms();
std::vector<Transform> rowTransforms();
std::vector<Transform> groupTransforms();
std::vector<Transform> tableTransforms();
std::vector<Transform> statisticTransforms();
std::vector<Transform> twoColumnTransforms();
std::vector<Transform> cellTransforms();
std::vector<Transform> newColumnTransforms();

/// A command that writes the step of `base`, starting from the values that `choose` sets.
Transform preset(Transform base, const QString& id, const QString& title, const QString& icon, Transform::Hook choose);

/// Throws a Failure if an `operation` that needs numbers is asked of a column of another type.
void checkSummable(const QString& operation, const QString& column, const QString& type);

/// A hook that proposes a name that no column has for the field `name`.
Transform::Hook suggestName(const QString& wanted);

/// The pattern of the input with its `converted` columns changed to text, and the hook that finds those among the
/// columns of a field.
inline constexpr auto inputAsText =
    "<<Table.TransformColumnTypes($input, {$converted*<<{$_, type text};, >>}<<, $culture|>>)|$input>>";
Field convertedColumns();
Transform::Hook convertToText(const QString& field);

} // namespace millrace::transforms
