#include "model/fabric/bindings.h"

#include <QUrl>
#include <QUuid>

namespace millrace {
namespace {

/// The key under which the file has a thing, in any spelling, or else the one to give it.
QStringList pathOf(const JsonFile& file, const QString& section, const QString& name) {
    const auto plain = [](const QString& text) { return QUrl(text).toString(QUrl::StripTrailingSlash).toLower(); };
    const QStringList keys = file.object({section}).keys();
    const auto found = std::ranges::find(keys, plain(name), plain);
    return {section, found == keys.end() ? name : *found};
}

} // namespace

Bindings::Bindings(const QString& workspace)
    : path_(workspace + "/bindings.json"), file_(JsonFile::readIfPresent(path_)) {}

void Bindings::save() const {
    file_.save(path_);
}

QString Bindings::item(const QString& id) const {
    return file_.text(pathOf(file_, "items", id)).value_or(QString());
}

void Bindings::bindItem(const QString& id, const QString& item) {
    const QStringList path = pathOf(file_, "items", id);
    file_ = item.isEmpty() ? file_.without(path) : file_.with(path, item);
}

Bindings::Site Bindings::site(const QString& url) const {
    const QStringList path = pathOf(file_, "sites", url);
    return {file_.text(path + QStringList("folder")).value_or(QString()),
            file_.text(path + QStringList("library")).value_or(Site().library)};
}

void Bindings::bindSite(const QString& url, const Site& site) {
    const QStringList path = pathOf(file_, "sites", url);
    file_ = site.folder.isEmpty() ? file_.without(path)
                                  : file_.with(path, QJsonObject{{"folder", site.folder}, {"library", site.library}});
}

bool isGuid(const QString& text) {
    return !QUuid::fromString(text).isNull() || text == QUuid().toString(QUuid::WithoutBraces);
}

} // namespace millrace
