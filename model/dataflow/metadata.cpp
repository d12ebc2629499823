#include "model/dataflow/metadata.h"

#include "model/dataflow/concurrency.h"

#include <QJsonArray>
#include <QUuid>

#include <algorithm>

namespace millrace {
namespace {

QStringList limitPath() {
    return {"computeEngineSettings", "maxConcurrency"};
}

QStringList queryPath(const QString& query, const QString& key) {
    return {"queriesMetadata", query, key};
}

QString newId() {
    return QUuid::createUuid().toString(QUuid::WithoutBraces);
}

bool isValidLimit(std::optional<int> limit) {
    return !limit || (*limit >= 1 && *limit <= maxConcurrencyLimit);
}

} // namespace

Metadata::Metadata(JsonFile file)
    : file_(std::move(file)), culture_(file_.text({"documentLocale"}).value_or(QString())),
      maxConcurrency_(file_.wholeNumber(limitPath())),
      allowFastCopy_(file_.logical({"computeEngineSettings", "allowFastCopy"}).value_or(true)) {
    if (culture_.isEmpty()) {
        culture_ = "en-US";
    }
    if (!isValidLimit(maxConcurrency_)) {
        file_.fail(limitPath(), QString("\"maxConcurrency\" must be from 1 to %1.").arg(maxConcurrencyLimit));
    }
    // Damage here belongs to no one query.
    file_.object({"queriesMetadata"});
}

bool Metadata::isStaged(const QString& query) const {
    return file_.logical(queryPath(query, "loadEnabled"), query).value_or(true);
}

bool Metadata::isHidden(const QString& query) const {
    return file_.logical(queryPath(query, "isHidden"), query).value_or(false);
}

Metadata Metadata::withStaging(const QString& query, bool staged) const {
    if (staged == isStaged(query)) {
        return *this;
    }
    if (staged) {
        return Metadata(file_.without(queryPath(query, "loadEnabled")));
    }
    return Metadata(withEntry(query).with(queryPath(query, "loadEnabled"), false));
}

Metadata Metadata::withMaxConcurrency(std::optional<int> limit) const {
    if (!isValidLimit(limit)) {
        throw Failure(QString("The number of concurrent evaluations must be from 1 to %1.").arg(maxConcurrencyLimit));
    }
    if (limit == maxConcurrency_) {
        return *this;
    }
    return Metadata(limit ? file_.with(limitPath(), *limit) : file_.without(limitPath()));
}

Metadata Metadata::withFastCopyAllowed(bool allowed) const {
    const QStringList path{"computeEngineSettings", "allowFastCopy"};
    if (allowed == allowFastCopy_) {
        return *this;
    }
    return Metadata(allowed ? file_.without(path) : file_.with(path, false));
}

Metadata Metadata::withCulture(const QString& culture) const {
    return culture == culture_ ? *this : Metadata(file_.with({"documentLocale"}, culture));
}

Metadata Metadata::withHidden(const QString& query) const {
    return Metadata(withEntry(query).with(queryPath(query, "isHidden"), true));
}

Metadata Metadata::withName(const QString& dataflow) const {
    return Metadata(file_.with({"name"}, dataflow));
}

Metadata Metadata::withNewQuery(const QString& query) const {
    return Metadata(file_.with({"queriesMetadata", query}, QJsonObject{{"queryId", newId()}, {"queryName", query}}));
}

Metadata Metadata::withQueryRenamed(const QString& query, const QString& name) const {
    const JsonFile file = withEntry(query).withKeyRenamed({"queriesMetadata", query}, name);
    return Metadata(file.with(queryPath(name, "queryName"), name));
}

Metadata Metadata::withoutQuery(const QString& query) const {
    return Metadata(file_.without({"queriesMetadata", query}));
}

std::vector<QueryGroup> Metadata::groups() const {
    std::vector<QueryGroup> groups;
    for (const QJsonValue group : file_.root()["queryGroups"].toArray()) {
        if (!group["id"].toString().isEmpty()) {
            groups.push_back({group["id"].toString(), group["name"].toString(), group["parentId"].toString()});
        }
    }
    return groups;
}

QString Metadata::groupOf(const QString& query) const {
    return file_.root()["queriesMetadata"][query]["queryGroupId"].toString();
}

Metadata Metadata::withNewGroup(const QString& name) const {
    checkGroupName(name, {});
    QJsonArray all = file_.root()["queryGroups"].toArray();
    all.append(QJsonObject{{"id", newId()},
                           {"name", name},
                           {"description", QJsonValue::Null},
                           {"parentId", QJsonValue::Null},
                           {"order", static_cast<int>(all.size())}});
    return Metadata(file_.with({"queryGroups"}, all));
}

Metadata Metadata::withGroupRenamed(const QString& id, const QString& name) const {
    QJsonArray all = file_.root()["queryGroups"].toArray();
    for (QJsonValueRef item : all) {
        QJsonObject group = item.toObject();
        if (group.value("id") == id && group.value("name") != name) {
            checkGroupName(name, group.value("parentId").toString());
            group["name"] = name;
            item = group;
            return Metadata(file_.with({"queryGroups"}, all));
        }
    }
    return *this;
}

Metadata Metadata::withoutGroup(const QString& id) const {
    const std::vector<QueryGroup> known = groups();
    const auto found = std::ranges::find(known, id, &QueryGroup::id);
    if (found == known.end()) {
        return *this;
    }
    QJsonArray kept;
    for (const QJsonValue item : file_.root()["queryGroups"].toArray()) {
        if (item["parentId"] == id) {
            QJsonObject child = item.toObject();
            child["parentId"] = found->parent.isEmpty() ? QJsonValue() : found->parent;
            kept.append(child);
        } else if (item["id"] != id) {
            kept.append(item);
        }
    }
    Metadata edited(file_.with({"queryGroups"}, kept));
    for (const QString& query : file_.object({"queriesMetadata"}).keys()) {
        if (groupOf(query) == id) {
            edited = edited.withQueryIn(query, found->parent);
        }
    }
    return edited;
}

Metadata Metadata::withQueryIn(const QString& query, const QString& groupId) const {
    if (groupId == groupOf(query)) {
        return *this;
    }
    const QStringList path = queryPath(query, "queryGroupId");
    return Metadata(groupId.isEmpty() ? file_.without(path) : withEntry(query).with(path, groupId));
}

JsonFile Metadata::withEntry(const QString& query) const {
    return file_.object({"queriesMetadata", query}).isEmpty() ? withNewQuery(query).file_ : file_;
}

void Metadata::checkGroupName(const QString& name, const QString& parent) const {
    if (name.trimmed().isEmpty()) {
        throw Failure("A group needs a name.");
    }
    if (std::ranges::any_of(groups(),
                            [&](const QueryGroup& group) { return group.name == name && group.parent == parent; })) {
        throw Failure(QString("There is already a group named \"%1\".").arg(name));
    }
}

} // namespace millrace
