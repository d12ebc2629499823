#include "runtime/connectors/objects/object_storage.h"

#include "runtime/connectors/objects/upload.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/values/context/context.h"
#include "runtime/values/context/trace.h"

#include <QCryptographicHash>
#include <QFileInfo>

namespace millrace::objects {
namespace {

using platform::Entry;

constexpr int pageSize = 1000;

Entry entryOf(const QString& name, const Object& object) {
    return {.name = name,
            .isFolder = object.isFolder,
            .size = object.size,
            .modified = object.modified,
            .version = object.isFolder ? QString() : object.etag};
}

platform::Unreadable missing(const QString& path) {
    return {platform::shownPath(path), "there is no such file"};
}

} // namespace

QString ObjectStorage::keyOf(const QString& path) const {
    const QStringList names = path.mid(root_.size()).split('/', Qt::SkipEmptyParts);
    if (names.contains("..") || names.contains(".")) {
        throw Failure("A path in object storage cannot have . or .. in it, as '" + path + "' has.");
    }
    return (location_.path.split('/', Qt::SkipEmptyParts) + names).join('/');
}

QString ObjectStorage::prefixOf(const QString& folder) const {
    const QString key = keyOf(folder);
    return key.isEmpty() ? key : key + '/';
}

/// A store's Tables and Files.
bool ObjectStorage::alwaysExists(const QString& folder) const {
    return !ObjectLocation::isAddress(root_) && folder.mid(root_.size()).split('/', Qt::SkipEmptyParts).size() == 1;
}

std::optional<Entry> ObjectStorage::describe(const QString& path) const {
    const QString name = path.section('/', -1);
    if (const std::optional<Object> object = alwaysExists(path) ? std::nullopt : service_.describe(keyOf(path))) {
        return entryOf(name, *object);
    }
    return alwaysExists(path) || hasFilesIn(path) ? std::optional(entryOf(name, {.isFolder = true})) : std::nullopt;
}

std::optional<std::vector<Entry>> ObjectStorage::list(const QString& folder) const {
    const QString prefix = prefixOf(folder);
    std::vector<Object> objects;
    QString marker;
    do {
        marker = service_.listPage(prefix, marker, pageSize, objects);
    } while (!marker.isEmpty());

    // A data lake lists a folder twice.
    std::map<QString, Entry> byName;
    for (const Object& object : objects) {
        if (const QString name = object.key.mid(prefix.size()).section('/', 0, 0); !name.isEmpty()) {
            byName.try_emplace(name, entryOf(name, object));
        }
    }
    std::vector<Entry> entries;
    std::ranges::transform(byName, std::back_inserter(entries), [](const auto& each) { return each.second; });
    return objects.empty() && !alwaysExists(folder) ? std::nullopt : std::optional(entries);
}

QStringList ObjectStorage::fileNames(const QString& folder) const {
    QStringList names;
    for (const Entry& entry : list(folder).value_or(std::vector<Entry>())) {
        if (!entry.isFolder) {
            names << entry.name;
        }
    }
    return names;
}

/// A page may be empty and still be followed by others.
bool ObjectStorage::hasFilesIn(const QString& folder) const {
    std::vector<Object> objects;
    QString marker;
    do {
        marker = service_.listPage(prefixOf(folder), marker, 1, objects);
    } while (objects.empty() && !marker.isEmpty());
    return !objects.empty();
}

QString ObjectStorage::version(const QString& path) const {
    const Object object = service_.describe(keyOf(path)).value_or(Object());
    return object.isFolder ? QString() : object.etag;
}

void ObjectStorage::noteFixedSize(const QString& path, qint64 size) const {
    const std::scoped_lock lock(mutex_);
    fixedSizes_.insert(path, size);
}

std::optional<qint64> ObjectStorage::fixedSizeOf(const QString& path) const {
    const std::scoped_lock lock(mutex_);
    return fixedSizes_.contains(path) ? std::optional(fixedSizes_[path]) : std::nullopt;
}

ObjectStorage::File ObjectStorage::find(const QString& path) const {
    if (const std::optional<qint64> size = fixedSizeOf(path)) {
        return {*size};
    }
    const std::optional<Object> object = service_.describe(keyOf(path));
    if (!object || object->isFolder) {
        throw missing(path);
    }
    return {object->size, object->etag};
}

Call ObjectStorage::rangeCall(const QString& path, qint64 offset, qint64 count) const {
    const QByteArray range = "bytes=" + QByteArray::number(offset) + '-' + QByteArray::number(offset + count - 1);
    return {.key = keyOf(path), .headers = {{service_.rangeHeader(), range}}, .expected = {404, 412, 416}};
}

Answer ObjectStorage::fetch(const QString& path, const Call& call) const {
    Answer answer = service_.ask(call);
    if (answer.status == 404) {
        throw missing(path);
    }
    return answer;
}

std::pair<ObjectStorage::File, QByteArray> ObjectStorage::readStart(const QString& path, qint64 most) const {
    const Call call = rangeCall(path, 0, most);
    const Answer answer = fetch(path, call);
    if (!answer.succeeded()) {
        return {}; // An empty file has no range.
    }
    const qint64 size =
        answer.status == 206 ? answer.headers["content-range"].split('/').back().toLongLong() : answer.body.size();
    if (answer.body.size() < std::min(size, most) || size < answer.body.size()) {
        throw service_.failure(call, "the server sent other bytes than were asked for");
    }
    return {{size, QString::fromLatin1(answer.headers["etag"]).remove('"')}, answer.body};
}

void ObjectStorage::readRange(const QString& path, const File& file, qint64 offset, std::span<char> bytes) const {
    Call call = rangeCall(path, offset, std::ssize(bytes));
    if (!file.version.isEmpty()) {
        call.headers.insert("if-match", '"' + file.version.toLatin1() + '"');
    }
    const QString source = location_.source().name;
    m::RequestTrace traced(source);
    const m::AwaitingSource awaiting(source);
    const Answer answer = fetch(path, call);
    traced.addBytes(answer.body.size());
    traced.end(answer.status);
    const bool isWhole = answer.status == 200 && offset == 0 && std::ssize(bytes) == file.size;
    if (answer.status == 200 && !isWhole) {
        throw service_.failure(call, "the server does not serve parts of a file");
    }
    if (!answer.succeeded() || answer.body.size() != std::ssize(bytes) ||
        (!isWhole && answer.headers["content-range"].split('/').back().toLongLong() != file.size)) {
        throw service_.failure(call, file.version.isEmpty() ? "it does not have the size that its table's log gives"
                                                            : "it changed while it was being read. Refresh again");
    }
    std::ranges::copy(answer.body, bytes.begin());
}

bool ObjectStorage::putIfAbsent(const QString& path, const QByteArray& content, const QString& /*draft*/) const {
    // Stopping now would leave it unknown whether the file was made.
    const m::ContextScope unstoppable(nullptr);
    return service_.putIfAbsent(keyOf(path), content);
}

void ObjectStorage::move(const QString& from, const QString& to) const {
    putFile(service_, from, keyOf(to));
    platform::storageOf(from).remove(from);
}

void ObjectStorage::upload(const QStringList& files, const QString& folder) const {
    uploadFiles(service_, files, prefixOf(folder));
}

void ObjectStorage::abortUploads(const QString& start) const {
    const m::ContextScope unstoppable(nullptr);
    service_.abortUploads(keyOf(start));
}

void ObjectStorage::removeFile(const QString& path) const {
    const m::ContextScope unstoppable(nullptr);
    service_.ask({.verb = "DELETE", .key = keyOf(path), .expected = {404}, .isUpkeep = true});
    const std::scoped_lock lock(mutex_);
    fixedSizes_.remove(path);
}

QString ObjectStorage::workFolder(const QString& folder) const {
    if (ObjectLocation::isAddress(root_)) {
        throw Failure("'" + addressOf(folder) + "' is in no store of the workspace, so it can only be read.");
    }
    const QByteArray place = (location_.toString() + '\n' + keyOf(folder)).toUtf8();
    const QByteArray digest = QCryptographicHash::hash(place, QCryptographicHash::Sha1).toHex().left(16);
    return privateFolder(QFileInfo(root_).absolutePath(), "uploads/" + QString::fromLatin1(digest));
}

ObjectLocation ObjectStorage::locationOf(const QString& path) const {
    ObjectLocation place = location_;
    place.path = keyOf(path);
    return place;
}

} // namespace millrace::objects
