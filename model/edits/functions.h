#pragma once

#include "model/dataflow/dataflow.h"

/// Calling a query that is a function.
namespace millrace {

/// Throws a Failure if the query is no function.
const std::vector<syntax::Function::Parameter>& parametersOfFunction(const Dataflow& dataflow, const QString& function);

struct Argument {
    enum class Kind : std::uint8_t { Value, Column, Query };

    Kind kind = Kind::Value;
    QString text; ///< A value as a user types it, or a name. Empty leaves an optional parameter null.

    bool operator==(const Argument&) const = default;
};

struct Invocation {
    QString function;
    std::vector<Argument> arguments; ///< One for each parameter.

    bool operator==(const Invocation&) const = default;
};

/// Such as `Clean([Name], 3)`. Throws a Failure that names the parameter whose argument does not fit it.
/// `within` is the query that will hold the call, if it exists.
QString callText(const Dataflow& dataflow, const Invocation& invocation, const QString& within = {});

/// A step that adds a column by calling a function for each row.
struct InvokedColumn {
    QString input; ///< The step that it reads.
    QString column;
    Invocation invocation;

    bool operator==(const InvokedColumn&) const = default;
};

QString stepText(const Dataflow& dataflow, const QString& query, const InvokedColumn& values);

/// Empty unless `stepText` would write the same step from the values.
std::optional<InvokedColumn> readInvokedColumn(const Dataflow& dataflow, const Query& query, const Step& step);

} // namespace millrace
