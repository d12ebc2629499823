#include "runtime/m/library/arguments.h"
#include "runtime/m/library/library.h"
#include "runtime/m/values/record.h"
#include "runtime/sources/folders.h"
#include "runtime/sources/navigation.h"
#include "runtime/sources/stamps.h"
#include "runtime/web/blob.h"
#include "runtime/web/functions.h"

#include <QCryptographicHash>

namespace millrace::web {
namespace {

using m::Value;

const QStringList pacingOptions{"BlockSize", "RequestSize", "ConcurrentRequests"};

/// A container, or a folder in one.
struct Shelf {
    Shelf(const Value& address, const m::Options& options)
        : place(m::raisingFailures([&] { return AzurePlace::of(address.text().trimmed()); })), account(place) {
        const auto setting = [&](const char* name, qint64 usual, qint64 least, qint64 most) {
            return options[name].isNull() ? usual : std::clamp<qint64>(m::countOf(options[name]), least, most);
        };
        pacing = {setting("RequestSize", pacing.requestBytes, 1 << 16, 1 << 28),
                  int(setting("ConcurrentRequests", pacing.requestsAtOnce, 1, 64))};
    }

    Shelf at(const QString& container, const QString& path) const {
        Shelf inner = *this;
        inner.place.container = container;
        inner.place.path = path;
        return inner;
    }

    void requireContainer() const {
        if (place.container.isEmpty()) {
            throw m::expressionError("The address must name a container after the account.");
        }
    }

    QString prefix() const { return place.path.isEmpty() ? QString() : place.path + '/'; }
    QString url() const { return account.urlOf(place.container).toString() + '/'; }

    /// Blobs go by their whole names, and the files of a data lake by their last.
    ListedFile fileOf(const BlobEntry& entry, bool inFolders) const {
        const qsizetype cut = inFolders ? entry.name.lastIndexOf('/') + 1 : 0;
        const auto content = [shelf = *this, entry] {
            return blobContent(shelf.account, shelf.place.container, entry, shelf.pacing);
        };
        return {.content = m::Lazy::defer(content),
                .name = entry.name.mid(cut),
                .folder = url() + entry.name.left(cut),
                .size = entry.size,
                .modified = entry.modified,
                .created = entry.created};
    }

    m::Stamps stampOf(const std::vector<BlobEntry>& entries) const {
        QCryptographicHash hash(QCryptographicHash::Sha256);
        for (const BlobEntry& entry : entries) {
            hash.addData(entry.name.toUtf8() + '\n' + entry.etag);
        }
        return remoteStamp(Readable::Tree, (url() + prefix()).chopped(1), QString::fromLatin1(hash.result().toHex()));
    }

    Value files(bool inFolders) const {
        const std::vector<BlobEntry> entries = account.blobs(place.container, prefix());
        std::vector<ListedFile> listed;
        std::ranges::transform(entries, std::back_inserter(listed),
                               [&](const BlobEntry& entry) { return fileOf(entry, inFolders); });
        return fileListing(listed, stampOf(entries));
    }

    Value level() const {
        const std::vector<BlobEntry> entries = account.blobs(place.container, prefix());
        std::vector<ListedFile> listed;
        QSet<QString> folders;
        for (const BlobEntry& entry : entries) {
            const QString rest = entry.name.mid(prefix().size());
            const QString name = rest.section('/', 0, 0);
            if (name == rest) {
                listed.push_back(fileOf(entry, true));
            } else if (!folders.contains(name)) {
                folders << name;
                const auto content = [inner = at(place.container, prefix() + name)] { return inner.level(); };
                listed.push_back({m::Lazy::defer(content), name, url() + prefix()});
            }
        }
        return fileListing(listed, stampOf(entries), m::Kind::Any);
    }

    AzurePlace place;
    AzureAccount account;
    Pacing pacing;
};

Value blobs(m::Arguments given) {
    const Shelf shelf(given[0], m::Options(given[1], "AzureStorage.Blobs", pacingOptions));
    if (!shelf.place.container.isEmpty()) {
        return shelf.files(false);
    }
    const auto rowOf = [shelf](const QString& name) {
        return plan::Row{name, m::Lazy::defer([inner = shelf.at(name, {})] { return inner.files(false); })};
    };
    const auto list = [shelf, rowOf] {
        m::noteUnrepeatable();
        std::vector<plan::Row> rows;
        std::ranges::transform(shelf.account.containers(), std::back_inserter(rows), rowOf);
        return rows;
    };
    // A token for one container, or none at all, does not allow listing the containers.
    return navigation({"Name", "Data"}, list, [rowOf](const m::Record& key) {
        return key.find("Name") != nullptr ? std::optional(rowOf(key.field("Name").get().text())) : std::nullopt;
    });
}

Value dataLake(m::Arguments given) {
    const m::Options options(given[1], "AzureStorage.DataLake", pacingOptions + QStringList("HierarchicalNavigation"));
    const Shelf shelf(given[0], options);
    shelf.requireContainer();
    return options.flag("HierarchicalNavigation") ? shelf.level() : shelf.files(true);
}

auto contentsAs(const QString& function) {
    return [function](m::Arguments given) {
        const Shelf shelf(given[0], m::Options(given[1], function, pacingOptions));
        shelf.requireContainer();
        const QString& container = shelf.place.container;
        return blobContent(shelf.account, container, shelf.account.describe(container, shelf.place.path), shelf.pacing);
    };
}

} // namespace

void addAzureFunctions(m::Library& library) {
    const QString options = ", optional options as nullable record)";
    library.addImpure("AzureStorage.Blobs(account as text" + options + " as table",
                      "Lists a storage account's containers, or the blobs of one container.", blobs);
    library.addImpure("AzureStorage.DataLake(endpoint as text" + options + " as table",
                      "Lists the files in a data lake's container or folder, and in all folders below it.", dataLake);
    library.addImpure("AzureStorage.BlobContents(url as text" + options + " as binary", "The bytes of one blob.",
                      contentsAs("AzureStorage.BlobContents"));
    library.addImpure("AzureStorage.DataLakeContents(url as text" + options + " as binary",
                      "The bytes of one file of a data lake.", contentsAs("AzureStorage.DataLakeContents"));
}

} // namespace millrace::web
