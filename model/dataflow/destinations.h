#pragma once

#include "model/dataflow/attributes.h"
#include "model/dataflow/query.h"

#include <QSet>

namespace millrace {

/// Reads how a query loads its destinations. Settings that are not valid refuse the load, and not the dataflow.
void readIncremental(const Attributes& attributes, Query& query);

/// Reads where queries load from the attributes that Fabric writes.
class DestinationReader {
public:
    DestinationReader(const Attributes& section, QSet<QString> queries);

    std::vector<Destination> read(const QString& query, const Attributes& attributes);

    /// The queries that exist only to describe a destination, among those read so far.
    const QSet<QString>& targets() const { return targets_; }

    std::optional<Destination> byDefault() const { return hasDefault_ ? std::optional(default_) : std::nullopt; }

private:
    void readKindOfTarget(const Attributes& typeSettings, Destination& destination);
    void addTarget(const QString& query, Destination& destination);
    Destination navigation(const Attributes& definition);
    Destination explicitDestination(const Attributes& attributes);

    QSet<QString> queries_;
    QSet<QString> targets_;
    Destination default_;
    bool hasDefault_ = false;
};

} // namespace millrace
