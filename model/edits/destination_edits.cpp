#include "model/edits/destination_edits.h"

#include "model/dataflow/metadata.h"
#include "model/dataflow/settings.h"
#include "model/dataflow/upserts.h"
#include "model/edits/attribute_edits.h"
#include "model/edits/query_edits.h"
#include "model/m/printer.h"

#include <QRegularExpression>

namespace millrace {
namespace {

using syntax::quoteText;

const QStringList destinationKeys{"DataDestinations", "BindToDefaultDestination"};
const QString defaultKey = "DefaultOutputDestinationSettings";
const QString bindingField = "BindToDefaultDestination = true";

QString logical(bool value) {
    return value ? "true" : "false";
}

QString methodRecord(UpdateMethod method) {
    return method == UpdateMethod::Append ? R"([Kind = "Append"])" : R"([Kind = "Replace"])";
}

QString reference(const QString& query, bool isNew) {
    return "[Kind = \"Reference\", QueryName = " + quoteText(query) + ", IsNewTarget = " + logical(isNew) + ']';
}

QString settingsRecord(const Destination& destination) {
    const QString format =
        destination.formatQuery.isEmpty() ? "" : ", TransformationQueryName = " + quoteText(destination.formatQuery);
    const QString type =
        destination.kind == Destination::Kind::File ? "[Kind = \"File\"" + format + ']' : "[Kind = \"Table\"]";
    if (destination.isAutomatic) {
        return "[Kind = \"Automatic\", TypeSettings = " + type + ']';
    }
    QStringList mappings;
    for (const auto& [source, target] : destination.mappings) {
        mappings << "[SourceColumnName = " + quoteText(source) + ", DestinationColumnName = " + quoteText(target) + ']';
    }
    const QString columns = mappings.isEmpty() ? "" : "ColumnSettings = [Mappings = {" + mappings.join(", ") + "}], ";
    return "[Kind = \"Manual\", AllowCreation = " + logical(destination.allowCreation) + ", " + columns +
           "DynamicSchema = " + logical(destination.dynamicSchema) +
           ", UpdateMethod = " + methodRecord(destination.method) + ", TypeSettings = " + type + ']';
}

/// Adds a hidden query, and sets `name` to the free name that it got.
Dataflow withHelper(const Dataflow& dataflow, QString& name, const QString& text) {
    name = dataflow.uniqueQueryName(name);
    const Dataflow added = withUnboundQueries(dataflow, {{name, text}});
    return added.withMetadata(added.metadata().withStaging(name, false).withHidden(name));
}

std::optional<CsvSettings> csvSettingsOf(const Dataflow& dataflow, const Destination& destination) {
    const Query* query = dataflow.find(destination.formatQuery);
    const auto* call = query != nullptr ? query->steps.back().value->as<syntax::Invoke>() : nullptr;
    const auto* options =
        call != nullptr && !call->arguments.empty() ? call->arguments[0]->as<syntax::Record>() : nullptr;
    if (options == nullptr) {
        return std::nullopt;
    }
    CsvSettings csv;
    for (const syntax::Binding& option : options->fields) {
        const auto* text = option.value->as<syntax::TextLiteral>();
        const auto* number = option.value->as<syntax::NumberLiteral>();
        if (option.name.text == "Delimiter" && text != nullptr) {
            csv.delimiter = text->value;
        } else if (option.name.text == "Encoding" && number != nullptr) {
            csv.codePage = static_cast<int>(number->value);
        } else {
            return std::nullopt;
        }
    }
    return csv;
}

/// What decides the rule for staging. A file counts as a lakehouse.
std::optional<ItemKind> kindOf(const Dataflow& dataflow, const QString& query) {
    const std::vector<Destination>& destinations = dataflow.query(query).destinations;
    const auto address = destinations.empty() ? std::nullopt : addressOf(dataflow, destinations.front());
    return address ? std::optional(address->kind) : std::nullopt;
}

/// The user's own choice stands for as long as the kind of destination does.
Dataflow withStagingRule(const Dataflow& dataflow, const QString& query, const Dataflow& before) {
    const std::optional<ItemKind> kind = kindOf(dataflow, query);
    return kind && kind != kindOf(before, query) ? dataflow.withStaging(query, kind == ItemKind::Warehouse) : dataflow;
}

Dataflow withField(const Dataflow& dataflow, const QString& query, const QString& field) {
    return withoutUnusedTargets(withQueryAttribute(dataflow, query, destinationKeys, field), dataflow);
}

Dataflow withOwnDestination(const Dataflow& dataflow, const QString& query, const DestinationChoice& choice) {
    const Query& loaded = dataflow.query(query);
    const DestinationChoice present = loaded.destinations.empty() ? DestinationChoice() : choiceOf(dataflow, loaded);
    const bool stays = !loaded.destinations.empty() && !present.settings.isDefault &&
                       (!choice.address || choice.address == present.address);
    Destination destination = choice.settings;
    destination.query = stays ? present.settings.query : query + "_DataDestination";
    destination.kind = stays ? present.settings.kind : choice.address.value().destinationKind();
    destination.formatQuery = stays ? present.settings.formatQuery : QString();

    Dataflow edited =
        stays ? dataflow
              : withHelper(withField(dataflow, query, {}), destination.query, navigationTo(choice.address.value()));
    if (choice.csv && (!stays || choice.csv != present.csv)) {
        const QString text =
            queryWithSource("Csv.OutputConfiguration([Delimiter = " + quoteText(choice.csv->delimiter) +
                            ", Encoding = " + QString::number(choice.csv->codePage) + "])");
        const bool rewrites = edited.find(destination.formatQuery) != nullptr;
        destination.formatQuery = rewrites ? destination.formatQuery : query + "_DestinationFormat";
        edited = rewrites ? edited.withQueryText(destination.formatQuery, text)
                          : withHelper(edited, destination.formatQuery, text);
    }
    return withField(edited, query,
                     "DataDestinations = {[Definition = " + reference(destination.query, destination.allowCreation) +
                         ", Settings = " + settingsRecord(destination) + "]}");
}

Dataflow withLoading(const Dataflow& dataflow, const QString& query, const QStringList& upsertKeys,
                     bool setsErrorsAside) {
    const bool upserts = !upsertKeys.isEmpty();
    const Dataflow marked =
        upserts == hasUpsertAttribute(*dataflow.document(), dataflow.query(query))
            ? dataflow
            : withQueryAttribute(dataflow, query, {upsertAttribute}, upserts ? upsertAttribute + " = true" : QString());
    return marked.withSettings(marked.settings().withLoading(query, upsertKeys, setsErrorsAside));
}

QStringList boundQueries(const Dataflow& dataflow) {
    QStringList bound;
    for (const Query& query : dataflow.queries()) {
        if (std::ranges::any_of(query.destinations, &Destination::isDefault)) {
            bound << query.name;
        }
    }
    return bound;
}

} // namespace

DestinationChoice choiceOf(const Dataflow& dataflow, const Query& query) {
    const Destination& destination = query.destinations.at(0);
    return {addressOf(dataflow, destination, query.name), destination, csvSettingsOf(dataflow, destination),
            query.setsErrorsAside};
}

Dataflow withDestination(const Dataflow& dataflow, const QString& query, const DestinationChoice& choice) {
    const Dataflow sent = choice.settings.isDefault ? withField(dataflow, query, bindingField)
                                                    : withOwnDestination(dataflow, query, choice);
    return withLoading(withStagingRule(sent, query, dataflow), query, choice.settings.upsertKeys,
                       choice.setsErrorsAside);
}

Dataflow withoutDestination(const Dataflow& dataflow, const QString& query) {
    if (dataflow.query(query).destinations.empty()) {
        return dataflow;
    }
    return withLoading(withField(dataflow, query, {}), query, {}, false);
}

UpdateMethod defaultMethodOf(ItemKind kind) {
    return kind == ItemKind::Lakehouse ? UpdateMethod::Replace : UpdateMethod::Append;
}

Dataflow withDefaultDestination(const Dataflow& dataflow, const Address& store) {
    QString target = "DefaultDestination";
    const Dataflow cleared = withoutUnusedTargets(withSectionAttribute(dataflow, {defaultKey}, {}), dataflow);
    const Dataflow added = withHelper(cleared, target, navigationTo(store));
    Dataflow edited = withSectionAttribute(added, {defaultKey},
                                           defaultKey + " = [DestinationDefinition = " + reference(target, true) +
                                               ", UpdateMethod = " + methodRecord(defaultMethodOf(store.kind)) +
                                               ", DestinationTypeSettings = [Kind = \"Table\"]]");
    for (const QString& query : boundQueries(dataflow)) {
        edited = withStagingRule(edited, query, dataflow);
    }
    return edited;
}

Dataflow withoutDefaultDestination(const Dataflow& dataflow) {
    Dataflow rest = dataflow;
    for (const QString& query : boundQueries(dataflow)) {
        rest = withQueryAttribute(rest, query, {destinationKeys.last()}, {});
    }
    return withoutUnusedTargets(withSectionAttribute(rest, {defaultKey}, {}), dataflow);
}

Dataflow withBinding(const Dataflow& dataflow, const QString& query) {
    return withStagingRule(withField(dataflow, query, bindingField), query, dataflow);
}

QString suggestedTableName(const QString& query) {
    static const QRegularExpression rejected(R"(\W+)", QRegularExpression::UseUnicodePropertiesOption);
    return query.split(rejected, Qt::SkipEmptyParts).join('_');
}

} // namespace millrace
