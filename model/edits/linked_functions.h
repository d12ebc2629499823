#pragma once

#include "model/dataflow/dataflow.h"

/// A function that is made from a query, and follows its edits. The link is Power Query's attribute,
/// FunctionQueryBinding.
namespace millrace {

/// The dataflow's parameters that a query names, which a function made from it takes.
QStringList parametersUsedBy(const Dataflow& dataflow, const QString& query);

/// Adds a function with the steps of `query`. It takes `parameters`, or else all that the query uses.
Dataflow withFunctionFrom(const Dataflow& dataflow, const QString& query, const QString& name,
                          const std::optional<QStringList>& parameters = {});

/// An empty `query` ends the link.
Dataflow withFunctionLink(const Dataflow& dataflow, const QString& function, const QString& query);

/// `edited`, with each linked function rewritten whose query has changed since `before`. A function that was itself
/// changed, or whose query has gone, is no longer linked. One that is called somewhere gains no argument. Throws
/// a Failure if the edit would make a function read a parameter, by way of another query, in place of its argument.
Dataflow withLinksFollowed(const Dataflow& edited, const Dataflow& before);

} // namespace millrace
