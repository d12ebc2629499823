#pragma once

#include "model/dataflow/dataflow.h"

namespace millrace {

/// A parameter as its manager shows it.
struct ParameterValues {
    QString original; ///< Its name in the dataflow. Empty for a new one.
    QString name;
    syntax::Primitive type = syntax::Primitive::Text;
    bool required = true;
    QString value;       ///< As a user types it. For a computed value, its M.
    QStringList allowed; ///< Typed in the same way. Empty allows any.

    bool operator==(const ParameterValues&) const = default;
};

ParameterValues valuesOf(const Dataflow& dataflow, const Query& parameter);
std::vector<ParameterValues> parametersOf(const Dataflow& dataflow);

/// Adds, changes, renames and deletes parameters until the dataflow has these. What is the same is not rewritten, and
/// other metadata stays. A Failure names as its query the parameter that is at fault.
Dataflow withParameters(const Dataflow& dataflow, const std::vector<ParameterValues>& parameters);

} // namespace millrace
