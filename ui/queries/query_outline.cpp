#include "ui/queries/query_outline.h"

#include "model/dataflow/metadata.h"

#include <QObject>

namespace millrace::ui {
namespace {

class OutlineBuilder {
public:
    OutlineBuilder(const Dataflow& dataflow, const QSet<QString>& collapsed, const QString& search)
        : groups_(dataflow.metadata().groups()), collapsed_(collapsed), searching_(!search.isEmpty()) {
        for (const Query& query : dataflow.queries()) {
            if (query.name.contains(search, Qt::CaseInsensitive)) {
                const bool isTarget = query.role == Query::Role::DestinationTarget;
                const QString group = dataflow.metadata().groupOf(query.name);
                members_[isTarget ? destinationsGroup : isGroup(group) ? group : QString()].push_back(&query);
            }
        }
    }

    std::vector<OutlineEntry> run() {
        for (const QueryGroup& group : groups_) {
            if (!isGroup(group.parent)) {
                addGroup(group, 0);
            }
        }
        for (const QueryGroup& group : groups_) {
            addGroup(group, 0); // Those that a damaged file puts inside each other.
        }
        addMembers({}, 0);
        if (members_.contains(destinationsGroup)) {
            addGroup({destinationsGroup, QObject::tr("Destinations"), {}}, 0);
        }
        return std::move(entries_);
    }

private:
    bool isGroup(const QString& id) const { return std::ranges::count(groups_, id, &QueryGroup::id) > 0; }

    int addMembers(const QString& group, int depth) {
        const std::vector<const Query*> queries = members_.value(group);
        for (const Query* query : queries) {
            entries_.push_back({query, group, query->name, depth});
        }
        return static_cast<int>(queries.size());
    }

    int addGroup(const QueryGroup& group, int depth) {
        if (listed_.contains(group.id)) {
            return 0;
        }
        listed_.insert(group.id);
        const std::size_t heading = entries_.size();
        entries_.push_back({nullptr, group.id, group.name, depth});
        int count = 0;
        for (const QueryGroup& inner : groups_) {
            count += inner.parent == group.id ? addGroup(inner, depth + 1) : 0;
        }
        count += addMembers(group.id, depth + 1);
        entries_[heading].queries = count;
        if (searching_ ? count == 0 : collapsed_.contains(group.id)) {
            entries_.resize(searching_ ? heading : heading + 1);
        }
        return count;
    }

    const std::vector<QueryGroup> groups_;
    const QSet<QString>& collapsed_;
    const bool searching_;
    QHash<QString, std::vector<const Query*>> members_;
    QSet<QString> listed_;
    std::vector<OutlineEntry> entries_;
};

} // namespace

std::vector<OutlineEntry> outlineOf(const Dataflow& dataflow, const QSet<QString>& collapsed, const QString& search) {
    return OutlineBuilder(dataflow, collapsed, search).run();
}

QStringList groupsAround(const Dataflow& dataflow, const QString& query) {
    QStringList around;
    for (const OutlineEntry& entry : outlineOf(dataflow)) {
        around = around.last(entry.depth);
        if (entry.query == nullptr) {
            around.prepend(entry.group);
        } else if (entry.title == query) {
            return around;
        }
    }
    return {};
}

QStringList queriesIn(const Dataflow& dataflow, const QString& group) {
    QStringList names;
    int remaining = 0;
    for (const OutlineEntry& entry : outlineOf(dataflow)) {
        if (entry.query == nullptr && entry.group == group) {
            remaining = entry.queries;
        } else if (entry.query != nullptr && remaining-- > 0) {
            names << entry.title;
        }
    }
    return names;
}

} // namespace millrace::ui
