#include "runtime/load/lineage/lineage.h"

#include "runtime/connectors/delta/log.h"
#include "runtime/load/lineage/query_links.h"
#include "runtime/platform/remote_storage.h"

#include <set>

namespace millrace {
namespace {

using Kind = Lineage::Node::Kind;

bool isInRemoteStore(const QString& path) {
    try {
        return platform::remoteStorageOf(path) != nullptr;
    } catch (const Failure&) {
        return true;
    }
}

QDateTime lastChangeOf(const QString& path) {
    const platform::Storage& storage = platform::storageOf(path);
    const std::optional<platform::Entry> entry = storage.describe(path);
    QDateTime last = entry ? entry->modified : QDateTime();
    if (entry && entry->isFolder) {
        for (const platform::Entry& inner : storage.list(path).value_or(std::vector<platform::Entry>())) {
            last = std::max(last, inner.modified);
        }
    }
    return last;
}

class LineageBuilder {
public:
    explicit LineageBuilder(QString workspace) : workspace_(std::move(workspace)), all_(linksIn(workspace_)) {}

    Lineage run() {
        for (const auto [dataflow, queries] : all_.asKeyValueRange()) {
            std::ranges::for_each(queries, std::bind_front(&LineageBuilder::addWrites, this, dataflow));
        }
        for (const auto [dataflow, queries] : all_.asKeyValueRange()) {
            std::ranges::for_each(queries, std::bind_front(&LineageBuilder::addReads, this, dataflow));
        }
        lineage_.links.assign(links_.begin(), links_.end());
        return lineage_;
    }

private:
    int queryNode(const QString& dataflow, const QString& query) {
        const QString name = qualifiedName(dataflow, query);
        const auto [found, isNew] = queries_.try_emplace(name, int(lineage_.nodes.size()));
        if (isNew) {
            lineage_.nodes.push_back({Kind::Query, name, name});
        }
        return found->second;
    }

    int placeNode(const QString& place) {
        const QString path = place.endsWith('/') ? place.chopped(1) : place;
        const auto [found, isNew] = places_.try_emplace(path, int(lineage_.nodes.size()));
        if (!isNew) {
            return found->second;
        }
        Lineage::Node& node = lineage_.nodes.emplace_back(Kind::Server, path, placeText(workspace_, path));
        if (path.startsWith('/') && isInRemoteStore(path)) {
            node.kind = path.contains("/Tables/") ? Kind::Table : Kind::File; // Drawing lineage asks no server.
        } else if (path.startsWith('/')) {
            const QMap<qint64, QString> log = delta::LogListing::of(path).entries;
            node.kind = !log.isEmpty() || place.endsWith('/') || path.contains("/Tables/") ? Kind::Table
                        : QFileInfo(path).isDir()                                          ? Kind::Folder
                                                                                           : Kind::File;
            node.changedAt = node.kind != Kind::Table ? lastChangeOf(path)
                             : log.isEmpty()          ? QDateTime()
                                                      : lastChangeOf(log.last());
        }
        return found->second;
    }

    void addWrites(const QString& dataflow, const QueryLinks& links) {
        const int query = queryNode(dataflow, links.query);
        for (const Write& write : links.writes) {
            if (write.kind == Write::Kind::StagedCopy) {
                written_.emplace_back(write, query);
            } else if (write.kind == Write::Kind::Rows) {
                links_.emplace(query, written_.emplace_back(write, placeNode(write.place)).second);
            }
        }
    }

    /// A folder stands for its files, a table for its own, and a server's table for the server.
    static bool isShownByAnother(const QString& read, const QSet<QString>& reads) {
        if (!read.startsWith('/')) {
            return std::ranges::any_of(reads, [&](const QString& other) { return other.startsWith(read + '/'); });
        }
        for (qsizetype end = read.lastIndexOf('/'); end > 0; end = read.lastIndexOf('/', end - 1)) {
            if (reads.contains(read.left(end))) {
                return true;
            }
        }
        return read.endsWith("/shortcuts.json");
    }

    void addReads(const QString& dataflow, const QueryLinks& links) {
        const int query = queryNode(dataflow, links.query);
        for (const QString& input : links.inputs) {
            links_.emplace(queryNode(dataflow, input), query);
        }
        const QSet<QString> reads(links.reads.begin(), links.reads.end());
        for (const QString& read : links.reads) {
            const auto found = std::ranges::find_if(written_, [&](const auto& each) { return each.first.isAt(read); });
            if (found == written_.end() && !isShownByAnother(read, reads)) {
                links_.emplace(placeNode(read), query);
            } else if (found != written_.end() && found->second != query && !links_.contains({query, found->second})) {
                links_.emplace(found->second, query);
            }
        }
    }

    QString workspace_;
    QMap<QString, DataflowLinks> all_;
    Lineage lineage_;
    std::map<QString, int> queries_;
    std::map<QString, int> places_;
    std::vector<std::pair<Write, int>> written_; ///< With the node that stands for each.
    std::set<std::pair<int, int>> links_;
};

} // namespace

Lineage lineageOf(const QString& workspace) {
    return LineageBuilder(workspace).run();
}

} // namespace millrace
