#pragma once

#include "model/dataflow/check.h"
#include "model/dataflow/partitioning.h"
#include "model/dataflow/run_on.h"
#include "model/m/syntax.h"

#include <QStringList>

namespace millrace {

/// A variable of a query's outer `let`. A query that is no `let` has one step, named Source.
struct Step {
    QString name;
    syntax::ExpressionPtr value;
};

enum class UpdateMethod : std::uint8_t { Replace, Append };

struct ColumnMapping {
    QString source;
    QString destination;

    bool operator==(const ColumnMapping&) const = default;
};

/// Where a query loads, from its own attributes or the dataflow's default.
struct Destination {
    enum class Kind : std::uint8_t {
        DeltaTable,
        File,
        DatabaseTable, ///< Its query, or one that it names, calls the function of a database.
    };

    QString query; ///< The query that navigates there.
    /// Then `query` leads to a store or a schema, and the table is named after the loaded query.
    bool isDefault = false;
    UpdateMethod method = UpdateMethod::Replace;
    bool dynamicSchema = true;
    bool allowCreation = true;
    std::vector<ColumnMapping> mappings; ///< Empty: every column under its own name.
    QStringList upsertKeys;              ///< If set, it upserts whatever the method says.
    bool isAutomatic = false;            ///< Its settings are left to Millrace: Replace, with a dynamic schema.
    Kind kind = Kind::DeltaTable;
    QString formatQuery; ///< For a file, the query that gives its Csv.OutputConfiguration, if any.
    QString unsupported; ///< If set, why Millrace cannot load here.

    bool replacesTable() const {
        return kind == Kind::DeltaTable && method == UpdateMethod::Replace && upsertKeys.isEmpty();
    }
    bool operator==(const Destination&) const = default;
};

/// A query whose value has `meta [IsParameterQuery = true, ...]`.
struct Parameter {
    syntax::ExpressionPtr value; ///< Without the metadata.
    syntax::Primitive type = syntax::Primitive::Any;
    bool required = false;
    std::vector<syntax::ExpressionPtr> allowed; ///< Empty if any value is.
};

/// A member of the dataflow's section, with its settings.
struct Query {
    /// What the syntax and the attributes alone tell. Only Data is evaluated by a refresh.
    enum class Role : std::uint8_t { Data, Parameter, Function, DestinationTarget };

    QString name;
    Role role = Role::Data;
    bool staged = true; ///< Never set for a role other than Data.
    bool hidden = false;
    syntax::ExpressionPtr value;
    std::vector<Step> steps;
    std::vector<Destination> destinations;
    bool requiresFastCopy = false;
    bool setsErrorsAside = false; ///< Rows with an error go to a table of their own, and the others load.
    int requestsAtOnce = 1;       ///< Of a step that makes a web request for each row or item.
    QStringList references;       ///< The queries that its text names directly, itself excepted.
    bool namesItself = false;
    QString description;
    QString madeFrom;                         ///< Of a function: the query whose edits it follows.
    std::optional<Parameter> parameter;       ///< Set if the role is Parameter.
    std::optional<Partitioning> partitioning; ///< With `incremental`, its buckets.
    std::optional<Incremental> incremental;   ///< Only for a query that has a destination.
    std::vector<Check> checks;
    std::optional<RunOn> runOn; ///< Empty: as the dataflow does.
    std::optional<int> timeLimitSeconds;
    int retries = 0; ///< How often it is tried again after a passing fault of a source.
};

} // namespace millrace
