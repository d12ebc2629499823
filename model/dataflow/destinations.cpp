#include "model/dataflow/destinations.h"

#include <cmath>

namespace millrace {
namespace {

/// The first reason stands.
void refuse(Destination& destination, const QString& reason) {
    if (destination.unsupported.isEmpty()) {
        destination.unsupported = reason;
    }
}

void readUpdateMethod(const Attributes& method, Destination& destination) {
    const QString kind = method.requiredText(u"Kind");
    if (kind == "Append") {
        destination.method = UpdateMethod::Append;
    } else if (method.exists() && kind != "Replace") {
        refuse(destination, QString("Millrace does not have the update method \"%1\".").arg(kind));
    }
}

void readManualSettings(const Attributes& settings, Destination& destination) {
    readUpdateMethod(settings.record(u"UpdateMethod"), destination);
    destination.allowCreation = settings.logical(u"AllowCreation").value_or(destination.allowCreation);
    destination.dynamicSchema = settings.logical(u"DynamicSchema").value_or(false);
    for (const Attributes& mapping : settings.record(u"ColumnSettings").records(u"Mappings")) {
        destination.mappings.push_back({.source = mapping.requiredText(u"SourceColumnName"),
                                        .destination = mapping.requiredText(u"DestinationColumnName")});
    }
}

Period periodIn(const Attributes& settings, QStringView field) {
    const std::optional<Period> period = periodFromString(settings.requiredText(field).toLower());
    if (!period) {
        throw Failure(field.toString() + QString(" must be Day, Week, Month, Quarter or Year."));
    }
    return *period;
}

Incremental incrementalIn(const Attributes& settings) {
    constexpr double longest = 1e6;
    const double size = settings.number(u"WindowSize").value_or(0);
    if (size < 1 || size > longest || size != std::floor(size)) {
        throw Failure("WindowSize must be a whole number from 1 to 1,000,000.");
    }
    return {.column = settings.requiredText(u"FilterColumnName"),
            .windowSize = int(size),
            .windowUnit = periodIn(settings, u"WindowUnit"),
            .bucket = periodIn(settings, u"BucketUnit"),
            .bookmark = settings.text(u"BookmarkColumnName").value_or(QString()),
            .onlyConcluded = settings.logical(u"ConsiderOnlyConcludedPeriods").value_or(false),
            .requiresFolding = settings.logical(u"RequireIncrementalRefreshQueryToFold").value_or(false)};
}

} // namespace

void readIncremental(const Attributes& attributes, Query& query) {
    const Attributes settings = attributes.record(u"IncrementalRefreshSettings");
    if (!settings.exists() || query.destinations.empty()) {
        return;
    }
    try {
        query.incremental = incrementalIn(settings);
        query.partitioning = {.period = query.incremental->bucket, .column = query.incremental->column};
    } catch (const Failure& failure) {
        for (Destination& destination : query.destinations) {
            refuse(destination, "The settings of incremental refresh are not valid. " + failure.message());
        }
    }
}

DestinationReader::DestinationReader(const Attributes& section, QSet<QString> queries) : queries_(std::move(queries)) {
    const Attributes settings = section.record(u"DefaultOutputDestinationSettings");
    hasDefault_ = settings.exists();
    if (hasDefault_) {
        default_ = navigation(settings.requiredRecord(u"DestinationDefinition"));
        readUpdateMethod(settings.record(u"UpdateMethod"), default_);
        readKindOfTarget(settings.record(u"DestinationTypeSettings"), default_);
        // Rows that are appended have to fit those already there.
        default_.dynamicSchema = default_.method == UpdateMethod::Replace;
    } else {
        refuse(default_, "The query is bound to the default destination, but the dataflow has none.");
    }
    default_.isDefault = true;
}

std::vector<Destination> DestinationReader::read(const QString& query, const Attributes& attributes) {
    std::vector<Destination> destinations;
    for (const Attributes& item : attributes.records(u"DataDestinations")) {
        destinations.push_back(explicitDestination(item));
    }
    if (attributes.logical(u"BindToDefaultDestination").value_or(false)) {
        destinations.push_back(default_);
    }
    for (Destination& destination : destinations) {
        if (destination.query == query) {
            refuse(destination, "A query cannot be its own destination.");
        }
    }
    return destinations;
}

void DestinationReader::readKindOfTarget(const Attributes& typeSettings, Destination& destination) {
    const QString kind = typeSettings.requiredText(u"Kind");
    destination.kind = kind == "File" ? Destination::Kind::File : Destination::Kind::DeltaTable;
    if (typeSettings.exists() && kind != "Table" && kind != "File") {
        refuse(destination,
               QString("Millrace loads into tables and files, and this destination is of kind \"%1\".").arg(kind));
    }
    if (const std::optional<QString> format = typeSettings.text(u"TransformationQueryName")) {
        destination.formatQuery = *format;
        addTarget(*format, destination);
    }
}

void DestinationReader::addTarget(const QString& query, Destination& destination) {
    targets_.insert(query);
    if (!queries_.contains(query)) {
        refuse(destination,
               QString("The destination is defined by the query \"%1\", which does not exist.").arg(query));
    }
}

Destination DestinationReader::navigation(const Attributes& definition) {
    Destination destination;
    const QString kind = definition.requiredText(u"Kind");
    if (kind != "Reference") {
        refuse(destination, QString("Millrace does not know destinations that are defined as \"%1\".").arg(kind));
        return destination;
    }
    destination.query = definition.requiredText(u"QueryName");
    addTarget(destination.query, destination);
    return destination;
}

Destination DestinationReader::explicitDestination(const Attributes& attributes) {
    const Attributes definition = attributes.requiredRecord(u"Definition");
    Destination destination = navigation(definition);
    const Attributes settings = attributes.requiredRecord(u"Settings");
    const QString kind = settings.requiredText(u"Kind");
    readKindOfTarget(settings.record(u"TypeSettings"), destination);
    destination.isAutomatic = kind == "Automatic";
    if (kind == "Manual") {
        destination.allowCreation = definition.logical(u"IsNewTarget").value_or(false);
        readManualSettings(settings, destination);
    } else if (!destination.isAutomatic) {
        refuse(destination, QString("Millrace does not know destination settings of kind \"%1\".").arg(kind));
    }
    return destination;
}

} // namespace millrace
