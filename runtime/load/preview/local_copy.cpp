#include "runtime/load/preview/local_copy.h"

#include "runtime/platform/files.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/binary.h"
#include "runtime/values/record.h"

namespace millrace {
namespace {

/// What the server calls it counts for more than its address, which often has no extension.
QString extensionOf(const m::Value& content) {
    const m::Value given = content.metadata().record().valueOr("Content.Type", "");
    const QString& type = given.text();
    const QString own = QFileInfo(content.binary().name()).suffix().toLower();
    if (own == "gz" || type.contains("gzip")) {
        return QFileInfo(content.binary().name().section(".gz", 0, 0)).suffix().toLower() + ".gz";
    }
    return type.contains("ndjson") || type.contains("jsonl") || own == "jsonl" || own == "ndjson" ? "jsonl"
           : type.contains("json")                                                                ? "json"
           : type.contains("spreadsheetml")                                                       ? "xlsx"
           : type.contains("parquet")                                                             ? "parquet"
           : type.contains("html") && !own.contains("csv")                                        ? "html"
           : type.contains("pdf")                                                                 ? "pdf"
           : type.contains("/zip")                                                                ? "zip"
           : type.endsWith("/xml") && own.isEmpty()                                               ? "xml"
                                                                                                  : own;
}

QString copy(const m::Value& content, const QString& path) {
    if (const QString file = content.binary().file(); !file.isEmpty()) {
        platform::copyHere(file, path, m::checkCancelled);
    } else {
        platform::createIfAbsent(path, content.binary().bytes(), path + ".draft");
    }
    return path;
}

} // namespace

QString writeLocalCopy(const m::Value& value, const QString& folder) {
    if (value.is(m::Kind::Binary)) {
        return copy(value, folder + "/data." + extensionOf(value));
    }
    const m::Table& listing = value.table();
    const std::vector<m::Row> files = plan::readRows(listing);
    const auto text = [&](const m::Row& file, const char* column) {
        return file[listing.position(column)].get().text();
    };
    QMap<QString, int> counts;
    for (const m::Row& file : files) {
        ++counts[text(file, "Extension").toLower()];
    }
    if (counts.isEmpty()) {
        throw Failure("There are no files there.");
    }
    const QString commonest = std::max_element(counts.begin(), counts.end()).key();
    for (const m::Row& file : files) {
        if (text(file, "Extension").toLower() == commonest) {
            const QString own = folder + '/' + QString::number(&file - files.data());
            QDir().mkpath(own);
            copy(file[listing.position("Content")].get(), own + '/' + QFileInfo(text(file, "Name")).fileName());
        }
    }
    return folder;
}

} // namespace millrace
